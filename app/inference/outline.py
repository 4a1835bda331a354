"""An outline for any box, whether drawn, imported or found."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ..core.pieces import Piece, boxes_of
from ..core.shipped import shipped
from ..imaging.outlines import trace
from ..imaging.viewable import Pixels, Viewable
from ..imaging.windows import Pyramid, frames_at
from .finder_maps import CROP_SIDE, OUTLINE_FILE, crop_windows
from .runtime import Session, in_parallel

_BATCH = 32
_CORNERS = [[0, 1], [2, 1], [2, 3], [0, 3]]


def outline(rgb: np.ndarray, pieces: Sequence[Piece]) -> list[Piece]:
    """The pieces, each with an outline; those that have one keep it.

    A box in which no piece is seen gets its own four corners.
    """
    return outline_on(Pixels(rgb), pieces)


def outline_on(photo: Viewable, pieces: Sequence[Piece]) -> list[Piece]:
    """As `outline`, decoding no more pixels than it needs."""
    boxes = boxes_of(piece for piece in pieces if piece.outline is None)
    if not len(boxes):
        return list(pieces)
    windows = crop_windows(boxes)
    sides = windows[:, 2:] - windows[:, :2]
    rgb = photo.decode(min(CROP_SIDE / np.median(sides.max(axis=1)), 1))
    limits = np.array([photo.width, photo.height])
    decoded = rgb.shape[1::-1] / limits
    frames = frames_at((windows[:, :2] + sides / 2) * decoded, sides * decoded)
    pyramid, network = Pyramid(rgb), _network()

    def traced(start: int) -> list[np.ndarray]:
        crops = pyramid.windows(frames[start : start + _BATCH], CROP_SIDE)
        return trace(network.run(crops)[0][:, 0])

    lines = [line for batch in in_parallel(traced, range(0, len(boxes), _BATCH)) for line in batch]
    outlines = (
        np.minimum(np.maximum(line * step + corner, 0), limits) if len(line) > 8 else box[_CORNERS]
        for line, step, corner, box in zip(
            lines, sides / CROP_SIDE, windows[:, :2], boxes, strict=True
        )
    )
    return [
        replace(piece, outline=next(outlines).astype(np.float32))
        if piece.outline is None
        else piece
        for piece in pieces
    ]


@cache
def _network() -> Session:
    return Session(shipped("models", OUTLINE_FILE))

"""Locates pieces without knowing their class."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ..core.boxes import Box, areas, match
from ..core.pieces import Piece, boxes_of
from ..imaging.contours import find_contours
from ..imaging.photos import PhotoFile

Method = Literal["learned", "contours"]
METHODS: tuple[Method, ...] = ("learned", "contours")


def find(
    rgb: np.ndarray,
    *,
    method: Method = "learned",
    region: Box | None = None,
    known: Sequence[Piece] = (),
    outlines: bool = True,
) -> list[Piece]:
    """The pieces that are not among `known`, with their middles inside `region`."""
    found = find_contours(rgb)
    taken = match(boxes_of(found), boxes_of(known), 0.3)
    return [
        p
        for i, p in enumerate(found)
        if i not in taken
        and (region is None or _holds(region, (p.box[0] + p.box[2]) / 2, (p.box[1] + p.box[3]) / 2))
    ]


def find_in_file(
    photo: PhotoFile,
    *,
    method: Method = "learned",
    region: Box | None = None,
    known: Sequence[Piece] = (),
    outlines: bool = True,
) -> list[Piece]:
    return find(photo.decode(), method=method, region=region, known=known, outlines=outlines)


def find_at(rgb: np.ndarray, x: float, y: float, known: Sequence[Piece] = ()) -> Piece | None:
    return next((p for p in find(rgb, known=known) if _holds(p.box, x, y)), None)


def find_single(rgb: np.ndarray) -> tuple[Piece, bool]:
    found = find(rgb)
    if not found:
        return Piece((0.0, 0.0, float(rgb.shape[1]), float(rgb.shape[0]))), True
    return found[int(areas(boxes_of(found)).argmax())], len(found) > 1


def _holds(box: Box, x: float, y: float) -> bool:
    return box[0] <= x <= box[2] and box[1] <= y <= box[3]

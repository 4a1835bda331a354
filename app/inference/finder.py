"""Locates pieces without knowing their class."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import cv2
import numpy as np

from ..core.boxes import Box, areas, as_box, overlapping, tidy
from ..core.pieces import Piece, boxes_of
from ..imaging.contours import WORKING_SIDE, find_contours
from ..imaging.photos import PhotoFile
from ..imaging.viewable import Pixels, Viewable
from .finder_look import Candidates
from .finder_scale import FOUND, look_for_pieces
from .outline import outline, outline_on

Method = Literal["learned", "contours"]
METHODS: tuple[Method, ...] = ("learned", "contours")

_GIRTH_OF_BOX = 0.8  # of the square root of the box's area: 0.89 for a disc, 0.6 for a star
_CRUMB = 0.25  # of the typical girth
_SLIVER = 0.45  # likewise, for what the photo's edge has left of a piece
_SURE_SINGLE = 0.6
_CLEAR = 0.7
_CREDIBLE = 0.58  # of the median score


def find(
    rgb: np.ndarray,
    *,
    method: Method = "learned",
    region: Box | None = None,
    known: Sequence[Piece] = (),
    size: float | None = None,
    outlines: bool = True,
) -> list[Piece]:
    """The pieces on an RGB `uint8` photo, each with a box and a score, from the top down.

    `region` keeps those whose middles lie in it. `known` are pieces that have a box already: they
    tell the size of the rest, and are not found again. `size`, the side of a usual piece's box in
    pixels, tells it too; by default the finder works it out.
    """
    return _find(Pixels(_checked(rgb)), method, region, known, size, outlines)


def find_in_file(
    photo: PhotoFile,
    *,
    method: Method = "learned",
    region: Box | None = None,
    known: Sequence[Piece] = (),
    size: float | None = None,
    outlines: bool = True,
) -> list[Piece]:
    """As `find`, decoding no more pixels than it needs."""
    return _find(_DecodedOnce(photo), method, region, known, size, outlines)


def find_at(rgb: np.ndarray, x: float, y: float, known: Sequence[Piece] = ()) -> Piece | None:
    """The piece under a point, unless it is among `known`. A click is evidence, so a piece too
    doubtful for `find` is taken, and so is one of another size than the rest."""
    photo, girth = Pixels(_checked(rgb)), _girth_of(known)
    side = max(photo.width, photo.height)
    tries: list[tuple[float, float | None]] = [(side, None), (side / 8, None), (side / 32, None)]
    for reach, size in [(6 * girth, girth), *tries] if girth else tries:
        window = tidy((x - reach, y - reach, x + reach, y + reach), photo.width, photo.height)
        if window is None:
            return None
        found = look_for_pieces(photo, window, size)
        found = found[_holding(found.boxes, np.array([x, y]))]
        for piece in sorted(outline(rgb, _pieces(found)), key=lambda p: -(p.score or 0)):
            assert piece.outline is not None
            slack = 0.15 * (_girth_of([piece]) or 0)
            if cv2.pointPolygonTest(piece.outline, (float(x), float(y)), True) > -slack:
                return next(iter(_new([piece], known)), None)
    return None


def find_single(rgb: np.ndarray) -> tuple[Piece, bool]:
    """The piece on a photo of one, or else the whole frame, and whether a person should check."""
    photo = Pixels(_checked(rgb))
    frame = (0.0, 0.0, float(photo.width), float(photo.height))
    found = look_for_pieces(photo, frame).above(FOUND / 2)
    if not len(found):
        return Piece(frame), True
    off_centre = np.hypot(*(found.middles / frame[2:] - 0.5).T)
    prominence = found.scores * found.girths * (1 - off_centre)
    best = found[prominence.argmax(keepdims=True)]
    rivalled = np.count_nonzero(prominence > 0.5 * prominence.max()) > 1
    return outline(rgb, _pieces(best))[0], bool(rivalled or best.scores[0] < _SURE_SINGLE)


class _DecodedOnce:
    """Most of a JPEG's decoding is the same at any size, so the first is made fine enough for the
    looks that usually follow."""

    def __init__(self, photo: PhotoFile) -> None:
        self.width, self.height = photo.width, photo.height
        self._photo = photo
        self._rgb = photo.decode(min(1800 / max(photo.width, photo.height), 1))

    def decode(self, at_least: float = 1.0) -> np.ndarray:
        if self._rgb.shape[1] + 1 < min(at_least, 1) * self.width:
            self._rgb = self._photo.decode(at_least)
        return self._rgb


def _find(
    photo: Viewable,
    method: Method,
    region: Box | None,
    known: Sequence[Piece],
    size: float | None,
    outlines: bool,
) -> list[Piece]:
    if method not in METHODS:
        raise ValueError(f"method must be one of {METHODS}, not {method!r}")
    region = tidy(region or (0, 0, photo.width, photo.height), photo.width, photo.height)
    if region is None:
        return []
    window = _widened(region, photo)
    if method == "contours":
        pieces = _by_contours(photo, window)
    else:
        girth = _GIRTH_OF_BOX * size if size else _girth_of(known)
        found = look_for_pieces(photo, window, girth).above(FOUND)
        pieces = _pieces(_whole_pieces(_credible(found), photo))
    boxes = boxes_of(pieces)
    inside = _holding(np.array([region]), (boxes[:, :2] + boxes[:, 2:]) / 2)
    pieces = _new([piece for piece, kept in zip(pieces, inside, strict=True) if kept], known)
    pieces.sort(key=lambda piece: (piece.box[1], piece.box[0]))
    return outline_on(photo, pieces) if outlines else pieces


def _checked(rgb: np.ndarray) -> np.ndarray:
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or not rgb.size:
        raise ValueError(f"expected uint8 pixels of shape (H, W, 3), got {rgb.dtype} {rgb.shape}")
    return np.ascontiguousarray(rgb)


def _widened(region: Box, photo: Viewable) -> Box:
    """A piece whose middle is in the region may reach beyond it."""
    x0, y0, x1, y1 = region
    margin = 0.15 * max(x1 - x0, y1 - y0) + 2
    wider = x0 - margin, y0 - margin, x1 + margin, y1 + margin
    return tidy(wider, photo.width, photo.height) or region


def _by_contours(photo: Viewable, window: Box) -> list[Piece]:
    rgb = photo.decode(min(WORKING_SIDE / max(window[2] - window[0], window[3] - window[1]), 1))
    step = np.divide((photo.width, photo.height), rgb.shape[1::-1])
    x0, y0 = corner = np.floor(window[:2] / step).astype(int)
    x1, y1 = np.ceil(window[2:] / step).astype(int)
    return [
        replace(
            piece,
            box=as_box(((np.reshape(piece.box, (2, 2)) + corner) * step).flat),
            outline=((piece.outline + corner) * step).astype(np.float32),
        )
        for piece in find_contours(rgb[y0:y1, x0:x1])
        if piece.outline is not None
    ]


def _girth_of(known: Sequence[Piece]) -> float | None:
    if not known:
        return None
    return max(_GIRTH_OF_BOX * float(np.median(np.sqrt(areas(boxes_of(known))))), 1)


def _credible(found: Candidates) -> Candidates:
    """Among clear pieces a doubtful one is seldom real, and nor is any where none is clear."""
    least = _CREDIBLE * np.median(found.scores) if len(found.above(_CLEAR)) else np.inf
    return found.above(float(least))


def _whole_pieces(found: Candidates, photo: Viewable) -> Candidates:
    """Leave out crumbs, and slivers of pieces that lie mostly outside the photo."""
    if not len(found):
        return found
    typical = np.quantile(found.girths, 0.5, weights=found.girths, method="inverted_cdf")
    gaps = np.hstack([found.boxes[:, :2], (photo.width, photo.height) - found.boxes[:, 2:]])
    at_edge = gaps.min(axis=1) < 0.05 * typical
    return found[found.girths >= np.where(at_edge, _SLIVER, _CRUMB) * typical]


def _pieces(found: Candidates) -> list[Piece]:
    rows = zip(found.boxes.tolist(), found.scores.tolist(), strict=True)
    return [Piece(as_box(box), score=score) for box, score in rows]


def _holding(boxes: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.asarray(((boxes[:, :2] <= points) & (points <= boxes[:, 2:])).all(axis=1))


def _new(pieces: list[Piece], known: Sequence[Piece]) -> list[Piece]:
    """Each known box, even a loose one, stands for the one piece that fits it best."""
    ours, theirs = boxes_of(pieces), boxes_of(known)
    i, j, shared = overlapping(ours, theirs)
    iou = shared / (areas(ours)[i] + areas(theirs)[j] - shared)
    best = np.zeros(len(known))
    np.maximum.at(best, j, iou)
    nested = shared > 0.7 * np.minimum(areas(ours)[i], areas(theirs)[j])
    taken = set(i[(iou == best[j]) & ((iou > 0.3) | nested & (iou > 0.1))].tolist())
    return [piece for index, piece in enumerate(pieces) if index not in taken]

"""One pass of the finder's network over a photo, at one scale."""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from ..core.boxes import Box, areas, overlapping
from ..core.shipped import shipped
from ..imaging.viewable import Viewable
from .finder_maps import CENTRE, COVER, EXTENT, FINDER_FILE, GIRTH, MAPS, OFFSET, STRIDE, VOID
from .runtime import Session, cores
from .tiling import tiles

TILE_SIDE = 1280
_TILE_MARGIN = 128
_MULTIPLE = 32
_LEAST_CANVAS = 160
_LEAST_SCORE = 0.1
_SAME_PIECE = 0.6
_AROUND = np.indices((3, 3)).reshape(2, 9) - 1


@dataclass(frozen=True)
class Candidates:
    """Possible pieces, in the photo's pixels."""

    boxes: np.ndarray
    scores: np.ndarray
    girths: np.ndarray

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, chosen: np.ndarray) -> "Candidates":
        return Candidates(self.boxes[chosen], self.scores[chosen], self.girths[chosen])

    def __add__(self, other: "Candidates") -> "Candidates":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Candidates(*(np.concatenate(pair) for pair in pairs))

    @property
    def middles(self) -> np.ndarray:
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    def above(self, score: float) -> "Candidates":
        return self[self.scores >= score]


class Look:
    """What the network makes of the part `window` of a photo, resized by `scale`."""

    def __init__(self, photo: Viewable, window: Box, scale: float) -> None:
        rgb = photo.decode(min(scale, 1))
        decoded = np.divide(rgb.shape[1::-1], (photo.width, photo.height))
        low, high = np.floor(window[:2] * decoded), np.ceil(window[2:] * decoded)
        part = rgb[int(low[1]) : int(high[1]), int(low[0]) : int(high[0])]
        size = np.maximum(np.round(part.shape[1::-1] / decoded * scale), 1).astype(int)
        self.scale = scale
        self.window = window
        self.maps = network_maps(_resized(part, *size.tolist()))
        self._origin = low / decoded
        self._step = part.shape[1::-1] / decoded / size

    @cached_property
    def candidates(self) -> Candidates:
        found = peaks(self.maps)
        boxes = found.boxes * np.tile(self._step, 2) + np.tile(self._origin, 2)
        boxes = boxes.clip(np.tile(self.window[:2], 2), np.tile(self.window[2:], 2))
        return Candidates(boxes, found.scores, found.girths / self.scale)[areas(boxes) > 0]

    def covered_area(self) -> float:
        return float(self.maps[COVER].sum()) * (STRIDE / self.scale) ** 2

    def covered(self) -> np.ndarray:
        """For each cell that lies on a piece, that piece's girth on the photo.

        This holds for pieces too small or too large to be told apart at this scale.
        """
        return np.exp(self.maps[GIRTH][self.maps[COVER] > 0.5]) / self.scale


def network_maps(rgb: np.ndarray, tile_side: int = TILE_SIDE) -> np.ndarray:
    """Tiles are joined as maps, before any piece is picked out, so a seam doubles none."""
    height, width = rgb.shape[:2]
    below, right = (
        max(math.ceil(side / _MULTIPLE) * _MULTIPLE, _LEAST_CANVAS) - side
        for side in (height, width)
    )
    canvas = cv2.copyMakeBorder(rgb, 0, below, 0, right, cv2.BORDER_CONSTANT, value=(VOID,) * 3)
    maps = np.empty((MAPS, (height + below) // STRIDE, (width + right) // STRIDE), np.float32)
    for tile in tiles(width + right, height + below, tile_side, _TILE_MARGIN, _MULTIPLE):
        x0, y0, x1, y1 = tile.window
        given = _network().run(np.ascontiguousarray(canvas[None, y0:y1, x0:x1]))[0][0]
        left, top, end, bottom = (edge // STRIDE for edge in tile.core)
        x, y = x0 // STRIDE, y0 // STRIDE
        maps[:, top:bottom, left:end] = given[:, top - y : bottom - y, left - x : end - x]
    return maps[:, : math.ceil(height / STRIDE), : math.ceil(width / STRIDE)]


def peaks(maps: np.ndarray) -> Candidates:
    """A candidate for each peak of centredness, its box voted on by the cells round it."""
    centre = np.ascontiguousarray(maps[CENTRE])
    highest = cv2.dilate(centre, np.ones((3, 3), np.uint8))
    rows, columns = np.nonzero((centre >= highest) & (centre >= _LEAST_SCORE))
    y = (rows[:, None] + _AROUND[0]).clip(0, centre.shape[0] - 1)
    x = (columns[:, None] + _AROUND[1]).clip(0, centre.shape[1] - 1)
    cells = maps[:, y, x].astype(np.float64)
    votes = cells[CENTRE] ** 4 / (cells[CENTRE] ** 4).sum(axis=1, keepdims=True)
    extents = np.exp(cells[EXTENT])
    middles = (np.stack([x, y]) + 0.5) * STRIDE + cells[OFFSET] * extents
    boxes = (np.concatenate([middles - extents / 2, middles + extents / 2]) * votes).sum(axis=2).T
    girths = np.exp((cells[GIRTH] * votes).sum(axis=1))
    return _distinct(Candidates(boxes, centre[rows, columns].astype(np.float64), girths))


def _distinct(found: Candidates) -> Candidates:
    """Drop second peaks on one piece. Long grains that lie side by side on a slant share much of
    their boxes, so the middles must be close as well."""
    i, j, shared = overlapping(found.boxes, found.boxes)
    area = areas(found.boxes)
    iou = shared / (area[i] + area[j] - shared)
    apart = np.hypot(*(found.middles[i] - found.middles[j]).T) / found.girths[j]
    same = (iou > _SAME_PIECE) & (apart < 0.35) | (iou > 0.3) & (apart < 0.25)
    rank = np.argsort(np.argsort(-found.scores, kind="stable"))
    return found[np.setdiff1d(np.arange(len(found)), i[same & (rank[j] < rank[i])])]


def _resized(rgb: np.ndarray, width: int, height: int) -> np.ndarray:
    # Exact halvings and one short linear step are several times faster than one area resize.
    while rgb.shape[1] >= 2 * width and rgb.shape[0] >= 2 * height:
        rgb = cv2.resize(rgb, (rgb.shape[1] // 2, rgb.shape[0] // 2))
    return cv2.resize(rgb, (width, height))


@cache
def _network() -> Session:
    return Session(shipped("models", FINDER_FILE), threads=cores())

"""Which pixels of a box are the piece.

Only the box and the pixels round it are used, never an imported outline or another piece's box, so
a piece is cut out alike in training and in grading. Every box is resampled to the same square, and
all are worked on at once, by steps whose result does not depend on the rest of the batch.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from .windows import Pyramid, frames_at, stacked

BOX_SIDE = 32
RING = 1 / 8
"""The margin seen round a box, as a share of its side."""

_SHADOW_WEIGHT = 0.42
_CHROMA_WEIGHT = 2.9
_EDGE_SHARE = 0.5
_PLAINLY_NOT_GROUND = 45.0
_PURE_EDGE = 0.75
_FAINT_EDGE = 0.55
_FULL_SPAN = 0.62
_LEAST_SPAN = 0.45
_LEAST_COVER = 0.08
_FLOOD_DEPTHS = (0.24, 0.19, 0.15, 0.12, 0.095, 0.07, 0.05, 0.025, 0.0)
_OWN, _NEIGHBOUR = 255, 128
_LEAST_OPPONENTS = np.array([1, -255, -255], "f4")
_SQUARE = np.ones((3, 3), np.uint8)
_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [1 / 2, -1 / 2, 0], [1 / 4, 1 / 4, -1 / 2]], "f4")


@dataclass(frozen=True)
class Masks:
    masks: np.ndarray
    """N×W×W, 255 on the piece."""
    frames: np.ndarray
    """Where each mask lies on the photo."""
    grounds: np.ndarray
    """The ground's colour beside each piece."""


@dataclass(frozen=True)
class _Zones:
    inside: np.ndarray
    beyond: np.ndarray
    oval: np.ndarray
    centrality: np.ndarray
    rim: np.ndarray


def find_masks(
    photo: Pyramid, boxes: np.ndarray, ground: np.ndarray, box_side: int = BOX_SIDE
) -> Masks:
    """`ground` is the photo's usual ground colour, and `box_side` the fineness of the masks."""
    zones = _zones(box_side)
    sides = np.maximum(boxes[:, 2:] - boxes[:, :2], 1) * (1 + 2 * RING)
    frames = frames_at((boxes[:, :2] + boxes[:, 2:]) / 2, sides)
    views = photo.windows(frames, len(zones.inside))
    grounds = _local_grounds(views.reshape(len(views), -1, 3)[:, zones.rim], ground)
    contrast = _contrast(views, grounds)
    masks = _segmented(contrast, zones, 1.0)
    # A box fits its piece, so a mask that falls well short of it has lost a faint part.
    if len(short := np.flatnonzero(_span(masks) < _FULL_SPAN)):
        fainter = _segmented(contrast[short], zones, _FAINT_EDGE)
        better = _span(fainter) > _span(masks[short]) + 0.08
        masks[short[better]] = fainter[better]
    # A piece the colour of its ground is better taken whole than in shreds.
    cover = masks.sum(axis=(1, 2)) / (255 * box_side**2)
    masks[(cover < _LEAST_COVER) | (_span(masks) < _LEAST_SPAN)] = zones.oval
    return Masks(masks, frames, grounds)


def _segmented(contrast: np.ndarray, zones: _Zones, edge: float) -> np.ndarray:
    solid = _without_neighbours(_not_ground(contrast, zones, edge), zones)
    return _without_fringe(_filled(solid & zones.inside), contrast)


def _span(masks: np.ndarray) -> np.ndarray:
    """The share of the box's area that each mask's own bounds cover."""
    rows, columns = (masks.any(axis=axis).mean(axis=1) * (1 + 2 * RING) for axis in (2, 1))
    return rows.clip(max=1) * columns.clip(max=1)


@cache
def _zones(box_side: int) -> _Zones:
    side = round(box_side * (1 + 2 * RING))
    y, x = (np.indices((side, side), np.float32) + 0.5 - side / 2) / (box_side / 2)
    square, radius = np.maximum(abs(x), abs(y)), np.hypot(x, y)
    inside, beyond, oval = (
        zone.astype(np.uint8) * 255 for zone in (square < 1.06, square > 1.12, radius < 1)
    )
    every_other = np.indices((side, side)).sum(axis=0) % 2 == 0
    rim = np.flatnonzero(((square > 1.12) | (radius > 1.3)) & every_other)
    return _Zones(inside, beyond, oval, np.exp(-2.5 * radius**2) * (square < 1), rim)


def _local_grounds(rims: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """The commonest colour of each rim, sought from the photo's ground so as to pass neighbours."""
    planes = np.ascontiguousarray(rims.transpose(0, 2, 1), np.float32)
    grounds = np.tile(ground.astype(np.float32), (len(rims), 1))
    for reach in (40, 20):
        weights = (1 + np.square(planes - grounds[:, :, None]).sum(axis=1) / reach**2) ** -2
        grounds = (planes @ weights[:, :, None])[:, :, 0] / weights.sum(axis=1, keepdims=True)
    return grounds


def _contrast(views: np.ndarray, grounds: np.ndarray) -> np.ndarray:
    """How far each pixel is from its ground, counting a shadow's kind of darkness for less."""
    level, *tints = np.maximum(np.einsum("nc,ac->na", grounds, _OPPONENTS), _LEAST_OPPONENTS).T
    pixels = views.reshape(len(views), -1, 3).astype(np.float32)
    # A shadow keeps the ground's hue, so chroma is measured against the ground dimmed to match.
    axes = np.tile(_OPPONENTS, (len(views), 1, 1))
    for axis, tint in enumerate(tints, 1):
        axes[:, axis] -= (tint / np.maximum(level, 40))[:, None] * _OPPONENTS[0]
    axes[:, 1:] *= _CHROMA_WEIGHT
    apart = axes @ pixels.transpose(0, 2, 1) - axes @ grounds[:, :, None]
    apart[:, 0] = np.maximum(apart[:, 0], -_SHADOW_WEIGHT * apart[:, 0])
    return np.sqrt(np.square(apart).sum(axis=1)).reshape(views.shape[:3])


def _not_ground(contrast: np.ndarray, zones: _Zones, lowering: float) -> np.ndarray:
    flat = contrast.reshape(len(contrast), -1)
    weighted = flat * zones.centrality.ravel()
    typical = (weighted * flat).sum(axis=1) / np.maximum(weighted.sum(axis=1), 1e-3)
    grain = 3 * np.sort(flat[:, zones.rim], axis=1)[:, len(zones.rim) // 3]
    edge = np.minimum(_EDGE_SHARE * typical, np.maximum(_PLAINLY_NOT_GROUND, grain))
    solid = (contrast > np.maximum(edge * lowering, 3)[:, None, None]).view(np.uint8) * np.uint8(
        255
    )
    return np.stack([cv2.medianBlur(one, 3) for one in solid])


def _without_neighbours(solid: np.ndarray, zones: _Zones) -> np.ndarray:
    """A piece lies within its box, so what reaches beyond it is a neighbour, up to the neck where
    the two touch: a watershed on the depth below the edge."""
    crowded = (solid & zones.beyond).any(axis=(1, 2))
    if not crowded.any():
        return solid
    side = solid.shape[1]
    depth = np.stack([cv2.distanceTransform(one, cv2.DIST_L2, 3) for one in solid[crowded]])
    depth = np.minimum(depth, side / 2)
    central = depth * zones.centrality
    own = central >= 0.6 * central.max(axis=(1, 2), keepdims=True)
    seeds = np.where(own, np.uint8(_OWN), zones.beyond & solid[crowded] & _NEIGHBOUR)
    neighbours = (_flood(seeds, depth) == _NEIGHBOUR) * np.uint8(255)
    rest = solid[crowded] & ~neighbours
    # The cut leaves spurs along the neck.
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side // 6 | 1,) * 2)
    for piece, beside in zip(rest, neighbours, strict=True):
        piece[cv2.dilate(beside, disc) > cv2.morphologyEx(piece, cv2.MORPH_OPEN, disc)] = 0
    kept = solid.copy()
    kept[crowded] = rest
    return kept


def _flood(seeds: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """Spread the seeds' labels over the deepest pixels first."""
    side = seeds.shape[1]
    # Long rows filter faster. A dry line keeps each view's flood from the next.
    dry = (0, 0), (0, 1), (0, 0)
    labels, depth = (cv2.transpose(stacked(np.pad(views, dry))) for views in (seeds, depth))
    for share in _FLOOD_DEPTHS:
        deep = (depth > share * side).view(np.uint8) * np.uint8(255)
        for _step in range(side // 10):
            reached = cv2.dilate(labels & deep, _SQUARE) & deep
            labels = cv2.copyTo(labels, labels, reached)
    return cv2.transpose(labels).reshape(-1, side + 1, side)[:, :-1]


def _without_fringe(masks: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    """Edge pixels much fainter than the next ones in are partly ground, and would carry its hue."""
    mixed = stacked(contrast) < _PURE_EDGE * cv2.dilate(stacked(contrast), _SQUARE)
    return np.where(mixed, cv2.erode(stacked(masks), _SQUARE), stacked(masks)).reshape(masks.shape)


def _filled(masks: np.ndarray) -> np.ndarray:
    """Spots the colour of the ground belong to the piece round them."""
    outside = stacked(masks).copy()
    cv2.floodFill(outside, None, (0, 0), 255)
    return masks | ~outside.reshape(masks.shape)

"""A photo taken apart into its ground and its pieces, so that new trays can be made of them."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...core.boxes import areas, overlapping
from ...imaging.balance import ground_colour
from ...imaging.masks import Masks, find_masks
from ...imaging.windows import Pyramid
from .scenes import Scene

_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_SHADOW_REACH = 0.22
_MOST_COVERED = 0.45


@dataclass(frozen=True)
class Cutting:
    rgba: np.ndarray
    hull: np.ndarray
    """Points round the piece, from the middle of `rgba`. Their bounds are its box."""
    label: int
    ground: np.ndarray


@dataclass(frozen=True)
class Stock:
    scene: Scene
    hulls: np.ndarray
    """Points round each piece, which give its box however the photo is turned."""
    emptied: np.ndarray
    """The photo with its pieces painted over."""
    cuttings: list[Cutting]


def take_apart(scene: Scene) -> Stock:
    rgb, boxes = scene.rgb, scene.boxes
    if not len(boxes):
        return Stock(scene, np.empty((0, len(_ANGLES), 2)), rgb, [])
    found = find_masks(Pyramid(rgb), boxes, ground_colour(rgb, boxes))
    hulls = np.stack([_hull(mask, box) for mask, box in zip(found.masks, boxes, strict=True)])
    cuttings = [_cut(scene, found, hulls, row) for row in np.flatnonzero(_whole(scene)).tolist()]
    return Stock(scene, hulls, _emptied(rgb, boxes), cuttings)


def _hull(mask: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Stretched to the box, so that a labeller's loose or tight habit is kept."""
    points = cv2.findNonZero(mask).reshape(-1, 2)
    outermost = points[(points @ _DIRECTIONS).argmax(axis=0)]
    shares = (outermost - outermost.min(axis=0)) / np.maximum(np.ptp(outermost, axis=0), 1)
    return box[:2] + shares * (box[2:] - box[:2])


def _whole(scene: Scene) -> np.ndarray:
    """Which pieces are neither cut by the photo's edge nor largely under others."""
    boxes = scene.boxes
    rows, _others, shared = overlapping(boxes, boxes)
    covered = np.bincount(rows, shared, len(boxes)) / areas(boxes) - 1
    inside = (boxes[:, :2] > 1) & (boxes[:, 2:] < np.subtract(scene.rgb.shape[1::-1], 1))
    return inside.all(axis=1) & (covered < _MOST_COVERED)


def _cut(scene: Scene, found: Masks, hulls: np.ndarray, row: int) -> Cutting:
    frame, mask = found.frames[row], found.masks[row]
    corner, sides = frame[:, 2], frame[[0, 1], [0, 1]]
    low = np.maximum(np.floor(corner), 0).astype(int)
    high = np.ceil(corner + sides).astype(int)
    patch = scene.rgb[low[1] : high[1], low[0] : high[0]]
    step = sides / len(mask)
    onto_patch = np.column_stack([np.diag(step), corner - low + step / 2 - 0.5])
    alpha = cv2.warpAffine(cv2.blur(mask, (2, 2)), onto_patch, patch.shape[1::-1])
    middle = low + np.divide(patch.shape[1::-1], 2)
    label = int(scene.labels[row])
    return Cutting(np.dstack([patch, alpha]), hulls[row] - middle, label, found.grounds[row])


def _emptied(rgb: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    reach = _SHADOW_REACH * (boxes[:, 2:] - boxes[:, :2])
    free = np.ones(rgb.shape[:2], np.float32)
    for x0, y0, x1, y1 in (boxes + np.hstack([-reach, reach])).clip(0).astype(int).tolist():
        free[y0:y1, x0:x1] = 0
    small = max(1, rgb.shape[1] // 8), max(1, rgb.shape[0] // 8)
    weighted = np.dstack([rgb * free[..., None], free])
    known = cv2.resize(weighted, small, interpolation=cv2.INTER_AREA)
    # The nearest ground counts most, and the photo's own colour where none is near.
    spread = cv2.GaussianBlur(known, (0, 0), 1.5) + 0.01 * cv2.GaussianBlur(known, (0, 0), 6)
    spread += 1e-5 * np.append(ground_colour(rgb, boxes), np.float32(1))
    fill = cv2.resize(cv2.convertScaleAbs(spread[..., :3] / spread[..., 3:]), rgb.shape[1::-1])
    kept = cv2.blur(free, (5, 5))
    return cv2.blendLinear(rgb, fill, kept, 1 - kept)

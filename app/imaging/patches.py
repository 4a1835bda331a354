"""Square patches of a photo, where there is something to see, at the scale that is restored."""

import cv2
import numpy as np

from ..core.boxes import Boxes, as_array
from .blur_gate import low_scale
from .degrade import FACTOR
from .photos import PhotoFile


def piece_length(boxes: Boxes) -> float | None:
    corners = as_array(boxes)
    return float(np.median((corners[:, 2:] - corners[:, :2]).max(axis=1))) if len(corners) else None


def at_restored_scale(photo: PhotoFile, boxes: Boxes) -> tuple[np.ndarray, np.ndarray]:
    """The photo and its boxes at the size that restoring gives, or as they are if that is less."""
    longer = max(photo.width, photo.height)
    rgb = photo.fitted(round(FACTOR * longer * low_scale(longer, piece_length(boxes))))
    return rgb, as_array(boxes) * max(rgb.shape[:2]) / longer


def cut_patches(
    rgb: np.ndarray, boxes: np.ndarray, side: int, count: int, rng: np.random.Generator
) -> np.ndarray:
    """`count`×`side`×`side`×3, round the pieces or else round edges. A small photo is mirrored."""
    if len(boxes):
        chosen = boxes[rng.integers(len(boxes), size=count)]
        centres = rng.uniform(chosen[:, :2], chosen[:, 2:])
    else:
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        busy = cv2.Laplacian(cv2.blur(grey, (3, 3)), cv2.CV_64F).ravel() ** 2 + 1e-9
        rows, columns = divmod(rng.choice(busy.size, count, p=busy / busy.sum()), rgb.shape[1])
        centres = np.stack([columns, rows], axis=1)
    below, right = (max(side - length, 0) for length in rgb.shape[:2])
    rgb = cv2.copyMakeBorder(rgb, 0, below, 0, right, cv2.BORDER_REFLECT)
    room = rgb.shape[1] - side, rgb.shape[0] - side
    corners = np.clip(centres - side / 2 + rng.uniform(-0.2, 0.2, (count, 2)) * side, 0, room)
    return np.stack([rgb[y : y + side, x : x + side] for x, y in corners.astype(int)])


def retaken(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The crop as the next frame might show it: a little turned, moved, and differently lit."""
    side = len(crop)
    centre = ((side - 1) / 2,) * 2
    motion = cv2.getRotationMatrix2D(centre, rng.uniform(-8, 8), rng.uniform(0.95, 1.05))
    motion[:, 2] = motion[:, 2] + rng.uniform(-0.03, 0.03, 2) * side
    moved = cv2.warpAffine(crop, motion, (side, side), borderMode=cv2.BORDER_REPLICATE)
    lit = moved * rng.uniform(0.92, 1.08) + rng.normal(0, rng.uniform(0, 3), crop.shape)
    return lit.clip(0, 255).astype(np.uint8)

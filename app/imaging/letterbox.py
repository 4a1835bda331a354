"""Bringing a photo to a detector: the one path for training, scoring and grading."""

from typing import TYPE_CHECKING

import cv2
import numpy as np

from .balance import apply_gains, balance_gains

if TYPE_CHECKING:
    from .preset import Preset

GREY = 128
MULTIPLE = 32
_SURVEY_SIDE = 96
_GROUND_RANKS = (0.6, 0.9)


def resized(rgb: np.ndarray, width: float, height: float) -> np.ndarray:
    size = max(1, round(width)), max(1, round(height))
    if size == rgb.shape[1::-1]:
        return rgb
    # Halving and then interpolating is as smooth as averaging areas, and several times faster.
    halvings = int(np.log2(max(1.0, min(rgb.shape[1] / size[0], rgb.shape[0] / size[1]) * 1.25)))
    for _ in range(halvings):
        half = max(1, rgb.shape[1] // 2), max(1, rgb.shape[0] // 2)
        rgb = cv2.resize(rgb, half, interpolation=cv2.INTER_LINEAR)
    return cv2.resize(rgb, size, interpolation=cv2.INTER_LINEAR)


def letterbox(rgb: np.ndarray, multiple: int = MULTIPLE) -> np.ndarray:
    """Grey added on the right and below, so that boxes keep their coordinates."""
    below, right = (-side % multiple for side in rgb.shape[:2])
    return cv2.copyMakeBorder(rgb, 0, below, 0, right, cv2.BORDER_CONSTANT, value=(GREY,) * 3)


def light_ground(rgb: np.ndarray) -> np.ndarray:
    """The colour of a ground that is lighter than its pieces, found without knowing them."""
    step = max(1, max(rgb.shape[:2]) // _SURVEY_SIDE)
    pixels = rgb[::step, ::step].reshape(-1, 3)
    order = np.argsort(pixels @ np.ones(3, np.float32))
    low, high = (int(rank * len(order)) for rank in _GROUND_RANKS)
    return pixels[order[low : high + 1]].mean(axis=0, dtype=np.float32)


def prepared(
    rgb: np.ndarray, width: float, height: float, balance: bool, preset: "Preset | None"
) -> np.ndarray:
    rgb = resized(rgb, width, height)
    if balance:
        rgb = apply_gains(rgb, balance_gains(light_ground(rgb)))
    if preset:
        from .enhance import apply_preset

        rgb = apply_preset(rgb, preset)
    return rgb

"""Simulated blur and fourfold bicubic resizing: what a restorer learns to undo."""

import cv2
import numpy as np
from PIL import Image

FACTOR = 4
MAX_DEFOCUS_RADIUS = 5.0
MAX_MOTION_LENGTH = 12.0
BLUR_REACH = 8
"""No kernel here reaches further from its centre, in pixels."""
_FINE = 8  # kernels are drawn this much finer and averaged, so their size can be a fraction


def bicubic(rgb: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Pillow's, because OpenCV's bicubic does not smooth as it reduces."""
    return np.array(Image.fromarray(rgb).resize(size, Image.Resampling.BICUBIC))


def reduced(rgb: np.ndarray) -> np.ndarray:
    return bicubic(rgb, (rgb.shape[1] // FACTOR, rgb.shape[0] // FACTOR))


def enlarged(rgb: np.ndarray) -> np.ndarray:
    return bicubic(rgb, (rgb.shape[1] * FACTOR, rgb.shape[0] * FACTOR))


def defocused(rgb: np.ndarray, radius: float) -> np.ndarray:
    x, y = _fine_grid(radius)
    return _filtered(rgb, np.hypot(x, y) <= max(radius, 0.5))


def shaken(rgb: np.ndarray, length: float, angle: float) -> np.ndarray:
    x, y = _fine_grid(length / 2)
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    return _filtered(rgb, (np.abs(along) <= max(length / 2, 0.5)) & (np.abs(across) <= 0.5))


def blurred(rgb: np.ndarray, rng: np.random.Generator, strength: float = 1.0) -> np.ndarray:
    """Defocus or motion blur of a random size, times `strength`."""
    if rng.random() < 0.5:
        return defocused(rgb, strength * rng.uniform(1.5, MAX_DEFOCUS_RADIUS))
    return shaken(rgb, strength * rng.uniform(4, MAX_MOTION_LENGTH), rng.uniform(0, np.pi))


def _fine_grid(reach: float) -> list[np.ndarray]:
    side = 2 * int(np.ceil(reach)) + 1
    steps = (np.arange(side * _FINE) + 0.5) / _FINE - side / 2
    return [steps[None, :], steps[:, None]]


def _filtered(rgb: np.ndarray, fine: np.ndarray) -> np.ndarray:
    side = len(fine) // _FINE
    kernel = fine.reshape(side, _FINE, side, _FINE).sum(axis=(1, 3), dtype=np.float32)
    return cv2.filter2D(rgb, -1, kernel / kernel.sum())

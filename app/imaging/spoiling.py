"""What goes wrong with real photos, at a strength from 0 to 1."""

from collections.abc import Callable

import cv2
import numpy as np

from .degrade import shaken
from .denoise import add_noise

Spoil = Callable[[np.ndarray, np.ndarray, float, np.random.Generator], np.ndarray]
"""Takes a photo, its pieces' boxes and a strength."""

# At full strength:
_DIMMING = (0.4, 0.8)  # of the light, at the near and the far side
_WARM_CAST = np.array([1.15, 1.0, 0.75])
_NOISE_SIGMA = 0.12  # of the full scale
_BLUR_LENGTH, _HIDDEN_AREA = 0.25, 0.4  # of a piece's length, and of its box
_LONGEST_BLUR = 120


def lighting(
    rgb: np.ndarray, boxes: np.ndarray, strength: float, rng: np.random.Generator
) -> np.ndarray:
    """A dimmer, warmer lamp, off to one side."""
    left, right = rng.permutation(_DIMMING)
    lost = np.linspace(left, right, rgb.shape[1])[:, None]
    gains = (1 - strength * lost) * _WARM_CAST**strength
    return cv2.convertScaleAbs(rgb * gains.astype(np.float32))


def noise(
    rgb: np.ndarray, boxes: np.ndarray, strength: float, rng: np.random.Generator
) -> np.ndarray:
    return add_noise(rgb, "gaussian", strength * _NOISE_SIGMA, int(rng.integers(2**31)))


def motion_blur(
    rgb: np.ndarray, boxes: np.ndarray, strength: float, rng: np.random.Generator
) -> np.ndarray:
    lengths = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    usual = float(np.median(lengths)) if len(boxes) else 0
    return shaken(rgb, strength * min(usual * _BLUR_LENGTH, _LONGEST_BLUR), rng.uniform(0, np.pi))


def occlusion(
    rgb: np.ndarray, boxes: np.ndarray, strength: float, rng: np.random.Generator
) -> np.ndarray:
    """A grey patch somewhere in every box."""
    hidden, sides = rgb.copy(), boxes[:, 2:] - boxes[:, :2]
    patches = sides * (strength * _HIDDEN_AREA) ** 0.5
    corners = boxes[:, :2] + rng.random(sides.shape) * (sides - patches)
    for x0, y0, x1, y1 in np.hstack([corners, corners + patches]).round().astype(int).clip(0):
        hidden[y0:y1, x0:x1] = 128
    return hidden


SPOILS: dict[str, Spoil] = {
    "lighting": lighting,
    "noise": noise,
    "motion-blur": motion_blur,
    "occlusion": occlusion,
}

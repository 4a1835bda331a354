"""Noise, colours and brushes. Pictures are float32 RGB from 0 to 1; sizes are (width, height)."""

import colorsys
import math
from collections.abc import Sequence
from functools import cache
from typing import TypeVar

import cv2
import numpy as np

T = TypeVar("T")
Rng = np.random.Generator
Size = tuple[int, int]
Colour = np.ndarray | Sequence[float]

_NOISE_SIDE = 1024


def pick(rng: Rng, options: Sequence[T]) -> T:
    return options[int(rng.integers(len(options)))]


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def hsv(hue: float, saturation: float, value: float) -> np.ndarray:
    return np.array(colorsys.hsv_to_rgb(hue % 1, saturation, value), np.float32)


def any_colour(rng: Rng) -> np.ndarray:
    return hsv(rng.random(), rng.random() ** 1.5, rng.uniform(0.08, 0.95))


def natural_colour(rng: Rng) -> np.ndarray:
    """Mostly the reds, browns and yellows of dried produce."""
    hue = rng.normal(0.08, 0.06) if rng.random() < 0.8 else rng.random()
    return hsv(hue, rng.uniform(0.03, 0.9), rng.uniform(0.08, 0.98))


def grey(rng: Rng, low: float, high: float) -> np.ndarray:
    return hsv(rng.random(), rng.uniform(0, 0.07), rng.uniform(low, high))


@cache
def _white_noise() -> np.ndarray:
    return np.random.default_rng(0).standard_normal((_NOISE_SIDE, _NOISE_SIDE), np.float32)


def noise(rng: Rng, size: Size, cell: float, stretch: float = 1.0) -> np.ndarray:
    """Smooth noise of about unit spread, with features `cell` high and `stretch` times as wide."""
    columns, rows = int(size[0] / max(cell * stretch, 1)) + 2, int(size[1] / max(cell, 1)) + 2
    if max(columns, rows) < _NOISE_SIDE // 2:
        x, y = rng.integers(_NOISE_SIDE // 2, size=2)
        coarse = _white_noise()[y : y + rows, x : x + columns]
    else:
        coarse = rng.standard_normal((rows, columns), np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def clouds(rng: Rng, size: Size, cell: float, stretch: float = 1.0) -> np.ndarray:
    """Noise with detail at three scales."""
    field = 0.8 * noise(rng, size, cell, stretch)
    field += 0.45 * noise(rng, size, cell / 2.7, stretch)
    field += 0.25 * noise(rng, size, cell / 7, stretch)
    return field


def axes(size: Size, angle: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's place along and across a direction, from the picture's middle."""
    x = np.arange(size[0], dtype=np.float32)[None] - (size[0] - 1) / 2
    y = np.arange(size[1], dtype=np.float32)[:, None] - (size[1] - 1) / 2
    cos, sin = math.cos(angle), math.sin(angle)
    return x * cos + y * sin, y * cos - x * sin


def rotation(angle: float) -> np.ndarray:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin], [sin, cos]], np.float32)


def size_of(picture: np.ndarray) -> Size:
    return picture.shape[1], picture.shape[0]


def blur(picture: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur whose cost does not grow with its width."""
    if sigma < 4:
        return cv2.GaussianBlur(picture, (0, 0), max(sigma, 0.1))
    by = sigma / 2
    size = size_of(picture)
    small = max(round(size[0] / by), 1), max(round(size[1] / by), 1)
    reduced = cv2.resize(picture, small, interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(reduced, (0, 0), 1.9), size)


def thrice(field: np.ndarray) -> np.ndarray:
    """A field as three channels, on which arithmetic is several times faster than broadcasting."""
    return cv2.cvtColor(field.astype(np.float32, copy=False), cv2.COLOR_GRAY2RGB)


def tinted(field: np.ndarray, colour: Colour) -> np.ndarray:
    field = field.astype(np.float32, copy=False)
    return cv2.merge([field * float(channel) for channel in colour])


def stain(picture: np.ndarray, colour: Colour, cover: np.ndarray) -> None:
    """Lay a colour over the picture, as thickly as `cover` (clipped to 0..1) says."""
    cover = cover.clip(0, 1)
    picture *= thrice(1 - cover)
    picture += tinted(cover, colour)


def filled(size: Size, points: np.ndarray) -> np.ndarray:
    """The share of each pixel that a polygon covers."""
    mask = np.zeros(size[::-1], np.uint8)
    cv2.fillPoly(mask, [np.round(points * 16).astype(np.int32)], 255, cv2.LINE_AA, shift=4)
    return mask * np.float32(1 / 255)


def stroked(size: Size, lines: Sequence[np.ndarray], width: float) -> np.ndarray:
    mask = np.zeros(size[::-1], np.uint8)
    fixed = [np.round(line * 16).astype(np.int32) for line in lines]
    cv2.polylines(mask, fixed, False, 255, max(round(width), 1), cv2.LINE_AA, shift=4)
    return mask * np.float32(min(width, 1) / 255)


def wander(rng: Rng, start: Colour, length: float, curl: float, heading: float) -> np.ndarray:
    """The points of a line that bends at random."""
    turns = heading + np.cumsum(rng.normal(0, curl, 16) + rng.normal(0, curl))
    steps = np.stack([np.cos(turns), np.sin(turns)], axis=1) * length / 16
    return np.asarray(start) + np.cumsum(steps, axis=0) - steps[0]

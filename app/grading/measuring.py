"""Scales, and the size and colour of pieces."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from ..core.errors import TrayLabError
from ..core.i18n import _
from .lot import Scale

Point = tuple[float, float]

_ANGLES = np.linspace(0, np.pi, 60, endpoint=False)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)], np.float32).T
_SHORTEST_LINE_PIXELS = 10
_LEAST_ROUNDNESS = 0.85
_SPOKES = 32
_ALONG_SPOKES = np.array([0.25, 0.5, 0.75])


def given_scale(mm_per_pixel: float, source: str = "given") -> Scale:
    if not 0 < mm_per_pixel < math.inf:
        raise TrayLabError(_("The length must be above 0 mm."))
    return Scale(source, (mm_per_pixel, 0.0, 0.0, 0.0, mm_per_pixel, 0.0, 0.0, 0.0, 1.0))


def line_scale(start: Point, end: Point, millimetres: float) -> Scale:
    if not math.dist(start, end) >= _SHORTEST_LINE_PIXELS:
        raise TrayLabError(_("The line is too short to measure by. Draw a longer one."))
    return given_scale(millimetres / math.dist(start, end), "line")


def coin_scale(outline: np.ndarray, millimetres: float) -> Scale:
    length, width, area = size_of(outline, None)
    if width < _LEAST_ROUNDNESS * length or area < _LEAST_ROUNDNESS * length * width * np.pi / 4:
        raise TrayLabError(_("That piece is not round. Click the coin, or draw a line instead."))
    return given_scale(millimetres / (2 * math.sqrt(area / math.pi)), "coin")


def in_millimetres(points: np.ndarray, scale: Scale) -> np.ndarray:
    matrix = np.reshape(scale.matrix, (3, 3))
    return cv2.perspectiveTransform(points.astype(np.float32)[None], matrix)[0]


def size_of(outline: np.ndarray, scale: Scale | None) -> np.ndarray:
    """Length and width as callipers read them at their widest and narrowest, and the area."""
    points = in_millimetres(outline, scale) if scale else outline.astype(np.float32)
    reaches = _DIRECTIONS @ cv2.convexHull(points)[:, 0].T
    spans = reaches.max(axis=1) - reaches.min(axis=1)
    return np.array([spans.max(), spans.min(), cv2.contourArea(points)], np.float32)


def surface_pixels(rgb: np.ndarray, outlines: Sequence[np.ndarray], scale: float) -> np.ndarray:
    """The same number of pixels from each piece, on spokes from its middle to short of its edge."""
    rims = np.array([outline[np.arange(_SPOKES) * len(outline) // _SPOKES] for outline in outlines])
    middles = rims.mean(axis=1, keepdims=True)
    points = np.concatenate([middles + (rims - middles) * part for part in _ALONG_SPOKES], axis=1)
    points = (points * scale).astype(int).clip(0, np.array(rgb.shape[1::-1]) - 1)
    return rgb[points[..., 1], points[..., 0]]


def lab_colours(pixels: np.ndarray) -> np.ndarray:
    """CIE L*a*b* of each row of sRGB pixels. The median passes over glints."""
    colours = np.median(pixels, axis=1).astype(np.float32) / 255
    return cv2.cvtColor(colours[None], cv2.COLOR_RGB2Lab)[0]

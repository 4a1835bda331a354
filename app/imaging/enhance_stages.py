"""Each stage of the goji paper's enhancement, on contiguous RGB `uint8` arrays."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

import cv2
import numpy as np

from . import enhance_kernels as kernels
from .preset import Preset

T = TypeVar("T")
R = TypeVar("R")

GRID = 17
_THREADS_FROM_PIXELS = 200_000
_BAND_PIXELS = 100_000

_POSITIONS = np.arange(256, dtype=np.float32) / 255 * (GRID - 1)
_CELLS = np.minimum(_POSITIONS.astype(np.int64), GRID - 2)
_SHARES = np.stack([1 + _CELLS - _POSITIONS, _POSITIONS - _CELLS], axis=1).astype(np.float32)


@dataclass(frozen=True)
class Statistics:
    """What the last two stages need to know of the whole picture."""

    colorfulness: float
    spread: np.ndarray
    """Each channel's standard deviation."""


def measure(rgb: np.ndarray) -> Statistics:
    pixels = rgb.size // 3
    r, g, b, rr, gg, bb, rg, rb, gb = (
        s / pixels for s in kernels.colour_sums(rgb.ravel()).tolist()
    )
    # Of the opponent axes R − G and (R + G)/2 − B.
    squared_means = (r - g) ** 2 + ((r + g) / 2 - b) ** 2
    mean_squares = (rr - 2 * rg + gg) + ((rr + 2 * rg + gg) / 4 - rb - gb + bb)
    colorfulness = max(mean_squares - squared_means, 0) ** 0.5 + 0.3 * squared_means**0.5
    spread = [max(square - mean**2, 0) ** 0.5 for mean, square in ((r, rr), (g, gg), (b, bb))]
    return Statistics(colorfulness, np.array(spread, np.float32))


def boost_chroma(rgb: np.ndarray, preset: Preset) -> np.ndarray:
    lab = cv2.cvtColor(rgb, cv2.COLOR_RGB2LAB)
    lightness, *chroma = cv2.split(lab)
    cv2.merge([lightness, *_each(rgb, lambda plane: _boost(plane, preset)[0], chroma)], lab)
    return cv2.cvtColor(lab, cv2.COLOR_LAB2RGB)


def edge_map(rgb: np.ndarray, preset: Preset) -> np.ndarray:
    """The stronger of a's and b's edge strengths, 0 to 255, at the picture's size."""
    chroma = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2LAB))[1:]
    strength = cv2.max(*_each(rgb, lambda plane: _boost(plane, preset)[1], chroma))
    height, width = rgb.shape[:2]
    # A longer wavelet's bands have a margin on each side.
    top, left = (len(strength) * 2 - height) // 4, (strength.shape[1] * 2 - width) // 4
    inside = strength[top : top + (height + 1) // 2, left : left + (width + 1) // 2]
    return cv2.resize(cv2.convertScaleAbs(inside, alpha=255), (width, height))


def map_saturation(rgb: np.ndarray, preset: Preset) -> np.ndarray:
    table = _saturation_table(preset.saturation, preset.seed)
    return _by_bands(rgb, lambda band, out: kernels.look_up(band, table, _CELLS, _SHARES, out))


def cap_colorfulness(rgb: np.ndarray, cap: float, colorfulness: float) -> np.ndarray:
    if colorfulness <= cap:
        return rgb
    share = np.float32(cap / colorfulness)
    return _by_bands(rgb, lambda band, out: kernels.desaturate(band.ravel(), share, out.ravel()))


def stretch_contrast(
    rgb: np.ndarray, preset: Preset, spread: np.ndarray, gain_map: bool = False
) -> np.ndarray:
    """With `gain_map`, it gives each channel's gain instead, 255 being the upper bound."""
    weights = _gaussian(preset.contrast_sigma)
    radius = len(weights) - 1
    padded = cv2.copyMakeBorder(rgb, radius, radius, radius, radius, cv2.BORDER_REFLECT_101)
    padded = padded.reshape(len(padded), -1)
    spreads = np.tile(spread, rgb.shape[1])
    low, high = preset.contrast_gain
    bounds = np.float32(low), np.float32(max(high, 1e-9))
    out = np.empty_like(rgb)
    rows = out.reshape(len(out), -1)

    def stretch(band: slice) -> None:
        kernels.stretch(padded[band.start :], weights, spreads, bounds, gain_map, rows[band])

    _each(rgb, stretch, _bands(rgb))
    return out


def _edge_strength(halved_low_band: np.ndarray, preset: Preset) -> np.ndarray:
    edges = cv2.Canny(halved_low_band, *preset.edge_thresholds)
    return cv2.GaussianBlur((edges > 0).astype(np.float32), (5, 5), 0)


def _boost(plane: np.ndarray, preset: Preset) -> tuple[np.ndarray, np.ndarray]:
    """The boosted plane, and the edge strength at the size of its wavelet bands."""
    return (_boost_haar if preset.wavelet == "haar" else _boost_any)(plane, preset)


def _boost_haar(plane: np.ndarray, preset: Preset) -> tuple[np.ndarray, np.ndarray]:
    height, width = plane.shape
    if height % 2 or width % 2:
        plane = cv2.copyMakeBorder(plane, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
    low_band = np.empty((len(plane) // 2, plane.shape[1] // 2), np.uint8)
    kernels.haar_low_band(plane, low_band)
    strength = _edge_strength(low_band, preset)
    boosted = np.empty_like(plane)
    kernels.haar_boost(plane, strength, np.float32(preset.wavelet_gain), boosted)
    return boosted[:height, :width], strength


def _boost_any(plane: np.ndarray, preset: Preset) -> tuple[np.ndarray, np.ndarray]:
    import pywt

    low_band, details = pywt.dwt2(plane.astype(np.float32), preset.wavelet)
    strength = _edge_strength(_levels(low_band / 2), preset)
    for band in details:
        band *= 1 + preset.wavelet_gain * (1 - strength)
    boosted = pywt.idwt2((low_band, details), preset.wavelet)
    return _levels(boosted[: len(plane), : plane.shape[1]]), strength


def _levels(values: np.ndarray) -> np.ndarray:
    return values.round().clip(0, 255).astype(np.uint8)


@lru_cache(maxsize=4)
def _saturation_table(bounds: tuple[float, float], seed: int) -> np.ndarray:
    """Every node's saturation changed by its own seeded share; red varies slowest."""
    nodes = np.indices((GRID,) * 3).reshape(3, 1, -1).transpose(1, 2, 0) / (GRID - 1)
    hue, saturation, value = cv2.split(cv2.cvtColor(nodes.astype(np.float32), cv2.COLOR_RGB2HSV))
    low, high = bounds
    saturation *= 1 + low + (high - low) * np.random.default_rng(seed).random(hue.shape, np.float32)
    lut = cv2.cvtColor(cv2.merge([hue, saturation.clip(0, 1), value]), cv2.COLOR_HSV2RGB)
    return cv2.cvtColor(lut, cv2.COLOR_RGB2RGBA).ravel()


@lru_cache(maxsize=8)
def _gaussian(sigma: float) -> np.ndarray:
    """Weights from the centre outward, as far as OpenCV's reach, padded for `kernels.stretch`."""
    radius = round(sigma * 8 + 1) // 2
    weights = cv2.getGaussianKernel(2 * radius + 1, sigma, cv2.CV_32F).ravel()[radius:]
    return np.pad(weights, (0, -radius % kernels.PAIRS_A_PASS))


def _bands(rgb: np.ndarray) -> list[slice]:
    rows = max(1, _BAND_PIXELS // rgb.shape[1])
    return [slice(y, y + rows) for y in range(0, len(rgb), rows)]


def _by_bands(rgb: np.ndarray, kernel: Callable[[np.ndarray, np.ndarray], None]) -> np.ndarray:
    out = np.empty_like(rgb)
    rows, results = rgb.reshape(len(rgb), -1), out.reshape(len(rgb), -1)
    _each(rgb, lambda band: kernel(rows[band], results[band]), _bands(rgb))
    return out


def _each(rgb: np.ndarray, work: Callable[[T], R], parts: Sequence[T]) -> list[R]:
    """On every core for a large picture. A crop is finished before threads would have started."""
    if rgb.size < 3 * _THREADS_FROM_PIXELS:
        return [work(part) for part in parts]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8), "enhance") as pool:
        return list(pool.map(work, parts))

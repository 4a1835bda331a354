"""The winter jujube paper's four noise filters, and its comparison of them."""

from dataclasses import dataclass

import cv2
import numpy as np

from .preset import FILTERS

NOISES = {"salt-and-pepper": 0.05, "gaussian": 0.08}
"""Each kind with its default amount: the share of pixels hit, or sigma as a share of 255."""
_BILATERAL_COLOUR_SIGMA = 75


@dataclass(frozen=True)
class Trial:
    filter: str | None
    """None for the noisy picture itself."""
    rgb: np.ndarray
    psnr: float
    ssim: float


def denoise(rgb: np.ndarray, method: str, size: int = 3) -> np.ndarray:
    if method == "mean":
        return cv2.blur(rgb, (size, size))
    if method == "gaussian":
        return cv2.GaussianBlur(rgb, (size, size), 0)
    if method == "median":
        return cv2.medianBlur(rgb, size)
    return cv2.bilateralFilter(rgb, size, _BILATERAL_COLOUR_SIGMA, size)


def add_noise(rgb: np.ndarray, kind: str, amount: float, seed: int = 0) -> np.ndarray:
    random = np.random.default_rng(seed)
    if kind == "gaussian":
        grain = random.standard_normal(rgb.shape, dtype=np.float32) * np.float32(amount * 255)
        return cv2.add(rgb, grain, dtype=cv2.CV_8U)
    draws = random.random(rgb.shape[:2], dtype=np.float32)
    noisy = rgb.copy()
    noisy[draws < amount] = 255
    noisy[draws < amount / 2] = 0
    return noisy


def compare_filters(
    rgb: np.ndarray, kind: str, amount: float, size: int = 3, seed: int = 0
) -> list[Trial]:
    """The noisy picture and each filter's repair of it, scored against the clean one."""
    noisy = add_noise(rgb, kind, amount, seed)
    pictures = [(None, noisy), *((method, denoise(noisy, method, size)) for method in FILTERS)]
    return [Trial(name, out, psnr(rgb, out), ssim(rgb, out)) for name, out in pictures]


def psnr(clean: np.ndarray, other: np.ndarray) -> float:
    """In decibels. Equal pictures give 100, so that the figure fits into JSON."""
    return min(cv2.PSNR(clean, other), 100.0)


def ssim(clean: np.ndarray, other: np.ndarray) -> float:
    """Wang and others' structural similarity (11×11 Gaussian window), averaged over channels."""

    def local(plane: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(plane, (11, 11), 1.5)

    dim, flat = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    scores = []
    for channel in range(3):
        x, y = clean[..., channel].astype(np.float32), other[..., channel].astype(np.float32)
        mean_x, mean_y = local(x), local(y)
        product, squares = mean_x * mean_y, mean_x**2 + mean_y**2
        brightness = (2 * product + dim) / (squares + dim)
        structure = (2 * (local(x * y) - product) + flat) / (local(x * x + y * y) - squares + flat)
        scores.append((brightness * structure).mean())
    return float(np.mean(scores))

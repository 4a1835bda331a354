"""How fit a picture is to be judged: its sharpness and how much of it is clipped."""

import cv2
import numpy as np

from .photos import shrink

BLURRED_BELOW = 0.4
"""About what a Gaussian blur of two pixels leaves of a crisp photo."""
CLIPPED_ABOVE = 0.05
_JUDGED_SIDE = 1280
_EDGE_SHARE = 0.005
_LOST_BY_A_CRISP_EDGE = 0.58


def sharpness(rgb: np.ndarray) -> float:
    """From 0 (blurred or blank) to 1 (crisp edges), judged at no more than 1,280 pixels across.

    It is the share of the strongest edges' slope that a further blur takes away: a blurred edge has
    little left to lose. As a ratio, it depends on neither exposure nor how full the tray is.
    """
    grey = shrink(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), _JUDGED_SIDE).astype(np.float32)
    # The first, slight blur keeps sensor noise from passing for detail.
    fine = _slope(cv2.GaussianBlur(grey, (0, 0), 0.8))
    coarse = _slope(cv2.GaussianBlur(grey, (0, 0), 2.5))
    # Edges are picked on the coarse picture, where noise has no say.
    edges = coarse > max(float(np.quantile(coarse[::3, ::3], 1 - _EDGE_SHARE)) * 0.99, 2.0)
    if not edges.any():
        return 0.0
    lost = 1 - coarse[edges].sum() / max(fine[edges].sum(), 1e-6)
    return float(np.clip(lost / _LOST_BY_A_CRISP_EDGE, 0, 1))


def clipping(rgb: np.ndarray) -> tuple[float, float]:
    """The shares of pixels that are black, and that have a channel at the top of its range."""
    pixels = rgb.shape[0] * rgb.shape[1]
    black = cv2.countNonZero(cv2.inRange(rgb, (0, 0, 0), (1, 1, 1)))
    unsaturated = cv2.countNonZero(cv2.inRange(rgb, (0, 0, 0), (253, 253, 253)))
    return black / pixels, 1 - unsaturated / pixels


def _slope(grey: np.ndarray) -> np.ndarray:
    return cv2.magnitude(cv2.Sobel(grey, -1, 1, 0), cv2.Sobel(grey, -1, 0, 1))

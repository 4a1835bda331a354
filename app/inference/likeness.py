"""Which pieces look alike, with no labels to go by."""

import cv2
import numpy as np

from ..imaging.features import COLUMNS, FEATURE_COUNT, NOISE

# Colour leads, as it does for the eye. Traits that vary much within one kind count least.
_EMPHASIS = {
    "lightness": 1.0, "redness": 1.3, "yellowness": 1.3, "hue": 1.0, "red": 1.3, "yellow": 1.3,
    "grain": 0.5, "mottle": 0.7, "shape": 1.0, "size": 1.2,
}  # fmt: skip
_AXES = 16
_FAINT = 0.3
_MOST_FITTED = 4000


def looks(features: np.ndarray) -> np.ndarray:
    """A few numbers a piece, such that plain distance between rows means unlikeness."""
    if len(features) == 0:
        return features
    emphasis = np.full(FEATURE_COUNT, _FAINT, np.float32)
    for name, weight in _EMPHASIS.items():
        emphasis[COLUMNS[name]] = weight
    some = _some(features)
    centre, scales = some.mean(axis=0), emphasis / np.hypot(some.std(axis=0), NOISE).astype("f4")
    scaled = (some - centre) * scales
    axes = scales[:, None] * np.linalg.eigh(scaled.T @ scaled)[1][:, -_AXES:]
    return features @ axes - centre @ axes


def distances(points: np.ndarray, centre: np.ndarray) -> np.ndarray:
    apart = points - centre
    return np.sqrt(np.einsum("na,na->n", apart, apart))


def cluster(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each point's cluster, numbered from the largest, and its distance from that one's centre."""
    if len(points) < 2:
        return np.zeros(len(points), int), np.zeros(len(points))
    some = _some(points)
    cv2.setRNGSeed(0)
    stop = (cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, 30, 0.01)
    centres = cv2.kmeans(some, min(count, len(some)), np.empty(0), stop, 4, cv2.KMEANS_PP_CENTERS)[
        2
    ]
    squares = np.vecdot(centres, centres) - 2 * (points @ centres.T)
    nearest = squares.argmin(axis=1)
    apart = np.sqrt((squares.min(axis=1) + np.vecdot(points, points)).clip(0))
    return np.argsort(np.argsort(-np.bincount(nearest), kind="stable"))[nearest], apart


def _some(rows: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(rows[:: len(rows) // _MOST_FITTED + 1], np.float32)

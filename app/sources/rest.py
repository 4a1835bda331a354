"""Noticing that a new tray has come to rest under the camera."""

import cv2
import numpy as np

from ..imaging.photos import shrink

REST_SECONDS = 0.7
_SIDE = 160
_CHANGED_LEVELS = 14
_MOVING_SHARE = 0.001
_NEW_SHARE = 0.003


class RestWatcher:
    def __init__(self) -> None:
        self._still: np.ndarray | None = None
        self._since = 0.0
        self._judged = False
        self._captured: np.ndarray | None = None

    def arrived(self, rgb: np.ndarray, at: float) -> bool:
        """True once for each scene that has rested and is not the one captured last."""
        glance = _glance(rgb)
        # Against the first frame of the rest, not the last one, so that a slow creep adds up.
        if _changed_share(glance, self._still) > _MOVING_SHARE:
            self._still, self._since, self._judged = glance, at, False
        if self._judged or at - self._since < REST_SECONDS:
            return False
        self._judged = True
        return _changed_share(glance, self._captured) > _NEW_SHARE

    def captured(self, rgb: np.ndarray) -> None:
        self._captured = _glance(rgb)


def _glance(rgb: np.ndarray) -> np.ndarray:
    """Small and of a fixed brightness, so that noise and flickering lamps are not movement."""
    small = cv2.blur(shrink(rgb, _SIDE), (3, 3)).astype(np.float32)
    return small * (128 / max(small.mean(), 32))


def _changed_share(glance: np.ndarray, earlier: np.ndarray | None) -> float:
    if earlier is None or earlier.shape != glance.shape:
        return 1.0
    return float((cv2.absdiff(glance, earlier).max(axis=2) > _CHANGED_LEVELS).mean())

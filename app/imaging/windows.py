"""Small resampled views of a photo, many at a time."""

import threading

import cv2
import numpy as np

_MAX_SAMPLING_STEP = 1.5


class Pyramid:
    """A photo and its halvings, made as needed, so that shrinking a piece is cheap and smooth."""

    def __init__(self, rgb: np.ndarray) -> None:
        self.rgb = np.ascontiguousarray(rgb)
        self._levels = [self.rgb]
        self._growing = threading.Lock()

    def windows(self, frames: np.ndarray, side: int) -> np.ndarray:
        """A `side`×`side` view through each frame."""
        steps = np.sqrt(np.abs(np.linalg.det(frames[:, :, :2]))) / side
        levels = np.ceil(np.log2(np.maximum(steps / _MAX_SAMPLING_STEP, 1))).astype(int)
        maps = pixel_maps(frames / 2.0 ** levels[:, None, None], side)
        views = np.empty((len(frames), side, side, 3), np.uint8)
        for view, level, pixel_map in zip(views, levels.tolist(), maps, strict=True):
            sample(self._level(level), pixel_map, view)
        return views

    def _level(self, level: int) -> np.ndarray:
        with self._growing:
            while len(self._levels) <= level:
                last = self._levels[-1]
                height, width = (max(1, side // 2) for side in last.shape[:2])
                even = last[: 2 * height, : 2 * width]
                self._levels.append(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA))
        return self._levels[level]


def frames_at(centres: np.ndarray, sides: np.ndarray, angles: np.ndarray | float = 0) -> np.ndarray:
    """Frames, N×2×3: each maps the unit square onto a rectangle of the photo."""
    cos, sin = np.cos(angles), np.sin(angles)
    across = np.stack([sides[:, 0] * cos, sides[:, 0] * sin], axis=1)
    down = np.stack([-sides[:, 1] * sin, sides[:, 1] * cos], axis=1)
    return np.stack([across, down, centres - (across + down) / 2], axis=2)


def pixel_maps(frames: np.ndarray, side: int) -> np.ndarray:
    """Frames as OpenCV wants them: from a view's pixel centres to the source's."""
    linear = frames[:, :, :2] / side
    offset = frames[:, :, 2] + linear.sum(axis=2) / 2 - 0.5
    return np.concatenate([linear, offset[:, :, None]], axis=2)


def sample(source: np.ndarray, pixel_map: np.ndarray, view: np.ndarray) -> None:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    cv2.warpAffine(source, pixel_map, view.shape[1::-1], view, flags, cv2.BORDER_REPLICATE)


def stacked(views: np.ndarray) -> np.ndarray:
    """The views as one tall image, which OpenCV filters in a single call."""
    return views.reshape(-1, *views.shape[2:])

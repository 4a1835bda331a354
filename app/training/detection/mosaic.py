"""The paper's pictures: whole photos jittered, or four of them in a mosaic, with mix-up."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from ...imaging.letterbox import GREY
from .scenes import Scene

Rng = np.random.Generator

_MOSAIC_CHANCE, _MIX_UP_CHANCE = 0.5, 0.5
_ASPECT_JITTER = 0.3


@dataclass(frozen=True)
class Mosaic:
    side: int
    hsv: tuple[float, float, float]
    """The most that hue, saturation and value are scaled by, either way."""
    another: Callable[[Rng], Scene]
    """Gives a training photo at random."""

    def draw(self, scene: Scene, rng: Rng, mosaics: bool) -> Scene:
        if not (mosaics and rng.random() < _MOSAIC_CHANCE):
            return self._recoloured(self._alone(scene, rng), rng)
        four = self._recoloured(
            self._four([scene, *(self.another(rng) for _ in range(3))], rng), rng
        )
        if rng.random() >= _MIX_UP_CHANCE:
            return four
        other = self._recoloured(self._alone(self.another(rng), rng), rng)
        return _joined(cv2.addWeighted(four.rgb, 0.5, other.rgb, 0.5, 0), [four, other])

    def _alone(self, scene: Scene, rng: Rng) -> Scene:
        canvas, scene = self._blank(), self._jittered(scene, rng.uniform(0.25, 2), rng)
        corner = rng.random(2) * (self.side - np.array(scene.rgb.shape[1::-1]))
        return _joined(canvas, [_laid(canvas, scene, corner, (0, 0, self.side, self.side))])

    def _four(self, scenes: list[Scene], rng: Rng) -> Scene:
        canvas, parts = self._blank(), []
        x, y = (rng.uniform(0.3, 0.7, 2) * self.side).astype(int).tolist()
        for quarter, whole in zip(rng.permutation(4), scenes, strict=True):
            scene = self._jittered(whole, rng.uniform(0.4, 1), rng)
            below, right = divmod(quarter, 2)
            corner = np.array([x, y]) - np.multiply(scene.rgb.shape[1::-1], [1 - right, 1 - below])
            region = x * right, y * below, self.side if right else x, self.side if below else y
            parts.append(_laid(canvas, scene, corner, region))
        return _joined(canvas, parts)

    def _jittered(self, scene: Scene, scale: float, rng: Rng) -> Scene:
        size = scene.rgb.shape[1::-1] * rng.uniform(1 - _ASPECT_JITTER, 1 + _ASPECT_JITTER, 2)
        scene = scene.sized(*size * (scale * self.side / size.max()))
        if rng.random() < 0.5:
            return scene
        boxes = scene.boxes.copy()
        boxes[:, [0, 2]] = scene.rgb.shape[1] - boxes[:, [2, 0]]
        return Scene(cv2.flip(scene.rgb, 1), boxes, scene.labels)

    def _recoloured(self, scene: Scene, rng: Rng) -> Scene:
        tables = np.arange(256)[:, None] * (1 + rng.uniform(-1, 1, 3) * self.hsv)
        tables[:, 0] = tables[:, 0].round() % 180
        hsv = cv2.cvtColor(scene.rgb, cv2.COLOR_RGB2HSV)
        hsv = cv2.LUT(hsv, tables.round().clip(0, 255).astype(np.uint8)[None])
        return Scene(cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB), scene.boxes, scene.labels)

    def _blank(self) -> np.ndarray:
        return np.full((self.side, self.side, 3), GREY, np.uint8)


def _laid(canvas: np.ndarray, scene: Scene, corner: np.ndarray, region: tuple[int, ...]) -> Scene:
    """Paint what falls within `region`. The result's boxes lie on the canvas."""
    corner = corner.astype(int)
    low, high = (
        np.maximum(corner, region[:2]),
        np.minimum(corner + scene.rgb.shape[1::-1], region[2:]),
    )
    (x0, y0), (x1, y1) = low - corner, high - corner
    seen = Scene(scene.rgb[y0:y1, x0:x1], scene.boxes - [x0, y0, x0, y0], scene.labels).clipped()
    canvas[low[1] : high[1], low[0] : high[0]] = seen.rgb
    return Scene(canvas, seen.boxes + np.tile(low, 2), seen.labels)


def _joined(rgb: np.ndarray, parts: list[Scene]) -> Scene:
    boxes, labels = [part.boxes for part in parts], [part.labels for part in parts]
    return Scene(rgb, np.concatenate(boxes), np.concatenate(labels))

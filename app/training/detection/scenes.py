"""A labelled picture, as detectors learn from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.boxes import areas
from ...imaging.letterbox import resized

LEAST_SIDE = 2


@dataclass(frozen=True)
class Scene:
    rgb: np.ndarray
    boxes: np.ndarray
    labels: np.ndarray

    def sized(self, width: float, height: float) -> "Scene":
        rgb = resized(self.rgb, width, height)
        stretch = np.tile(np.divide(rgb.shape[1::-1], self.rgb.shape[1::-1]), 2)
        return Scene(rgb, self.boxes * stretch, self.labels)

    def clipped(self, least_share: float = 0) -> "Scene":
        """Without the boxes of which too little lies on the picture."""
        boxes = self.boxes.clip(0, self.rgb.shape[1::-1] * 2)
        kept = (boxes[:, 2:] - boxes[:, :2] >= LEAST_SIDE).all(axis=1)
        kept &= areas(boxes) >= least_share * areas(self.boxes)
        return Scene(self.rgb, boxes[kept], self.labels[kept])


def truth_rows(scenes: Sequence[Scene]) -> np.ndarray:
    """A row a box: picture, class, x0, y0, x1, y1."""
    rows = [
        np.column_stack([np.full(len(scene.labels), number), scene.labels, scene.boxes])
        for number, scene in enumerate(scenes)
    ]
    return np.concatenate(rows).astype(np.float32)

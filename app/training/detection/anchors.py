"""Fitting a detector's anchors to the pieces that it will learn from."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from .scenes import Scene

_SETTLED = cv2.TERM_CRITERIA_EPS + cv2.TERM_CRITERIA_MAX_ITER, 100, 1e-4


def fit_anchors(anchors: Tensor, scenes: Sequence[Scene]) -> None:
    """In place, smallest first, by k-means on the logarithms of the boxes' sides."""
    boxes, count = np.concatenate([scene.boxes for scene in scenes]), anchors.shape[:2].numel()
    if not len(boxes):
        return
    sides = np.log(boxes[:, 2:] - boxes[:, :2]).astype(np.float32)
    enough = np.resize(sides, (max(len(sides), count), 2))
    cv2.setRNGSeed(0)
    means = cv2.kmeans(enough, count, np.empty(0), _SETTLED, 3, cv2.KMEANS_PP_CENTERS)[2]
    anchors.copy_(torch.from_numpy(np.exp(means[means.sum(axis=1).argsort()])).view_as(anchors))

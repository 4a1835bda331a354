"""Outlines traced to a fraction of a pixel."""

import cv2
import numpy as np


def trace(fields: np.ndarray) -> list[np.ndarray]:
    """For each of the fields [N, H, W], the line round its largest positive region.

    The points are x, y rows in pixel edges; a field with nothing positive gives none.
    """
    if not len(fields):
        return []
    rims = [_largest_rim(mask) for mask in (fields > 0).view(np.uint8)]
    lengths = [len(rim) for rim in rims]
    index = np.repeat(np.arange(len(rims)), lengths)
    points = np.concatenate(rims)
    x, y = points.T
    height, width = fields.shape[1:]
    here = fields[index, y, x]
    neighbours = np.stack([
        fields[index, y, np.maximum(x - 1, 0)], fields[index, y, np.minimum(x + 1, width - 1)],
        fields[index, np.maximum(y - 1, 0), x], fields[index, np.minimum(y + 1, height - 1), x],
    ])  # fmt: skip
    # Each rim pixel moves to the mean of the zero crossings between it and its outer neighbours.
    outside = neighbours <= 0
    reach = np.where(outside, here / np.maximum(here - neighbours, 1e-6), 0)
    step = np.stack([reach[1] - reach[0], reach[3] - reach[2]], axis=1)
    moved = points + 0.5 + step / np.maximum(outside.sum(axis=0), 1)[:, None]
    return np.split(moved.astype(np.float32), np.cumsum(lengths)[:-1])


def _largest_rim(mask: np.ndarray) -> np.ndarray:
    rims = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    return max(rims, key=cv2.contourArea).reshape(-1, 2) if rims else np.empty((0, 2), np.int32)

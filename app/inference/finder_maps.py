"""What the finder's two networks take and give. Training and finding both follow it.

A piece's *girth* is the square root of its area, in pixels.
"""

import numpy as np

FINDER_FILE, OUTLINE_FILE = "finder.onnx", "finder-outline.onnx"
FORMAT = 1
STRIDE = 4
"""The pixels along one cell of the maps."""
VOID = 128
"""The grey that stands for what is outside the photo."""

CENTRE, COVER, OFFSET, EXTENT, GIRTH = 0, 1, slice(2, 4), slice(4, 6), 6
"""The maps: how central a cell is to a piece and how much of it pieces cover, both from 0 to 1;
the way to the middle of that piece's box, as shares of the box; the logarithms of the box's width
and height, and of the piece's girth."""
MAPS = 7

CROP_SIDE = 48


def crop_windows(boxes: np.ndarray) -> np.ndarray:
    """The part of the photo that is stretched to a square to outline each box."""
    middles, extents = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
    halves = np.maximum(extents, 0.25 * extents.max(axis=1, keepdims=True)) * 0.6 + 1
    return np.concatenate([middles - halves, middles + halves], axis=1)

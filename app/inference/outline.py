"""An outline for any box, whether drawn, imported or found."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ..core.pieces import Piece
from ..imaging.contours import find_contours


def outline(rgb: np.ndarray, pieces: Sequence[Piece]) -> list[Piece]:
    """The pieces, each with an outline; those that have one keep it."""
    return [p if p.outline is not None else replace(p, outline=_around(rgb, p)) for p in pieces]


def _around(rgb: np.ndarray, piece: Piece) -> np.ndarray:
    x0, y0, x1, y1 = piece.box
    margin = max(x1 - x0, y1 - y0) / 4 + 2
    left, top = int(max(x0 - margin, 0)), int(max(y0 - margin, 0))
    crop = rgb[top : int(y1 + margin), left : int(x1 + margin)]
    found = [p.outline for p in find_contours(crop) if p.outline is not None] if crop.size else []
    if not found:
        return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], np.float32)
    points = max(found, key=cv2.contourArea) + np.array([left, top])
    return points.clip((x0, y0), (x1, y1)).astype(np.float32)

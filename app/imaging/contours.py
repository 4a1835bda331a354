"""The goji paper's way to find pieces: blur, Otsu's threshold, clean-up, contours, limits.

It needs a plain ground and pieces that do not touch. The paper gives no limits or kernel sizes.
"""

import cv2
import numpy as np

from ..core.boxes import as_box
from ..core.pieces import Piece
from .photos import shrink

WORKING_SIDE = 2048
_MIN_CONTRAST = 20  # grey levels; Otsu splits even the noise of an empty tray in two
_MIN_AREA = 24
_AREA_LIMITS = (0.15, 12.0)  # as multiples of the typical contour
_MIN_SOLIDITY = 0.35


def find_contours(rgb: np.ndarray) -> list[Piece]:
    """Outlined pieces. The score is the share of its convex hull that a piece fills."""
    small = shrink(rgb, WORKING_SIDE)
    scale = np.divide(rgb.shape[1::-1], small.shape[1::-1])
    mask = _foreground(cv2.GaussianBlur(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), (5, 5), 0))
    # Regions are listed with their holes, so that pieces inside a tray's dark rim are seen too.
    contours, tree = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    shapes = []
    for index, contour in enumerate(contours):
        area = cv2.contourArea(contour)
        if tree[0, index, 3] < 0 and _MIN_AREA <= area < 0.9 * mask.size:
            solidity = area / cv2.contourArea(cv2.convexHull(contour))
            if solidity >= _MIN_SOLIDITY:
                shapes.append((contour, area, solidity))
    if not shapes:
        return []
    low, high = np.median([area for _contour, area, _solidity in shapes]) * np.array(_AREA_LIMITS)
    return [_piece(shape, score, scale) for shape, area, score in shapes if low <= area <= high]


def _foreground(grey: np.ndarray) -> np.ndarray:
    mask = cv2.threshold(grey, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]
    if cv2.countNonZero(mask) > mask.size / 2:
        mask = cv2.bitwise_not(mask)
    if abs(cv2.mean(grey, mask)[0] - cv2.mean(grey, cv2.bitwise_not(mask))[0]) < _MIN_CONTRAST:
        return np.zeros_like(mask)
    kernel = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3))
    return cv2.morphologyEx(cv2.morphologyEx(mask, cv2.MORPH_OPEN, kernel), cv2.MORPH_CLOSE, kernel)


def _piece(contour: np.ndarray, score: float, scale: np.ndarray) -> Piece:
    x, y, width, height = cv2.boundingRect(contour)
    box = as_box(np.array([x, y, x + width, y + height]) * np.tile(scale, 2))
    outline = ((contour.reshape(-1, 2) + 0.5) * scale).astype(np.float32)
    return Piece(box, score=score, outline=outline)

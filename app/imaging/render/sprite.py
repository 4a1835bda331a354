"""One piece before it is placed and lit."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..outlines import trace


@dataclass(frozen=True)
class Sprite:
    paint: np.ndarray
    """Red, green, blue and cover."""
    relief: np.ndarray
    """The slope along x and y, the gloss, and the share of the ground that shows through."""
    outline: np.ndarray
    """From the middle of the square picture, in its pixels."""
    length: float
    """The pixels that stand for the length of a whole piece; a fragment is shorter."""
    polish: float
    """The exponent of its highlights."""
    class_name: str


def make_sprite(
    colour: np.ndarray,
    cover: np.ndarray,
    height: np.ndarray,
    gloss: np.ndarray,
    *,
    length: float,
    polish: float,
    class_name: str,
    clearness: float = 0.0,
) -> Sprite:
    height = height.astype(np.float32, copy=False)
    cover = cover.astype(np.float32, copy=False)
    slope_x = cv2.Sobel(height, -1, 1, 0, scale=1 / 8)
    slope_y = cv2.Sobel(height, -1, 0, 1, scale=1 / 8)
    outline = trace(cover[None] - 0.5)[0]
    # Crumbs that a break has cut off from the piece would lie outside its outline.
    body = cv2.fillPoly(np.zeros(cover.shape, np.uint8), [outline.astype(np.int32)], 1)
    cover = cover * cv2.dilate(body, np.ones((3, 3), np.uint8))
    clear = np.full_like(cover, clearness)
    return Sprite(
        paint=cv2.merge([*cv2.split(colour), cover]),
        relief=cv2.merge([slope_x, slope_y, gloss.astype(np.float32, copy=False), clear]),
        outline=outline - len(cover) / 2,
        length=length,
        polish=polish,
        class_name=class_name,
    )

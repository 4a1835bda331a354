"""White balance and exposure, read from the ground that the pieces lie on."""

import cv2
import numpy as np

from ..core.boxes import Boxes, as_array

PAPER_LEVEL = 220.0
"""What white paper is brought to."""

_SURVEY_SIDE = 128
_MAX_SHADE = 1.4
# Between each pair the correction fades out: such a ground is coloured or dark in itself, and tells
# nothing about the light.
_CAST_LIMITS = (0.22, 0.34)
_WHITE_BALANCE_LEVELS = (60.0, 100.0)
_EXPOSURE_LEVELS = (115.0, 150.0)


def ground_colour(rgb: np.ndarray, boxes: Boxes) -> np.ndarray:
    """The median colour outside the boxes; that of the corners when they leave nothing free."""
    step = max(1, max(rgb.shape[:2]) // _SURVEY_SIDE)
    survey = rgb[::step, ::step]
    free = np.ones(survey.shape[:2], bool)
    for x0, y0, x1, y1 in np.ceil(as_array(boxes).clip(0) / step).astype(int).tolist():
        free[y0:y1, x0:x1] = False
    if free.mean() < 0.02:
        rows, columns = max(1, len(free) // 10), max(1, len(free[0]) // 10)
        free[np.ix_(np.r_[:rows, -rows:0], np.r_[:columns, -columns:0])] = True
    return np.median(survey[free], axis=0).astype(np.float32)


def balance_gains(ground: np.ndarray) -> np.ndarray:
    """RGB gains for one ground colour, or for each row of many.

    White paper becomes neutral at `PAPER_LEVEL`, grey paper only neutral, and a black or coloured
    ground gives gains of 1.
    """
    ground = np.maximum(np.asarray(ground, np.float32), 1)
    level = ground.mean(axis=-1, keepdims=True)
    for_colour, for_exposure = _trust(ground)
    return ((level / ground) ** for_colour * (PAPER_LEVEL / level) ** for_exposure).astype("f4")


def local_gains(grounds: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """Gains for each piece: the photo's, and on paper a correction for uneven light."""
    gains = balance_gains(ground)
    on_paper = _trust(ground)[1]
    shade = np.clip(ground / np.maximum(grounds, 1), 1 / _MAX_SHADE, _MAX_SHADE)
    return (gains * shade**on_paper).astype(np.float32)


def apply_gains(rgb: np.ndarray, gains: np.ndarray) -> np.ndarray:
    return cv2.transform(rgb, np.diag(gains))


def _trust(ground: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From 0 to 1, how far a ground tells the light's colour, and how far its strength."""
    level = np.maximum(ground.mean(axis=-1, keepdims=True), 1)
    neutral = np.interp(np.ptp(ground, axis=-1, keepdims=True) / level, _CAST_LIMITS, (1, 0))
    return (
        neutral * np.interp(level, _WHITE_BALANCE_LEVELS, (0, 1)),
        neutral * np.interp(level, _EXPOSURE_LEVELS, (0, 1)),
    )

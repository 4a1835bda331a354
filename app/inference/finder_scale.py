"""Works out the size of the pieces, and looks at the photo at the scale that suits it."""

import math

import numpy as np

from ..core.boxes import Box, overlapping
from ..imaging.viewable import Viewable
from .finder_look import Candidates, Look

FOUND = 0.4
"""The least score of a piece."""
_SURE = 0.6
_GLANCE_SIDE, _SURVEY_SIDE, _SEARCH_SIDE = 128, 448, 1280
# Girths as the network sees them. It is given the larger where the picture stays small enough.
_QUICK_GIRTH, _BEST_GIRTH = 16, 28
_SMALL_PICTURE = 0.75e6
_LARGE_GIRTH = 72
_MOST_PIXELS, _MOST_ENLARGEMENT = 40e6, 4
_LEAST_FOUND_CLOSER = 5


def look_for_pieces(photo: Viewable, window: Box, girth: float | None = None) -> Candidates:
    """Candidates of every score. `girth` is a typical piece's on the photo, if it is known."""
    if girth is not None:
        return Look(photo, window, _scale_for(girth, window)).candidates
    side = max(window[2] - window[0], window[3] - window[1])
    survey = Look(photo, window, min(_SURVEY_SIDE / side, 1))
    glance = Look(photo, window, _GLANCE_SIDE / side) if side > 1.5 * _GLANCE_SIDE else survey
    look = glance if _is_close_up(glance, survey) else survey
    girth = _typical_girth(look)
    if girth is None and side > 1.5 * _SURVEY_SIDE:
        closer = Look(photo, window, min(_SEARCH_SIDE / side, 1))
        # Up close, a speck of dust on an empty tray can pass for a piece.
        if len(closer.candidates.above(_SURE)) >= _LEAST_FOUND_CLOSER:
            look, girth = closer, _typical_girth(closer)
    for tolerance in (1.15, 1.45):
        if girth is None or 1 / 1.35 <= _scale_for(girth, window) / look.scale <= tolerance:
            break
        look = Look(photo, window, _scale_for(girth, window))
        girth = _typical_girth(look)
    return _with_large_pieces(look, survey)


def _scale_for(girth: float, window: Box) -> float:
    area = (window[2] - window[0]) * (window[3] - window[1])
    scale = np.clip(math.sqrt(_SMALL_PICTURE / area), _QUICK_GIRTH / girth, _BEST_GIRTH / girth)
    return float(min(scale, _MOST_ENLARGEMENT, math.sqrt(_MOST_PIXELS / area)))


def _typical_girth(look: Look) -> float | None:
    """Halfway between a median by area, which one coin among seeds would win, and a median by
    count, which crumbs would."""
    girths = np.sort(look.covered())
    if len(girths) < 3:
        return None
    weights = np.cumsum(1 / girths)
    return float(girths[np.searchsorted(weights, weights[-1] / 2)])


def _is_close_up(glance: Look, survey: Look) -> bool:
    """Whether the photo shows pieces so large that the survey saw only their parts."""
    whole = glance.candidates.above(_SURE)
    whole = whole[whole.girths * survey.scale > _LARGE_GIRTH]
    parts = survey.candidates.above(_SURE)
    outside = np.ones(len(parts), bool)
    outside[_within(parts, whole)] = False
    # Glare or a stain can look like a piece from afar, but the survey sees ground there.
    confirmed = survey.covered_area() > 0.4 * (whole.girths**2).sum()
    return bool(confirmed and whole.girths.sum() > parts.girths[outside].sum())


def _with_large_pieces(look: Look, survey: Look) -> Candidates:
    """A stone or a coin among small seeds is too large for the look that suits the seeds."""
    large = survey.candidates.above(_SURE)
    large = large[large.girths * look.scale > _LARGE_GIRTH]
    if look.scale <= survey.scale or not len(large):
        return look.candidates
    kept = np.setdiff1d(np.arange(len(look.candidates)), _within(look.candidates, large, 0.35))
    return look.candidates[kept] + large


def _within(parts: Candidates, wholes: Candidates, reach: float = 0.5) -> np.ndarray:
    """The parts whose middles lie in the ellipse of `reach` times a whole's box."""
    i, j, _shared = overlapping(parts.boxes, wholes.boxes)
    offsets = (parts.middles[i] - wholes.middles[j]) / (wholes.boxes[j, 2:] - wholes.boxes[j, :2])
    return i[np.hypot(*offsets.T) < reach]

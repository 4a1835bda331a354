"""Noticing a second shot, or a resized copy, of a tray that the lot already has."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.boxes import as_array, match
from .lot import Tray

TWIN = "twin"
_SAME_SHARE = 0.9
_SAME_PLACE_IOU = 0.8
_FEWEST_PIECES = 8
_TRAYS_BACK = 12


def flagged(tray: Tray, others: Sequence[Tray]) -> Tray:
    """The tray, with the flaw `TWIN` if its pieces lie as they do on one of the latest `others`."""
    is_twin = any(_same_layout(tray, other) for other in reversed(others[-_TRAYS_BACK:]))
    flaws = (*(flaw for flaw in tray.flaws if flaw != TWIN), *([TWIN] if is_twin else []))
    return tray if flaws == tray.flaws else replace(tray, flaws=flaws)


def _same_layout(first: Tray, second: Tray) -> bool:
    fewer, more = sorted((len(first.pieces), len(second.pieces)))
    if fewer < max(_FEWEST_PIECES, _SAME_SHARE * more):
        return False
    return len(match(_places(first), _places(second), _SAME_PLACE_IOU)) >= _SAME_SHARE * more


def _places(tray: Tray) -> np.ndarray:
    return as_array([piece.box for piece in tray.pieces]) / np.tile([tray.width, tray.height], 2)

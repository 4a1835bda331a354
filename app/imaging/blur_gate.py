"""Which photos are restored before detection, and how far they are shrunk for it."""

import cv2
import numpy as np

from .photos import shrink

BLURRED_ABOVE = 0.6
SMALL_SIDE = 320
"""A photo no longer than this is restored as it is."""
LOW_SIDE = 160
"""The longer side to which a blurred photo is shrunk, if its pieces allow."""
MIN_LOW_PIECE = 8.0
"""The length that a piece keeps in the shrunk photo, and so 32 pixels once it is restored."""
JUDGED_SIDE = 640
_WINDOW, _REBLUR = 128, 11


def blur(rgb: np.ndarray) -> float:
    """From 0 (sharp) to 1, judged on the busiest window, since a plain ground tells nothing."""
    fine = cv2.cvtColor(shrink(rgb, JUDGED_SIDE), cv2.COLOR_RGB2GRAY).astype(np.float32)
    grey = cv2.GaussianBlur(fine, (0, 0), 1)
    height, width = (min(_WINDOW, side) for side in grey.shape)
    sums = cv2.integral(cv2.Sobel(grey, -1, 1, 0) ** 2 + cv2.Sobel(grey, -1, 0, 1) ** 2)
    bands = sums[height:] - sums[:-height]
    energy = bands[:, width:] - bands[:, :-width]
    y, x = np.unravel_index(energy.argmax(), energy.shape)
    return blur_effect(grey[y : y + height, x : x + width])


def blur_effect(grey: np.ndarray) -> float:
    """The share of the slopes that outlasts a further blur (Crété-Roffet et al., 2007).

    The worse of the two directions counts. One with no slopes at all has nothing to restore.
    """
    shares = []
    for dx, dy, size in ((1, 0, (_REBLUR, 1)), (0, 1, (1, _REBLUR))):
        again = cv2.blur(grey, size, borderType=cv2.BORDER_REFLECT)
        before, after = (np.abs(cv2.Sobel(one, -1, dx, dy))[2:-1, 2:-1] for one in (grey, again))
        shares.append(np.minimum(before, after).sum() / max(before.sum(), 1.0))
    return float(max(shares))


def needs_restoring(rgb: np.ndarray, longer_side: float, limit: float = BLURRED_ABOVE) -> bool:
    """`rgb` may be a smaller copy of the photo whose `longer_side` is given."""
    return longer_side <= SMALL_SIDE or blur(rgb) > limit


def low_scale(longer_side: float, piece_length: float | None) -> float:
    """The scale at which a picture goes into the generator, given its pieces' length in it."""
    if longer_side <= SMALL_SIDE:
        return 1.0
    for_pieces = MIN_LOW_PIECE / piece_length if piece_length else 0
    return min(max(LOW_SIDE / longer_side, for_pieces), 1.0)

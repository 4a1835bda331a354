"""How far a model's error rate strays from one photo to the next."""

import numpy as np

_MOST_DRIFT = 0.5


def measure_drift(truth: np.ndarray, predicted: np.ndarray, photos: np.ndarray) -> float:
    """The correlation of mistakes among held-out pieces of one class on one photo.

    At 0 a new lot errs as the test did, but for chance. Light and batches raise it, and then no
    number of test pieces pins a new lot's error rate down. It is Pearson's excess over chance.
    """
    excess = room = 0.0
    for true_class in np.unique(truth):
        own = truth == true_class
        photo = np.unique(photos[own], return_inverse=True)[1]
        pieces, wrong = np.bincount(photo), np.bincount(photo, predicted[own] != true_class)
        rate, freedom = wrong.sum() / pieces.sum(), len(pieces) - 1
        if 0 < rate < 1:
            excess += ((wrong - pieces * rate) ** 2 / pieces).sum() / (rate * (1 - rate)) - freedom
            room += pieces.sum() - (pieces**2).sum() / pieces.sum() - freedom
    return float(np.clip(excess / room, 0, _MOST_DRIFT)) if room > 0 else 0.0

"""A piece's size as evidence for its class.

Crops hide size, so that no classifier breaks when the camera moves. Each class's sizes are kept
beside the classifier and added to its verdict, but only on photos taken at the training scale.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.metrics import softmax

_LEAST_SPREAD = 0.06
_TAIL_FREEDOM = 5
_TRIAL_SHIFTS = np.linspace(-1, 1, 41)
_MOST_WITNESSES = 200
_SAME_PIXELS_BONUS = 0.3
_FOREIGN_MARGIN = 0.55


@dataclass(frozen=True)
class SizeCue:
    """Sizes and diagonals are logs of pixels."""

    setups: list[dict[str, Any]]
    """For trays and for single pieces: each class's mean and spread, and the photos' diagonal."""
    weight: float = 0.0

    def added(self, logits: np.ndarray, sizes: np.ndarray, diagonal: float) -> np.ndarray:
        """Calibrated logits of one photo's pieces, with their sizes taken into account."""
        if not self.weight:
            return logits
        return logits + self.weight * self.evidence(sizes, diagonal, logits)

    def evidence(self, sizes: np.ndarray, diagonal: float, logits: np.ndarray) -> np.ndarray:
        """Unweighted log-likelihoods for one photo's pieces; zeros if its scale is another."""
        witnesses = slice(None, None, len(sizes) // _MOST_WITNESSES + 1)
        seen, looks = sizes[witnesses], softmax(logits[witnesses])
        best_fit, best = -np.inf, np.zeros_like(logits)
        for setup, shift, bonus in self._readings(diagonal):
            trials = _log_density(seen - shift + _TRIAL_SHIFTS[:, None], setup)
            fits = np.log((np.exp(trials) * looks).sum(axis=2)).mean(axis=1)
            fit = fits[len(fits) // 2]
            # Another scale must explain the sizes far better before this one is given up.
            plausible = fit > fits.max() - 0.7 - 4 / len(seen) and fit > -3
            if plausible and fit + bonus > best_fit:
                best_fit, best = fit + bonus, _log_density(sizes - shift, setup)
        return best

    def misfits(self, sizes: np.ndarray, diagonal: float) -> np.ndarray:
        """Pieces far larger or smaller than every class, on a photo where most are not."""
        for setup, shift, _bonus in self._readings(diagonal):
            apart = abs(sizes[:, None] - shift - setup["means"]) - 2 * np.array(setup["spreads"])
            if np.median(apart.min(axis=1)) < 0:
                return apart.min(axis=1) > _FOREIGN_MARGIN
        return np.zeros(len(sizes), bool)

    def _readings(self, diagonal: float) -> Iterator[tuple[dict[str, Any], float, float]]:
        """The same pixels to a millimetre, or the same view at another resolution."""
        for setup in self.setups:
            yield setup, 0.0, _SAME_PIXELS_BONUS
            if abs(shift := diagonal - setup["diagonal"]) > 0.02:
                yield setup, shift, 0.0


def fit_size_cue(
    sizes: np.ndarray, labels: np.ndarray, diagonals: np.ndarray, single: np.ndarray, classes: int
) -> SizeCue:
    setups = []
    for rows in (~single, single):
        if not rows.any():
            continue
        own, named = sizes[rows].astype(float), labels[rows]
        counts = np.bincount(named, minlength=classes)
        means = np.where(counts, np.bincount(named, own, classes) / counts.clip(1), own.mean())
        squares = np.bincount(named, (own - means[named]) ** 2, classes)
        # A class with few pieces borrows the spread of all pieces.
        spreads = np.sqrt((squares + 2 * own.var()) / (counts + 2) + _LEAST_SPREAD**2)
        diagonal = float(np.median(diagonals[rows]))
        setups.append({"means": means.tolist(), "spreads": spreads.tolist(), "diagonal": diagonal})
    return SizeCue(setups)


def log_diagonal(width: float, height: float) -> float:
    return float(np.log(np.hypot(width, height)))


def _log_density(sizes: np.ndarray, setup: dict[str, Any]) -> np.ndarray:
    """Student's t, whose heavy tails keep one odd size from overruling a clear look."""
    spreads = np.array(setup["spreads"])
    squares = np.square((sizes[..., None] - setup["means"]) / spreads)
    tails = (_TAIL_FREEDOM + 1) / 2 * np.log1p(squares / _TAIL_FREEDOM)
    return -tails - np.log(spreads / spreads.mean())

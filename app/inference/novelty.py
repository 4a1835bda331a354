"""Telling pieces that are unlike anything a model was trained on.

A few coarse traits are compared with those of a spread of training pieces. They are the same for
every classifier, and coarse on purpose: another day's light must not make a bean a stranger.
"""

from dataclasses import dataclass

import numpy as np

from ..imaging.features import COLUMNS, haze_shift

_KEPT_PIECES = 400
_HAZES = (-0.08, -0.04, 0.0, 0.05, 0.1)
# For each trait, a difference that light, focus or a loose box could make on their own.
_TOLERANCES = np.array([0.14, 0.14, 0.014, 0.022, 0.12, 0.06, 0.45, 0.45])
_OWN_SPREAD = 0.5
_LEAST_LIMIT = 2.5
_MARGIN = 1.4
_NEIGHBOUR = 2


@dataclass(frozen=True)
class Novelty:
    known: list[list[float]]
    """Traits of training pieces, in `units`."""
    units: list[float]
    limit: float

    def distances(self, features: np.ndarray) -> np.ndarray:
        """To the training pieces, in whichever light brings each piece nearest."""
        known, shift = np.array(self.known), haze_shift(features)
        seen = [_traits(features + shift * (haze / 0.07)) / self.units for haze in _HAZES]
        return np.min([_nearness(traits, known, _NEIGHBOUR) for traits in seen], axis=0)

    def unknown(self, features: np.ndarray) -> np.ndarray:
        return self.distances(features) > self.limit


def fit_novelty(features: np.ndarray, labels: np.ndarray) -> Novelty:
    traits = _traits(features)
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    spread = np.mean([traits[rows].var(axis=0) for rows in members], axis=0)
    units = np.sqrt(_TOLERANCES**2 + _OWN_SPREAD**2 * spread)
    random, quota = np.random.default_rng(0), max(_KEPT_PIECES // len(members), 10)
    known = traits[np.concatenate([random.permutation(rows)[:quota] for rows in members])] / units
    usual = np.quantile(_nearness(known, known, _NEIGHBOUR + 1), 0.95)
    # A handful of examples shows little of a class's range.
    limit = max(_LEAST_LIMIT, _MARGIN * usual) * (1 + len(members) / len(known))
    return Novelty(known.round(2).tolist(), units.tolist(), float(limit))


def _traits(features: np.ndarray) -> np.ndarray:
    lightness, shape = features[:, COLUMNS["lightness"]], features[:, COLUMNS["shape"]]
    return np.column_stack(
        [
            lightness[:, 2],
            lightness[:, 5],
            features[:, COLUMNS["redness"]][:, 1],
            features[:, COLUMNS["yellowness"]][:, 1],
            shape[:, 0],
            np.exp(shape[:, 1]),
            features[:, COLUMNS["grain"]][:, 1],
            features[:, COLUMNS["mottle"]].mean(axis=1),
        ]
    ).astype(float)


def _nearness(traits: np.ndarray, known: np.ndarray, rank: int) -> np.ndarray:
    """The distance to the `rank`th nearest, since the nearest may be a stray in the labels."""
    squares = np.square(traits).sum(axis=1)[:, None] + np.square(known).sum(axis=1)
    squares -= 2 * traits @ known.T
    kth = min(rank, len(known)) - 1
    return np.sqrt(np.partition(squares, kth, axis=1)[:, kth].clip(0))

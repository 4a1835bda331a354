"""Telling pieces that are unlike anything a model was trained on.

A few coarse traits are compared with those of a spread of training pieces. They are the same for
every classifier, and coarse on purpose: another day's light must not make a bean a stranger.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ..imaging.features import COLUMNS, haze_shift

_KEPT_PIECES = 400
_HAZES = (-0.12, -0.06, 0.0, 0.06, 0.12)
# What exposure, a blue or yellow cast, and focus add to the traits of a whole photo.
_LIGHT_SHIFTS = np.array(
    [
        [gain, gain, 0, cast, 0, 0, focus, focus]
        for gain, cast, focus in product((-0.15, 0, 0.15), (-0.03, 0, 0.03), (-0.5, 0, 0.5))
    ]
)
_LIGHT_COSTS = np.array([0.4, 0.4, 0, 5, 0, 0, 0.1, 0.1])
_HAZE_COST = 1.5
_MOST_WITNESSES = 20
# For each trait, a difference that light, focus or a loose box could make on their own.
_TOLERANCES = np.array([0.1, 0.1, 0.012, 0.022, 0.12, 0.05, 0.4, 0.45])
_MID_LIGHTNESS = np.log(120)
_OWN_SPREAD = np.array([0.5, 0.5, 0.5, 0.5, 1, 1, 0.5, 0.5])
"""How much of a class's own spread is tolerated too. Broken and touching pieces vary in shape."""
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
        """From one photo's pieces to the training pieces, in the light that best explains them.

        The light is one for the whole photo, or a grey stone could pass for a hazy black bean.
        """
        known = np.array(self.known, np.float32)
        witnesses = features[:: len(features) // _MOST_WITNESSES + 1]
        costs = abs(_LIGHT_SHIFTS) @ _LIGHT_COSTS
        trials = []
        for haze in _HAZES:
            relit = self._seen(witnesses, haze, _LIGHT_SHIFTS[:, None])
            apart = _nearness(relit.reshape(-1, known.shape[1]), known, 1).reshape(len(relit), -1)
            misfits = apart.clip(max=2 * self.limit).mean(axis=1) + costs + _HAZE_COST * abs(haze)
            trials.append((misfits.min(), haze, misfits.argmin()))
        _misfit, haze, shift = min(trials)
        views = self._seen(features, haze, _LIGHT_SHIFTS[shift]), self._seen(features, 0, 0)
        return np.minimum(*(_nearness(view, known, _NEIGHBOUR) for view in views))

    def unknown(self, features: np.ndarray) -> np.ndarray:
        return self.distances(features) > self.limit

    def _seen(self, features: np.ndarray, haze: float, shift: np.ndarray | float) -> np.ndarray:
        traits = _traits(features + haze_shift(features, haze)) + shift
        return (traits / self.units).astype(np.float32)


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
    # Cameras disagree most about the colour of dark things, so theirs counts for less.
    trust = np.exp((lightness[:, 3] - _MID_LIGHTNESS) / 2)
    return np.column_stack(
        [
            lightness[:, 2],
            lightness[:, 5],
            features[:, COLUMNS["redness"]][:, 1] * trust,
            features[:, COLUMNS["yellowness"]][:, 1] * trust,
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
    ranked = np.partition(squares, kth, axis=1)[:, kth] if kth else squares.min(axis=1)
    return np.sqrt(ranked.clip(0))

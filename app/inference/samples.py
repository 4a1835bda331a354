"""Labelled pieces as arrays, and the calibration that held-out ones give a model."""

from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np

from ..core import metrics
from ..imaging.features import SIZE
from .model_file import SINGLES, TRAYS
from .size_cue import SizeCue, fit_size_cue

Number = TypeVar("Number", int, np.ndarray)

_SIZE_WEIGHTS = (0.0, 0.25, 0.5, 1.0)
_LEAST_FOR_CALIBRATION = 12
_MOST_FOR_CALIBRATION = 1500


@dataclass(frozen=True)
class Samples:
    """A row a piece."""

    features: np.ndarray
    labels: np.ndarray
    ids: np.ndarray
    photo_ids: np.ndarray
    groups: np.ndarray
    diagonals: np.ndarray
    single: np.ndarray
    bulk: np.ndarray

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})

    def __add__(self, other: Self) -> Self:
        joined = {
            name: np.concatenate([own, vars(other)[name]]) for name, own in vars(self).items()
        }
        return type(self)(**joined)

    def thinned(self, per_class: int, among: np.ndarray | None = None) -> Self:
        """At most `per_class` of each class, scattered, and first those that a person looked at."""
        rows = np.arange(len(self)) if among is None else np.flatnonzero(among)
        rows = rows[np.argsort(scattered(self.ids[rows]) + self.bulk[rows] * 2**32)]
        kept = [rows[own[:per_class]] for own in rows_by(self.labels[rows])]
        return self[np.sort(np.concatenate([rows[:0], *kept]))]

    def size_cue(self, classes: int) -> SizeCue:
        return fit_size_cue(
            self.features[:, SIZE], self.labels, self.diagonals, self.single, classes
        )

    def size_evidence(self, cue: SizeCue, logits: np.ndarray) -> np.ndarray:
        evidence = np.zeros_like(logits)
        for rows in rows_by(self.photo_ids):
            sizes = self.features[rows, SIZE]
            evidence[rows] = cue.evidence(sizes, self.diagonals[rows[0]], logits[rows])
        return evidence

    def with_sizes(self, cue: SizeCue, logits: np.ndarray) -> np.ndarray:
        """`SizeCue.added`, photo by photo."""
        return logits + cue.weight * self.size_evidence(cue, logits) if cue.weight else logits

    def confusions(self, predicted: np.ndarray, classes: int) -> dict[str, list[list[int]]]:
        """Apart for trays and single pieces, and without the pieces accepted in bulk."""
        kinds = {TRAYS: ~self.single & ~self.bulk, SINGLES: self.single & ~self.bulk}
        return {
            kind: metrics.confusion_matrix(self.labels[rows], predicted[rows], classes).tolist()
            for kind, rows in kinds.items()
            if rows.any()
        }


def scattered(number: Number) -> Number:
    """A sort key that shuffles ids the same way every time, however many there are."""
    return number * 2654435761 % 2**32


def rows_by(keys: np.ndarray) -> list[np.ndarray]:
    """The rows that share each key."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []


def calibrate(
    logits: np.ndarray, evidence: np.ndarray, samples: Samples, cue: SizeCue, temperature: float
) -> tuple[float, SizeCue]:
    """The temperature, and the weight of size, that make held-out confidence most honest.

    With too few pieces to tell, the given temperature stays and size counts for half.
    """
    usable = np.flatnonzero(np.isfinite(logits[:, 0]) & (~samples.bulk | samples.bulk.all()))
    if len(usable) < _LEAST_FOR_CALIBRATION:
        return temperature, replace(cue, weight=0.5)
    rows = usable[:: len(usable) // _MOST_FOR_CALIBRATION + 1]
    logits, evidence, labels = logits[rows], evidence[rows], samples.labels[rows]
    temperature = metrics.fit_temperature(logits, labels)
    trials = [(temperature * by, weight) for weight in _SIZE_WEIGHTS for by in (1, 0.85, 1.2, 1.5)]
    temperature, weight = min(
        trials, key=lambda trial: metrics.log_loss(logits / trial[0] + trial[1] * evidence, labels)
    )
    return temperature, replace(cue, weight=weight)

"""A lot's trays pooled into one sample, as arrays with a row a piece."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ..core.metrics import Z_95
from .lot import Lot, Tray
from .shares import UNCHECKED, Estimate, Tally

_COUNT_ERROR = 0.02  # allowed for pieces that the finder missed or doubled
_AREA_TO_MASS_SPREAD = 1.5  # mass varies as area to the power 1.5 among pieces of one shape


class Sample:
    def __init__(self, lot: Lot) -> None:
        self.lot = lot
        self.classes = lot.classes
        self.keys = lot.keys
        pieces, known = lot.pieces, len(self.classes) - 1
        self.probabilities = _rows([piece.probabilities for piece in pieces], max(known, 1))
        self.sizes = _rows([piece.size for piece in pieces], 3)
        self.colours = _rows([piece.colour for piece in pieces], 3)
        self.tally = Tally(
            self.probabilities.argmax(axis=1),
            np.array([piece.unknown for piece in pieces], bool),
            np.array([UNCHECKED if p.checked is None else p.checked for p in pieces], int),
            np.array(lot.model.confusion if lot.model else [], int).reshape(known, known),
            lot.model.drift if lot.model else 0.0,
        )

    def __len__(self) -> int:
        return len(self.keys)

    def group(self, names: Iterable[str]) -> list[int]:
        """The positions of the classes that have these names; failing that, whatever their case."""
        return [position for name in names for position in self._named(name)]

    @cached_property
    def produce(self) -> np.ndarray:
        """True for each piece that is not unknown or foreign."""
        return self.tally.current != self.tally.foreign

    @cached_property
    def masses(self) -> np.ndarray:
        """Each piece's part of the sample mass, by its area; of 1 g if the mass is not known."""
        trays = [tray for tray in self.lot.trays if tray.pieces]
        areas = [_areas(tray) for tray in trays]
        if all(tray.mass_g for tray in trays):
            areas = [a / a.sum() * (t.mass_g or 0) for a, t in zip(areas, trays, strict=True)]
        elif not self.lot.has_scale:
            # The camera may have moved between trays, so their typical pieces are taken as equal.
            areas = [area / np.median(area) for area in areas]
        pooled = np.concatenate(areas)
        return pooled / pooled.sum() * (self.lot.mass_g or 1)

    def pieces_per(self, grams: float) -> Estimate | None:
        if not self.lot.mass_g or not len(self):
            return None
        foreign = self.tally.checked == self.tally.foreign
        masses = self.masses[~foreign] if not foreign.all() else self.masses
        value = float(len(masses) / masses.sum() * grams)
        sampling = Z_95 * _AREA_TO_MASS_SPREAD * masses.std() / masses.mean() / len(masses) ** 0.5
        margin = math.hypot(sampling, self.count_error)
        return Estimate(value, value * math.exp(-margin), value * math.exp(margin))

    @property
    def count_error(self) -> float:
        return _COUNT_ERROR if self.tally.unchecked.any() else 0.0

    def chance_of(self, group: list[int]) -> np.ndarray:
        """The model's confidence that each piece belongs to `group`."""
        known = self.probabilities[:, [c for c in group if c != self.tally.foreign]].sum(axis=1)
        return np.where(self.tally.unknown, float(self.tally.foreign in group), known)

    def _named(self, name: str) -> list[int]:
        exact = [i for i, known in enumerate(self.classes) if known == name]
        return exact or [i for i, c in enumerate(self.classes) if c.casefold() == name.casefold()]


def _rows(values: list[np.ndarray], width: int) -> np.ndarray:
    return np.array(values, np.float64).reshape(-1, width)


def _areas(tray: Tray) -> np.ndarray:
    return np.maximum([piece.size[2] for piece in tray.pieces], 1e-6, dtype=np.float64)

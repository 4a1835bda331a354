"""Shares of a lot, corrected for the model's errors, with 95% intervals."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core.metrics import wilson
from .likelihood import ErrorRate, Evidence, Pile, true_number

UNCHECKED = -1
_MIX_DRAWS = 200
_MIX_STEPS = 200


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Tally:
    """Arrays with a row a piece. The index after the model's classes is foreign matter."""

    read: np.ndarray
    """The model's likeliest class."""
    unknown: np.ndarray
    checked: np.ndarray
    """The class that a person gave, or `UNCHECKED`."""
    confusion: np.ndarray
    drift: float = 0.0
    """See `measure_drift`."""

    @property
    def foreign(self) -> int:
        return len(self.confusion)

    @cached_property
    def unchecked(self) -> np.ndarray:
        return self.checked == UNCHECKED

    @cached_property
    def current(self) -> np.ndarray:
        """Each piece's class as things stand."""
        as_read = np.where(self.unknown, self.foreign, self.read)
        return np.where(self.unchecked, as_read, self.checked)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.current, minlength=self.foreign + 1)

    def share(self, group: Collection[int]) -> Estimate:
        """The share of the lot's pieces that belong to any class of `group`."""
        return _with_sampling(self.number(group), len(self.read), len(self.read))

    def weighted_share(self, group: Collection[int], weights: np.ndarray) -> Estimate:
        """As `share`, with each piece counting for its weight."""
        number = self.number(group)
        member = np.isin(self.current, list(group))
        settled = member & ~self.unchecked
        pile, rest = weights[member & self.unchecked], weights[~member & self.unchecked]
        (value, _), lows, highs = (
            _weights_of(pieces - settled.sum(), pile, rest) + weights[settled].sum()
            for pieces in (number.value, number.low, number.high)
        )
        # Pieces of unequal weight say as much as a smaller sample of equal ones.
        effective = weights.sum() ** 2 / (weights**2).sum()
        weight = Estimate(value, min(value, *lows), max(value, *highs))
        return _with_sampling(weight, weights.sum(), effective)

    def number(self, group: Collection[int]) -> Estimate:
        """How many pieces of this very sample belong to `group`; its interval is model error."""
        inside = np.isin(np.arange(self.foreign + 1), list(group))
        low, _, high = self._modelled_number(inside)
        value = self._modelled_numbers[inside[:-1]].sum()
        counted = inside[self.current[~self._modelled]].sum()
        # An unknown piece counts as foreign matter, but a look may show it to be as it was read.
        read_inside = inside[self.read[self.unknown & self.unchecked]]
        fewer, more = ((~read_inside).sum(), 0) if inside[-1] else (0, read_inside.sum())
        return Estimate(
            float(value + counted),
            float(min(low, value) + counted - fewer),
            float(max(high, value) + counted + more),
        )

    def after_checking(self, rows: np.ndarray, group: Collection[int]) -> "Tally":
        """The tally if checks of `rows` found as many members of `group` as expected."""
        inside = np.isin(np.arange(self.foreign + 1), list(group))
        checked = self.checked.copy()
        checked[rows] = self.current[rows]
        surplus = round(self.number(group).value - inside[self.current].sum())
        side = inside[:-1] == (surplus > 0)
        if side.any():
            movable = rows[self._modelled[rows] & ~side[self.read[rows]]]
            checked[movable[: abs(surplus)]] = np.flatnonzero(side)[0]
        return replace(self, checked=checked)

    @cached_property
    def _modelled(self) -> np.ndarray:
        """The pieces that the confusion matrix speaks for."""
        return ~self.unknown & (self.checked != self.foreign)

    @cached_property
    def _table(self) -> np.ndarray:
        """Pieces by checked class (the last row holds the unchecked) and by class as read."""
        table = np.zeros((self.foreign + 1, self.foreign), int)
        np.add.at(table, (self.checked[self._modelled], self.read[self._modelled]), 1)
        return table

    @cached_property
    def _modelled_numbers(self) -> np.ndarray:
        """The likeliest true number of each class, adjusted to add up to the sample."""
        confirmed, as_read = self._table[:-1].sum(axis=1), self._table[-1]
        classes = np.eye(self.foreign + 1, dtype=bool)[:-1]
        likeliest = np.array([self._modelled_number(row)[1] for row in classes]) - confirmed
        if not likeliest.any():
            return confirmed + as_read
        return confirmed + likeliest * as_read.sum() / likeliest.sum()

    @cached_property
    def _solved(self) -> dict[bytes, tuple[int, int, int]]:
        return {}

    def _modelled_number(self, inside: np.ndarray) -> tuple[int, int, int]:
        inside = inside[:-1]
        if inside.tobytes() not in self._solved:
            self._solved[inside.tobytes()] = self._solve(inside)
        return self._solved[inside.tobytes()]

    def _solve(self, inside: np.ndarray) -> tuple[int, int, int]:
        as_it_stands = int(self._table[:-1][inside].sum() + self._table[-1, inside].sum())
        if inside.all() or not inside.any() or not self._table[-1].any():
            return as_it_stands, as_it_stands, as_it_stands
        piles = [
            Pile(int(part.sum()), int(part[:-1][inside].sum()), int(part[:-1][~inside].sum()))
            for part in (self._table[:, inside], self._table[:, ~inside])
        ]
        as_tested, drifted = (
            Evidence(piles[0], piles[1], *rates)
            for rates in zip(self._errors(inside), self._errors(~inside), strict=True)
        )
        if not self.confusion.any():
            return as_tested.possible[0], as_it_stands, as_tested.possible[1]
        low, likeliest, high = true_number(as_tested)
        # Drift goes either way, so it widens the interval and leaves the estimate alone.
        lowest, _, highest = true_number(drifted) if self.drift else (low, 0, high)
        return min(low, lowest), likeliest, max(high, highest)

    def _errors(self, side: np.ndarray) -> tuple[ErrorRate, ErrorRate]:
        """How often pieces of one side's classes, mixed as in this lot, are read as the other:
        as the test has it, and allowing for drift."""
        tested = self.confusion[side].sum(axis=1)
        wrong = self.confusion[side][:, ~side].sum(axis=1)
        rates = np.where(tested > 0, wrong / np.maximum(tested, 1), 0.0)
        mixes = self._mixes[:, side] / self._mixes[:, side].sum(axis=1, keepdims=True)
        rate = float(mixes[0] @ rates)
        worth = 1 / (mixes[0] ** 2 / np.maximum(tested, 0.01)).sum()
        # Doubt about the mix of classes is doubt about the rate, which is worth fewer pieces.
        doubt = np.mean((mixes[1:] @ rates - rate) ** 2)
        smoothed = (rate * worth + 1) / (worth + 2)
        worth = 1 / (1 / worth + doubt / (smoothed * (1 - smoothed)))
        weights = np.array([rate, 1 - rate]) * worth + 1
        loosened = weights / (1 + self.drift * (mixes[0] ** 2).sum() * weights.sum())
        return ErrorRate(*weights), ErrorRate(*loosened)

    @cached_property
    def _mixes(self) -> np.ndarray:
        """The likeliest make-up of the sample, and under it, others that would read alike."""
        read, confirmed = self._table.sum(axis=0), self._table[:-1].sum(axis=1)
        counts = self.confusion + np.eye(self.foreign) * 0.5 + 0.02
        rates = counts / counts.sum(axis=1, keepdims=True)
        likeliest = read + 1.0
        for _ in range(_MIX_STEPS):
            likeliest *= rates @ (read / np.maximum(likeliest @ rates, 1e-9))
        random = np.random.default_rng(0)
        drawn = random.standard_gamma(counts, (_MIX_DRAWS, *counts.shape))
        drawn /= drawn.sum(axis=2, keepdims=True)
        readings = random.standard_gamma(read + 0.1, (_MIX_DRAWS, self.foreign))
        others = np.linalg.solve(drawn.transpose(0, 2, 1), readings[..., None])[..., 0]
        return (
            np.vstack([likeliest, others]).clip(confirmed, confirmed + self._table[-1].sum()) + 0.3
        )


def counted_share(hits: int, total: int) -> Estimate:
    return Estimate(hits / max(total, 1), *wilson(hits, total))


def _with_sampling(amount: Estimate, whole: float, pieces: float) -> Estimate:
    """Add sampling error to model error, side by side in quadrature (Zou and Donner's MOVER)."""
    if not whole:
        return Estimate(0.0, 0.0, 1.0)
    value, least, most = (
        min(max(float(part / whole), 0.0), 1.0) for part in (amount.value, amount.low, amount.high)
    )
    below = least - wilson(least * pieces, pieces)[0], value - wilson(value * pieces, pieces)[0]
    above = wilson(most * pieces, pieces)[1] - most, wilson(value * pieces, pieces)[1] - value
    low = value - math.hypot(value - least, max(below))
    high = value + math.hypot(most - value, max(above))
    return Estimate(value, max(low, 0.0), min(high, 1.0))


def _weights_of(pieces: float, pile: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """Two views of what so many unchecked members weigh, given those read as members and the rest.

    In the first, misread pieces are typical of their true side; in the second, of their pile.
    """
    every = np.sort(np.r_[pile, rest])
    if not len(every):
        return np.zeros(2)
    member, other = (part.mean() if len(part) else every.mean() for part in (pile, rest))
    missed = pieces - len(pile)
    sizes = np.array([member, other] if missed > 0 else [other, member])
    steps = np.arange(len(every) + 1)
    lightest = np.interp(pieces, steps, np.r_[0, every.cumsum()])
    heaviest = np.interp(pieces, steps, np.r_[0, every[::-1].cumsum()])
    return np.clip(pile.sum() + missed * sizes, lightest, heaviest)

"""How many pieces truly belong to a group, given a model that errs and a person who checked some.

The model sorts the sample into pieces read as the group and pieces read as the rest. For each
possible true number, the likelihood sums over every way of splitting that number between the two.
Checks only rule splits out and are never taken as a random sample, so their order cannot bias it.
"""

from dataclasses import dataclass

import numpy as np

_NODES = 96
_COVERAGE = 0.95
# A small stake on the model behaving unlike it did in its test. It gains weight only when the
# readings or the checks contradict that test, and then widens the interval.
_UPSET_CHANCE = 0.004
_UPSET_WRONG, _UPSET_RIGHT = 1.0, 3.0


@dataclass(frozen=True)
class ErrorRate:
    """What is known of one kind of error, as a beta distribution's two weights."""

    wrong: float
    right: float


@dataclass(frozen=True)
class Pile:
    """The pieces that the model read as one side, and what checks found among them."""

    size: int
    members: int
    """Confirmed to belong to the group."""
    others: int
    """Confirmed not to."""

    @property
    def most_members(self) -> int:
        return self.size - self.others

    @property
    def unchecked(self) -> int:
        return self.size - self.members - self.others


@dataclass(frozen=True)
class Evidence:
    inside: Pile
    outside: Pile
    misses: ErrorRate
    false_alarms: ErrorRate

    @property
    def possible(self) -> tuple[int, int]:
        return (
            self.inside.members + self.outside.members,
            self.inside.most_members + self.outside.most_members,
        )


def true_number(evidence: Evidence) -> tuple[int, int, int]:
    """The low end, the likeliest value and the high end of the number of members in the sample."""
    first, last = evidence.possible
    if first == last:
        return first, first, first
    total = evidence.inside.size + evidence.outside.size
    misses = _ErrorCounts(evidence.misses, total)
    false_alarms = _ErrorCounts(evidence.false_alarms, total)
    cuts = _cuts(np.array(first), np.array(last))
    for _ in range(2):  # the second pass adds nodes where the first found the likelihood to lie
        cuts = np.unique(cuts)
        numbers = (cuts[:-1] + cuts[1:] - 1) // 2
        height = _likelihood(numbers, evidence, misses, false_alarms)
        inside = np.flatnonzero(_highest(height, np.diff(cuts)))
        low, high = int(cuts[inside[0]]), int(cuts[inside[-1] + 1]) - 1
        if np.diff(cuts)[inside].max() == 1:
            break
        cuts = np.r_[cuts, np.linspace(low, high + 1, _NODES).astype(int)]
    return low, int(numbers[height.argmax()]), high


class _ErrorCounts:
    """Beta-binomial chances of so many wrong and so many right readings."""

    def __init__(self, rate: ErrorRate, most: int) -> None:
        orderings = _log_rising(1, most)
        self._parts = [
            (
                np.log(chance) + orderings - _log_rising(wrong + right, most),
                _log_rising(wrong, most) - orderings,
                _log_rising(right, most) - orderings,
            )
            for chance, wrong, right in (
                (1 - _UPSET_CHANCE, rate.wrong, rate.right),
                (_UPSET_CHANCE, _UPSET_WRONG, _UPSET_RIGHT),
            )
        ]

    def chance(self, wrong: np.ndarray, right: np.ndarray) -> np.ndarray:
        tested, upset = (np.exp(n[wrong + right] + w[wrong] + r[right]) for n, w, r in self._parts)
        return tested + upset


def _likelihood(
    numbers: np.ndarray, evidence: Evidence, misses: _ErrorCounts, false_alarms: _ErrorCounts
) -> np.ndarray:
    inside, outside = evidence.inside, evidence.outside
    fewest = np.maximum(outside.members, numbers - inside.most_members)
    most = np.minimum(outside.most_members, numbers - inside.members)
    cuts = _cuts(fewest[:, None], most[:, None])
    missed = np.clip((cuts[:, :-1] + cuts[:, 1:] - 1) // 2, fewest[:, None], most[:, None])
    caught = numbers[:, None] - missed
    chances = misses.chance(missed, caught)
    chances *= false_alarms.chance(inside.size - caught, outside.size - missed)
    return (chances * np.diff(cuts)).sum(axis=1)


def _cuts(first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Edges of runs of whole numbers that cover a range, shortest at its ends."""
    spacing = (1 - np.cos(np.linspace(0, np.pi, _NODES + 1))) / 2
    return first + np.rint(spacing * (last - first + 1)).astype(int)


def _highest(height: np.ndarray, width: np.ndarray) -> np.ndarray:
    """Which runs make up the highest part of the curve that holds `_COVERAGE` of its area."""
    order = np.argsort(-height, kind="stable")
    area = np.cumsum((height * width)[order])
    return height >= height[order[np.searchsorted(area, _COVERAGE * area[-1])]]


def _log_rising(start: float, most: int) -> np.ndarray:
    """log of start × (start + 1) × …, for 0 to `most` factors."""
    return np.r_[0.0, np.cumsum(np.log(start + np.arange(most)))]

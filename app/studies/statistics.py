"""The statistics that compare a study's runs."""

import statistics
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

Key = TypeVar("Key")
SIGNIFICANCE = 0.05


class Spread(NamedTuple):
    mean: float
    std: float | None
    """The sample standard deviation; None of a single value."""
    variance: float | None


def spread(values: Sequence[float]) -> Spread:
    if len(values) < 2:
        return Spread(values[0], None, None)
    return Spread(statistics.fmean(values), statistics.stdev(values), statistics.variance(values))


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p, from the pieces that only one of two models got right."""
    from scipy.special import bdtr

    fewer, discordant = min(only_first, only_second), only_first + only_second
    return min(1.0, 2 * float(bdtr(fewer, discordant, 0.5))) if discordant else 1.0


def agreement(first: Mapping[Key, bool], second: Mapping[Key, bool]) -> dict[str, int]:
    """McNemar's table, over the pieces that both models were tested on."""
    pairs = [(right, second[piece]) for piece, right in first.items() if piece in second]
    return {
        "both_right": pairs.count((True, True)),
        "only_first": pairs.count((True, False)),
        "only_second": pairs.count((False, True)),
        "both_wrong": pairs.count((False, False)),
    }


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p, raised to allow for the others: among many pairs, some differ by luck."""
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = floor = min(1.0, max(floor, (len(p_values) - rank) * p_values[index]))
    return adjusted

"""What settles a borderline verdict soonest: which pieces to check, and how many more to add."""

import math
from dataclasses import dataclass

import numpy as np

from ..core.i18n import _, ngettext
from ..core.metrics import Z_95
from .findings import Finding, State, examine_share, suspects
from .rules import Kind
from .sample import Sample
from .verdict import Verdict

TOO_MANY_PIECES = 10_000
_PARTS_OF_THE_PILE = (0.25, 0.5, 0.75, 1.0)
_PARTS_OF_THE_REST = (0.1, 0.3, 0.6, 1.0)


@dataclass(frozen=True)
class Advice:
    order: np.ndarray
    """The rows of the unchecked pieces, most useful first."""
    checks: int = 0
    """How many of the first in `order` are worth checking to settle the verdict."""
    more_pieces: int = 0
    """How many pieces the sample likely lacks even then; `TOO_MANY_PIECES` if none would do."""
    unknown: int = 0
    """How many of those to check are unknown."""

    @property
    def text(self) -> str:
        first = ngettext(
            "Check the {count} unknown piece first.",
            "Check the {count} unknown pieces first.",
            self.unknown,
        )
        return (
            f"{first.format(count=self.unknown) if self.unknown else ''} {self._forecast()}".strip()
        )

    def _forecast(self) -> str:
        if self.more_pieces >= TOO_MANY_PIECES:
            return _("The lot lies so near a limit that no practical sample would settle it.")
        if self.more_pieces:
            text = _("About {more} more pieces would likely settle it.")
            if self.checks > self.unknown:
                text = _("About {more} more pieces, and checks, would likely settle it.")
            return text.format(more=self.more_pieces)
        if self.checks:
            return ngettext(
                "Checking {checks} piece, the most telling, would likely settle it.",
                "Checking {checks} pieces, the most telling first, would likely settle it.",
                self.checks,
            ).format(checks=self.checks)
        return ""


def advise(sample: Sample, verdict: Verdict) -> Advice:
    tally = sample.tally
    doubtful = np.argsort(sample.probabilities.max(axis=1), kind="stable")
    doubtful = doubtful[tally.unchecked[doubtful]]
    plans = [_plan(finding, sample, doubtful) for finding in verdict.deciding]
    needed = sorted(_needed(verdict, plans), key=lambda plan: len(plan[0]))
    unknown = doubtful[tally.unknown[doubtful]]
    first = _each_once([unknown, *(rows for rows, _more in needed)])
    more = max((more for _rows, more in needed), default=0)
    order = _each_once([first, doubtful])
    return Advice(order, len(first), more, len(unknown)) if needed else Advice(order)


def _needed(verdict: Verdict, plans: list[tuple[np.ndarray, int]]) -> list[tuple[np.ndarray, int]]:
    """The verdict's own limits must all be settled, but one failure rules out a better grade."""
    needed: list[tuple[np.ndarray, int]] = []
    for name, findings in verdict.findings.items():
        open_ones = [
            (f, plans[verdict.deciding.index(f)]) for f in findings if f in verdict.deciding
        ]
        if name == verdict.grade:
            return needed + [plan for _finding, plan in open_ones]
        failing = [plan for finding, plan in open_ones if finding.state is State.FAILS]
        if failing and all(f.borderline for f in findings if f.state is State.FAILS):
            needed.append(min(failing, key=lambda plan: (plan[1], len(plan[0]))))
    return needed


def _plan(finding: Finding, sample: Sample, doubtful: np.ndarray) -> tuple[np.ndarray, int]:
    """The rows to check for one limit, and the number of further pieces that it needs."""
    limit, group, tally = finding.limit, finding.group, sample.tally
    if limit.kind is Kind.NONE:
        return suspects(sample, group), 0
    if limit.kind in (Kind.SIZE, Kind.PIECES_PER_MASS):
        return doubtful[:0], _more_pieces(finding, sample)
    # Errors weigh most in the smaller pile, and that is also the quicker one to look through.
    member = np.isin(tally.current, group)
    small = (member if member.mean() <= 0.5 else ~member) | tally.unknown
    chance = sample.chance_of(group)
    rows = doubtful[np.lexsort((np.abs(chance[doubtful] - 0.5), ~small[doubtful]))]
    pile = int(small[rows].sum())
    steps = [math.ceil(pile * part) for part in _PARTS_OF_THE_PILE]
    steps += [pile + math.ceil((len(rows) - pile) * part) for part in _PARTS_OF_THE_REST]

    def settles(count: int) -> bool:
        expected = tally.after_checking(rows[:count], group)
        return not examine_share(limit, sample, expected, group).borderline

    if not settles(len(rows)):
        return rows[:pile], _more_pieces(finding, sample)
    return rows[: next(step for step in sorted(set(steps)) if settles(step))], 0


def _more_pieces(finding: Finding, sample: Sample) -> int:
    limit, found, pieces = finding.limit, finding.measured, len(sample)
    assert found is not None
    bounds = [bound for bound in (limit.at_least, limit.at_most) if bound is not None]
    bound = min(bounds, key=lambda bound: abs(bound - found.value))
    if limit.kind is Kind.PIECES_PER_MASS:
        counting = sample.count_error**2
        spread = (math.log(found.high / found.value) ** 2 - counting) * pieces
        room = math.log(max(bound, 1e-9) / found.value) ** 2 - counting
    else:
        spread, room = Z_95**2 * bound * (100 - bound), (found.value - bound) ** 2
    if room <= 0 or spread <= 0:
        return TOO_MANY_PIECES
    lacking = max(spread / room - pieces, pieces / 10, 10)
    step = 10 if lacking < 200 else 50
    return min(math.ceil(lacking / step) * step, TOO_MANY_PIECES)


def _each_once(lists: list[np.ndarray]) -> np.ndarray:
    return np.array(list(dict.fromkeys(np.concatenate(lists).tolist())), int)

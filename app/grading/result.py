"""All that is said about a lot, worked out once for the window, the command line and reports."""

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

from ..core.i18n import _, title_of
from . import cautions
from .advice import Advice, advise
from .findings import State
from .lot import Lot
from .rule_files import are_examples, rules_title
from .rules import Kind, class_title
from .sample import Sample
from .shares import Estimate
from .verdict import Status, Verdict, decide


@dataclass(frozen=True)
class ClassResult:
    name: str
    count: int
    """As read, with a person's corrections."""
    raw_share: float
    share: Estimate
    """Corrected for the model's errors."""
    mass_share: Estimate | None

    @property
    def title(self) -> str:
        return class_title(self.name)


class Result:
    def __init__(self, lot: Lot) -> None:
        self.lot = lot
        self.sample = Sample(lot)
        self.total = len(self.sample)
        self.classes = [self._class(position) for position in range(len(lot.classes))]
        self.questions = cautions.questions(self.sample)
        if obstacles := cautions.obstacles(self.sample):
            self.verdict = Verdict(Status.WITHHELD, reasons=obstacles)
        else:
            self.verdict = decide(lot.rules, self.sample) if lot.rules else Verdict(Status.NO_RULES)

    @cached_property
    def advice(self) -> Advice:
        return advise(self.sample, self.verdict)

    @property
    def counts(self) -> dict[str, int]:
        counts = dict.fromkeys(self.lot.classes, 0)
        for row in self.classes:
            counts[row.name] += row.count
        return counts

    @property
    def checked(self) -> int:
        return int((~self.sample.tally.unchecked).sum())

    @property
    def corrected(self) -> int:
        checked = (p for p in self.lot.pieces if p.checked is not None and not p.added)
        return sum(piece.checked != piece.as_read for piece in checked)

    @property
    def added(self) -> int:
        return sum(piece.added for piece in self.lot.pieces)

    @property
    def removed(self) -> int:
        return sum(tray.removed for tray in self.lot.trays)

    @property
    def by_examples(self) -> bool:
        return self.lot.rules is not None and are_examples(self.lot.rules)

    @property
    def rules_title(self) -> str:
        return rules_title(self.lot.rules)

    @property
    def defect_share(self) -> Estimate | None:
        if not (self.lot.rules and self.total and self.lot.rules.defects):
            return None
        group = self.sample.group(self.lot.rules.defects)
        return self.sample.tally.share(group) if group else None

    @property
    def pieces_per_mass(self) -> str:
        per_kg = self.sample.pieces_per(1000)
        if per_kg is None:
            return ""
        text = _("{per_kg:.0f} pieces per kg, {per_50:.1f} per 50 g")
        return text.format(per_kg=per_kg.value, per_50=per_kg.value / 20)

    @property
    def explanation(self) -> list[str]:
        """The sentences that go under the verdict."""
        verdict, lines = self.verdict, [*self.verdict.reasons, self._shortfall()]
        if verdict.borderline and verdict.others:
            others = [title_of(name) if name else _("below every grade") for name in verdict.others]
            lines.append(_("It could also be {others}.").format(others=_(" or ").join(others)))
        lines.append(self.advice.text)
        found = [finding for findings in verdict.findings.values() for finding in findings]
        declared = [f.declared for f in found if f.limit.kind is Kind.DECLARED and f.declared]
        if declared and not self.lot.details.product.strip():
            text = _("No type was declared, so it is judged as its commonest, {name}.")
            lines.append(text.format(name=class_title(declared[0])))
        return [line for line in lines if line]

    def summary(self) -> dict[str, Any]:
        """The result in brief, as plain JSON values."""
        defects = self.defect_share
        return {
            "total": self.total,
            "counts": self.counts,
            "status": str(self.verdict.status),
            "grade": self.verdict.grade,
            "borderline": self.verdict.borderline,
            "example_rules": self.by_examples,
            "shares": {row.name: vars(row.share) for row in self.classes if self.total},
            "defect_share": defects and vars(defects),
            "sample_mass_g": self.lot.mass_g,
            "warnings": [*self.verdict.reasons, *self.questions],
        }

    def _shortfall(self) -> str:
        """Why the lot did not get the next better grade."""
        missed = list(takewhile(lambda name: name != self.verdict.grade, self.verdict.findings))
        if not missed or self.verdict.status is Status.INCOMPLETE:
            return ""
        failing = [f for f in self.verdict.findings[missed[-1]] if f.state is State.FAILS]
        worst = min(failing, key=lambda finding: finding.borderline)
        return _("Short of {grade}. {subject}: {measured}; required: {required}.").format(
            grade=title_of(missed[-1]),
            subject=worst.subject,
            measured=worst.measured_text,
            required=worst.limit.requirement(),
        )

    def _class(self, position: int) -> ClassResult:
        name, tally = self.lot.classes[position], self.sample.tally
        if not self.total:
            return ClassResult(name, 0, 0.0, Estimate(0.0, 0.0, 1.0), None)
        count = int(tally.counts[position])
        by_mass = tally.weighted_share([position], self.sample.masses) if self.lot.mass_g else None
        return ClassResult(name, count, count / self.total, tally.share([position]), by_mass)


def share_text(share: Estimate) -> str:
    return f"{share.value:.1%} ({share.low * 100:.1f}–{share.high * 100:.1f})"

"""The verdict: the best grade whose limits all hold."""

from dataclasses import dataclass, field
from enum import StrEnum

from ..core.i18n import _, title_of
from .findings import Finding, State, examine
from .rules import Rules
from .sample import Sample


class Status(StrEnum):
    GRADED = "graded"
    MEETS_NONE = "meets no grade"
    INCOMPLETE = "incomplete"
    WITHHELD = "withheld"
    NO_RULES = "no rules"


@dataclass(frozen=True)
class Verdict:
    status: Status
    grade: str | None = None
    reasons: list[str] = field(default_factory=list)
    """Why the verdict is withheld, or what would complete it."""
    findings: dict[str, list[Finding]] = field(default_factory=dict)
    """By grade, best first."""
    deciding: list[Finding] = field(default_factory=list)
    """The limits whose intervals leave the verdict open."""
    others: list[str | None] = field(default_factory=list)
    """The other grades that the intervals allow; None stands for no grade."""

    @property
    def borderline(self) -> bool:
        return bool(self.deciding)

    @property
    def title(self) -> str:
        return verdict_title(self.status, self.grade, self.borderline)


def verdict_title(status: str, grade: str | None, borderline: bool) -> str:
    titles: dict[str, str] = {
        Status.MEETS_NONE: _("Meets no grade"),
        Status.INCOMPLETE: _("Incomplete"),
        Status.WITHHELD: _("No grade given"),
        Status.NO_RULES: _("Counted, no rules"),
    }
    title = title_of(grade) if grade else titles[status]
    return _("{verdict}, borderline").format(verdict=title) if borderline else title


def decide(rules: Rules, sample: Sample) -> Verdict:
    examined = {limit: examine(limit, sample) for limit in dict.fromkeys(rules.limits)}
    findings = {grade.name: [examined[limit] for limit in grade.limits] for grade in rules.grades}
    grade = next((name for name, found in findings.items() if not _failing(found)), None)
    if grade and (missing := [f.missing for f in findings[grade] if f.missing]):
        return Verdict(Status.INCOMPLETE, None, list(dict.fromkeys(missing)), findings)
    deciding: list[Finding] = []
    possible: list[str | None] = []
    passed = False
    for name, found in findings.items():
        if all(finding.borderline for finding in _failing(found)):
            possible.append(name)
            if not passed:
                deciding += [f for f in found if f.borderline and f not in deciding]
            passed = passed or name == grade
            if passed and not any(finding.borderline or finding.missing for finding in found):
                break
    else:
        possible.append(None)
    status = Status.GRADED if grade else Status.MEETS_NONE
    return Verdict(status, grade, [], findings, deciding, [g for g in possible if g != grade])


def _failing(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.state is State.FAILS]

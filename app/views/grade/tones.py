"""The colours of good, open and bad outcomes. Words always say the same."""

from PySide6.QtGui import QColor

from ...grading.findings import Finding, State
from ...grading.verdict import Status, Verdict
from ..theme import is_dark

# Each on a light ground, then on a dark one.
_TONES = {
    "good": ("#17703f", "#62cf8d"),
    "open": ("#965800", "#f0b24f"),
    "bad": ("#b3261e", "#f58a82"),
    "plain": ("#555555", "#b5b5b5"),
}


def tone(name: str) -> QColor:
    return QColor(_TONES[name][is_dark()])


def verdict_tone(verdict: Verdict) -> QColor:
    tones = {Status.GRADED: "good", Status.MEETS_NONE: "bad", Status.NO_RULES: "plain"}
    return tone("open" if verdict.borderline else tones.get(verdict.status, "open"))


def finding_tone(finding: Finding) -> QColor:
    tones = {State.HOLDS: "good", State.FAILS: "bad", State.UNMEASURED: "plain"}
    return tone("open" if finding.borderline else tones[finding.state])

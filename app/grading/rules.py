"""Rules: an ordered list of grades, each a list of limits."""

from dataclasses import dataclass
from enum import StrEnum

from ..core.i18n import _, title_of

UNKNOWN = "unknown"
"""The name under which rules and counts hold unknown pieces and foreign matter."""


class Kind(StrEnum):
    SHARE = "share"
    NONE = "none"
    DECLARED = "declared"
    """The share of the one class, among those listed, that the lot is declared to be."""
    PIECES_PER_MASS = "pieces_per_mass"
    SIZE = "size"


@dataclass(frozen=True)
class Limit:
    kind: Kind
    classes: tuple[str, ...] = ()
    at_least: float | None = None
    at_most: float | None = None
    """Both are in percent, or in pieces for `PIECES_PER_MASS`."""
    by: str = "count"
    per_g: float = 50.0
    dimension: str = "length"
    min_mm: float | None = None
    max_mm: float | None = None

    def subject(self, declared: str | None = None) -> str:
        """What is measured, in words."""
        if self.kind is Kind.PIECES_PER_MASS:
            if self.per_g == 1000:
                return _("Pieces per kg")
            return _("Pieces per {mass:g} g").format(mass=self.per_g)
        if self.kind is Kind.SIZE:
            dimension = _("Length") if self.dimension == "length" else _("Width")
            return f"{dimension} {_range(self.min_mm, self.max_mm, ' mm')}"
        subject = " + ".join(map(class_title, self.classes))
        if self.kind is Kind.DECLARED:
            text = _("Type {name}") if declared else _("Declared type")
            subject = text.format(name=class_title(declared or ""))
        if self.by == "mass":
            return _("{subject}, by estimated mass").format(subject=subject)
        return subject

    def requirement(self) -> str:
        if self.kind is Kind.NONE:
            return _("none allowed")
        return _range(self.at_least, self.at_most, "" if self.kind is Kind.PIECES_PER_MASS else "%")

    def allows(self, value: float) -> bool:
        value = round(value, 9)  # 7 of 100 is 7%, whatever floating point makes of it
        return (self.at_least is None or value >= self.at_least) and (
            self.at_most is None or value <= self.at_most
        )


@dataclass(frozen=True)
class Grade:
    name: str
    limits: tuple[Limit, ...]


@dataclass(frozen=True)
class Rules:
    name: str
    grades: tuple[Grade, ...]
    """Best first."""
    piece_mass_g: tuple[float, float] | None = None
    """The range in which the mean mass of a piece is believable."""

    @property
    def limits(self) -> list[Limit]:
        return [limit for grade in self.grades for limit in grade.limits]

    @property
    def defects(self) -> set[str]:
        """The classes that some grade caps or forbids."""
        return {
            name
            for limit in self.limits
            if limit.kind is Kind.NONE or (limit.kind is Kind.SHARE and limit.at_least is None)
            for name in limit.classes
        }


def class_title(name: str) -> str:
    return _("Unknown or foreign") if name == UNKNOWN else title_of(name)


def _range(low: float | None, high: float | None, unit: str) -> str:
    if low is None:
        return _("at most {high:g}{unit}").format(high=high, unit=unit)
    if high is None:
        return _("at least {low:g}{unit}").format(low=low, unit=unit)
    return _("{low:g} to {high:g}{unit}").format(low=low, high=high, unit=unit)

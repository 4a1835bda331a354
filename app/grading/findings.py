"""Each limit beside its measured value."""

import re
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from ..core.i18n import _, spellings, title_of
from .rules import Kind, Limit
from .sample import Sample
from .shares import Estimate, Tally, counted_share

_SUSPECT_ABOVE = 0.25  # the chance at which a piece needs a look before "none allowed" can hold


class State(StrEnum):
    HOLDS = "holds"
    FAILS = "fails"
    UNMEASURED = "unmeasured"


@dataclass(frozen=True)
class Finding:
    limit: Limit
    state: State
    measured: Estimate | None = None
    """In the limit's unit. For "none allowed": from the confirmed pieces up to the suspected."""
    borderline: bool = False
    missing: str = ""
    """What to enter before the limit can be measured."""
    group: list[int] = field(default_factory=list)
    declared: str | None = None

    @property
    def subject(self) -> str:
        return self.limit.subject(self.declared)

    @property
    def measured_text(self) -> str:
        found = self.measured
        if found is None:
            return "–"
        if self.limit.kind is Kind.PIECES_PER_MASS:
            return f"{found.value:.0f} ({found.low:.0f}–{found.high:.0f})"
        if self.limit.kind is not Kind.NONE:
            return f"{found.value:.1f}% ({found.low:.1f}–{found.high:.1f})"
        if found.high > found.low:
            text = _("{confirmed:g} confirmed, {suspected:g} suspected")
            return text.format(confirmed=found.low, suspected=found.high - found.low)
        return _("{confirmed:g} found").format(confirmed=found.low)

    @property
    def state_text(self) -> str:
        if self.state is State.UNMEASURED:
            return _("not measured")
        if self.state is State.HOLDS:
            return _("met, borderline") if self.borderline else _("met")
        return _("not met, borderline") if self.borderline else _("not met")


def examine(limit: Limit, sample: Sample) -> Finding:
    if missing := _missing(limit, sample):
        return Finding(limit, State.UNMEASURED, missing=missing)
    if limit.kind is Kind.PIECES_PER_MASS:
        return _judged(limit, sample.pieces_per(limit.per_g))
    if limit.kind is Kind.SIZE:
        return _judged(limit, _percent(_size_share(limit, sample)))
    declared = declared_type(limit, sample) if limit.kind is Kind.DECLARED else None
    group = sample.group([declared] if declared else limit.classes)
    if limit.kind is Kind.NONE:
        return _none_allowed(limit, sample, group)
    return replace(examine_share(limit, sample, sample.tally, group), declared=declared)


def examine_share(limit: Limit, sample: Sample, tally: Tally, group: list[int]) -> Finding:
    share = tally.weighted_share(group, sample.masses) if limit.by == "mass" else tally.share(group)
    return replace(_judged(limit, _percent(share)), group=group)


def suspects(sample: Sample, group: list[int]) -> np.ndarray:
    """The unchecked pieces that may belong to `group`, likeliest first."""
    chance, tally = sample.chance_of(group), sample.tally
    # An unknown piece may be a defect too gross for the model to have seen its like.
    likely = np.isin(tally.read, group) | (chance > _SUSPECT_ABOVE)
    rows = np.flatnonzero(tally.unchecked & likely)
    return rows[np.argsort(-chance[rows], kind="stable")]


def declared_type(limit: Limit, sample: Sample) -> str | None:
    """The listed class that the lot's product type names; the commonest if it has none."""
    product = sample.lot.details.product.strip()
    if not product:
        return max(limit.classes, key=lambda name: sample.tally.number(sample.group([name])).value)
    named = [
        name
        for name in limit.classes
        for word in spellings(name)
        if re.search(rf"(?<![a-z0-9]){re.escape(word.casefold())}(?![a-z0-9])", product.casefold())
    ]
    return max(named, key=len, default=None)


def _missing(limit: Limit, sample: Sample) -> str:
    if strangers := [name for name in limit.classes if not sample.group([name])]:
        text = _("The model does not know {names}. Edit the rules, or use another model.")
        return text.format(names=", ".join(strangers))
    if (limit.kind is Kind.PIECES_PER_MASS or limit.by == "mass") and not sample.lot.mass_g:
        if any(tray.mass_g for tray in sample.lot.trays):
            return _("Enter the mass of every tray.")
        return _("Enter the sample mass.")
    if limit.kind is Kind.SIZE and not sample.lot.has_scale:
        return _("Set the scale of every tray, by the marker sheet, a line or a coin.")
    if limit.kind is Kind.DECLARED and declared_type(limit, sample) is None:
        return _("Enter one of these as the product type: {names}.").format(
            names=", ".join(map(title_of, limit.classes))
        )
    return ""


def _judged(limit: Limit, measured: Estimate | None) -> Finding:
    assert measured is not None
    if limit.allows(measured.value):
        clear = limit.allows(measured.low) and limit.allows(measured.high)
        return Finding(limit, State.HOLDS, measured, not clear)
    nearest = limit.at_most if (limit.at_least or 0) <= measured.value else limit.at_least
    reaches = nearest is not None and measured.low <= nearest <= measured.high
    return Finding(limit, State.FAILS, measured, reaches)


def _none_allowed(limit: Limit, sample: Sample, group: list[int]) -> Finding:
    confirmed = int(np.isin(sample.tally.checked, group).sum())
    suspected = len(suspects(sample, group))
    state = State.FAILS if confirmed else State.HOLDS
    measured = Estimate(confirmed, confirmed, confirmed + suspected)
    return Finding(limit, state, measured, bool(suspected and not confirmed), group=group)


def _size_share(limit: Limit, sample: Sample) -> Estimate:
    sizes = sample.sizes[sample.produce, 0 if limit.dimension == "length" else 1]
    top = np.inf if limit.max_mm is None else limit.max_mm
    return counted_share(int(((sizes >= (limit.min_mm or 0)) & (sizes <= top)).sum()), len(sizes))


def _percent(share: Estimate) -> Estimate:
    return Estimate(share.value * 100, share.low * 100, share.high * 100)

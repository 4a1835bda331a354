"""What a report says, whatever its format."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from ...core.i18n import _, title_of
from ...core.metrics import wilson
from ...project.lots import Report
from ..lot import Lot, LotModel
from ..result import Result

Facts = list[tuple[str, str]]


@dataclass(frozen=True)
class Contents:
    result: Result
    laboratory: str
    report: Report | None
    """None for an export that is not an issued report."""

    @property
    def lot(self) -> Lot:
        return self.result.lot

    def heading(self) -> Facts:
        report = self.report
        facts = [(_("Laboratory"), self.laboratory)]
        if report is None:
            return [*facts, (_("Report"), _("Not issued"))]
        facts += [(_("Report"), report.number), (_("Issued"), moment(report.issued_at))]
        if report.amends:
            facts += [(_("Amends report"), report.amends), (_("Reason"), report.reason)]
        return facts

    def lot_facts(self) -> Facts:
        details = self.lot.details
        return [
            (_("Lot"), details.name),
            (_("Supplier"), details.supplier),
            (_("Origin"), details.origin),
            (_("Product type"), title_of(details.product)),
            (_("Operator"), details.operator),
            (_("Notes"), details.notes),
        ]

    def sample_facts(self) -> Facts:
        lot, result = self.lot, self.result
        size = _("Pieces: {pieces}. Trays: {trays}.")
        return [
            (_("Received"), moment(lot.received_at)),
            (_("Graded"), moment(lot.graded_at)),
            (_("Sample"), size.format(pieces=result.total, trays=len(lot.trays))),
            (_("Sample mass"), f"{lot.mass_g:g} g" if lot.mass_g else ""),
            (_("Count by mass"), result.pieces_per_mass),
            (
                _("Scale"),
                ", ".join(dict.fromkeys(scale_title(lot, n) for n in range(len(lot.trays)))),
            ),
        ]

    def method_facts(self) -> Facts:
        result, model = self.result, self.lot.model
        assert model is not None
        by_person = _("{checked} checked, {corrected} corrected, {added} added, {removed} removed")
        counts = {n: getattr(result, n) for n in ("checked", "corrected", "added", "removed")}
        identity = _("{name}, file {file}, SHA-256 beginning {digest}")
        return [
            (
                _("Model"),
                identity.format(name=model.name, file=model.file_name, digest=model.digest),
            ),
            (_("Test accuracy"), accuracy_text(model)),
            (_("Pieces seen by a person"), by_person.format(**counts)),
            (_("Decision rule"), decision_rule() if self.lot.rules else ""),
        ]


def moment(timestamp: float | None) -> str:
    return "" if timestamp is None else f"{datetime.fromtimestamp(timestamp):%Y-%m-%d %H:%M}"


def scale_title(lot: Lot, position: int) -> str:
    scale = lot.trays[position].scale
    titles = {
        "sheet": _("Marker sheet"),
        "line": _("Line of known length"),
        "coin": _("Coin"),
        "given": _("Given"),
    }
    return titles[scale.source] if scale else _("Not set")


def accuracy_text(model: LotModel) -> str:
    right, total = int(np.trace(model.confusion)), int(np.sum(model.confusion))
    if not total:
        return _("Never scored")
    text = (
        _("{accuracy:.1%} ({low:.1%} to {high:.1%}) on {total} held-out pieces on trays")
        if model.scored_on_trays
        else _("{accuracy:.1%} ({low:.1%} to {high:.1%}) on {total} held-out single-piece photos")
    )
    low, high = wilson(right, total)
    return text.format(accuracy=right / total, low=low, high=high, total=total)


def decision_rule() -> str:
    return _(
        "The verdict is the best grade whose limits are all met by the measured values. Shares are "
        "corrected by the model's held-out confusion matrix, and pieces that a person checked "
        "count as certain. The 95% intervals cover sampling and model error; where one straddles "
        "a deciding limit, the verdict is borderline. “None allowed” fails only on a confirmed "
        "piece."
    )


def scope() -> str:
    return _("This report judges the appearance of this sample only.")


def remarks(result: Result) -> Sequence[str]:
    examples = _("These are example rules, taken from no standard.")
    return [*([examples] if result.by_examples else []), *result.questions]

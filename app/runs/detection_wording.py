"""A detector's scores in words, the same in the window and on the command line."""

from typing import Any

from ..core.i18n import _, title_of
from ..inference.model_file import SINGLES, TRAYS

_MEASURES = ("ap50", "ap50_95", "precision", "recall", "f1")


def headline(scores: dict[str, Any], split: str) -> str:
    if not scores["pieces"]:
        return _("Not scored: there were no photos to spare.")
    if split == "test":
        return _("mAP50 {map50:.1%} on {pieces:,} test pieces").format(**scores)
    return _("mAP50 {map50:.1%} on {pieces:,} held-out pieces").format(**scores)


def finding_lines(scores: dict[str, Any]) -> list[str]:
    """One for trays and one for single pieces."""
    line = _(
        "{kind}: {box_recall:.1%} of {pieces:,} found, {found_with_right_class:.1%} with the right "
        "class · box F1 {box_f1:.1%} · count error {count_error:.1%} · mAP50 {map50:.1%}"
    )
    kinds = {TRAYS: _("Trays"), SINGLES: _("Single pieces")}
    present = [key for key in kinds if scores.get(key, {}).get("pieces")]
    return [line.format(kind=kinds[key], **scores[key]) for key in present]


def score_header() -> tuple[str, ...]:
    return _("Class"), _("Pieces"), "AP50", "AP50-95", _("Precision"), _("Recall"), _("F1")


def score_rows(scores: dict[str, Any]) -> list[tuple[str, ...]]:
    """Each class, and their mean."""
    mean = (
        scores | {key: scores["m" + key] for key in _MEASURES[:2]} | {"support": scores["pieces"]}
    )
    return [
        (
            title_of(name),
            f"{own['support']:,}",
            *(f"{own[m]:.1%}" if own["support"] else "–" for m in _MEASURES),
        )
        for name, own in (*scores["per_class"].items(), (_("Mean"), mean))
    ]

"""A study in tables and sentences, the same in the window, the terminal and the exports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..core.i18n import _, title_of
from ..runs.catalogue import INSTANT
from .study import Row, Study
from .summary import by_label, chosen, is_repeated, mcnemar_tests, rows_of, spreads


class Column(NamedTuple):
    title: str
    factor: float | None = None
    """From the stored number to the one shown. None for text."""
    style: str = ".2f"


def _percent(title: str) -> Column:
    return Column(_("{measure} %").format(measure=title), 100)


def _count(title: str) -> Column:
    return Column(title, 1, ".0f")


COLUMNS = {
    "label": Column(_("Variant")),
    "first": Column(_("First")),
    "second": Column(_("Second")),
    "class": Column(_("Class")),
    "measure": Column(_("Measure")),
    "fold": _count(_("Fold")),
    "seed": _count(_("Seed")),
    "runs": _count(_("Runs")),
    "condition": Column(_("Condition")),
    "strength": Column(_("Strength"), 1),
    "cascade": Column(_("Cascade")),
    "epochs": _count(_("Epochs")),
    "engine": Column(_("Engine")),
    "device": Column(_("Device")),
    "size": _count(_("Input (px)")),
    "batch": _count(_("Batch")),
    "validation": _percent(_("Validation")),
    "best_epoch": _count(_("Best epoch")),
    "map50": _percent("mAP50"),
    "blurred": _percent(_("mAP50, blurred")),
    "map50_95": _percent("mAP50-95"),
    "accuracy": _percent(_("Accuracy")),
    "singles": _percent(_("On singles")),
    "trays": _percent(_("On trays")),
    "good_f1": _percent(_("Good class F1")),
    "ap50": _percent("AP50"),
    "precision": _percent(_("Precision")),
    "recall": _percent(_("Recall")),
    "specificity": _percent(_("Specificity")),
    "f1": _percent("F1"),
    "weighted_f1": _percent(_("Weighted F1")),
    "mean": _percent(_("Mean")),
    "std": Column(_("Standard deviation"), 100),
    "variance": Column(_("Variance"), 100**2, ".4f"),
    "parameters": Column(_("Parameters (M)"), 1e-6),
    "gmacs": Column(_("FLOPs (GMACs)"), 1, ".3f"),
    "file_bytes": Column(_("File (MB)"), 1e-6),
    "milliseconds": Column(_("ms a batch"), 1),
    "per_second": Column(_("Images a second"), 1, ".1f"),
    "both_right": _count(_("Both right")),
    "only_first": _count(_("Only first right")),
    "only_second": _count(_("Only second right")),
    "both_wrong": _count(_("Both wrong")),
    "p": Column("p", 1, ".3g"),
    "p_holm": Column(_("p (Holm)"), 1, ".3g"),
    "differ": Column(_("They differ")),
    "pieces": _count(_("Test pieces")),
    "published": Column(_("Published % (other data)"), 100),
    "published_parameters": Column(_("Published M (other data)"), 1e-6),
    "published_per_second": Column(_("Published a second (other machine)"), 1, ".1f"),
    "run": _count(_("Run")),
    "error": Column(_("Failed")),
}
CONDITIONS = {
    "clean": _("As photographed"),
    "lighting": _("Lighting"),
    "noise": _("Noise"),
    "motion-blur": _("Motion blur"),
    "occlusion": _("Occlusion"),
    "all": _("Mean of all four"),
}


@dataclass(frozen=True)
class Table:
    name: str
    """For its file."""
    title: str
    rows: Sequence[Row]

    @property
    def keys(self) -> list[str]:
        return [key for key in COLUMNS if any(row.get(key) is not None for row in self.rows)]

    @property
    def header(self) -> list[str]:
        return [COLUMNS[key].title for key in self.keys]

    def texts(self) -> list[list[str]]:
        keys = self.keys
        return [[cell_text(key, row.get(key)) for key in keys] for row in self.rows]

    def values(self) -> list[list[str | float | None]]:
        """As `texts`, with numbers as numbers."""
        numeric = [COLUMNS[key].factor is not None for key in self.keys]
        return [
            [
                _number(text) if is_number else text
                for text, is_number in zip(row, numeric, strict=True)
            ]
            for row in self.texts()
        ]


def cell_text(key: str, value: Any) -> str:
    column = COLUMNS[key]
    if value is None:
        return ""
    if column.factor is not None:
        return format(value * column.factor, column.style)
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    if key == "class":
        return title_of(value)
    return CONDITIONS[value] if key == "condition" else value


def tables_of(study: Study) -> list[Table]:
    tables = [
        Table("results", _("Results"), rows_of(study)),
        Table("spread", _("Mean and spread"), _spread_rows(study) if is_repeated(study) else []),
        Table("mcnemar", _("McNemar tests"), mcnemar_tests(study)),
        Table("classes", _("By class"), _class_rows(study)),
    ]
    return [table for table in tables if table.rows]


def remarks(study: Study) -> list[str]:
    """How the rows were made, and what a reader must know to judge them."""
    request, rows = study.request, rows_of(study)
    lines = [_("Each run as it was trained.") if request.runs else _method(study)]
    if request.runs and any(a.settings.blends and a.settings.model != INSTANT for a in study.arms):
        lines.append(_("Quick runs are scored with their blend with Instant."))
    if tests := mcnemar_tests(study):
        text = _("Pairs that differ by more than chance: {differing} of {pairs}.")
        lines.append(text.format(differing=sum(t["differ"] for t in tests), pairs=len(tests)))
    if best := chosen(study):
        lines.append(_("Best on the validation photos: {label}.").format(label=best))
    if good := next((row["good_class"] for row in rows if "good_class" in row), None):
        lines.append(_("The good class is {name}.").format(name=title_of(good)))
    if request.repeats and INSTANT in request.models:
        lines.append(_("Instant draws no random numbers, so its seeds agree."))
    if study.detects and request.kind != "latency":
        lines.append(_("Accuracy is the share of pieces found and rightly named."))
    if any(key.startswith("published") for row in rows for key in row):
        lines.append(_("Published figures come from the paper's own data, not from this project."))
    return lines + study.notices


def state_text(study: Study) -> str:
    failed, whole = sum(bool(arm.error) for arm in study.arms), len(study.arms)
    if not study.waiting:
        return _("Done")
    text = _("{done} of {runs} runs, {failed} failed") if failed else _("{done} of {runs} runs")
    return text.format(done=whole - len(study.waiting), runs=whole, failed=failed)


def _method(study: Study) -> str:
    request = study.request
    parts = []
    if request.models != [INSTANT]:
        text = _("Recipe {recipe}, epochs {epochs}, seed {seed}")
        parts.append(text.format(**vars(request) | {"recipe": title_of(request.recipe)}))
        parts += [_("{size} px").format(size=request.size)] if request.size else []
        if request.preset:
            parts.append(_("preset {name}").format(name=title_of(request.preset.get("name", ""))))
    if request.folds:
        parts.append(_("{folds} folds by group").format(folds=request.folds))
    elif request.kind != "latency":
        parts.append(_("scored on the project's test photos"))
    text = " · ".join(parts) or _("Timed on this computer")
    return _("{method}.").format(method=text[0].upper() + text[1:])


def _spread_rows(study: Study) -> list[Row]:
    return [
        {"label": own["label"], "measure": COLUMNS[key].title, "runs": own["runs"]}
        | {part: own[part][key] for part in ("mean", "std", "variance")}
        for own in spreads(study)
        for key in COLUMNS
        if key in own["mean"] and COLUMNS[key].factor == 100
    ]


def _class_rows(study: Study) -> list[Row]:
    return [
        {key: first[key] for key in ("label", "fold", "seed") if key in first}
        | {"class": name, "pieces": own["support"], **own}
        for arms in by_label(study).values()
        for arm in arms
        for first in rows_of(study, [arm])[:1]
        for name, own in arm.details.get("per_class", {}).items()
        if own["support"]
    ]


def _number(text: str) -> float | None:
    if not text:
        return None
    return int(text) if text.isdecimal() else float(text)

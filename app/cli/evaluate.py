from pathlib import Path
from typing import Any

import click

from ..core.i18n import _
from ..inference import restorer
from ..inference.detector import Detector
from ..inference.model import load_model
from ..inference.model_file import SINGLES, TRAYS, read_info
from ..project.project import Project
from ..runs import detection_wording
from ..runs.detection_scoring import evaluate_detector
from ..runs.evaluate import Evaluation, evaluate
from ..runs.restoration import evaluate_restorer
from .common import (
    PATH,
    Outcome,
    progress_bar,
    project_argument,
    reported,
    restoration_option,
    table,
)


@click.command(help=_("Score a model on a project's confirmed pieces that it was not trained on."))
@click.argument("model", type=PATH)
@project_argument
@restoration_option
@reported
def command(model: Path, folder: Path, restoration: str | None) -> Outcome:
    if read_info(model).task == restorer.TASK:
        return _restored(model, folder)
    loaded = load_model(model, restoration)
    with Project.open(folder) as project, progress_bar(_("Scoring")) as progress:
        if isinstance(loaded, Detector):
            result = evaluate_detector(loaded, project, progress)
            lines = detection_wording.finding_lines(result.scores)
            classes = table(
                detection_wording.score_header(), detection_wording.score_rows(result.scores)
            )
        else:
            result = evaluate(loaded, project, progress)
            lines, classes = _accuracies(result.scores), _classes(result.scores)
    left_out = {key: vars(result)[key] for key in ("trained_on", "bulk", "other_classes")}
    document = {"model": model, **result.scores, "left_out": left_out}
    text = "\n".join([*lines, *_left_out(result), "", classes])
    return Outcome(document, text, result.problems)


def _restored(model: Path, folder: Path) -> Outcome:
    with Project.open(folder) as project, progress_bar(_("Scoring")) as progress:
        scores, problems = evaluate_restorer(model, project, progress=progress)
    return Outcome({"model": model, **scores}, scores["headline"], problems)


def _accuracies(scores: dict[str, Any]) -> list[str]:
    line = _("{kind}: accuracy {accuracy:.1%} ({low:.1%} to {high:.1%}) on {pieces} pieces")
    lines = []
    for key, kind in ((TRAYS, _("Trays")), (SINGLES, _("Single pieces"))):
        if own := scores.get(key):
            low, high = own["accuracy_interval"]
            lines.append(line.format(kind=kind, low=low, high=high, **own))
    return lines


def _left_out(result: Evaluation) -> list[str]:
    causes = {
        _("Left out: {count} pieces on photos that the model was trained on."): result.trained_on,
        _("Left out: {count} pieces accepted in bulk and not reviewed."): result.bulk,
        _("Left out: {count} pieces of classes that the model lacks ({names})."): sum(
            result.other_classes.values()
        ),
    }
    names = ", ".join(result.other_classes)
    return [line.format(count=count, names=names) for line, count in causes.items() if count]


def _classes(scores: dict[str, Any]) -> str:
    rows = [
        [name, own["support"], *(f"{own[key]:.1%}" for key in ("precision", "recall", "f1"))]
        for name, own in scores["per_class"].items()
        if own["support"]
    ]
    return table([_("Class"), _("Pieces"), _("Precision"), _("Recall"), _("F1")], rows)

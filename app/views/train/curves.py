"""Loss and accuracy as runs go, overlaid for comparison."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ...core.classes import PALETTE
from ...core.i18n import _
from ...project.runs import Run
from ...runs.catalogue import catalogue
from ..widgets.basics import column, row, text_label
from ..widgets.line_plot import Line, LinePlot

# Yellow is lost on a white ground, and dark blue on a selected row.
_COLOURS = [colour for colour in PALETTE if colour not in ("#f0e442", "#0072b2")]
# What the loop's "accuracy" is for tasks where it is no share.
_OTHER_SCORES = {"restore": _("PSNR, dB")}


def run_colour(run: Run) -> str:
    return _COLOURS[(run.id - 1) % len(_COLOURS)]


class Curves(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.loss, self.accuracy = LinePlot(_("Epoch"), _("Loss")), LinePlot(_("Epoch"), "")
        self._note = text_label(wrap=True, muted=True)
        layout = column(row(self.loss, self.accuracy), self._note, margin=6)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_runs(self, runs: Sequence[Run]) -> None:
        entry = catalogue().get(runs[0].settings["model"]) if runs else None
        other = _OTHER_SCORES.get(entry.task if entry else "")
        self.accuracy.y_title = other or _("Accuracy, %")
        self.loss.show_lines(_lines(runs, "loss", 1))
        self.accuracy.show_lines(_lines(runs, "accuracy", 1 if other else 100))
        notes = [_("Lines show training and dots validation.")]
        if any(run.facts.get("validation_joined") for run in runs):
            notes.append(_("Validation ends half way, where its photos join the training."))
        if entry and entry.task in ("detect", "cascade"):
            notes.append(_("A detector's validation accuracy is its mAP50."))
        if len(runs) == 1:
            notes.append(_("Ctrl+click other runs to compare."))
        self._note.setText(" ".join(notes))


def _lines(runs: Sequence[Run], measure: str, scale: float) -> list[Line]:
    def line(run: Run, key: str, style: Qt.PenStyle) -> Line:
        points = [point for point in run.curve if key in point]
        epochs, values = [p["epoch"] for p in points], [scale * p[key] for p in points]
        return Line(epochs, values, run_colour(run), style, dots=key != measure)

    styles = {measure: Qt.PenStyle.SolidLine, f"val_{measure}": Qt.PenStyle.DotLine}
    return [line(run, key, style) for run in runs for key, style in styles.items()]

"""Loss and accuracy as runs go, overlaid for comparison."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QWidget

from ...core.classes import PALETTE
from ...core.i18n import _
from ...project.runs import Run
from ...runs.catalogue import catalogue
from ..widgets.basics import column, row, text_label

# Yellow is lost on a white ground, and dark blue on a selected row.
_COLOURS = [colour for colour in PALETTE if colour not in ("#f0e442", "#0072b2")]
# What the loop's "accuracy" is for tasks where it is no share.
_OTHER_SCORES = {"restore": _("PSNR, dB")}


def run_colour(run: Run) -> str:
    return _COLOURS[(run.id - 1) % len(_COLOURS)]


class Curves(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.loss, self.accuracy = pg.PlotWidget(), pg.PlotWidget()
        self.lines: dict[tuple[int, str], pg.PlotDataItem] = {}
        self._note = text_label(wrap=True, muted=True)
        for plot in (self.loss, self.accuracy):
            plot.setMenuEnabled(False)
            plot.setMouseEnabled(False, False)
            plot.hideButtons()
            plot.showGrid(y=True, alpha=0.15)
            plot.setLabel("bottom", _("Epoch"))
            for side in ("left", "bottom"):
                plot.getAxis(side).enableAutoSIPrefix(False)
        self.loss.setLabel("left", _("Loss"))
        layout = column(row(self.loss, self.accuracy), self._note, margin=6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self._follow_theme()

    def show_runs(self, runs: Sequence[Run]) -> None:
        for key in [key for key in self.lines if key[0] not in {run.id for run in runs}]:
            self._plot_of(key[1]).removeItem(self.lines.pop(key))
        entry = catalogue().get(runs[0].settings["model"]) if runs else None
        other = _OTHER_SCORES.get(entry.task if entry else "")
        self.accuracy.setLabel("left", other or _("Accuracy, %"))
        for run in runs:
            for measure in ("loss", "val_loss", "accuracy", "val_accuracy"):
                points = [point for point in run.curve if measure in point]
                scale = 100 if "accuracy" in measure and not other else 1
                values = [scale * point[measure] for point in points]
                self._line(run, measure).setData([point["epoch"] for point in points], values)
        notes = [_("Lines show training and dots validation.")]
        if any(run.facts.get("validation_joined") for run in runs):
            notes.append(_("Validation ends half way, where its photos join the training."))
        if entry and entry.task in ("detect", "cascade"):
            notes.append(_("A detector's validation accuracy is its mAP50."))
        if len(runs) == 1:
            notes.append(_("Ctrl+click other runs to compare."))
        self._note.setText(" ".join(notes))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._follow_theme()

    def _plot_of(self, measure: str) -> pg.PlotWidget:
        return self.loss if "loss" in measure else self.accuracy

    def _line(self, run: Run, measure: str) -> pg.PlotDataItem:
        if (run.id, measure) not in self.lines:
            colour, plot = run_colour(run), self._plot_of(measure)
            if measure.startswith("val"):
                pen = pg.mkPen(colour, width=2, style=Qt.PenStyle.DotLine)
                marks = {"symbol": "o", "symbolSize": 6, "symbolBrush": colour, "symbolPen": None}
            else:
                pen, marks = pg.mkPen(colour), {}
            self.lines[run.id, measure] = plot.plot(pen=pen, antialias=True, **marks)
        return self.lines[run.id, measure]

    def _follow_theme(self) -> None:
        palette = self.palette()
        for plot in (self.loss, self.accuracy):
            plot.setBackground(palette.base().color())
            for side in ("left", "bottom"):
                plot.getAxis(side).setPen(palette.placeholderText().color())
                plot.getAxis(side).setTextPen(palette.text().color())

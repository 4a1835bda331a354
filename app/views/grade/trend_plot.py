"""Shares over time, a line for each supplier."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ...core.classes import PALETTE
from ...core.i18n import _
from ...core.ticks import time_ticks
from ...grading.trend import Lines
from ..widgets.basics import column
from ..widgets.line_plot import Legend, Line, LinePlot

MOST_SUPPLIERS = 8
_MOST_MARKED = 200
_LEAST_MARGIN_SECONDS = 1800


class TrendPlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.legend, self._plot = Legend(), LinePlot("", _("Share (%)"), time_ticks)
        self.setMinimumHeight(160)
        self.setLayout(column(self.legend, self._plot))

    def show_lines(self, lines: Lines) -> None:
        """The suppliers with the most lots; a search brings out any other."""
        self.setVisible(bool(lines))
        if not lines:
            return
        busiest = sorted(lines, key=lambda supplier: -len(lines[supplier]))[:MOST_SUPPLIERS]
        colours = dict(zip(busiest, PALETTE, strict=False))
        points = np.vstack([lines[supplier] for supplier in busiest])
        marked = len(points) <= _MOST_MARKED
        drawn = [line for name in busiest for line in _drawn(lines[name], colours[name], marked)]
        first, last = points[:, 0].min(), points[:, 0].max()
        margin = max(0.02 * (last - first), _LEAST_MARGIN_SECONDS)
        top = 1.05 * max(points[:, 3].max(), 1)
        self.legend.show_names(colours.items())
        self._plot.show_lines(drawn, (first - margin, last + margin), (0, top))


def _drawn(lots: np.ndarray, colour: str, marked: bool) -> list[Line]:
    moments, share, low, high = lots.T
    if not marked:
        return [Line(moments, share, colour)]
    # At each lot the line runs down and up its interval.
    path = np.column_stack([share, low, high, share]).ravel()
    dots = Line(moments, share, colour, Qt.PenStyle.NoPen, dots=True)
    return [Line(moments.repeat(4), path, colour, thin=True), dots]

"""Shares over time, a line for each supplier."""

import html

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from ...core.classes import PALETTE
from ...core.i18n import _
from ...grading.trend import Lines
from ..widgets.basics import column

MOST_SUPPLIERS = 8
_MOST_MARKED = 200
_LEAST_MARGIN_SECONDS = 1800


class TrendPlot(QWidget):
    """Its lines are made once and refilled, since adding one to a plot takes milliseconds."""

    def __init__(self) -> None:
        super().__init__()
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self._plot = pg.PlotWidget(axisItems={"bottom": pg.DateAxisItem()}, enableMenu=False)
        self._plot.setLimits(yMin=0)
        self._plot.showGrid(y=True, alpha=0.15)
        self._plot.disableAutoRange()
        self._plot.setLabel("left", _("Share (%)"))
        self._curves = [pg.PlotCurveItem(pen=colour) for colour in PALETTE[:MOST_SUPPLIERS]]
        self._dots = pg.ScatterPlotItem(size=7, pen=None)
        for item in (*self._curves, self._dots):
            self._plot.addItem(item)
        self.setMinimumHeight(160)
        self.setLayout(column(self.legend, self._plot))

    def show_lines(self, lines: Lines) -> None:
        """The suppliers with the most lots; a search brings out any other."""
        busiest = sorted(lines, key=lambda supplier: -len(lines[supplier]))[: len(self._curves)]
        few = sum(len(lines[supplier]) for supplier in busiest) <= _MOST_MARKED
        self._follow_theme()
        self._dots.clear()
        for curve in self._curves:
            curve.clear()
        keys = []
        for supplier, curve, colour in zip(busiest, self._curves, PALETTE, strict=False):
            moments, share, low, high = lines[supplier].T
            keys.append(f"<font color='{colour}'>●</font>&nbsp;{html.escape(supplier[:40])}")
            if few:  # at each lot the line runs down and up its interval
                path = np.column_stack([share, low, high, share]).ravel()
                curve.setData(moments.repeat(4), path)
                self._dots.addPoints(x=moments, y=share, brush=pg.mkBrush(colour))
            else:
                curve.setData(moments.copy(), share.copy())
        self.legend.setText(" &nbsp; ".join(keys))
        if busiest:
            self._frame(np.vstack([lines[supplier] for supplier in busiest]))

    def _frame(self, points: np.ndarray) -> None:
        first, last = points[:, 0].min(), points[:, 0].max()
        margin = max(0.02 * (last - first), _LEAST_MARGIN_SECONDS)
        top = 1.05 * max(points[:, 3].max(), 1)
        self._plot.setRange(xRange=(first - margin, last + margin), yRange=(0, top), padding=0)

    def _follow_theme(self) -> None:
        palette = QApplication.palette()
        self._plot.setBackground(palette.base().color())
        for side in ("left", "bottom"):
            self._plot.getAxis(side).setTextPen(palette.text().color())

"""Shares over time, a line for each supplier."""

import html
from itertools import cycle

import pyqtgraph as pg
from PySide6.QtWidgets import QApplication

from ...core.classes import PALETTE
from ...core.i18n import _
from ...grading.trend import Lines

MOST_SUPPLIERS = 8
_MOST_MARKED = 300


class TrendPlot(pg.PlotWidget):
    def __init__(self) -> None:
        super().__init__(axisItems={"bottom": pg.DateAxisItem()}, enableMenu=False)
        self.setMinimumHeight(160)
        self.setLimits(yMin=0)
        self.showGrid(y=True, alpha=0.15)
        self._legend = self.addLegend(offset=(8, 2), colCount=4)

    def show_lines(self, lines: Lines) -> None:
        """The suppliers with the most lots; a search brings out any other."""
        palette = QApplication.palette()
        self.clear()
        self.setBackground(palette.base().color())
        self._legend.setLabelTextColor(palette.text().color())
        for side in ("left", "bottom"):
            self.getAxis(side).setTextPen(palette.text().color())
        self.setLabel("left", _("Share (%)"))
        busiest = sorted(lines, key=lambda supplier: -len(lines[supplier]))[:MOST_SUPPLIERS]
        for supplier, colour in zip(busiest, cycle(PALETTE)):
            moments, share, low, high = lines[supplier].T
            few = len(moments) <= _MOST_MARKED
            look = {"symbol": "o" if few else None, "symbolSize": 7, "symbolBrush": colour}
            self.plot(
                moments, share, pen=colour, symbolPen=None, name=html.escape(supplier), **look
            )
            if few:
                whiskers = {"top": high - share, "bottom": share - low}
                self.addItem(pg.ErrorBarItem(x=moments, y=share, pen=colour, **whiskers))
        if busiest:
            # Room above the lines for the legend.
            self.setYRange(0, 1.3 * max(lines[supplier][:, 3].max() for supplier in busiest))
            self.enableAutoRange(axis="x")

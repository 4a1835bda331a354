"""The shares of a lot, and its size and colour distributions."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ...core.i18n import _
from ...grading.distributions import Distribution
from ...grading.result import ClassResult, share_text
from .session import LotState

_MARGIN = 8
_BAR = 9
_RIGHT = Qt.AlignmentFlag.AlignRight


class SharesChart(QWidget):
    """A table and a chart in one: under each class's figures, its share as a bar."""

    def __init__(self) -> None:
        super().__init__()
        self._state: LotState | None = None
        self.setToolTip(
            _(
                "Corrected shares allow for the mistakes that the model made in its test.\n"
                "The whisker spans the 95% interval, and the ring marks the share as counted."
            )
        )

    def show_state(self, state: LotState) -> None:
        self._state = state
        self.setFixedHeight(self._top(len(state.result.classes)))
        rows = (f"{c.title} {c.count} {share_text(c.share)}" for c in state.result.classes)
        self.setAccessibleDescription("; ".join(rows))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._state is None or not self._state.result.total:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(self.palette().placeholderText().color())
            self._line(painter, _MARGIN // 2, _("Class"), _("Counted"), _("Corrected (95%)"))
            for number, row in enumerate(self._state.result.classes):
                self._class(painter, self._top(number), row, QColor(self._state.colours[number]))

    def _top(self, number: int) -> int:
        line = self.fontMetrics().height()
        lines = 2 if self._state and self._state.lot.mass_g else 1
        return line + _MARGIN + number * (lines * line + _BAR + _MARGIN)

    def _line(self, painter: QPainter, top: int, name: str, counted: str, corrected: str) -> None:
        metrics = self.fontMetrics()
        area = QRectF(_MARGIN, top, self.width() - 2 * _MARGIN, metrics.height())
        painter.drawText(area, _RIGHT, corrected)
        area.setRight(area.right() - metrics.horizontalAdvance("100.0% (99.9–100.0)") - _MARGIN)
        room = area.width() - painter.drawText(area, _RIGHT, counted).width() - _MARGIN
        painter.drawText(area, metrics.elidedText(name, Qt.TextElideMode.ElideRight, int(room)))

    def _class(self, painter: QPainter, top: int, row: ClassResult, colour: QColor) -> None:
        palette, line = self.palette(), self.fontMetrics().height()
        painter.setPen(palette.text().color())
        self._line(
            painter, top, row.title, f"{row.count} · {row.raw_share:.0%}", share_text(row.share)
        )
        width = self.width() - 2 * _MARGIN
        track = QRectF(_MARGIN, top + line + 1, width, _BAR)
        painter.fillRect(track, QColor(colour.red(), colour.green(), colour.blue(), 45))
        painter.fillRect(QRectF(_MARGIN, track.top(), width * row.share.value, _BAR), colour)
        low, high, raw = (
            _MARGIN + width * x for x in (row.share.low, row.share.high, row.raw_share)
        )
        middle = track.center().y()
        ends = [QLineF(x, track.top() + 1, x, track.bottom() - 1) for x in (low, high)]
        painter.drawLines([QLineF(low, middle, high, middle), *ends])
        painter.setBrush(palette.base())
        painter.drawEllipse(QPointF(raw, middle), 2.5, 2.5)
        if row.mass_share:
            painter.setPen(palette.placeholderText().color())
            title = _("by mass, estimated")
            self._line(painter, int(track.bottom()), title, "", share_text(row.mass_share))


class Histograms(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._distributions: Sequence[Distribution] = ()
        self._colours: Sequence[str] = ()

    def show_state(self, state: LotState) -> None:
        self._distributions, self._colours = state.distributions, state.colours
        self.setMinimumHeight(3 * self.fontMetrics().height() * len(state.distributions))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        height = self.height() / max(len(self._distributions), 3)
        with QPainter(self) as painter:
            for number, found in enumerate(self._distributions):
                area = QRectF(_MARGIN, number * height + 4, self.width() - 2 * _MARGIN, height - 8)
                self._histogram(painter, area, found)

    def _histogram(self, painter: QPainter, area: QRectF, found: Distribution) -> None:
        line = self.fontMetrics().height()
        painter.setPen(self.palette().text().color())
        painter.drawText(area, found.title)
        painter.drawText(area, _RIGHT, f"{found.mean:.1f} ± {found.deviation:.1f}")
        painter.setPen(self.palette().placeholderText().color())
        bottom = Qt.AlignmentFlag.AlignBottom
        painter.drawText(area, bottom, f"{found.edges[0]:.0f}")
        painter.drawText(area, bottom | _RIGHT, f"{found.edges[-1]:.0f}")
        side = self.fontMetrics().horizontalAdvance("00000") + 4
        plot = area.adjusted(side, line + 2, -side, 0)
        heights = found.counts * plot.height() / found.counts.sum(axis=0).max()
        tops, step = plot.bottom() - heights.cumsum(axis=0), plot.width() / heights.shape[1]
        for row, column in np.argwhere(heights).tolist():
            bar = QRectF(
                plot.left() + column * step, tops[row, column], step - 1, heights[row, column]
            )
            painter.fillRect(bar, QColor(self._colours[row]))
        painter.drawLine(plot.bottomLeft(), plot.bottomRight())

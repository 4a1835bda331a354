"""The health panel's two bar plots. Painting them here keeps class names plain text."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...core.i18n import title_of

_Align = Qt.AlignmentFlag
_TALLEST_BAR = 34
_TICKS = 6


class _Plot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(200, 140)


class BalancePlot(_Plot):
    def __init__(self) -> None:
        super().__init__()
        self.bars: list[tuple[str, int, int, str]] = []

    def show_counts(
        self, confirmed: Mapping[str, int], suggested: Mapping[str, int], colours: Mapping[str, str]
    ) -> None:
        self.bars = [
            (title_of(name), count, suggested[name], colours.get(name, "grey"))
            for name, count in confirmed.items()
        ]
        self.setAccessibleName(", ".join(f"{title} {count}" for title, count, *_rest in self.bars))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.bars:
            return
        font = self.fontMetrics()
        pitch = min(self.height() / len(self.bars), _TALLEST_BAR)
        left = min(max(font.horizontalAdvance(bar[0]) for bar in self.bars) + 2, self.width() // 3)
        most = max(max(sure + unsure for _name, sure, unsure, _colour in self.bars), 1)
        unit = (self.width() - left - font.horizontalAdvance(f"{most:,} + {most:,}") - 16) / most
        labelled = -(-font.height() // max(int(pitch), 1))
        with QPainter(self) as painter:
            for number, (name, sure, unsure, colour) in enumerate(self.bars):
                bar = QRectF(left + 8, (number + 0.15) * pitch, sure * unit, 0.7 * pitch)
                painter.fillRect(bar, QColor(colour))
                pale = QColor(colour)
                pale.setAlphaF(0.35)
                bar.setWidth((sure + unsure) * unit)
                painter.fillRect(bar, pale)
                if number % labelled == 0:
                    line = QRectF(0, number * pitch, left, max(pitch, font.height()))
                    shown = font.elidedText(name, Qt.TextElideMode.ElideRight, left)
                    painter.drawText(line, _Align.AlignRight | _Align.AlignVCenter, shown)
                    count = f"{sure:,} + {unsure:,}" if unsure else f"{sure:,}"
                    line.setRect(bar.right() + 6, line.top(), self.width(), line.height())
                    painter.drawText(line, _Align.AlignVCenter, count)


class SizePlot(_Plot):
    def __init__(self) -> None:
        super().__init__()
        self._edges: Sequence[float] = ()
        self.counts: Sequence[int] = ()

    def show_counts(self, edges: Sequence[float], counts: Sequence[int]) -> None:
        self._edges, self.counts = edges, counts
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not any(self.counts):
            return
        line, most = self.fontMetrics().height(), max(self.counts)
        left = self.fontMetrics().horizontalAdvance(f"{most:,}") + 8
        area = QRectF(left, line / 2, self.width() - left - 20, self.height() - 2 * line)
        pitch = area.width() / len(self.counts)
        with QPainter(self) as painter:
            for number, count in enumerate(self.counts):
                # A lone outlier is what people look for here, so it never rounds to nothing.
                tall = max(area.height() * count / most, 2) if count else 0
                bar = QRectF(left + number * pitch, area.bottom() - tall, pitch - 1, tall)
                painter.fillRect(bar, self.palette().highlight())
            painter.drawLine(area.bottomLeft(), area.bottomRight())
            painter.drawText(QRectF(0, 0, left - 6, line), _Align.AlignRight, f"{most:,}")
            for number in range(0, len(self._edges), max(len(self.counts) // _TICKS, 1)):
                tick = QRectF(left + number * pitch - 30, area.bottom() + 3, 60, line)
                painter.drawText(tick, _Align.AlignCenter, f"{self._edges[number]:.0f}")

"""A reading as words and a bar, with its limit marked."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

WARNING_COLOUR = "#d55e00"
_BAR = 5


class Meter(QWidget):
    def __init__(self, title: str, tip: str) -> None:
        super().__init__()
        self.setToolTip(tip)
        self.setAccessibleName(title)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.title = title
        self.clear()

    def clear(self) -> None:
        self.show_reading("–", 0, None)

    def show_reading(self, text: str, share: float, limit: float | None, bad: bool = False) -> None:
        """`share` and `limit` are places on the bar, from 0 to 1."""
        self.text, self.share, self.limit, self.bad = text, share, limit, bad
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(210, self.fontMetrics().height() + _BAR + 6)

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, width, top = self.palette(), self.width(), self.height() - _BAR - 3
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignLeft, self.title)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignRight, self.text)
            painter.fillRect(QRectF(0, top, width, _BAR), palette.mid())
            colour = QColor(WARNING_COLOUR) if self.bad else palette.highlight().color()
            painter.fillRect(QRectF(0, top, width * min(self.share, 1), _BAR), colour)
            if self.limit is not None:
                mark = QRectF((width - 2) * min(self.limit, 1), top - 2, 2, _BAR + 4)
                painter.fillRect(mark, palette.text())

"""Lines on two axes.

Not pyqtgraph: it can only be imported whole, which stalls the window's thread for a third of a
second and is unsafe on any other (see `workers/loader.py`).
"""

import html
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from ...core.ticks import Ticks, number_ticks

Span = tuple[float, float]

_Align = Qt.AlignmentFlag
_GAP = 6
_MARGIN = 0.04
_DOT_RADIUS = 3
_MOST_DRAWN_THICK = 1000  # a thick line through more points takes long to smooth
_LONGEST_NAME = 40


@dataclass(frozen=True)
class Line:
    x: ArrayLike
    y: ArrayLike
    colour: str
    style: Qt.PenStyle = Qt.PenStyle.SolidLine
    dots: bool = False
    thin: bool = False

    @cached_property
    def points(self) -> np.ndarray:
        """Without those of a run whose loss ran away."""
        points = np.column_stack([self.x, self.y]).astype(float)
        return points[np.isfinite(points).all(axis=1)]


class Legend(QLabel):
    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)

    def show_names(self, coloured: Iterable[tuple[str, str]]) -> None:
        keys = (
            f"<font color='{colour}'>●</font>&nbsp;{html.escape(name[:_LONGEST_NAME])}"
            for name, colour in coloured
        )
        self.setText(" &nbsp; ".join(keys))


class LinePlot(QWidget):
    def __init__(
        self,
        x_title: str,
        y_title: str,
        x_ticks: Callable[[float, float, int], Ticks] = number_ticks,
    ) -> None:
        super().__init__()
        self.x_title, self.y_title, self._x_ticks = x_title, y_title, x_ticks
        self.show_lines([])
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 100)

    def show_lines(
        self, lines: Sequence[Line], x: Span | None = None, y: Span | None = None
    ) -> None:
        """An axis that is given no span fits the lines."""
        self.lines = lines
        points = np.vstack([np.empty((0, 2)), *(line.points for line in lines)])
        self._x, self._y = x or _fitted(points[:, 0]), y or _fitted(points[:, 1])
        self._crowded = len(points) > _MOST_DRAWN_THICK
        self.setAccessibleName(self.y_title)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            area = self._paint_axes(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for line in self.lines:
                x, y = line.points.T
                across, down = self._across(x, area).tolist(), self._down(y, area).tolist()
                points = list(map(QPointF, across, down))
                thickness = 0 if line.thin or self._crowded else 2
                painter.setPen(QPen(QColor(line.colour), thickness, line.style))
                painter.drawPolyline(points)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(line.colour))
                for point in points if line.dots or len(points) == 1 else ():
                    painter.drawEllipse(point, _DOT_RADIUS, _DOT_RADIUS)

    def _paint_axes(self, painter: QPainter) -> QRectF:
        """Returns the area that they enclose."""
        font, palette = self.fontMetrics(), self.palette()
        tall = font.height()
        wide = 2 * tall + max(
            font.horizontalAdvance(text) for _x, text in self._x_ticks(*self._x, 3)
        )
        levels = number_ticks(*self._y, max(self.height() // (3 * tall), 3))
        left = tall + 3 * _GAP + max(font.horizontalAdvance(text) for _level, text in levels)
        below = tall * (2 if self.x_title else 1) + _GAP
        area = QRectF(self.rect()).adjusted(left, tall, -tall, -below)
        for level, text in levels:
            y = float(self._down(level, area))
            painter.setPen(palette.mid().color())
            painter.drawLine(QLineF(area.left(), y, area.right(), y))
            painter.setPen(palette.text().color())
            painter.drawText(QRectF(0, y - tall / 2, left - _GAP, tall), _Align.AlignRight, text)
        for place, text in self._x_ticks(*self._x, max(int(area.width() // wide), 3)):
            x, half = float(self._across(place, area)), font.horizontalAdvance(text) / 2 + 1
            painter.drawLine(QLineF(x, area.bottom(), x, area.bottom() + 3))
            label = QRectF(min(x, self.width() - half) - half, area.bottom() + 4, 2 * half, tall)
            painter.drawText(label, _Align.AlignCenter, text)
        painter.drawPolyline([area.topLeft(), area.bottomLeft(), area.bottomRight()])
        under = QRectF(left, area.bottom() + tall + 3, area.width(), tall)
        painter.drawText(under, _Align.AlignCenter, self.x_title)
        painter.rotate(-90)
        beside = QRectF(-area.bottom() - tall, _GAP, area.height() + 2 * tall, tall)
        painter.drawText(beside, _Align.AlignCenter, self.y_title)
        painter.rotate(90)
        return area

    def _across(self, x: ArrayLike, area: QRectF) -> np.ndarray:
        return np.interp(x, self._x, (area.left(), area.right()))  # type: ignore[arg-type]

    def _down(self, y: ArrayLike, area: QRectF) -> np.ndarray:
        return np.interp(y, self._y, (area.bottom(), area.top()))  # type: ignore[arg-type]


def _fitted(values: np.ndarray) -> Span:
    if not len(values):
        return 0, 1
    low, high = float(values.min()), float(values.max())
    margin = max(_MARGIN * (high - low), 1e-4 * abs(high)) if high > low else abs(high) / 2 or 1
    return low - margin, high + margin

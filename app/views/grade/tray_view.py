"""A tray's photo, on which pieces are picked, added, and a scale is drawn."""

from collections.abc import Sequence
from typing import Literal

from PySide6.QtCore import QLineF, QMargins, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from ...core.boxes import Box
from ...core.i18n import _
from ...workers.jobs import Jobs
from ..widgets.overlay import as_rect
from ..widgets.photo_view import PhotoView

Tool = Literal["pick", "add", "line", "coin"]
_DRAG_FROM = 8
_AIM_REACH = 10
_ARROWS: dict[int, QPointF] = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}


class TrayView(PhotoView):
    clicked = Signal(QPointF, bool)
    """A point on the photo, and whether Ctrl was held."""
    line_drawn = Signal(QLineF)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.tool: Tool = "pick"
        self.note = ""
        self._marked: Sequence[Box] = ()
        self._line: QLineF | None = None
        self._aim: QPointF | None = None
        """The cross that the arrow keys move in place of the pointer."""
        self.setMouseTracking(True)

    def set_tool(self, tool: Tool) -> None:
        self.tool, self._line, self._aim = tool, None, None
        self.setCursor(Qt.CursorShape.ArrowCursor if tool == "pick" else Qt.CursorShape.CrossCursor)
        self.update()

    def mark(self, boxes: Sequence[Box], note: str = "") -> None:
        self._marked, self.note = boxes, note
        self.update()

    def paint_over(self, painter: QPainter, area: QRectF) -> None:
        self.paint_pieces(painter, area)
        room = 4 / self.scale
        rects = [as_rect(box).adjusted(-room, -room, room, room) for box in self._marked]
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for colour, width in (("black", 4), ("white", 2)):  # seen on any ground
            painter.setPen(QPen(QColor(colour), width / self.scale))
            painter.drawRects(rects)
            if self._line:
                painter.drawLine(self._line)
            if (aim := self._aim) is not None:
                arms = QPointF(_AIM_REACH / self.scale, 0), QPointF(0, _AIM_REACH / self.scale)
                painter.drawLines([QLineF(aim - arm, aim + arm) for arm in arms])
        painter.resetTransform()
        if self.tool != "pick":
            self._paint_hint(painter)
        if self.note:
            size = self.fontMetrics().size(0, self.note).grownBy(QMargins(6, 2, 6, 2))
            band = QRectF(0, self.height() - size.height(), size.width(), size.height())
            painter.fillRect(band, QColor(0, 0, 0, 150))
            painter.setPen(QColor("white"))
            painter.drawText(band, Qt.AlignmentFlag.AlignCenter, self.note)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            adding = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            self._press(self.to_photo(event.position()), adding)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._move(self.to_photo(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._release(self.to_photo(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        aim = self.to_photo(QRectF(self.rect()).center()) if self._aim is None else self._aim
        if event.key() in _ARROWS:
            fine = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._aim = aim + _ARROWS[event.key()] * (1 if fine else _AIM_REACH) / self.scale
            self._move(self._aim)
            self.update()
        elif event.key() == Qt.Key.Key_Space:
            self._press(aim, adding=False)
            self._release(aim)
        else:
            super().keyPressEvent(event)

    def _press(self, point: QPointF, adding: bool) -> None:
        if self.picture is None:
            return
        if self.tool == "line":
            self._line = QLineF(point if self._line is None else self._line.p1(), point)
        elif QRectF(0, 0, self.picture.width, self.picture.height).contains(point):
            self.clicked.emit(point, adding)

    def _move(self, point: QPointF) -> None:
        if self._line is not None:
            self._line.setP2(point)
            self.update()

    def _release(self, point: QPointF) -> None:
        """A drag ends the line; after a mere click it waits for a second one."""
        self._move(point)
        if self._line is not None and self._line.length() * self.scale > _DRAG_FROM:
            self.line_drawn.emit(QLineF(self._line))

    def _paint_hint(self, painter: QPainter) -> None:
        hints = {
            "add": _("Click each piece that has no box. Esc ends."),
            "line": _("Drag along something of known length, such as a ruler. Esc cancels."),
            "coin": _("Click the coin. Esc cancels."),
        }
        hint = "\n".join([hints[self.tool], _("Or aim with the arrow keys and press Space.")])
        band = QRectF(0, 0, self.width(), self.fontMetrics().size(0, hint).height() + 6)
        painter.fillRect(band, self.palette().highlight())
        painter.setPen(self.palette().highlightedText().color())
        painter.drawText(band, Qt.AlignmentFlag.AlignCenter, hint)

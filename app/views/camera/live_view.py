"""The camera's picture, small in its tab or large in place of the workspace."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from ...workers.jobs import Jobs
from ..enhance.compare import paint_tag
from ..widgets.photo_view import PhotoView


class LiveView(PhotoView):
    toggled = Signal()
    """The user wants the other size."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.tag = ""
        self.alarm = ""
        """Said over a dimmed picture, so that a stale frame never passes for a live one."""

    def paint_over(self, painter: QPainter, area: QRectF) -> None:
        self.paint_pieces(painter, area)
        painter.resetTransform()
        if self.alarm:
            painter.fillRect(self.rect(), QColor(0, 0, 0, 190))
            painter.setPen(QColor("white"))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(12, 0, -12, 0), flags, self.alarm)
        elif self.tag:
            paint_tag(painter, self.tag, QPointF(6, 6))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.toggled.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.toggled.emit()
        else:
            super().keyPressEvent(event)

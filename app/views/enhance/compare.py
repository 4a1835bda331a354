"""Before and after: as a wipe, or side by side with linked zoom."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from ...core.boxes import Box
from ...core.i18n import _
from ...workers.jobs import Jobs
from ...workers.pictures import Picture
from ...workers.preview import Answer
from ..widgets.basics import row
from ..widgets.focus_passer import FocusPasser
from ..widgets.overlay import as_rect
from ..widgets.photo_view import PhotoView


def link_views(views: Sequence[PhotoView]) -> None:
    """Zooming or panning one does the same to the others."""

    def follow(leader: PhotoView) -> None:
        if leader.isVisible() and leader.picture:
            for view in views:
                if view is not leader:
                    view.set_view(leader.scale, leader.origin, fitted=leader.fitted)

    for view in views:
        view.view_changed.connect(partial(follow, view))


def paint_tag(painter: QPainter, text: str, corner: QPointF, *, from_right: bool = False) -> None:
    metrics = painter.fontMetrics()
    rect = QRectF(
        corner.x(), corner.y(), metrics.horizontalAdvance(text) + 12, metrics.height() + 4
    )
    rect.translate(-rect.width() if from_right else 0, 0)
    painter.fillRect(rect, QColor(0, 0, 0, 160))
    painter.setPen(QColor("white"))
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)


class WipeView(PhotoView):
    """The photo left of the divider, and the result right of it."""

    painted = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.answer: Answer | None = None
        self.divider = 0.5
        """As a share of the widget's width."""
        self.movable = False
        self.title = ""

    def paint_picture(self, painter: QPainter, picture: Picture) -> None:
        edge = self.to_photo(QPointF(self.divider * self.width(), 0)).x()
        if self.answer is None:
            super().paint_picture(painter, picture)
            return
        painter.save()
        painter.setClipRect(QRectF(0, 0, max(edge, 0), picture.height))
        super().paint_picture(painter, picture)
        painter.setClipRect(QRectF(edge, 0, max(picture.width - edge, 0), picture.height))
        region, after = as_rect(self.answer.rendering.region), self.answer.after
        dots = self.scale * self.devicePixelRatioF() * region.width() / after.width
        painter.drawImage(region, after.level(dots))
        painter.restore()
        self.painted.emit()

    def paint_over(self, painter: QPainter, area: QRectF) -> None:
        painter.resetTransform()
        if self.divider > 0:
            paint_tag(painter, _("Before"), QPointF(8, 8))
        if self.divider < 1:
            paint_tag(painter, self._after_tag(), QPointF(self.width() - 8, 8), from_right=True)
        if self.movable:
            x = round(self.divider * self.width())
            painter.setPen(QPen(QColor("white"), 2))
            painter.drawLine(QLineF(x, 0, x, self.height()))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(QColor(0, 0, 0, 160))
            painter.drawEllipse(QPointF(x, self.height() / 2), 9, 9)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._wipe(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._wipe(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.scale * self.devicePixelRatioF() < 1:
            self.zoom_to(1 / self.devicePixelRatioF(), event.position())
        else:
            self.fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps: dict[int, float] = {Qt.Key.Key_Left: -0.125, Qt.Key.Key_Right: 0.125}
        if event.key() in steps:
            self._divide(self.divider + steps[event.key()])
        else:
            super().keyPressEvent(event)

    def _wipe(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._divide(event.position().x() / self.width())

    def _divide(self, share: float) -> None:
        if self.movable:
            self.divider = min(max(share, 0), 1)
            self.update()

    def _after_tag(self) -> str:
        if self.answer is None:
            return _("Working…")
        exact = self.answer.rendering.exact
        return self.title if exact else _("{title} (draft)").format(title=self.title)


class Compare(FocusPasser):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.left, self.view = WipeView(jobs), WipeView(jobs)
        self.main_part, self.left.divider = self.view, 1
        link_views([self.left, self.view])
        layout = row()
        layout.setSpacing(2)
        for view in (self.left, self.view):
            layout.addWidget(view, 1)
        self.setLayout(layout)
        self.set_side_by_side(False)

    @property
    def visible(self) -> Box | None:
        if self.view.picture is None:
            return None
        area = self.view.area_of(QRectF(self.view.rect()))
        return area.left(), area.top(), area.right(), area.bottom()

    def set_side_by_side(self, apart: bool) -> None:
        self.view.divider, self.view.movable = (0, False) if apart else (0.5, True)
        self.view.setCursor(Qt.CursorShape.ArrowCursor if apart else Qt.CursorShape.SplitHCursor)
        self.left.set_view(self.view.scale, self.view.origin, fitted=self.view.fitted)
        self.left.setVisible(apart)
        self.view.update()

    def clear(self, advice: str = "") -> None:
        self.view.answer = None
        self.left.clear()
        self.view.clear(advice)

    def show_before(self, picture: Picture) -> None:
        for view in (self.view, self.left):
            if view.picture is not picture:
                view.show_picture(picture)

    def show_answer(self, answer: Answer, title: str) -> None:
        self.view.answer, self.view.title = answer, title
        self.show_before(answer.before)
        self.view.update()

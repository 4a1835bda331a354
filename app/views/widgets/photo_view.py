"""A photo that can be zoomed and panned, with pieces drawn over it."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from ...core.boxes import Box
from ...core.pieces import Piece
from ...workers.jobs import Jobs
from ...workers.pictures import Picture, PictureLoader
from ..theme import PHOTO_GROUND
from .overlay import Overlay, as_rect

ZOOM_STEP = 1.25
MOST_ZOOM = 32.0
_PAN_BUTTONS = Qt.MouseButton.MiddleButton | Qt.MouseButton.RightButton


class PhotoView(QWidget):
    """Wheel zooms at the pointer; middle or right drag pans. Subclasses use the left button."""

    view_changed = Signal()
    picture_shown = Signal()

    def __init__(self, jobs: Jobs, advice: str = "") -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(160, 120)
        self.advice = advice
        """Shown while there is no picture."""
        self.picture: Picture | None = None
        self.overlay = Overlay()
        self.scale = 1.0
        self.origin = QPointF()
        """Where the photo's top left corner lies in the widget."""
        self._loader = PictureLoader(jobs)
        self._coarse_path: Path | None = None
        self._framed: tuple[int, int] | None = None
        self.fitted = True
        self._revealing = False
        self._grabbed: QPointF | None = None

    def show_file(self, path: Path, neighbours: Sequence[Path] = ()) -> None:
        """Load in the background. The old picture goes at once, so nothing is drawn on it."""
        self.end_reveal()
        self.picture, self.advice, self._coarse_path = None, "", path
        self._loader.load(path, neighbours, self._set_picture, lambda e: self.clear(str(e)))
        self.update()

    def show_picture(self, picture: Picture) -> None:
        """Zoom and place are kept while the size stays the same."""
        self._loader.forget()
        self._coarse_path = None
        self._set_picture(picture)

    def show_rgb(self, rgb: np.ndarray, size: tuple[int, int] | None = None) -> None:
        """For small images. Make the `Picture` of a large one on a worker."""
        self.show_picture(Picture.of(rgb, size))

    def clear(self, advice: str = "") -> None:
        self._loader.forget()
        self.picture, self.advice, self._coarse_path = None, advice, None
        self.update()

    def set_pieces(self, pieces: Sequence[Piece], colours: Mapping[str, str]) -> None:
        self.overlay = Overlay(pieces, colours)
        self.update()

    def to_screen(self) -> QTransform:
        return QTransform(self.scale, 0, 0, self.scale, self.origin.x(), self.origin.y())

    def to_photo(self, point: QPointF) -> QPointF:
        return (point - self.origin) / self.scale

    def area_of(self, rect: QRectF) -> QRectF:
        """The part of the photo under a rectangle of the widget."""
        return QRectF(self.to_photo(rect.topLeft()), self.to_photo(rect.bottomRight()))

    def set_view(self, scale: float, origin: QPointF, *, fitted: bool = False) -> None:
        self.fitted, self._revealing = fitted, False
        if (scale, origin) != (self.scale, self.origin):
            self.scale, self.origin = scale, origin
            self.update()
            self.view_changed.emit()
        self._load_detail()

    def fit(self) -> None:
        if self.picture:
            middle = QPointF(self.picture.width, self.picture.height) / 2
            self._centre(middle, self._fit_scale(self.picture), fitted=True)

    def zoom_to(self, scale: float, anchor: QPointF | None = None) -> None:
        if self.picture:
            least = min(self._fit_scale(self.picture) / 2, 1 / self.devicePixelRatioF())
            scale = min(max(scale, least), MOST_ZOOM)
            anchor = QRectF(self.rect()).center() if anchor is None else anchor
            self.set_view(scale, anchor - self.to_photo(anchor) * scale)

    def actual_size(self) -> None:
        self.zoom_to(1 / self.devicePixelRatioF())

    def reveal(self, box: Box) -> None:
        """Centre on a box, near enough to judge it."""
        rect = as_rect(box)
        if self.picture:
            close = min(self.width(), self.height()) / (6 * max(rect.width(), rect.height()))
            self._centre(rect.center(), min(max(close, self._fit_scale(self.picture)), MOST_ZOOM))
            self._revealing = True

    def end_reveal(self) -> None:
        """Undo the zoom of `reveal`. One that the user chose stays."""
        if self._revealing:
            self.fit()

    @property
    def middle(self) -> QPointF:
        """The point of the photo that lies in the middle of the view."""
        return self.to_photo(QRectF(self.rect()).center())

    def bring_into_view(self, box: Box) -> None:
        if not self.area_of(QRectF(self.rect())).contains(as_rect(box)):
            self._centre(as_rect(box).center(), self.scale)

    def pan(self, dx: float, dy: float) -> None:
        """By screen pixels, and never so far that the photo leaves the middle of the view."""
        if self.picture and not self.fitted:
            point = (self.middle + QPointF(dx, dy) / self.scale).toTuple()
            size = self.picture.width, self.picture.height
            self._centre(QPointF(*np.clip(point, 0, size)), self.scale)

    def paint_over(self, painter: QPainter, area: QRectF) -> None:
        """Draw on the photo. `painter` works in photo pixels, and `area` needs painting."""
        self.paint_pieces(painter, area)

    def paint_pieces(self, painter: QPainter, area: QRectF, skip: Collection[int] = ()) -> None:
        self.overlay.paint(painter, area, skip)
        self.overlay.paint_captions(painter, self.area_of(QRectF(self.rect())), area, skip)

    def paint_picture(self, painter: QPainter, picture: Picture) -> None:
        dots = self.scale * self.devicePixelRatioF()
        image = picture.level(dots)
        # Close up, hard pixel edges show where a box's edge falls.
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, dots < 4)
        painter.drawImage(QRectF(0, 0, picture.width, picture.height), image)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), PHOTO_GROUND)
            if self.picture is None:
                painter.setPen(QColor("white"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(24, 0, -24, 0), flags, self.advice)
                return
            painter.setTransform(self.to_screen())
            self.paint_picture(painter, self.picture)
            self.paint_over(painter, self.area_of(QRectF(event.rect()).adjusted(-6, -6, 6, 6)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.fitted:
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_to(self.scale * ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() & _PAN_BUTTONS:
            self._grabbed = event.position() - self.origin

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grabbed is not None and event.buttons() & _PAN_BUTTONS:
            self.set_view(self.scale, event.position() - self._grabbed)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() & _PAN_BUTTONS:
            self._grabbed = None

    def _set_picture(self, picture: Picture) -> None:
        self.picture = picture
        size = picture.width, picture.height
        if self.fitted or size != self._framed:
            self.fit()
        self._framed = size
        self._load_detail()
        self.update()
        self.picture_shown.emit()

    def _load_detail(self) -> None:
        wanted = min(self.scale * self.devicePixelRatioF(), 1.0)
        if self._coarse_path and self.picture and wanted > self.picture.detail * 1.05:
            path, self._coarse_path = self._coarse_path, None
            self._loader.load_detail(path, self.picture, self._set_picture)

    def _fit_scale(self, picture: Picture) -> float:
        return min(self.width() / picture.width, self.height() / picture.height) * 0.98

    def _centre(self, point: QPointF, scale: float, *, fitted: bool = False) -> None:
        self.set_view(scale, QRectF(self.rect()).center() - point * scale, fitted=fitted)

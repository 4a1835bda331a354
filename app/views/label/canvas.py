"""The photo being labelled. It reports what the user asks for and changes nothing itself."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QPainter

from ...core.boxes import Box, as_box, bounds, tidy
from ...core.pieces import Piece
from ...workers.jobs import Jobs
from ..widgets.overlay import Overlay, as_rect, draw_boxes, thin_pen
from ..widgets.photo_view import PhotoView
from . import geometry

DRAG_FROM_PX = 3
HANDLE_PX = 6
_LEFT = Qt.MouseButton.LeftButton
_ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


class Tool(Enum):
    SELECT = auto()
    DRAW = auto()
    PICK = auto()
    REGION = auto()


@dataclass
class Drag:
    """A gesture under way: on selected boxes if it has `indices`, else a new rectangle."""

    start: QPointF
    indices: list[int] = field(default_factory=list)
    handle: geometry.Handle | None = None
    boxes: np.ndarray | None = None
    """Where things stand now; None until the pointer has really moved."""


class Canvas(PhotoView):
    drawn = Signal(object)
    region_drawn = Signal(object)
    picked = Signal(float, float)
    boxes_moved = Signal(object)
    """New boxes by piece id."""
    selection_changed = Signal()
    tool_changed = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.setMouseTracking(True)
        self.tool = Tool.SELECT
        self.drawing_colour = "white"
        self.region: Box | None = None
        self._chosen: list[int] = []
        self._drag: Drag | None = None
        self._pointer: QPointF | None = None
        self._peeking = False

    @property
    def selection(self) -> list[Piece]:
        return [self.overlay.pieces[index] for index in self._chosen]

    def set_pieces(self, pieces: Sequence[Piece], colours: Mapping[str, str]) -> None:
        selected = [piece.id for piece in self.selection]
        same = [p.id for p in pieces] == [p.id for p in self.overlay.pieces]
        self.overlay = Overlay(pieces, colours, dash_suggested=True)
        if not same and self._drag and self._drag.indices:
            self._drag = None
        self.select(selected)

    def select(self, ids: Iterable[int]) -> None:
        wanted = set(ids)
        self._choose(i for i, piece in enumerate(self.overlay.pieces) if piece.id in wanted)

    def set_tool(self, tool: Tool) -> None:
        self.tool = tool
        self.abandon()
        if tool != Tool.SELECT:
            self.select([])  # so that a digit chooses the class to draw
        arrow = tool == Tool.SELECT
        self.setCursor(Qt.CursorShape.ArrowCursor if arrow else Qt.CursorShape.CrossCursor)
        self.tool_changed.emit()

    def abandon(self) -> bool:
        """Drop a gesture under way, and say whether there was one."""
        drag, self._drag = self._drag, None
        self.update()
        return drag is not None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != _LEFT or self.picture is None:
            super().mousePressEvent(event)
            return
        point = self.to_photo(event.position())
        if self.tool == Tool.PICK:
            self.picked.emit(point.x(), point.y())
        elif self.tool == Tool.SELECT:
            self._drag = self._begin_selecting(point, adding=bool(event.modifiers() & _ADDING))
        elif self._drag is None:  # otherwise this is the second of two clicks
            self._drag = Drag(point)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self.to_photo(event.position())
        on_ground = geometry.box_at(self.overlay.boxes, point.x(), point.y()) is None
        if self.picture and self.tool == Tool.SELECT and event.button() == _LEFT and on_ground:
            self.picked.emit(point.x(), point.y())
        elif self.tool != Tool.PICK:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._move_crosshair(event.position() if self.tool != Tool.SELECT else None)
        if self._drag:
            self._follow(self._drag, self.to_photo(event.position()))
        elif self.tool == Tool.SELECT:
            self.setCursor(_cursor(self._handle_at(self.to_photo(event.position()))))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == _LEFT and (drag := self._drag):
            self._follow(drag, self.to_photo(event.position()))
            if drag.boxes is not None:
                self.abandon()
                self._finish(drag, drag.boxes)
            elif self.tool == Tool.SELECT:
                self._drag = None
                self._narrow_selection(drag)

    def leaveEvent(self, event: QEvent) -> None:
        self._move_crosshair(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_H:
            self._peek(True)
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_H and not event.isAutoRepeat():
            self._peek(False)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._peek(False)

    def paint_over(self, painter: QPainter, area: QRectF) -> None:
        if self._peeking:
            return
        drag = self._drag
        live = drag.boxes if drag else None
        moving = drag.indices if drag and live is not None else []
        self.paint_pieces(painter, area, skip=moving)
        if self.region:
            painter.setPen(thin_pen("#00e5ff", dashed=True))
            painter.drawRect(as_rect(self.region))
        selected = live if moving and live is not None else self.overlay.boxes[self._chosen]
        self._paint_selection(painter, selected)
        if live is not None and not moving:
            drawing = self.tool == Tool.DRAW
            painter.setPen(
                thin_pen(self.drawing_colour if drawing else "#1565c0", dashed=not drawing)
            )
            painter.drawRect(as_rect(as_box(live[0])))
        if self._pointer:
            painter.resetTransform()
            painter.setPen(thin_pen(QColor(128, 128, 128, 200)))
            x, y = self._pointer.toPoint().toTuple()
            painter.drawLine(x, 0, x, self.height())
            painter.drawLine(0, y, self.width(), y)

    def _paint_selection(self, painter: QPainter, boxes: np.ndarray) -> None:
        dot = 1 / self.scale
        # Black outside white shows on any ground, and leaves the class's colour in sight.
        for colour, margin in (("white", dot), ("black", 2 * dot)):
            grown = boxes + np.array([-margin, -margin, margin, margin])
            painter.setPen(thin_pen(colour))
            draw_boxes(painter, grown)
        if len(boxes) == 1:
            half = min(HANDLE_PX / 2 * dot, max(*(boxes[0, 2:] - boxes[0, :2])) / 10)
            points = [geometry.handle_point(as_box(boxes[0]), h) for h in geometry.HANDLES]
            painter.setBrush(QColor("white"))
            painter.drawRects([QRectF(x - half, y - half, 2 * half, 2 * half) for x, y in points])
            painter.setBrush(Qt.BrushStyle.NoBrush)

    def _choose(self, indices: Iterable[int]) -> None:
        self._chosen = sorted(set(indices))
        self.update()
        self.selection_changed.emit()

    def _handle_at(self, point: QPointF) -> geometry.Handle | None:
        if len(self._chosen) != 1:
            return None
        box = self.overlay.pieces[self._chosen[0]].box
        return geometry.handle_at(box, point.x(), point.y(), HANDLE_PX / self.scale)

    def _begin_selecting(self, point: QPointF, *, adding: bool) -> Drag | None:
        if not adding and (handle := self._handle_at(point)):
            return Drag(point, self._chosen, handle)
        index = geometry.box_at(self.overlay.boxes, point.x(), point.y())
        if index is None:
            self._choose(self._chosen if adding else [])
            return Drag(point)
        if adding:
            self._choose(set(self._chosen) ^ {index})
            return None
        if index not in self._chosen:
            self._choose([index])
        return Drag(point, self._chosen)

    def _narrow_selection(self, drag: Drag) -> None:
        """A plain click on one of several selected boxes leaves that one."""
        index = geometry.box_at(self.overlay.boxes, drag.start.x(), drag.start.y())
        if len(drag.indices) > 1 and index is not None:
            self._choose([index])

    def _follow(self, drag: Drag, point: QPointF) -> None:
        dx, dy = (point - drag.start).toTuple()
        if not self.picture or (
            drag.boxes is None and np.hypot(dx, dy) * self.scale < DRAG_FROM_PX
        ):
            return
        size, held = (self.picture.width, self.picture.height), self.overlay.boxes[drag.indices]
        before = drag.boxes
        if drag.indices and not drag.handle:
            drag.boxes = geometry.shifted(held, dx, dy, size)
        else:
            corners = as_box([*drag.start.toTuple(), *point.toTuple()])
            box = (
                geometry.resized(as_box(held[0]), drag.handle, dx, dy, size)
                if drag.handle
                else tidy(corners, *size)
            )
            drag.boxes = before if box is None else np.array([box])
        if before is None or drag.boxes is None:
            self.update()
        else:  # only what moved, which is what keeps a crowded photo fluid
            swept = as_rect(bounds(np.concatenate([before, drag.boxes]).reshape(-1, 2)))
            self.update(self.to_screen().mapRect(swept).toAlignedRect().adjusted(-7, -7, 7, 7))

    def _finish(self, drag: Drag, boxes: np.ndarray) -> None:
        box = as_box(boxes[0])
        if drag.indices:
            ids = [self.overlay.pieces[index].id for index in drag.indices]
            self.boxes_moved.emit(dict(zip(ids, map(as_box, boxes), strict=True)))
        elif self.tool == Tool.SELECT:
            self._choose([*self._chosen, *geometry.centred_in(self.overlay.boxes, box).tolist()])
        elif min(box[2] - box[0], box[3] - box[1]) >= 1:
            (self.drawn if self.tool == Tool.DRAW else self.region_drawn).emit(box)

    def _move_crosshair(self, pointer: QPointF | None) -> None:
        for point in filter(None, (self._pointer, pointer)):
            x, y = point.toPoint().toTuple()
            self.update(QRect(x - 1, 0, 3, self.height()))
            self.update(QRect(0, y - 1, self.width(), 3))
        self._pointer = pointer

    def _peek(self, peeking: bool) -> None:
        if peeking != self._peeking:
            self._peeking = peeking
            self.update()


def _cursor(handle: geometry.Handle | None) -> Qt.CursorShape:
    shapes = Qt.CursorShape
    if handle is None:
        return shapes.ArrowCursor
    if 0 in handle:
        return shapes.SizeHorCursor if handle[0] else shapes.SizeVerCursor
    return shapes.SizeFDiagCursor if handle[0] == handle[1] else shapes.SizeBDiagCursor

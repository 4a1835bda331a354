"""A scrolling grid of piece crops. Only the tiles on screen are ever made."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QToolTip

from ...core.classes import CLASS_KEYS
from ...core.i18n import _
from ...core.pieces import Piece
from ..theme import PHOTO_GROUND
from .basics import plain_tip
from .crop_loader import CropLoader
from .grid_layout import GridLayout

GAP = 4
_BAR = 3
_DRAG_FROM = 6
_Key, _Modifier, _Align = Qt.Key, Qt.KeyboardModifier, Qt.AlignmentFlag


@dataclass(frozen=True)
class Tile:
    path: Path
    piece: Piece
    caption: str = ""
    colour: str | None = None


@dataclass(frozen=True)
class Section:
    """The next `count` tiles, under a header that selects them all when clicked."""

    title: str
    count: int
    colour: str | None = None


class CropGrid(QAbstractScrollArea):
    """Mouse and keys select as in a file manager. `strip` makes it one horizontal row."""

    opened = Signal(int)
    selection_changed = Signal()
    digit_pressed = Signal(int)
    """The position of the class whose key it is."""

    def __init__(self, strip: bool = False) -> None:
        super().__init__()
        self.tiles: Sequence[Tile] = ()
        self.sections: Sequence[Section] = ()
        self.current = 0
        self.seen_ids: set[int] = set()
        """Pieces whose picture has been on screen."""
        self.loader = loader = CropLoader(self.viewport().update)
        self._strip = strip
        self._side = self._asked_side = 72 if strip else 88
        self._selected = np.zeros(0, bool)
        self.anchor = 0
        self._pressed: tuple[QPoint, np.ndarray] | None = None
        self._marquee: QRect | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.destroyed.connect(lambda: loader.close())
        always, never = Qt.ScrollBarPolicy.ScrollBarAlwaysOn, Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        self.setVerticalScrollBarPolicy(never if strip else always)
        self.setHorizontalScrollBarPolicy(always if strip else never)
        self._bar = self.horizontalScrollBar() if strip else self.verticalScrollBar()
        self._lay_out()

    def show_tiles(
        self, tiles: Sequence[Tile], sections: Sequence[Section] = (), *, keep_place: bool = False
    ) -> None:
        """`tiles` may be any sequence, and is asked only for what is on screen."""
        self.tiles, self.sections = tiles, sections
        self.current = self.anchor = max(min(self.current, len(tiles) - 1), 0) * keep_place
        self._selected, self._pressed = np.zeros(len(tiles), bool), None
        self._lay_out()
        if not keep_place:
            self._bar.setValue(0)
        self.selection_changed.emit()

    def set_tile_side(self, side: int) -> None:
        shown = self.places.rows_in(self._area())
        self._asked_side = side
        self._lay_out()
        if len(shown) and self._bar.value() and not self._strip:
            self._bar.setValue(self.places.rect(int(shown[0])).top() - self.places.header)

    def selected_rows(self) -> list[int]:
        return np.flatnonzero(self._selected).tolist()

    @property
    def selection(self) -> np.ndarray:
        """True for each selected tile."""
        return self._selected

    def select(self, rows: Iterable[int] | slice, *, add: bool = False) -> None:
        if not add:
            self._selected[:] = False
        self._selected[rows if isinstance(rows, slice | np.ndarray) else list(rows)] = True
        self.viewport().update()
        self.selection_changed.emit()

    def go_to(self, row: int, *, extend: bool = False) -> None:
        """Select a tile, or all from the last one chosen to it, and bring it on screen."""
        self.current = row
        self.anchor = self.anchor if extend else row
        self.select(slice(min(row, self.anchor), max(row, self.anchor) + 1))
        self._scroll_to(row)

    def _scroll_to(self, row: int) -> None:
        rect, area = self.places.rect(row), self._area()
        if self._strip:
            least, most = rect.right() - area.width() + GAP, rect.left()
        else:
            least, most = rect.bottom() - area.height() + GAP, rect.top() - self.places.header
        self._bar.setValue(min(max(self._bar.value(), least), most))

    def tile_rect(self, row: int) -> QRect:
        """In the viewport's coordinates."""
        return self.places.rect(row).translated(-self._area().topLeft())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self._area()
        tiles = {row: self.tiles[row] for row in self.places.rows_in(area).tolist()}
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.translate(-area.topLeft())
            for row, tile in tiles.items():
                self._paint_tile(painter, row, tile)
            for section, top in self.places.headers(area):
                self._paint_header(
                    painter, section, QRect(0, top, area.width(), self.places.header)
                )
            if self._marquee:
                painter.setPen(self.palette().highlight().color())
                painter.drawRect(self._marquee)
        after = max(tiles, default=-1) + 1
        ahead = (self.tiles[row] for row in range(after, min(after + len(tiles), len(self.tiles))))
        keys = [(tile.path, tile.piece.box) for tile in (*tiles.values(), *ahead)]
        self.loader.want(keys, round(self._asked_side * self.devicePixelRatioF()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        point = event.position().toPoint() + self._area().topLeft()
        adding = bool(event.modifiers() & _Modifier.ControlModifier)
        if (section := self._header_at(point)) is not None:
            self.current = self.anchor = self.places.rows_of(section).start
            self.select(self.places.rows_of(section), add=adding)
            return
        self._pressed = point, np.flatnonzero(self._selected & adding)
        if (row := self._row_at(point)) is None:
            self.select((), add=adding)
        elif adding:
            self.current = self.anchor = row
            self._selected[row] ^= True
            self.select((), add=True)
        else:
            self.go_to(row, extend=bool(event.modifiers() & _Modifier.ShiftModifier))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            return
        start, before = self._pressed
        area = self._area()
        point = event.position().toPoint() + area.topLeft()
        if self._marquee or (point - start).manhattanLength() > _DRAG_FROM:
            self._marquee = QRect.span(start, point)
            self.select(np.concatenate([before, self.places.rows_in(self._marquee)]))
            beyond = min(point.y() - area.top(), 0) + max(point.y() - area.bottom(), 0)
            self.verticalScrollBar().setValue(area.top() + beyond)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._marquee = None
        self.viewport().update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (row := self._row_at(event.position().toPoint() + self._area().topLeft())) is not None:
            self.opened.emit(row)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        control = bool(event.modifiers() & _Modifier.ControlModifier)
        if not len(self.tiles):
            super().keyPressEvent(event)
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.select(slice(None))
        elif event.key() == _Key.Key_Escape and self._selected.any():
            self.select(())
        elif event.key() == _Key.Key_Space and control:
            self._selected[self.current] ^= True
            self.select((), add=True)
        elif event.text() in list(CLASS_KEYS) and not control:
            self.digit_pressed.emit(CLASS_KEYS.index(event.text()))
        elif (row := self._row_for_key(event.key(), control)) is None:
            super().keyPressEvent(event)
        elif control:
            self.current = row
            self._scroll_to(row)
            self.viewport().update()
        else:
            self.go_to(row, extend=bool(event.modifiers() & _Modifier.ShiftModifier))

    def select_section(self) -> None:
        """All under the current tile's header."""
        if len(self.tiles):
            self.select(self.places.rows_of(self.places.section_of(self.current)))

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            row = self._row_at(event.pos() + self._area().topLeft())
            tile = None if row is None else self.tiles[row]
            text = plain_tip(f"{tile.caption}\n{tile.path.name}".strip()) if tile else ""
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().viewportEvent(event)

    def _lay_out(self) -> None:
        line, view = self.fontMetrics().height(), self.viewport().size()
        columns = len(self.tiles)
        if not self._strip:
            columns = max(round((view.width() - GAP) / (self._asked_side + GAP)), 1)
            self._side = max((view.width() - GAP) // columns - GAP, 16)
        cell = QSize(self._side + GAP, self._side + GAP + _BAR + line + 2)
        counts = [section.count for section in self.sections] or [len(self.tiles)]
        self.places = GridLayout(counts, columns, cell, line + 12 if self.sections else 0)
        if self._strip:
            frame = self._bar.sizeHint().height() + 2 * self.frameWidth()
            self.setFixedHeight(cell.height() + GAP + frame)
        length, page, step = (
            size.width() if self._strip else size.height()
            for size in (self.places.size, view, cell)
        )
        self._bar.setRange(0, max(length + GAP - page, 0))
        self._bar.setPageStep(page)
        self._bar.setSingleStep(step // 3)
        self.viewport().update()

    def _area(self) -> QRect:
        corner = QPoint(self.horizontalScrollBar().value(), self.verticalScrollBar().value())
        return QRect(corner, self.viewport().size())

    def _header_at(self, point: QPoint) -> int | None:
        headers = self.places.headers(self._area())
        return next((s for s, top in headers if 0 <= point.y() - top < self.places.header), None)

    def _row_at(self, point: QPoint) -> int | None:
        rows = self.places.rows_in(QRect(point, QSize(1, 1)))
        return int(rows[0]) if len(rows) and self._header_at(point) is None else None

    def _row_for_key(self, key: int, control: bool) -> int | None:
        row, last = self.current, len(self.tiles) - 1
        steps: dict[int, int] = {
            _Key.Key_Left: max(row - 1, 0),
            _Key.Key_Right: min(row + 1, last),
            _Key.Key_Up: self.places.line_from(row, -1),
            _Key.Key_Down: self.places.line_from(row, 1),
        }
        if key in steps:
            return steps[key] if control or self._selected.any() else row
        if key in (_Key.Key_PageUp, _Key.Key_PageDown):
            for _line in range(max(self.viewport().height() // self.places.cell.height(), 1)):
                row = self.places.line_from(row, 1 if key == _Key.Key_PageDown else -1)
            return row
        ends: dict[int, int] = {_Key.Key_Home: 0, _Key.Key_End: last}
        return ends.get(key)

    def _paint_tile(self, painter: QPainter, row: int, tile: Tile) -> None:
        cell, palette = self.places.rect(row).adjusted(GAP, GAP, 0, 0), self.palette()
        picture = QRect(cell.topLeft(), QSize(self._side, self._side))
        chosen = bool(self._selected[row])
        if chosen:
            painter.fillRect(cell.adjusted(-2, -2, 2, 2), palette.highlight())
        if (image := self.loader.get((tile.path, tile.piece.box))) and not image.isNull():
            painter.drawImage(picture, image)
            self.seen_ids.add(tile.piece.id)
        else:
            painter.fillRect(picture, PHOTO_GROUND)
            painter.setPen(QColor("white"))
            painter.drawText(picture, _Align.AlignCenter, "" if image is None else _("No photo"))
        if row == self.current and self.hasFocus():
            painter.setPen(QPen(palette.text().color(), 1, Qt.PenStyle.DotLine))
            painter.drawRect(cell.adjusted(-2, -2, 1, 1))
        if tile.colour:
            style = Qt.PenStyle.SolidLine if tile.piece.confirmed else Qt.PenStyle.DotLine
            painter.setPen(QPen(QColor(tile.colour), _BAR, style, Qt.PenCapStyle.FlatCap))
            y = picture.bottom() + 2
            painter.drawLine(picture.left(), y, picture.right() + 1, y)
        painter.setPen((palette.highlightedText() if chosen else palette.text()).color())
        caption = self.fontMetrics().elidedText(
            tile.caption, Qt.TextElideMode.ElideMiddle, self._side
        )
        painter.drawText(cell.adjusted(0, self._side + _BAR, 0, 0), _Align.AlignCenter, caption)

    def _paint_header(self, painter: QPainter, number: int, rect: QRect) -> None:
        section, palette = self.sections[number], self.palette()
        painter.fillRect(rect.adjusted(0, 0, 0, -1), palette.window())
        text = rect.adjusted(2 * GAP, 0, -2 * GAP, 0)
        if section.colour:
            painter.fillRect(text.left(), rect.center().y() - 6, 12, 12, QColor(section.colour))
            text.setLeft(text.left() + 20)
        painter.setPen(palette.link().color())
        action = _("Select all {count:,}").format(count=section.count)
        taken = painter.drawText(text, _Align.AlignVCenter | _Align.AlignRight, action)
        painter.setPen(palette.text().color())
        room = text.width() - taken.width() - 2 * GAP
        title = self.fontMetrics().elidedText(section.title, Qt.TextElideMode.ElideRight, room)
        painter.drawText(text, _Align.AlignVCenter, title)

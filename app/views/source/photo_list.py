"""The list of photos, with thumbnails and states. Only the rows in view are ever read."""

from bisect import bisect_left
from collections.abc import Collection
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QEvent,
    QItemSelection,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    Qt,
)
from PySide6.QtGui import QColor, QHelpEvent, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QToolTip,
)

from ...core.i18n import _
from ...core.photos import PhotoState
from ...project.listing import PhotoSummary, summaries
from ...workers.thumbnails import Thumbnails
from ..theme import PHOTO_GROUND
from ..widgets.basics import plain_tip
from ..workbench import Workbench

Index = QModelIndex | QPersistentModelIndex
STATE_TITLES = {
    PhotoState.NEW: _("New"),
    PhotoState.IN_PROGRESS: _("In progress"),
    PhotoState.DONE: _("Done"),
}
_STATE_COLOURS = {
    PhotoState.NEW: "#9a9a9a",
    PhotoState.IN_PROGRESS: "#e69f00",
    PhotoState.DONE: "#009e73",
}
ROW_HEIGHT = 56
_PAGE = 32
_SUMMARIES_KEPT = 2000


class PhotoRows(QAbstractListModel):
    def __init__(self, bench: Workbench, parent: QTableView) -> None:
        super().__init__(parent)
        self.ids: list[int] = []
        self._project = bench.project
        self._summaries: dict[int, PhotoSummary] = {}

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.ids)

    def data(self, index: Index, role: int = 0) -> Any:
        return None  # the delegate paints from `summary`

    def summary(self, row: int) -> PhotoSummary | None:
        if self.ids[row] not in self._summaries:
            if len(self._summaries) > _SUMMARIES_KEPT:
                self._summaries.clear()
            self._summaries |= summaries(self._project, self.ids[row : row + _PAGE])
        return self._summaries.get(self.ids[row])

    def set_ids(self, ids: list[int], *, grown: bool) -> None:
        """`grown` says that there are only newcomers at the end, which leaves the selection."""
        if grown:
            self.beginInsertRows(QModelIndex(), len(self.ids), len(ids) - 1)
            self.ids = ids
            self.endInsertRows()
        else:
            self.beginResetModel()
            self.ids = ids
            self.endResetModel()

    def forget(self, ids: Collection[int]) -> bool:
        stale = [id for id in self._summaries if id in ids]
        for id in stale:
            del self._summaries[id]
        return bool(stale)


class PhotoDelegate(QStyledItemDelegate):
    def __init__(self, rows: PhotoRows, thumbnails: Thumbnails) -> None:
        super().__init__(rows)
        self._rows = rows
        self._thumbnails = thumbnails

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if (photo := self._rows.summary(index.row())) is None:
            return
        rect, palette = option.rect, option.palette
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        if selected:
            painter.fillRect(rect, palette.highlight())
        readable = self._paint_thumbnail(painter, QRect(rect.x() + 4, rect.y() + 4, 64, 48), photo)
        left, top = rect.x() + 76, rect.y()
        painter.setPen((palette.highlightedText() if selected else palette.text()).color())
        middle = Qt.TextElideMode.ElideMiddle
        room = rect.right() - left - 4
        painter.drawText(
            left, top + 23, option.fontMetrics.elidedText(photo.path.name, middle, room)
        )
        painter.fillRect(left, top + 34, 8, 8, QColor(_STATE_COLOURS[photo.state]))
        if not selected:
            painter.setPen(palette.placeholderText().color())
        note = _describe(photo) if readable else _("Missing or unreadable")
        note = option.fontMetrics.elidedText(note, Qt.TextElideMode.ElideRight, room - 13)
        painter.drawText(left + 13, top + 43, note)

    def _paint_thumbnail(self, painter: QPainter, frame: QRect, photo: PhotoSummary) -> bool:
        image = self._thumbnails.get(photo.path)
        if image is None or image.isNull():
            painter.fillRect(frame, PHOTO_GROUND)
            return image is None
        place = QRect(frame)
        place.setSize(image.size().scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio))
        place.moveCenter(frame.center())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(place, image)
        return True


class PhotoList(QTableView):
    """A table, since a list view lays out every row and a table only those in view."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.rows = PhotoRows(bench, self)
        self.thumbnails = Thumbnails(bench.jobs, self.viewport().update)
        self.setModel(self.rows)
        self.setItemDelegate(PhotoDelegate(self.rows, self.thumbnails))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.setAccessibleName(_("Photos"))
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)

    def selected_ids(self) -> list[int]:
        ranges: QItemSelection = self.selectionModel().selection()
        ids: list[int] = []
        end = 0
        for top, bottom in sorted(
            (s.top(), s.bottom()) for s in map(ranges.at, range(ranges.count()))
        ):
            ids += self.rows.ids[max(top, end) : bottom + 1]
            end = max(end, bottom + 1)
        return ids

    def point_at(self, photo_id: int) -> None:
        row = bisect_left(self.rows.ids, photo_id)
        if self.rows.ids[row : row + 1] != [photo_id]:
            self.selectionModel().clear()
        elif row != self.currentIndex().row():
            self.updateGeometries()  # or it could not scroll to rows that have only just come
            model = self.selectionModel()
            model.setCurrentIndex(self.rows.index(row), model.SelectionFlag.ClearAndSelect)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (row := self.rowAt(event.y())) >= 0:
            if photo := self.rows.summary(row):
                QToolTip.showText(event.globalPos(), plain_tip(str(photo.path)), self)
            return True
        return super().viewportEvent(event)


def _describe(photo: PhotoSummary) -> str:
    state = _("Set aside") if photo.aside else STATE_TITLES[photo.state]
    return f"{state} · {photo.pieces}" if photo.pieces else state

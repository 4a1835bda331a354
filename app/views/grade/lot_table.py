"""A table of lots, for the queue and for past lots."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from ...project.lots import LotEntry

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_TEXT_ROLES = _Role.DisplayRole, _Role.EditRole
Store = Callable[[LotEntry | None, int, str], object]
"""Given the edited lot (None on the blank row), the column and its new text."""


class LotTable(QTableView):
    """With `store` it can be edited, and ends in a blank row for a new lot."""

    def __init__(
        self,
        header: Sequence[str],
        cells: Callable[[LotEntry], Sequence[str]],
        store: Store | None = None,
    ) -> None:
        super().__init__()
        self.lots = _Lots(self, header, cells, store)
        self.setModel(self.lots)
        self.setAlternatingRowColors(True)
        self.setWordWrap(False)
        if store is None:  # otherwise the cell that takes the typing must show
            self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(store is not None)
        self.verticalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)

    @property
    def selected(self) -> list[LotEntry]:
        spans = self.selectionModel().selection().toList()
        rows = sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})
        return [self.lots.entries[row] for row in rows if row < len(self.lots.entries)]

    def narrow(self, widest_texts: dict[int, str]) -> None:
        """Columns of short values leave their room to the others."""
        for column, text in widest_texts.items():
            self.horizontalHeader().setSectionResizeMode(column, QHeaderView.ResizeMode.Fixed)
            self.setColumnWidth(column, self.fontMetrics().horizontalAdvance(text) + 12)

    def focusNextPrevChild(self, onward: bool) -> bool:
        """Tab goes from cell to cell, and out of the table after the last."""
        index, lots = self.currentIndex(), self.lots
        end = (lots.rowCount() - 1, lots.columnCount() - 1) if onward else (0, 0)
        if (index.row(), index.column()) == end:
            return QWidget.focusNextPrevChild(self, onward)
        return super().focusNextPrevChild(onward)

    def show_entries(self, entries: Sequence[LotEntry]) -> None:
        """Rows that only change or grow leave an open cell editor alone."""
        lots, before = self.lots, [entry.id for entry in self.lots.entries]
        if (
            before == [entry.id for entry in entries[: len(before)]]
            and self.currentIndex().isValid()
        ):
            if added := len(entries) - len(before):
                lots.beginInsertRows(_ROOT, lots.rowCount(), lots.rowCount() + added - 1)
            lots.entries = entries
            if added:
                lots.endInsertRows()
            self.viewport().update()
            return
        row, column = self.currentIndex().row(), self.currentIndex().column()
        lots.beginResetModel()
        lots.entries = entries
        lots.endResetModel()
        self.setCurrentIndex(
            self.lots.index(min(max(row, 0), self.lots.rowCount() - 1), max(column, 0))
        )


class _Lots(QAbstractTableModel):
    def __init__(
        self,
        parent: QTableView,
        header: Sequence[str],
        cells: Callable[[LotEntry], Sequence[str]],
        store: Store | None,
    ) -> None:
        super().__init__(parent)
        self.entries: Sequence[LotEntry] = ()
        self._header, self._cells, self._store = header, cells, store
        self._worded: tuple[LotEntry | None, Sequence[str]] = None, ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.entries) + (self._store is not None)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return self._header[section] if across and role == _Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role in _TEXT_ROLES:
            entry = self._entry(index)
            if entry and entry is not self._worded[0]:  # Qt asks along a row, cell by cell
                self._worded = entry, self._cells(entry)
            return self._worded[1][index.column()] if entry else ""
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if self._store else flags

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        if self._store and value != self.data(index):
            self._store(self._entry(index), index.column(), value)
        return True

    def _entry(self, index: Index) -> LotEntry | None:
        return self.entries[index.row()] if index.row() < len(self.entries) else None

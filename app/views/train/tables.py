"""The table of runs, and the plain table that it and the scores are built on."""

from collections.abc import Sequence

from PySide6.QtCore import (
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSignalBlocker,
    QSize,
    Signal,
)
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from ...project.runs import Run
from ...runs import wording
from ..widgets.basics import swatch
from .curves import run_colour


class _Roomy(QStyledItemDelegate):
    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return super().sizeHint(option, index) + QSize(10, 0)


class TextTable(QTableWidget):
    def __init__(self, header: Sequence[str], stretched: int = 0) -> None:
        super().__init__(0, len(header))
        self.setHorizontalHeaderLabels(list(header))
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setItemDelegate(_Roomy(self))
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        columns = self.horizontalHeader()
        columns.setHighlightSections(False)
        columns.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        columns.setSectionResizeMode(stretched, QHeaderView.ResizeMode.Stretch)

    def set_row(self, row: int, cells: Sequence[str]) -> QTableWidgetItem:
        """Returns its first item."""
        items = [self.item(row, column) or QTableWidgetItem() for column in range(len(cells))]
        for column, (item, text) in enumerate(zip(items, cells, strict=True)):
            item.setText(text)
            if item.tableWidget() is None:
                self.setItem(row, column, item)
        return items[0]


class RunsTable(TextTable):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__(wording.run_header(), stretched=1)
        self.runs: list[Run] = []
        """Newest first."""
        self.itemSelectionChanged.connect(self.chosen)

    @property
    def selected(self) -> list[Run]:
        """The one last clicked comes first."""
        rows = sorted(index.row() for index in self.selectionModel().selectedRows())
        return [self.runs[row] for row in sorted(rows, key=lambda row: row != self.currentRow())]

    def show_runs(self, runs: Sequence[Run], choose: int | None = None) -> None:
        wanted = [choose] if choose else [run.id for run in self.selected]
        with QSignalBlocker(self):
            self.clearSelection()
            self.runs = list(reversed(runs))
            self.setRowCount(len(runs))
            for row, run in enumerate(self.runs):
                self.set_row(row, wording.run_row(run)).setIcon(swatch(run_colour(run)))
            row_of = {run.id: row for row, run in enumerate(self.runs)}
            flags = QItemSelectionModel.SelectionFlag
            for row in reversed([row_of[id] for id in wanted if id in row_of] or [0][: len(runs)]):
                self.setCurrentCell(row, 0, flags.Select | flags.Rows)
        self.chosen.emit()

    def update_run(self, run: Run) -> None:
        for row, old in enumerate(self.runs):
            if old.id == run.id:
                self.runs[row] = run
                self.set_row(row, wording.run_row(run))

"""One study's tables and figures."""

from dataclasses import dataclass
from typing import Any, Self

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QComboBox, QSplitter, QTableView, QWidget

from ...core.i18n import _
from ...studies.figures import Chart, charts_of, rendered
from ...studies.study import Study
from ...studies.tables import COLUMNS, Table, remarks, tables_of
from ...workers.jobs import Latest
from ..widgets.basics import column, plain_tip, row, text_label
from ..widgets.fitted_picture import FittedPicture

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_PAPER = QColor("white")
_SCREEN_DPI = 130
_WIDEST_COLUMN = 420


@dataclass(frozen=True)
class Shown:
    """All that is worked out off the window's thread."""

    study: Study
    tables: list[Table]
    charts: list[Chart]
    remarks: list[str]

    @classmethod
    def of(cls, study: Study) -> Self:
        return cls(study, tables_of(study), charts_of(study), remarks(study))


def fitted_choice() -> QComboBox:
    return QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)


class Cells(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.header: list[str] = []
        self.texts: list[list[str]] = []
        self._numeric: list[bool] = []

    def show_table(self, table: Table) -> None:
        self.beginResetModel()
        self.header, self.texts = table.header, table.texts()
        self._numeric = [COLUMNS[key].factor is not None for key in table.keys]
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.texts)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.header)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        text, numeric = self.texts[index.row()][index.column()], self._numeric[index.column()]
        if role == Qt.ItemDataRole.TextAlignmentRole and numeric:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == Qt.ItemDataRole.ToolTipRole and text and not numeric:
            return plain_tip(text)
        return text if role == Qt.ItemDataRole.DisplayRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole:
            return self.header[section].replace(" (", "\n(").replace(" %", "\n%")
        return None


class StudyResults(QWidget):
    def __init__(self, drawer: Latest) -> None:
        super().__init__()
        self.shown: Shown | None = None
        self._drawer = drawer
        self.remarks = text_label(wrap=True, muted=True)
        self.tables, self.charts = fitted_choice(), fitted_choice()
        self.cells, self.view, self.picture = (
            Cells(self),
            QTableView(),
            FittedPicture(ground=_PAPER),
        )
        self.view.setModel(self.cells)
        self.view.verticalHeader().hide()
        self.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.view.horizontalHeader().setResizeContentsPrecision(20)
        self.view.horizontalHeader().setMaximumSectionSize(_WIDEST_COLUMN)
        self.view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        for title, choice, body in (
            (_("Table"), self.tables, self.view),
            (_("Figure"), self.charts, self.picture),
        ):
            half = QWidget(halves)
            half.setLayout(column(row(text_label(title), choice, None), body))
        halves.setSizes([440, 560])
        layout = column(self.remarks, halves)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.tables.activated.connect(self._show_table)
        self.charts.activated.connect(self._draw)

    def show_study(self, shown: Shown) -> None:
        same = self.shown and self.shown.study.id == shown.study.id
        self.shown = shown
        waiting = [] if shown.tables else [_("Rows appear here as its runs finish.")]
        self.remarks.setText(" ".join(shown.remarks + waiting))
        for choice, items in ((self.tables, shown.tables), (self.charts, shown.charts)):
            before = choice.currentText()
            choice.clear()
            choice.addItems([item.title for item in items])
            if same:
                choice.setCurrentText(before)
        if not same:
            self.picture.show_rgb(None)
        self._show_table()
        self._draw()

    def _show_table(self) -> None:
        tables = self.shown.tables if self.shown else []
        self.cells.show_table(tables[self.tables.currentIndex()] if tables else Table("", "", []))
        self.view.resizeColumnsToContents()

    def _draw(self) -> None:
        self._drawer.discard()
        if self.shown and self.shown.charts:
            chart, study = self.shown.charts[self.charts.currentIndex()], self.shown.study
            dpi = round(_SCREEN_DPI * self.devicePixelRatio())
            self._drawer.submit(
                lambda: QImage.fromData(rendered(chart, study, "png", dpi)), self._drawn
            )

    def _drawn(self, image: QImage) -> None:
        self.picture.image = image
        self.picture.update()

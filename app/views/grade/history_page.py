"""Past lots: search, reopen, export, and the trend by supplier."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QMessageBox, QSplitter, QWidget

from ...core.i18n import _
from ...grading.reports.exporting import TABLE_SUFFIXES, check_target, export_lots
from ...grading.reports.tables import brief_header, brief_row
from ...grading.rules import class_title
from ...grading.trend import Lines, trend
from ...project.lots import LotEntry, lots_by_id, search_lots
from ..widgets.basics import button, column, row, text_label
from .choosers import ask_target
from .lot_table import LotTable
from .session import Session
from .trend_plot import TrendPlot

_CLASSES_FROM_NEWEST = 200


class HistoryPage(QWidget):
    def __init__(self, session: Session, open_lot: Callable[[int], object]) -> None:
        super().__init__()
        self._session, self._project, self._open_lot = session, session.project, open_lot
        self._reader = session.bench.jobs.latest()
        self._batch: list[int] | None = None
        self.plot = TrendPlot()
        self.plot.hide()
        self.search = QLineEdit(clearButtonEnabled=True)
        self.search.setPlaceholderText(_("Search by lot, supplier, origin, grade or report number"))
        self.count = text_label(muted=True)
        self.all_button = button(_("Show all lots"), partial(self.show_batch, None))
        self.all_button.hide()
        self.table = LotTable(brief_header(), brief_row)
        self.table.narrow({4: "0000000", 6: "0000-00000"})
        self.plotted = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._splitter.addWidget(self.table)
        self._splitter.addWidget(self.plot)
        self._splitter.setSizes([3000, 2000])
        buttons = row(
            text_label(_("Plot by supplier:")), self.plotted, None,
            button(_("Delete…"), self._delete),
            button(_("Save the table…"), self.export),
            button(_("Open the lot"), self._open, primary=True),
        )  # fmt: skip
        layout = column(
            row(self.search, self.count, self.all_button), self._splitter, buttons, margin=8
        )
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.search)
        self.search.textChanged.connect(lambda _text: self.show_batch(None))
        self.search.returnPressed.connect(self.table.setFocus)
        self.plotted.activated.connect(self.refresh)
        self.table.activated.connect(self._open)

    def show_batch(self, lot_ids: list[int] | None) -> None:
        self._batch = lot_ids
        self.all_button.setVisible(lot_ids is not None)
        self.refresh()

    def refresh(self) -> None:
        project, text, batch = self._project, self.search.text(), self._batch
        name = self.plotted.currentData()

        def find() -> tuple[list[LotEntry], Lines]:
            entries = search_lots(project, text) if batch is None else lots_by_id(project, batch)
            return entries, trend(entries, name)

        self._reader.submit(find, lambda found: self._show(*found))

    def export(self) -> None:
        entries, bench = self.table.lots.entries, self._session.bench
        kinds = {".xlsx": _("Excel workbook"), ".csv": _("CSV table")}
        if entries and (target := ask_target(self, _("Save the table"), _("Lots"), kinds)):
            with bench.guarded():
                check_target(self._project, target, TABLE_SUFFIXES, confirmed=True)
                bench.jobs.start(
                    _("Saving the table"),
                    lambda _progress: export_lots(entries, target),
                    lambda _nothing: bench.notify(_("Saved {file}.").format(file=target)),
                )

    def _show(self, entries: list[LotEntry], lines: Lines) -> None:
        self.table.show_entries(entries)
        if entries or self.search.text():
            self.count.setText(_("Lots: {count}").format(count=len(entries)))
        else:
            self.count.setText(_("Graded lots will be listed here."))
        self._list_classes(entries)
        self.plot.show_lines(lines)

    def _list_classes(self, entries: list[LotEntry]) -> None:
        chosen = self.plotted.currentData()
        summaries = (entry.summary or {} for entry in entries[:_CLASSES_FROM_NEWEST])
        names = [name for summary in summaries for name in summary["counts"]]
        self.plotted.clear()
        self.plotted.addItem(_("Defects"), None)
        for name in dict.fromkeys([*names, *([chosen] if chosen else [])]):
            self.plotted.addItem(class_title(name), name)
        self.plotted.setCurrentIndex(max(self.plotted.findData(chosen), 0))

    def _open(self) -> None:
        if selected := self.table.selected:
            self._open_lot(selected[0].id)

    def _delete(self) -> None:
        ids = [entry.id for entry in self.table.selected]
        question = _("Delete the selected lots ({count})? This can't be undone. Photos are kept.")
        if ids and (
            QMessageBox.question(self, _("Delete lots"), question.format(count=len(ids)))
            == QMessageBox.StandardButton.Yes
        ):
            self._session.delete(ids, self.refresh)

"""The lots that wait for their photos."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ...core.errors import Problem
from ...core.i18n import _
from ...grading import edits, store
from ...grading.lot import Lot
from ...grading.queue_file import read_queue
from ...project.lots import LotEntry, waiting_lots
from ..widgets.basics import button, column, row, text_label
from .choosers import ask_queue
from .details_bar import detail_text, detail_titles, detail_value
from .lot_table import LotTable
from .session import Session


class QueuePage(QWidget):
    counted = Signal(int)

    def __init__(self, session: Session, open_lot: Callable[[int], object]) -> None:
        super().__init__()
        self._session, self._project, self._open_lot = session, session.project, open_lot
        self._names = list(detail_titles())
        self._reader = session.bench.jobs.latest()
        self.table = LotTable(list(detail_titles().values()), self._cells, self._store)
        advice = _("Type the day's lots, or add them from a file. Next lot takes them in order.")
        buttons = row(
            button(_("Add from CSV or XLSX…"), self._choose_file),
            button(_("Remove"), self._remove),
            None,
            button(_("Grade this lot"), self._grade, primary=True),
        )
        self.setLayout(
            column(text_label(advice, wrap=True, muted=True), self.table, buttons, margin=8)
        )
        self.setFocusProxy(self.table)

    def refresh(self) -> None:
        self._reader.submit(lambda: waiting_lots(self._project), self._show)

    def add_file(self, path: Path) -> None:
        problems: list[Problem] = []

        def done(_nothing: None) -> None:
            self.refresh()
            self._session.bench.show_problems(problems)

        title = _("Reading the queue")
        self._session.run(
            title, lambda _progress: store.enqueue(self._project, read_queue(path, problems)), done
        )

    def _show(self, entries: list[LotEntry]) -> None:
        self.table.show_entries(entries)
        self.counted.emit(len(entries))

    def _cells(self, entry: LotEntry) -> list[str]:
        return [detail_text(getattr(entry, name)) for name in self._names]

    def _store(self, entry: LotEntry | None, column: int, text: str) -> None:
        with self._session.bench.guarded():
            change = {self._names[column]: detail_value(self._names[column], text)}
            if entry is None:
                store.enqueue(self._project, [edits.describe(Lot(), **change).details])
            elif entry.id == self._session.lot.id:
                self._session.edit(lambda lot: edits.describe(lot, **change))
            else:
                lot = store.load(self._project, entry.id)
                store.save(self._project, edits.describe(lot, **change), lot)
            # At once, so that the next cell typed in belongs to the lot just made.
            self._reader.discard()
            self._show(waiting_lots(self._project))

    def _choose_file(self) -> None:
        if path := ask_queue(self):
            self.add_file(path)

    def _remove(self) -> None:
        self._session.delete([entry.id for entry in self.table.selected], self.refresh)

    def _grade(self) -> None:
        if selected := self.table.selected:
            self._open_lot(selected[0].id)

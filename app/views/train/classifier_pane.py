"""A finished classifier: its scores, and a confusion matrix whose cells open their pieces."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QSplitter, QTableWidget, QTableWidgetItem, QWidget

from ...core.i18n import _, title_of
from ...core.pieces import Piece
from ...project.runs import Run
from ...runs import manage, wording
from ...runs.explain import can_explain
from ..widgets.basics import button, column, plain_tip, row, text_label
from ..widgets.crop_grid import CropGrid, Tile
from ..workbench import Workbench
from .gradcam import GradCamDialog
from .tables import TextTable

_RIGHT, _WRONG = "#009e73", "#d55e00"


class ScoresPane(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.table = TextTable(wording.score_header())
        note = _("In brackets: 95% intervals, which take the pieces to be independent.")
        self.setLayout(column(self.table, text_label(note, wrap=True, muted=True), margin=6))

    def show_run(self, run: Run) -> None:
        rows = wording.score_rows(run.scores or {})
        self.table.setRowCount(0)
        self.table.setRowCount(len(rows))
        for number, cells in enumerate(rows):
            name = self.table.set_row(number, cells)
            font = name.font()
            font.setBold(number >= len(rows) - 2)
            name.setFont(font)
            name.setToolTip(plain_tip(cells[0]))


class ConfusionPane(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self._loader = bench, bench.jobs.latest()
        self._run: Run | None = None
        self._names: list[str] = []
        self.matrix = QTableWidget()
        self.matrix.setAccessibleName(_("Confusion matrix"))
        self.matrix.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.matrix.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.matrix.setTabKeyNavigation(False)
        self.matrix.verticalHeader().setMaximumWidth(130)
        for header in (self.matrix.horizontalHeader(), self.matrix.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
            header.setHighlightSections(False)
        self.grid, self.caption = CropGrid(), text_label(wrap=True)
        self.grid.set_tile_side(64)
        self.explain_button = button(_("Grad-CAM"), self._explain)
        self.photo_button = button(_("Show on photo"), self._show_on_photo)
        left, right, splitter = QWidget(), QWidget(), QSplitter(childrenCollapsible=False)
        advice = text_label(_("Rows are the true class, columns the model's answer."), muted=True)
        left.setLayout(column(advice, self.matrix))
        right.setLayout(
            column(self.caption, self.grid, row(self.explain_button, self.photo_button))
        )
        splitter.addWidget(left)
        splitter.addWidget(right)
        splitter.setSizes([460, 250])
        self.setLayout(column(splitter, margin=6))
        self.matrix.currentCellChanged.connect(self._open_cell)
        self.grid.opened.connect(self._explain)

    def show_run(self, run: Run) -> None:
        self._run, scores = run, run.scores or {}
        self._names, counts = list(map(title_of, scores["per_class"])), scores["confusion"]
        with QSignalBlocker(self.matrix):
            self.matrix.clear()
            self.matrix.setRowCount(len(counts))
            self.matrix.setColumnCount(len(counts))
            self.matrix.setHorizontalHeaderLabels(self._names)
            self.matrix.setVerticalHeaderLabels(self._names)
            cells = [(true, said) for true in range(len(counts)) for said in range(len(counts))]
            for true, said in cells:
                self.matrix.setItem(true, said, self._cell(counts[true], true, said))
            # The commonest mistake is what people come here to see.
            mistakes = [(true, said) for true, said in cells if true != said and counts[true][said]]
            first = max(mistakes or cells, key=lambda cell: counts[cell[0]][cell[1]])
            self.matrix.setCurrentCell(*first)
        self._open_cell(*first)

    def _cell(self, counts: list[int], true: int, said: int) -> QTableWidgetItem:
        item, share = QTableWidgetItem(f"{counts[said]:,}"), counts[said] / max(sum(counts), 1)
        item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
        shade = QColor(_RIGHT if true == said else _WRONG)
        shade.setAlphaF(0.75 * share**0.7)
        item.setBackground(shade)
        tip = _("{share:.1%} of {true} were called {said}")
        names = {"true": self._names[true], "said": self._names[said]}
        item.setToolTip(plain_tip(tip.format(share=share, **names)))
        return item

    def _open_cell(self, true: int, said: int, *previous: int) -> None:
        if (run := self._run) is None or min(true, said) < 0:
            return
        project, names = self._bench.project, {"true": self._names[true], "said": self._names[said]}
        self.caption.setText(_("{true}, called {said}").format(**names))
        self._show_pieces([])
        self._loader.submit(lambda: manage.cell_pieces(project, run, true, said), self._show_pieces)

    def _show_pieces(self, found: list[tuple[Path, Piece]]) -> None:
        colours = self._bench.colours
        self.grid.show_tiles(
            [Tile(path, p, f"{p.score:.0%}", colours.get(p.class_name or "")) for path, p in found]
        )
        explains = bool(self._run and can_explain(self._bench.project, self._run))
        self.explain_button.setEnabled(bool(found) and explains)
        self.photo_button.setEnabled(bool(found))

    def _explain(self, *opened: int) -> None:
        if self._run and self.explain_button.isEnabled():
            pieces = [tile.piece for tile in self.grid.tiles]
            GradCamDialog(self._bench, self._run, pieces, self.grid.current).open()
        else:
            self._show_on_photo()

    def _show_on_photo(self) -> None:
        piece = self.grid.tiles[self.grid.current].piece
        self._bench.go_to_piece(piece.photo_id, piece.id)

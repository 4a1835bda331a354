"""A detector's results: its scores, precision against recall, and what it got wrong."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from ...core.average_precision import CURVE_RECALLS, REPORTED_SCORE
from ...core.boxes import match
from ...core.classes import PALETTE
from ...core.i18n import _, title_of
from ...core.pieces import Piece, boxes_of
from ...project.runs import Run
from ...runs import detection_wording as wording
from ..widgets.basics import column, plain_tip, text_label
from ..widgets.crop_grid import CropGrid, Section, Tile
from ..widgets.line_plot import Legend, Line, LinePlot
from ..workbench import Workbench
from .tables import TextTable

if TYPE_CHECKING:
    from ...runs.detection_scoring import Mistake


class ScoresPane(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.summary, self.table = text_label(wrap=True), TextTable(wording.score_header())
        note = _("Precision, recall and F1 count the finds that score {score:.0%} or more.")
        method = text_label(note.format(score=REPORTED_SCORE), wrap=True, muted=True)
        self.setLayout(column(self.summary, self.table, method, margin=6))

    def show_run(self, run: Run) -> None:
        scores = run.scores or {}
        rows = wording.score_rows(scores)
        self.summary.setText("\n".join(wording.finding_lines(scores)))
        self.table.setRowCount(len(rows))
        for number, cells in enumerate(rows):
            self.table.set_row(number, cells).setToolTip(plain_tip(cells[0]))


class PrecisionRecallPane(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self._legend = bench, Legend()
        self.plot = LinePlot(_("Recall, %"), _("Precision, %"))
        self.setLayout(column(self._legend, self.plot, margin=6))

    def show_run(self, run: Run) -> None:
        colours, lines = self._bench.colours, {}
        for number, (name, own) in enumerate((run.scores or {})["per_class"].items()):
            if own["support"]:
                colour = colours.get(name, PALETTE[number % len(PALETTE)])
                lines[name] = Line(100 * CURVE_RECALLS, [100 * p for p in own["curve"]], colour)
        self._legend.show_names((title_of(name), line.colour) for name, line in lines.items())
        self.plot.show_lines(list(lines.values()), (0, 100), (0, 100))


class MistakesPane(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self._reader = bench, bench.jobs.latest()
        self._advice, self.gallery = text_label(wrap=True, muted=True), CropGrid()
        self.gallery.opened.connect(self._open)
        self.setLayout(column(self._advice, self.gallery, margin=6))

    def show_run(self, run: Run) -> None:
        self.gallery.show_tiles([])
        self._advice.setText(_("Loading…"))
        project, colours = self._bench.project, self._bench.colours

        def read() -> tuple[list[Tile], list[Section]]:
            from ...runs.detection import mistakes_of

            return _gallery(mistakes_of(project, run), colours)

        self._reader.submit(read, lambda made: self._show_gallery(*made))

    def _show_gallery(self, tiles: list[Tile], sections: list[Section]) -> None:
        self.gallery.show_tiles(tiles, sections)
        advice = _("Double-click one to open its photo. A false find may be a piece nobody boxed.")
        self._advice.setText(advice if tiles else _("Every piece was found and rightly named."))

    def _open(self, row: int) -> None:
        piece = self.gallery.tiles[row].piece
        stored = self._bench.project.pieces(piece.photo_id)
        if same := match(boxes_of([piece]), boxes_of(stored)):
            self._bench.go_to_piece(piece.photo_id, stored[same[0]].id)
        else:
            self._bench.show_photo(piece.photo_id)
            self._bench.go_to("label")


def _gallery(
    mistakes: list[tuple[Path, "Mistake"]], colours: dict[str, str]
) -> tuple[list[Tile], list[Section]]:
    titles = {"missed": _("Missed"), "false": _("False finds"), "misnamed": _("Wrong class")}
    tiles, sections = [], []
    for kind, title in titles.items():
        own = [
            Tile(
                path,
                Piece(made.box, made.true, photo_id=made.photo_id),
                " → ".join(title_of(name) for name in (made.true, made.found) if name),
                colours.get(made.true or made.found or ""),
            )
            for path, made in mistakes
            if made.kind == kind
        ]
        tiles += own
        sections += [Section(title, len(own))] if own else []
    return tiles, sections

"""Where a network looked, piece by piece and class by class."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QComboBox, QDialog, QFileDialog, QLabel

from ...core.i18n import _, title_of
from ...core.pieces import Piece
from ...imaging.photos import write_photo
from ...project.runs import Run
from ...runs import wording
from ...runs.explain import SHOWN_SIDE, Explainer, Explanation
from ...workers.pictures import as_qimage
from ..widgets.basics import button, column, row, text_label
from ..workbench import Workbench


class GradCamDialog(QDialog):
    def __init__(self, bench: Workbench, run: Run, pieces: Sequence[Piece], first: int = 0) -> None:
        super().__init__(bench.window)
        self.setWindowTitle(_("Grad-CAM · {run}").format(run=wording.run_title(run)))
        self._bench, self._pieces, self._at = bench, pieces, first
        self._explainer, self._worker = Explainer(bench.project, run), bench.jobs.latest()
        self.shown: Explanation | None = None
        self.picture = QLabel(_("Loading the network…"), alignment=Qt.AlignmentFlag.AlignCenter)
        self.picture.setMinimumSize(2 * SHOWN_SIDE, SHOWN_SIDE)
        self.caption = text_label(wrap=True)
        self.classes = QComboBox()
        self.classes.addItems(
            [_("The model's answer"), *map(title_of, (run.scores or {})["per_class"])]
        )
        self.classes.currentIndexChanged.connect(self._ask)
        self.previous_button = button(_("Previous"), lambda: self._move(-1))
        self.next_button = button(_("Next"), lambda: self._move(1))
        self._save_button = button(_("Save picture…"), self._save)
        advice = _("Left: what the network receives. Right: bright parts speak for the class.")
        choices = text_label(_("Evidence for")), self.classes, None
        moves = self.previous_button, self.next_button, self._save_button
        parts = self.picture, self.caption, text_label(advice, wrap=True, muted=True)
        self.setLayout(column(*parts, row(*choices, *moves), margin=14))
        self.next_button.setDefault(True)
        self.finished.connect(self._leave)
        bench.project_closing.connect(self.reject)
        self._move(0)

    def _move(self, by: int) -> None:
        self._at += by
        self.previous_button.setEnabled(self._at > 0)
        self.next_button.setEnabled(self._at < len(self._pieces) - 1)
        self._ask()

    def _ask(self) -> None:
        piece_id, chosen = self._pieces[self._at].id, self.classes.currentIndex()
        self._save_button.setEnabled(False)
        self._worker.submit(
            lambda: self._explainer.explain(piece_id, chosen - 1 if chosen else None),
            self._show,
            self._failed,
        )

    def _show(self, shown: Explanation) -> None:
        self.shown = shown
        self.picture.setPixmap(QPixmap.fromImage(as_qimage(shown.side_by_side())))
        text = _("Piece {number} of {total}, labelled {label}. The model gives {name} {score:.0%}.")
        self.caption.setText(
            text.format(
                number=self._at + 1,
                total=len(self._pieces),
                label=title_of(self._pieces[self._at].class_name or "–"),
                name=title_of(shown.class_name),
                score=shown.score,
            )
        )
        self._save_button.setEnabled(True)

    def _failed(self, error: Exception) -> None:
        self._bench.show_error(error)
        self.reject()

    def _save(self) -> None:
        name = f"piece-{self._pieces[self._at].id}.png"
        path = QFileDialog.getSaveFileName(self, _("Save picture"), name, "PNG (*.png)")[0]
        if path and self.shown:
            with self._bench.guarded():
                write_photo(Path(path).with_suffix(".png"), self.shown.side_by_side())

    def _leave(self) -> None:
        self._worker.discard()
        self._explainer.close()
        self.deleteLater()

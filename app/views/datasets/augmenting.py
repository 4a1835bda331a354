"""The preview sheet of the eight augmentations, and choosing them for training and export."""

import numpy as np
from PySide6.QtWidgets import QCheckBox, QDialog, QGridLayout

from ...core.i18n import _
from ...imaging.box_augment import operator_titles
from ...project import augmenting
from ...project.augmenting import Augmenting
from ..widgets.basics import button, column, row, text_label
from ..widgets.fitted_picture import FittedPicture
from ..workbench import Workbench


def augment_photos(bench: Workbench) -> None:
    AugmentDialog(bench).open()


def _ticked(title: str, checked: bool) -> QCheckBox:
    box = QCheckBox(title)
    box.setChecked(checked)
    return box


class AugmentDialog(QDialog):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench.window)
        self.setWindowTitle(_("Augment"))
        self._bench, self._worker, self._seed = bench, bench.jobs.latest(), 0
        stored = augmenting.training_augmenting(bench.project)
        chosen = stored or Augmenting()
        self.operators = {
            name: _ticked(title, name in chosen.operators)
            for name, title in operator_titles().items()
        }
        self.pictures = [FittedPicture() for _index in range(1 + len(self.operators))]
        sheet = QGridLayout()
        for index, caption in enumerate((text_label(_("Original")), *self.operators.values())):
            line, place = divmod(index, 3)
            sheet.addWidget(caption, 2 * line, place)
            sheet.addWidget(self.pictures[index], 2 * line + 1, place)
        self.balance = _ticked(_("More copies of rare classes"), chosen.balance)
        self.training = _ticked(_("Use in new detector runs"), bool(stored))
        self.note = text_label(wrap=True, muted=True)
        self.export_button = button(_("Export with copies…"), self._export)
        self.ok_button = button(_("OK"), self.accept, primary=True)
        self.ok_button.setDefault(True)
        again, cancel = button(_("Draw again"), self._draw), button(_("Cancel"), self.reject)
        buttons = row(again, self.export_button, None, self.ok_button, cancel)
        choices = row(self.balance, self.training, None)
        self.setLayout(column(sheet, choices, self.note, buttons, margin=12))
        self.resize(620, 660)
        for box in self.operators.values():
            box.toggled.connect(self._refresh)
        self.finished.connect(self._close)
        self._refresh()
        self._draw()

    def chosen(self) -> Augmenting | None:
        names = tuple(name for name, box in self.operators.items() if box.isChecked())
        return Augmenting(names, self.balance.isChecked()) if names else None

    def accept(self) -> None:
        with self._bench.guarded():
            used = self.chosen() if self.training.isChecked() else None
            augmenting.set_training_augmenting(self._bench.project, used)
        super().accept()

    def _refresh(self) -> None:
        chosen = self.chosen()
        self.export_button.setEnabled(bool(chosen))
        text = _("Copies of each training photo: {count}. Validation and test photos get none.")
        self.note.setText(text.format(count=len(chosen.operators) if chosen else 0))

    def _draw(self) -> None:
        project, photo, seed = self._bench.project, self._bench.photo, self._seed
        self._seed += 1
        self._worker.submit(
            lambda: augmenting.preview(*augmenting.preview_photo(project, photo), seed),
            self._show,
            self._failed,
        )

    def _show(self, panels: list[tuple[str, np.ndarray]]) -> None:
        for picture, (_title, rgb) in zip(self.pictures, panels, strict=True):
            picture.show_rgb(rgb)

    def _failed(self, error: Exception) -> None:
        self._bench.show_error(error)
        self.reject()

    def _export(self) -> None:
        from ..exchange.flows import export_dataset

        chosen = self.chosen()
        self.accept()
        export_dataset(self._bench, chosen)

    def _close(self) -> None:
        self._worker.discard()
        self.deleteLater()

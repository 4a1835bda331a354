"""A generator's results: one unseen crop at low resolution, bicubic, restored and as it was."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QWidget

from ...core.i18n import _
from ...inference.cascade import set_mode
from ...project.runs import Run
from ...runs.restoration import RunSampler
from ..widgets.basics import button, column, row, text_label
from ..widgets.fitted_picture import FittedPicture
from ..workbench import Workbench


class RestorationPane(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self._worker = bench, bench.jobs.latest()
        self._sampler: RunSampler | None = None
        self._seed, self._scores = 0, ""
        self.pictures = [FittedPicture(smooth=False) for _index in range(4)]
        self.captions = [text_label(wrap=True) for _index in range(4)]
        sheet = QGridLayout()
        for index, (picture, caption) in enumerate(zip(self.pictures, self.captions, strict=True)):
            sheet.addWidget(picture, 0, index)
            sheet.addWidget(caption, 1, index, Qt.AlignmentFlag.AlignTop)
            sheet.setColumnStretch(index, 1)
        self.note = text_label(wrap=True, muted=True)
        self.another = button(_("Another crop"), self._next)
        self.blur = QCheckBox(_("Blur it first"))
        self.blur.setChecked(True)
        self.blur.toggled.connect(self._draw)
        self.mode = QComboBox()
        self.mode.setAccessibleName(_("Restoration"))
        self.mode.addItem(_("Restore blurred photos"), "auto")
        self.mode.addItem(_("Always restore"), "always")
        self.mode.addItem(_("Never restore"), "never")
        self.mode.activated.connect(self._store_mode)
        controls = row(self.another, self.blur, None, self.mode)
        self.setLayout(column(controls, sheet, self.note, margin=6))
        self.mode.hide()

    def show_run(self, run: Run) -> None:
        if run.model and not (self._sampler and self._sampler.model == run.model):
            self._sampler, self._seed = RunSampler(self._bench.project.folder, run.id, run.model), 0
            # A generator's own run has these scores in its heading already.
            self._scores = (run.scores or {}).get("restoration", {}).get("headline", "")
            self._show(([], None))
            self.note.setText(_("Restoring a crop…"))
            self._draw()

    def _next(self) -> None:
        self._seed += 1
        self._draw()

    def _draw(self) -> None:
        if sampler := self._sampler:
            sample = partial(sampler.sample, self._seed, blur=self.blur.isChecked())
            self._worker.submit(lambda: (sample().panels(), sampler.mode), self._show, self._failed)

    def _show(self, drawn: tuple[list[tuple[str, np.ndarray]], str | None]) -> None:
        panels, mode = drawn
        for index, (picture, label) in enumerate(zip(self.pictures, self.captions, strict=True)):
            caption, rgb = panels[index] if panels else ("", None)
            picture.show_rgb(rgb)
            label.setText(caption.replace(": ", "\n"))
        self.note.setText(self._scores)
        self.mode.setVisible(bool(mode))
        self.mode.setCurrentIndex(self.mode.findData(mode))

    def _failed(self, error: Exception) -> None:
        self.note.setText(str(error))

    def _store_mode(self) -> None:
        if sampler := self._sampler:
            sampler.mode = mode = self.mode.currentData()
            self._bench.jobs.start(_("Saving"), lambda progress: set_mode(sampler.model, mode))

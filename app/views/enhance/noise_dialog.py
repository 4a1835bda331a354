"""The four noise filters side by side."""

from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QDialog, QGridLayout, QSpinBox, QWidget

from ...core.boxes import Box
from ...core.i18n import _
from ...imaging.denoise import NOISES, Trial, compare_filters
from ...imaging.enhance_preview import pixel_region
from ...imaging.preset import FILTERS
from ...workers.jobs import Jobs
from ...workers.pictures import Picture
from ..widgets.basics import button, column, row, text_label
from ..widgets.photo_view import PhotoView
from .compare import link_views
from .controls import FILTER_NAMES

_REACH = (240, 180)


class NoiseDialog(QDialog):
    """Made once and shown again, since its views' workers last as long as the project."""

    chosen = Signal(str, int)

    def __init__(self, jobs: Jobs, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Compare noise filters"))
        self.resize(1060, 640)
        self._worker = jobs.latest()
        self._clean = np.zeros((1, 1, 3), np.uint8)
        self.kind, self.size_choice = QComboBox(), QComboBox()
        for name, kind in zip((_("Salt and pepper"), _("Gaussian")), NOISES, strict=True):
            self.kind.addItem(name, kind)
        for size in (3, 5, 7, 9):
            self.size_choice.addItem(f"{size}×{size}", size)
        self.amount = QSpinBox(minimum=1, maximum=50, suffix="%")
        self.amount.setToolTip(_("The share of pixels hit, or sigma as a share of 255."))
        self.views = {name: PhotoView(jobs) for name in ("clean", None, *FILTERS)}
        self.captions = {name: text_label() for name in self.views}
        link_views(list(self.views.values()))
        self._lay_out()
        self._take_default_amount()
        self.kind.currentIndexChanged.connect(self._take_default_amount)
        for choice in (self.kind, self.size_choice):
            choice.currentIndexChanged.connect(self._compare)
        self.amount.valueChanged.connect(self._compare)

    def show_part(self, rgb: np.ndarray, visible: Box) -> None:
        """The middle of the visible part, at full resolution, since noise is a matter of pixels."""
        x0, y0, x1, y1 = pixel_region(visible, rgb)
        (x, y), (across, down) = ((x0 + x1) // 2, (y0 + y1) // 2), _REACH
        self._clean = rgb[max(y - down, 0) : y + down, max(x - across, 0) : x + across].copy()
        self.views["clean"].show_rgb(self._clean)
        self.captions["clean"].setText(_("As photographed"))
        self._compare()
        self.open()

    def _lay_out(self) -> None:
        grid = QGridLayout()
        for index, (name, view) in enumerate(self.views.items()):
            caption = row(self.captions[name], None)
            if name in FILTERS:
                use = button(_("Use"), partial(self._use, name))
                use.setAutoDefault(False)
                caption.addWidget(use)
            # The clean and the noisy picture share the first column.
            grid.addLayout(caption, index % 2 * 2, index // 2)
            grid.addWidget(view, index % 2 * 2 + 1, index // 2)
            grid.setRowStretch(index % 2 * 2 + 1, 1)
            grid.setColumnStretch(index // 2, 1)
        noise = text_label(_("Add noise")), self.kind, self.amount
        note = text_label(_("Higher PSNR and SSIM are closer to the photo."), muted=True)
        close = button(_("Close"), self.reject)
        close.setAutoDefault(False)
        top = row(*noise, text_label(_("Filter size")), self.size_choice, None, note, close)
        self.setLayout(column(top, grid, margin=10))

    def _take_default_amount(self) -> None:
        self.amount.setValue(round(NOISES[self.kind.currentData()] * 100))

    def _compare(self) -> None:
        noise = self.kind.currentData(), self.amount.value() / 100
        work = partial(compare_filters, self._clean, *noise, self.size_choice.currentData())
        self._worker.submit(work, self._show)

    def _show(self, trials: list[Trial]) -> None:
        best = max(trials, key=lambda trial: trial.psnr)
        for trial in trials:
            name = FILTER_NAMES[trial.filter] if trial.filter else _("With noise")
            caption = self.captions[trial.filter]
            caption.setText(f"{name}: {trial.psnr:.1f} dB, SSIM {trial.ssim:.3f}")
            caption.setStyleSheet("font-weight: bold" if trial is best else "")
            self.views[trial.filter].show_picture(Picture.of(trial.rgb))

    def _use(self, name: str) -> None:
        self.chosen.emit(name, self.size_choice.currentData())
        self.accept()

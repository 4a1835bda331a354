"""Pieces of the current photo, pixel for pixel as a classifier receives them."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QWidget

from ...core.i18n import _
from ...core.photos import Photo
from ...imaging.crops import CropSpec
from ...imaging.preset import PAPER, Preset
from ...project.crop_preview import CropPreview, preview_crops
from ...workers.pictures import as_qimage
from ...workers.pump import Pump
from ..widgets.basics import column, row, text_label
from ..workbench import Workbench

_SIDE = 96
_GAP = 4


def _specs() -> dict[str, CropSpec]:
    """`quick` takes the size that the pieces and the time allow; a run's page names it."""
    quick = _("Quick recipe, {size} px")
    return {
        **{quick.format(size=size): CropSpec(size) for size in (32, 48, 64, 96, 128, 160, 224)},
        _("Papers' recipes, 224 px"): CropSpec.plain(),
        _("Goji paper's cut-out, 224 px"): CropSpec.cut_out(),
    }


class Tiles(QWidget):
    """Holding the mouse button shows the crops without the preset."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(_SIDE)
        self.setToolTip(_("Hold the mouse button to see the crops without the preset."))
        self.advice = ""
        self.raw: list[QImage] = []
        self.enhanced: list[QImage] = []
        self._held = False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self.enhanced:
                painter.setPen(self.palette().placeholderText().color())
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), flags, self.advice)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            fitting = (self.width() + _GAP) // (_SIDE + _GAP)
            for index, image in enumerate((self.raw if self._held else self.enhanced)[:fitting]):
                painter.drawImage(QRect(index * (_SIDE + _GAP), 0, _SIDE, _SIDE), image)

    def mousePressEvent(self, event: object) -> None:
        self._held = True
        self.update()

    def mouseReleaseEvent(self, event: object) -> None:
        self._held = False
        self.update()


class CropStrip(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._cutting, self._enhancing = bench.jobs.latest(), Pump(bench.jobs)
        self._photo: Photo | None = None
        self._preset = PAPER
        self.source: CropPreview | None = None
        self.crops: np.ndarray | None = None
        self.tiles = Tiles()
        self.kind = QComboBox()
        self.kind.setAccessibleName(_("How pieces are cut out"))
        for name, spec in _specs().items():
            self.kind.addItem(name, spec)
        self.kind.setCurrentIndex(list(_specs().values()).index(CropSpec()))
        self.kind.currentIndexChanged.connect(self._cut)
        title = text_label(_("What a classifier receives"))
        title.setToolTip(_("Each piece is cut out first and enhanced on its own, as in training."))
        self.setLayout(column(row(title, None, self.kind), self.tiles))

    @property
    def is_light(self) -> bool:
        """Whether it can follow a dragged slider without slowing the photo's preview."""
        return self.kind.currentData().size <= _SIDE

    def show_photo(self, photo: Photo | None, advice: str = "") -> None:
        self._photo = photo
        self._empty(advice)
        self._cut()

    def show_preset(self, preset: Preset) -> None:
        self._preset = preset
        if self.source:
            self._enhancing.submit(partial(self.source.through, preset), self._show)

    def _empty(self, advice: str) -> None:
        self._cutting.discard()
        self._enhancing.discard()
        self.source = self.crops = None
        self.tiles.enhanced, self.tiles.advice = [], advice
        self.tiles.update()

    def _cut(self) -> None:
        if self._photo:
            self._empty(_("Cutting out pieces…"))
            work = partial(preview_crops, self._bench.project, self._photo, self.kind.currentData())
            self._cutting.submit(work, self._take, lambda error: self._empty(str(error)))

    def _take(self, source: CropPreview) -> None:
        if not source.pieces:
            self._empty(_("No pieces were found on this photo. Draw one in Label."))
            return
        self.source, self.tiles.raw = source, list(map(as_qimage, source.raw))
        self.show_preset(self._preset)

    def _show(self, crops: np.ndarray) -> None:
        self.crops, self.tiles.enhanced = crops, list(map(as_qimage, crops))
        self.tiles.update()

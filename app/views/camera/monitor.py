"""The live views with their overlay and meters."""

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QComboBox, QToolButton, QWidget

from ...core.i18n import _, ngettext, title_of
from ...core.pieces import Piece
from ...imaging.quality import BLURRED_BELOW, CLIPPED_ABOVE
from ...project.journal import Change
from ...project.presets import working_preset
from ...workers.camera import LiveCamera
from ...workers.live_overlay import LiveOverlay, Overlay
from ...workers.pictures import Picture
from ..icons import icon
from ..widgets.basics import column, row
from ..widgets.meter import Meter
from ..workbench import Workbench
from .live_view import LiveView

if TYPE_CHECKING:
    from ..desk import Desk

_OVERLAYS = {
    Overlay.NONE: _("As it comes"),
    Overlay.ENHANCED: _("Enhanced"),
    Overlay.PIECES: _("Pieces and count"),
    Overlay.CLASSES: _("Pieces and classes"),
}


class Monitor(QWidget):
    def __init__(self, bench: Workbench, camera: LiveCamera, desk: "Desk") -> None:
        super().__init__()
        self._bench, self._camera, self._desk = bench, camera, desk
        self._worker = LiveOverlay(bench.jobs, self)
        self.small, self.large = LiveView(bench.jobs), LiveView(bench.jobs)
        self.small.setFixedHeight(160)
        desk.stack.addWidget(self.large)
        self.overlay = QComboBox()
        self.overlay.setAccessibleName(_("Overlay"))
        self.overlay.addItems(list(_OVERLAYS.values()))
        self.enlarge = QToolButton()
        self.enlarge.setCheckable(True)
        self.enlarge.setIcon(icon("arrow-expand"))
        self.enlarge.setToolTip(_("Large live view (or double-click the picture)"))
        self.enlarge.setAccessibleName(_("Large live view"))
        self.sharpness = Meter(_("Sharpness"), _("Focus until this is at its highest."))
        self.clipped = Meter(_("Clipped"), _("Pixels that are black or blown out have no colour."))
        choices = row(self.overlay, self.enlarge)
        self.setLayout(column(self.small, choices, self.sharpness, self.clipped))
        self._connect()
        self._show_status()

    def show_large(self, shown: bool) -> None:
        if shown:
            self._desk.stack.setCurrentWidget(self.large)
            self.large.setFocus()
        elif self.large.isVisible():
            self._bench.go_to(self._desk.name)

    def _connect(self) -> None:
        self._camera.frame_arrived.connect(self._take)
        self._camera.status_changed.connect(self._show_status)
        self._worker.picture_ready.connect(self._show_picture)
        self._worker.pieces_found.connect(self._show_pieces)
        self._worker.measured.connect(self._show_meters)
        self._bench.changed.connect(self._project_changed)
        self.overlay.currentIndexChanged.connect(self._choose_overlay)
        self.enlarge.clicked.connect(self.show_large)
        self._desk.stack.currentChanged.connect(self._page_changed)
        self._desk.source.photo_clicked.connect(self._leave_large)
        for view in (self.small, self.large):
            view.toggled.connect(self.enlarge.click)

    def _page_changed(self) -> None:
        self.enlarge.setChecked(self._desk.stack.currentWidget() is self.large)

    def _leave_large(self) -> None:
        self.show_large(False)

    def _take(self, rgb: np.ndarray) -> None:
        if self.small.isVisible() or self.large.isVisible():
            self._worker.take(rgb, self.large.isVisible())

    def _project_changed(self, change: Change) -> None:
        if change.settings:
            self._read_settings()

    def _read_settings(self) -> None:
        project = self._bench.project
        with self._bench.guarded():
            self._worker.preset = working_preset(project)
            stored = project.setting("grading_model")
            self._worker.model = project.resolve(stored) if stored else None

    def _choose_overlay(self, index: int) -> None:
        self._read_settings()
        overlay = list(_OVERLAYS)[index]
        if overlay is Overlay.CLASSES and self._worker.model is None:
            self._bench.notify(_("Classes need a model. Train one first; until then it counts."))
        self._worker.discard()
        self._worker.overlay = overlay
        self._draw([], _("Enhanced") if overlay is Overlay.ENHANCED else "")

    def _show_status(self) -> None:
        stream, live = self._camera.stream, self._camera.live
        text = stream.status() if stream else _("Choose a camera and press Start.")
        for view in (self.small, self.large):
            view.alarm = view.advice = "" if live else text
            view.update()
        if not live:
            self._worker.discard()
            self.sharpness.clear()
            self.clipped.clear()

    def _show_picture(self, picture: Picture) -> None:
        for view in (self.small, self.large):
            view.show_picture(picture)

    def _show_pieces(self, found: list[Piece] | Exception) -> None:
        if isinstance(found, Exception):
            self.overlay.setCurrentIndex(0)
            self._bench.show_error(found)
            return
        total = ngettext("{count} piece", "{count} pieces", len(found)).format(count=len(found))
        self._draw(found, total)
        counts = Counter(title_of(piece.class_name) for piece in found if piece.class_name)
        self.large.tag += "".join(f"  ·  {name} {count}" for name, count in counts.most_common())

    def _draw(self, pieces: list[Piece], tag: str) -> None:
        for view in (self.small, self.large):
            view.tag = tag
            view.set_pieces(pieces, self._bench.colours)

    def _show_meters(self, sharpness: float, clipped: float) -> None:
        blurred = sharpness < BLURRED_BELOW
        text = (_("blurred, {value:.0%}") if blurred else "{value:.0%}").format(value=sharpness)
        self.sharpness.show_reading(text, sharpness, BLURRED_BELOW, blurred)
        share = clipped / (4 * CLIPPED_ABOVE)
        self.clipped.show_reading(f"{clipped:.1%}", share, 0.25, clipped > CLIPPED_ABOVE)

"""Tuning a preset on a photo or the live camera."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QComboBox, QFrame, QMenu, QScrollArea, QToolButton, QWidget

from ...core.i18n import _
from ...imaging.enhance import Stage
from ...imaging.enhance_preview import Map, Shown
from ...imaging.preset import PAPER, Preset, wavelets
from ...project.presets import keep_working_preset, working_preset
from ...workers.camera import LiveCamera
from ...workers.pictures import Picture
from ...workers.preview import Answer, PreviewWorker, Request
from ..commands import Command
from ..icons import icon
from ..source.panel import SourcePanel
from ..widgets.basics import button, column, row, text_label
from ..widgets.wheel_guard import WheelGuard
from ..workbench import Workbench
from ..workspace import Workspace
from .compare import Compare
from .controls import Controls
from .folder_dialog import FolderDialog
from .noise_dialog import NoiseDialog
from .preset_bar import PresetBar
from .readouts import Readouts
from .strip import CropStrip
from .trial import PresetTrial

SHOWN: dict[Shown, str] = {
    Stage.CONTRAST: _("Result"),
    Stage.DENOISE: _("After denoising"),
    Stage.WAVELET: _("After the wavelet boost"),
    Stage.LUT: _("After the LUT"),
    Stage.CAP: _("After the cap"),
    Map.EDGES: _("Edge map"),
    Map.GAIN: _("Gain map"),
}
_SIDE_WIDTH = 292
_KEYS_REST_MS = 80


class EnhanceWorkspace(Workspace):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._active = False
        self._noise_dialog: NoiseDialog | None = None
        self._camera = LiveCamera.of(bench)
        self.worker = PreviewWorker(bench.jobs, self)
        self.compare, self.readouts = Compare(bench.jobs), Readouts()
        self.strip, self.trial = CropStrip(bench), PresetTrial(bench)
        self.controls, self.presets = Controls(), PresetBar(bench)
        self.source = _choice(_("Source"), _("Photo"), _("Live camera"))
        self.layout_choice = _choice(_("Compare as"), _("Wipe"), _("Side by side"))
        self.shown_choice = _choice(_("Show"), *SHOWN.values())
        self._rest = QTimer(self, singleShot=True, interval=_KEYS_REST_MS)
        self._lay_out()
        self._connect()
        self.setFocusProxy(self.compare)
        self._show_preset(PAPER)
        with bench.guarded():
            self._show_preset(working_preset(bench.project))
        self._kept = self.preset
        bench.jobs.latest().submit(wavelets, self.controls.offer_wavelets)

    @property
    def preset(self) -> Preset:
        return self.controls.preset

    @property
    def on_camera(self) -> bool:
        return self.source.currentIndex() == 1

    def commands(self) -> list[Command]:
        view, presets, trial = self.compare.view, self.presets, self.trial
        return [
            Command(_("Save preset…"), presets.ask_name, ["Ctrl+S"]),
            Command(_("Load preset from a file…"), presets.ask_to_load),
            Command(_("Save preset as a file…"), presets.ask_to_export),
            Command(_("Delete preset"), presets.delete, enabled=lambda: presets.can_delete),
            Command(_("Does it help?"), trial.check, enabled=lambda: trial.idle, separated=True),
            Command(_("Search for a better preset"), trial.search, enabled=lambda: trial.idle),
            Command(_("Compare noise filters…"), self.compare_noise_filters),
            Command(_("Enhance a folder…"), self.enhance_folder),
            Command(_("Previous photo"), lambda: self._turn(-1), ["A"], separated=True),
            Command(_("Next photo"), lambda: self._turn(1), ["D"]),
            Command(_("Fit"), view.fit, ["Ctrl+F"], "view", "fit-to-screen-outline"),
            Command(_("Actual size"), view.actual_size, ["Ctrl+0"], "view", "magnify-scan"),
        ]

    def activate(self) -> None:
        self._active = True
        if self._camera.running and not self.bench.photo:
            self.source.setCurrentIndex(1)
        self._show_source()

    def deactivate(self) -> None:
        self._active = False
        self._rest.stop()
        self._keep()
        self._show_source()

    def shutdown(self) -> None:
        self.deactivate()

    def take_files(self, paths: list[Path]) -> bool:
        if not all(path.suffix.lower() == ".json" for path in paths):
            return False
        for path in paths:
            self.presets.load(path)
        return True

    def set_preset(self, preset: Preset) -> None:
        self._show_preset(preset)
        self._redraw()

    def compare_noise_filters(self) -> None:
        if self.worker.rgb is None or self.compare.visible is None:
            self.bench.notify(_("Show a photo or the live camera first."))
            return
        if self._noise_dialog is None:
            self._noise_dialog = NoiseDialog(self.bench.jobs, self)
            self._noise_dialog.chosen.connect(self._use_filter)
        self._noise_dialog.show_part(self.worker.rgb, self.compare.visible)

    def enhance_folder(self) -> None:
        FolderDialog(self, self.bench, self.preset).open()

    def _lay_out(self) -> None:
        zooms = [QToolButton(autoRaise=True) for _action in range(2)]
        for zoom, action in zip(zooms, self.command_actions[-2:], strict=True):
            zoom.setDefaultAction(action)
        noise = button(_("Noise filters…"), self.compare_noise_filters)
        folder = button(_("Enhance a folder…"), self.enhance_folder)
        choices = self.source, self.layout_choice, self.shown_choice
        top = row(*choices, *zooms, None, noise, folder)
        middle = column(top, self.compare, self.readouts, self.strip)
        middle.setStretch(1, 1)
        layout = row(middle, self._side(), margin=6)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def _side(self) -> QWidget:
        files = QToolButton()
        files.setIcon(icon("dots-vertical"))
        files.setAccessibleName(_("Preset files"))
        files.setMenu(QMenu(files))
        files.menu().addActions(self.command_actions[1:4])
        files.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(self.controls)
        WheelGuard(scroll).watch(self.controls)
        side = QWidget()
        side.setFixedWidth(_SIDE_WIDTH)
        top = row(text_label(_("Preset")), self.presets, files)
        top.setStretch(1, 1)
        layout = column(top, scroll, self.trial)
        layout.setStretch(1, 1)
        side.setLayout(layout)
        return side

    def _connect(self) -> None:
        self.bench.photo_changed.connect(self._photo_changed)
        self._camera.frame_arrived.connect(self._frame_arrived)
        self._camera.started.connect(self._camera_started)
        self._camera.status_changed.connect(self._camera_changed)
        for panel in self.bench.window.findChildren(SourcePanel):
            panel.photo_clicked.connect(self._leave_camera)
        self.source.activated.connect(self._show_source)
        self.layout_choice.currentIndexChanged.connect(self.compare.set_side_by_side)
        self.shown_choice.currentIndexChanged.connect(self._redraw)
        self.controls.changed.connect(self._edited)
        self.controls.released.connect(self._finish)
        self._rest.timeout.connect(self._finish)
        self.presets.chosen.connect(self.set_preset)
        self.trial.chosen.connect(self.set_preset)
        self.worker.loaded.connect(self._loaded)
        self.worker.unreadable.connect(self.compare.clear)
        self.worker.answered.connect(self._answered)

    def _show_source(self) -> None:
        """Out of sight it holds nothing, since a large photo's stages take much memory."""
        self.worker.clear()
        self.readouts.clear()
        photo = self.bench.photo if self._active and not self.on_camera else None
        if self.on_camera:
            stream = self._camera.stream if self._camera.running else None
            advice = _("Start a camera in the Camera tab, on the left.")
            self.compare.clear(stream.status() if stream else advice)
            self.strip.show_photo(None, _("Capture a photo to see its pieces here."))
        else:
            advice = _("Open a folder of photos, or choose Live camera above.")
            self.compare.clear("" if photo else advice)
            self.strip.show_photo(photo, _("The photo's pieces will be shown here."))
        if photo:
            self.worker.load(photo.path)

    def _photo_changed(self) -> None:
        if not self.on_camera:
            self._show_source()

    def _leave_camera(self) -> None:
        if self.on_camera:
            self.source.setCurrentIndex(0)
            self._show_source()

    def _camera_started(self) -> None:
        if self._active:
            self.source.setCurrentIndex(1)

    def _camera_changed(self) -> None:
        if self.on_camera and not self._camera.live:
            self._show_source()

    def _frame_arrived(self, rgb: np.ndarray) -> None:
        if self.on_camera and self.isVisible():
            self.worker.show_frame(rgb, self._request())

    def _turn(self, step: int) -> None:
        ids, photo = self.bench.listed_photo_ids, self.bench.photo
        if photo and photo.id in ids and 0 <= (index := ids.index(photo.id) + step) < len(ids):
            self.bench.show_photo(ids[index])

    def _show_preset(self, preset: Preset) -> None:
        for part in (self.controls, self.presets, self.trial, self.strip):
            part.show_preset(preset)

    def _edited(self) -> None:
        self._redraw()
        for part in (self.presets, self.trial):
            part.show_preset(self.preset)

    def _use_filter(self, method: str, size: int) -> None:
        self.controls.more.setChecked(True)
        self.set_preset(replace(self.preset, denoise=method, denoise_size=size))

    def _request(self) -> Request:
        shown = list(SHOWN)[self.shown_choice.currentIndex()]
        return Request(self.preset, shown, self.compare.visible)

    def _loaded(self, picture: Picture) -> None:
        self.compare.show_before(picture)
        self._redraw()

    def _redraw(self) -> None:
        self.worker.draft(self._request())
        if self.controls.dragging:
            self._rest.stop()
        else:
            self._rest.start()

    def _finish(self) -> None:
        if not self.controls.dragging:
            self.worker.finish(self._request())
            self.strip.show_preset(self.preset)
            self._keep()

    def _answered(self, answer: Answer) -> None:
        self.compare.show_answer(answer, SHOWN[answer.request.shown])
        self.readouts.show_answer(answer)
        if self.controls.dragging and self.strip.is_light:
            self.strip.show_preset(answer.request.preset)

    def _keep(self) -> None:
        if (self.preset, self.preset.name) != (self._kept, self._kept.name):
            self._kept = self.preset
            with self.bench.guarded():
                keep_working_preset(self.bench.project, self.preset)


def _choice(name: str, *items: str) -> QComboBox:
    choice = QComboBox()
    choice.setAccessibleName(name)
    choice.setToolTip(name)
    choice.addItems(items)
    return choice

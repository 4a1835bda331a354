"""The source panel's Camera tab."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QFrame,
    QScrollArea,
    QWidget,
)

from ...core.errors import Problem
from ...core.i18n import _
from ...core.user import preference, set_preference
from ...sources.camera import Camera, Value
from ...sources.cameras import list_cameras
from ...sources.opencv_camera import VIDEO_SUFFIXES, VideoFile
from ...workers.camera import LiveCamera
from ..commands import Command, CommandAction
from ..desk import Desk
from ..widgets.basics import button, column, plain_tip, row, text_label
from ..workbench import Workbench
from .intake import Intake
from .monitor import Monitor
from .settings import CameraSettings


class CameraPanel(QScrollArea):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._bench = bench
        self._cameras: list[Camera] = []
        self._listing = bench.jobs.latest()
        self.camera = LiveCamera.of(bench)
        self.intake = Intake(bench, self.camera, self)
        desk = bench.window.findChild(Desk)
        assert desk
        self._desk = desk
        self.monitor, self.settings = Monitor(bench, self.camera, desk), CameraSettings()
        self.choice = QComboBox(minimumContentsLength=6)
        self.choice.setAccessibleName(_("Camera"))
        self.start_button = button(_("Start"), self.toggle)
        self._capture = CommandAction(Command(_("Capture"), self._capture_or_start), bench, self)
        self.capture_button = button(_("Capture (F9)"), self._capture.trigger, primary=True)
        self.at_rest = QCheckBox(_("When a new tray is at rest"))
        self.on_timer = QCheckBox(_("Every"))
        self.seconds = QDoubleSpinBox(decimals=1, minimum=0.2, maximum=3600, suffix=_(" s"))
        self.watch_button = button("", self._toggle_watch)
        self.refusal = text_label(wrap=True, muted=True)
        self._lay_out()
        self._connect()
        self._show_state()
        self.look_for_cameras()

    def shutdown(self) -> None:
        self.camera.stop()

    def look_for_cameras(self) -> None:
        def look() -> tuple[list[Camera], list[Problem]]:
            problems: list[Problem] = []
            return list_cameras(problems), problems

        def found(result: tuple[list[Camera], list[Problem]]) -> None:
            self._offer([*result[0], *(c for c in self._cameras if isinstance(c, VideoFile))])
            self._bench.show_problems(result[1])

        self._listing.submit(look, found)

    def toggle(self) -> None:
        if self.camera.running:
            self.camera.stop()
        elif 0 <= self.choice.currentIndex() < len(self._cameras):
            self.start(self._cameras[self.choice.currentIndex()])

    def start(self, camera: Camera) -> None:
        """With the settings that it had last time: a rig's exposure should not drift."""
        self.camera.start(camera, preference("camera_settings", {}).get(camera.name))
        with self._bench.guarded():
            set_preference("camera", camera.address)
        others = [known for known in self._cameras if known.address != camera.address]
        self._offer(self._cameras if camera in self._cameras else [*others, camera])
        if self._bench.photo is None and self._desk.name != "enhance":
            self.monitor.show_large(True)
            self._bench.notify(_("F9 captures. Esc leaves the large live view."))

    def _capture_or_start(self) -> None:
        if self.camera.running or not self._cameras:
            self.intake.capture()
            return
        self._desk.source.setCurrentIndex(1)
        self._bench.notify(_("The camera is starting. Capture again once the tray shows."))
        self.toggle()

    def _lay_out(self) -> None:
        self.choice.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.seconds.setValue(2)
        self.seconds.setKeyboardTracking(False)
        self.start_button.setFixedWidth(self.fontMetrics().horizontalAdvance(_("Start")) + 28)
        top = row(self.choice, self.start_button)
        top.setStretch(0, 1)
        timer = row(self.on_timer, self.seconds, None)
        capturing = self.capture_button, self.at_rest, timer, self.settings, self.refusal
        page = QWidget()
        page.setLayout(column(top, self.monitor, *capturing, None, self.watch_button, margin=4))
        self.setWidget(page)

    def _connect(self) -> None:
        self._bench.capture_requested.connect(self._capture.trigger)
        self.camera.status_changed.connect(self._show_state)
        self.camera.controls_changed.connect(self._show_controls)
        self.intake.changed.connect(self._show_state)
        self.choice.activated.connect(self._chosen)
        self.settings.asked.connect(self._adjust)
        self.at_rest.clicked.connect(self._rest_clicked)
        self.on_timer.clicked.connect(self._timer_clicked)
        self.seconds.valueChanged.connect(self._interval_changed)

    def _offer(self, cameras: list[Camera]) -> None:
        self._cameras = cameras
        self.choice.clear()
        for index, camera in enumerate(cameras):
            self.choice.addItem(camera.name, camera.address)
            self.choice.setItemData(index, plain_tip(camera.name), Qt.ItemDataRole.ToolTipRole)
        self.choice.insertSeparator(len(cameras))
        self.choice.addItems([_("Video file…"), _("Look for cameras again")])
        self.choice.setCurrentIndex(max(self.choice.findData(preference("camera", "")), 0))

    def _chosen(self, index: int) -> None:
        if index < len(self._cameras):
            self.start(self._cameras[index])
            return
        self._offer(self._cameras)
        kinds = _("Videos ({patterns})").format(patterns=" *".join(("", *VIDEO_SUFFIXES)).strip())
        if index == self.choice.count() - 1:
            self.look_for_cameras()
        elif name := QFileDialog.getOpenFileName(self, _("Play a video"), "", kinds)[0]:
            self.start(VideoFile(Path(name)))

    def _adjust(self, key: str, value: Value) -> None:
        if stream := self.camera.stream:
            stream.adjust(key, value)
            kept = preference("camera_settings", {}) | {stream.camera.name: stream.settings}
            with self._bench.guarded():
                set_preference("camera_settings", kept)

    def _rest_clicked(self, on: bool) -> None:
        self.on_timer.setChecked(False)
        self._automate(on, None)

    def _timer_clicked(self, on: bool) -> None:
        self.at_rest.setChecked(False)
        self._automate(on, self.seconds.value())

    def _interval_changed(self) -> None:
        if self.on_timer.isChecked():
            self._timer_clicked(True)

    def _automate(self, on: bool, every: float | None) -> None:
        with self._bench.guarded():
            if on:
                self.intake.capture_automatically(every)
            else:
                self.intake.stop("automatic")
        self._show_state()

    def _toggle_watch(self) -> None:
        title, last = _("Watch a folder"), preference("watched_folder", "")
        if self.intake.watching:
            self.intake.stop("watch")
        elif name := QFileDialog.getExistingDirectory(self, title, last):
            self.intake.watch(Path(name))
            with self._bench.guarded():
                set_preference("watched_folder", name)

    def _show_controls(self) -> None:
        if stream := self.camera.stream:
            self.settings.show_controls(stream.controls)

    def _show_state(self) -> None:
        live, running, automatic = self.camera.live, self.camera.running, self.intake.automatic
        self.start_button.setText(_("Stop") if running else _("Start"))
        self.capture_button.setEnabled(live)
        self.settings.setVisible(running)
        self.refusal.setText(self.camera.stream.refusal if self.camera.stream and running else "")
        for switch in (self.at_rest, self.on_timer):
            switch.setEnabled(live or automatic)
            switch.setChecked(switch.isChecked() and automatic)
        watching = self.intake.watching
        self.watch_button.setText(_("Stop watching") if watching else _("Watch a folder…"))

"""The window's one camera."""

from collections.abc import Mapping

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from ..sources.camera import Camera, Control, Value
from ..sources.stream import State, Stream

_POLL_MS = 12


class LiveCamera(QObject):
    """The window looks for the newest frame; a signal for each would queue up while it is busy."""

    frame_arrived = Signal(object)
    """RGB."""
    started = Signal()
    status_changed = Signal()
    controls_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.stream: Stream | None = None
        self._number = 0
        self._said = ("", "")
        self._controls: list[Control] | None = None
        self._timer = QTimer(self, interval=_POLL_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._look)

    @classmethod
    def of(cls, owner: QObject) -> "LiveCamera":
        """The one that the Camera tab and the workspaces share."""
        return owner.findChild(cls) or cls(owner)

    @property
    def running(self) -> bool:
        return self.stream is not None and self.stream.state is not State.ENDED

    @property
    def live(self) -> bool:
        return self.stream is not None and self.stream.state is State.LIVE

    def start(self, camera: Camera, settings: Mapping[str, Value] | None = None) -> None:
        self.stop()
        self.stream, self._number, self._said = Stream(camera, settings), 0, ("", "")
        self._timer.start()
        self.started.emit()
        self._look()

    def stop(self) -> None:
        if self.stream:
            self.stream.close()
            self._look()

    def _look(self) -> None:
        if not (stream := self.stream):
            return
        if not self.running:
            self._timer.stop()
        if (said := (stream.status(), stream.refusal)) != self._said:
            self._said = said
            self.status_changed.emit()
        # Each reading is news, even of the same values: a setting may have been turned down.
        if stream.controls is not self._controls:
            self._controls = stream.controls
            self.controls_changed.emit()
        if (frame := stream.frame) and frame.number != self._number and self.running:
            self._number = frame.number
            self.frame_arrived.emit(frame.rgb)

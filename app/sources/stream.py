"""A camera kept running on its own thread: the newest frame, its health, and reconnection."""

import atexit
import copy
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ..core.errors import TrayLabError
from ..core.i18n import _
from .camera import Camera, Control, Value

_CONTROLS_EVERY_SECONDS = 2.0


class State(StrEnum):
    OPENING = "opening"
    LIVE = "live"
    FROZEN = "frozen"
    LOST = "lost"
    ENDED = "ended"


@dataclass(frozen=True)
class Frame:
    rgb: np.ndarray
    number: int
    at: float
    """When it arrived, by `time.monotonic`."""


@dataclass(frozen=True)
class Patience:
    """Seconds."""

    frozen: float = 2.5
    """Without a new picture, until the camera counts as frozen; twice this and it is reopened."""
    retry: float = 1.0


class Stream:
    """Only the newest frame is kept, so slow consumers skip frames and nothing queues up.

    No method waits for the device, except those that take a timeout.
    """

    def __init__(
        self,
        camera: Camera,
        settings: Mapping[str, Value] | None = None,
        patience: Patience | None = None,
    ) -> None:
        self.camera = camera
        self.state = State.OPENING
        self.fault = ""
        """Why the camera is not live."""
        self.refusal = ""
        """Why the last setting was not taken."""
        self.frame: Frame | None = None
        self.controls: list[Control] = []
        self.settings = dict(settings or {})
        """What was asked for, which is asked for again after reconnecting."""
        self._patience = patience or Patience()
        self._wishes: dict[str, Value] = {}
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._reader: threading.Thread | None = None
        self._heard = 0.0
        self._supervisor = threading.Thread(target=self._supervise, name="camera", daemon=True)
        self._supervisor.start()
        atexit.register(self.close, 2)  # a thread still inside a driver would crash the exit

    def adjust(self, key: str, value: Value) -> None:
        with self._changed:
            self.settings[key] = self._wishes[key] = value

    def next_frame(self, after: int, timeout: float) -> Frame | None:
        """The newest frame, once its number is above `after`."""
        with self._changed:
            self._changed.wait_for(
                lambda: self.frame_number > after or self.state is State.ENDED, timeout
            )
            return self.frame if self.frame_number > after else None

    @property
    def frame_number(self) -> int:
        return self.frame.number if self.frame else 0

    def fresh_frame(self) -> Frame:
        """A frame exposed after this call: past the one being read and all the driver holds."""
        with self._changed:
            stale = self.frame_number + 1 + self.camera.buffered
            self._changed.wait_for(lambda: self.frame_number > stale or self.state != State.LIVE)
            if self.frame is None or self.state is not State.LIVE:
                raise TrayLabError(_("Nothing was captured. {cause}").format(cause=self.status()))
            return self.frame

    def status(self) -> str:
        if self.state is State.LOST:
            return _("{cause} Trying to reconnect…").format(cause=self.fault)
        return {
            State.OPENING: _("Waiting for the camera to open…"),
            State.LIVE: _("Live"),
            State.FROZEN: _("The camera has frozen. Trying to reconnect…"),
            State.ENDED: self.fault or _("The camera is off."),
        }[self.state]

    def close(self, timeout: float = 0) -> None:
        self._end("")
        self._supervisor.join(timeout)

    def _end(self, fault: str) -> None:
        self._report(State.ENDED, fault)
        self._closed.set()

    def _report(self, state: State, fault: str = "") -> None:
        with self._changed:
            if self.state is not State.ENDED:
                self.state, self.fault = state, fault
            self._changed.notify_all()

    def _supervise(self) -> None:
        """A read can hang inside a driver for good, so readers are watched and left behind."""
        while not self._closed.is_set():
            self._heard = 0
            reader = self._reader = threading.Thread(target=self._run, name="frames", daemon=True)
            reader.start()
            while reader.is_alive() and self._reader is reader:
                reader.join(0.05)
                silence = time.monotonic() - self._heard if self._heard else 0
                if silence > self._patience.frozen:
                    self._report(State.FROZEN)
                if silence > 2 * self._patience.frozen:
                    self._reader = None
            self._closed.wait(self._patience.retry)
        atexit.unregister(self.close)

    def _wanted(self) -> bool:
        return self._reader is threading.current_thread() and not self._closed.is_set()

    def _run(self) -> None:
        camera = copy.copy(self.camera)  # a reader left behind keeps its own handle
        try:
            camera.open()
            try:
                self._read(camera)
            finally:
                camera.close()
        except EOFError:
            self._end(_("The video has ended."))
        except Exception as error:  # drivers raise what they like, and all of it means the same
            if self._wanted() and camera.reconnects:
                self._report(State.LOST, str(error))
            elif self._wanted():
                self._end(str(error))

    def _read(self, camera: Camera) -> None:
        with self._changed:
            self._wishes = dict(self.settings)
        asked = -_CONTROLS_EVERY_SECONDS
        while self._wanted():
            # Automatic exposure and focus move by themselves, so the values are read again.
            if self._wishes or time.monotonic() - asked > _CONTROLS_EVERY_SECONDS:
                self._grant_wishes(camera)
                self.controls, asked = camera.controls(), time.monotonic()
            self._heard = self._heard or time.monotonic()
            rgb = camera.read()
            if rgb is not None and self._wanted() and not self._repeats(rgb):
                with self._changed:
                    self._heard = time.monotonic()
                    self.frame = Frame(rgb, self.frame_number + 1, self._heard)
                    self._report(State.LIVE)

    def _grant_wishes(self, camera: Camera) -> None:
        with self._changed:
            wishes, self._wishes = self._wishes, {}
        if not wishes:
            return
        self.refusal = ""
        offered = [control.key for control in camera.controls()]
        for key in wishes.keys() - offered:
            self.refusal = _("This camera has no setting “{key}”.").format(key=key)
        # In the camera's order, which has each automatic switch before the value that it locks.
        for key in filter(wishes.__contains__, offered):
            try:
                camera.adjust(key, wishes[key])
            except (TrayLabError, ValueError) as error:
                self.refusal = str(error)

    def _repeats(self, rgb: np.ndarray) -> bool:
        """Some drivers hand out their last picture for ever. A covered lens does so rightly."""
        if not (self.camera.has_sensor_noise and self.frame):
            return False
        rows, before = rgb[::16], self.frame.rgb[::16]
        return np.array_equal(rows, before) and np.ptp(rows) > 8

"""USB cameras and video files, through OpenCV."""

import sys
import time
from pathlib import Path

import cv2
import numpy as np

from ..core.errors import TrayLabError
from ..core.i18n import _
from .camera import Camera, Control, Value, parse_size, size_text

VIDEO_SUFFIXES = (".mp4", ".avi", ".mov", ".mkv", ".m4v", ".webm", ".wmv", ".mpg")
_BACKEND = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
# OpenCV can't list a device's resolutions, so these are offered and the result is read back.
_USUAL_SIZES = (
    "640x480", "1280x720", "1280x1024", "1920x1080", "2592x1944", "3264x2448", "3840x2160",
    "4000x3000",
)  # fmt: skip
_FIRST_SIZE = "1920x1080"
_AUTO_EXPOSURE = (1, 3) if _BACKEND == cv2.CAP_V4L2 else (0, 1)
# Each switch's property, and its values for off and on.
_SWITCHES = {
    "auto_exposure": (cv2.CAP_PROP_AUTO_EXPOSURE, _AUTO_EXPOSURE),
    "auto_white_balance": (cv2.CAP_PROP_AUTO_WB, (0, 1)),
    "auto_focus": (cv2.CAP_PROP_AUTOFOCUS, (0, 1)),
}
_NUMBERS = {
    "exposure": cv2.CAP_PROP_EXPOSURE,
    "white_balance": cv2.CAP_PROP_WB_TEMPERATURE,
    "focus": cv2.CAP_PROP_FOCUS,
}
_ABSENT = -1


class UsbCamera(Camera):
    buffered = 4
    has_sensor_noise = True

    def __init__(self, index: int, name: str = "") -> None:
        self.index = index
        self.name = name or _("USB camera {number}").format(number=index)
        self._device_name = name

    @property
    def address(self) -> str:
        return f"usb:{self.index}"

    def open(self) -> None:
        self._capture = cv2.VideoCapture(self._present_index(), _BACKEND)
        if not self._capture.isOpened():
            raise TrayLabError(
                _("The camera can't be opened. Check its cable, and close programs that use it.")
            )
        self._has: set[str] = set()
        self.adjust("resolution", _FIRST_SIZE)

    def read(self) -> np.ndarray:
        delivered, bgr = self._capture.read()
        if not delivered:
            raise TrayLabError(_("The camera was unplugged or has stopped."))
        return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)

    def close(self) -> None:
        self._capture.release()

    def controls(self) -> list[Control]:
        get = self._capture.get
        size = size_text(get(cv2.CAP_PROP_FRAME_WIDTH), get(cv2.CAP_PROP_FRAME_HEIGHT))
        found = [Control("resolution", size, tuple(sorted({size, *_USUAL_SIZES}, key=parse_size)))]
        for (switch, (switch_id, (off, _on))), (number, number_id) in zip(
            _SWITCHES.items(), _NUMBERS.items(), strict=True
        ):
            if (state := get(switch_id)) != _ABSENT:
                found.append(Control(switch, state != off))
            # On Windows, -1 is also an exposure of half a second.
            if (value := get(number_id)) != _ABSENT or number in self._has:
                self._has.add(number)
                found.append(Control(number, value))
        return found

    def adjust(self, key: str, value: Value) -> None:
        if key == "resolution":
            width, height = parse_size(value)
            # Uncompressed, USB 2 carries only a few large frames a second.
            self._capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
            self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
        elif key in _SWITCHES:
            switch_id, states = _SWITCHES[key]
            self._capture.set(switch_id, states[bool(value)])
        else:
            self._capture.set(_NUMBERS[key], float(value))

    def _present_index(self) -> int:
        """A camera that is plugged in again may get another number, and another camera its own."""
        if not self._device_name:
            return self.index
        same = [camera.index for camera in usb_cameras() if camera.name == self.name]
        if not same:
            raise TrayLabError(_("The camera was unplugged or has stopped."))
        return self.index if self.index in same else same[0]


class VideoFile(Camera):
    """Plays once, at the speed it was recorded at."""

    reconnects = False

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.name = path.name

    @property
    def address(self) -> str:
        return str(self.path)

    def open(self) -> None:
        self._capture = (
            cv2.VideoCapture(str(self.path)) if self.path.is_file() else cv2.VideoCapture()
        )
        if not self._capture.isOpened():
            reason = _("This is not a video that can be played. Save it as MP4 or AVI.")
            raise TrayLabError(reason, self.path)
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self._pace = Pace(rate if 1 <= rate <= 240 else 25)

    def read(self) -> np.ndarray:
        self._pace.wait()
        delivered, bgr = self._capture.read()
        if not delivered:
            raise EOFError
        return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)

    def close(self) -> None:
        self._capture.release()


class Pace:
    """Spaces out the frames of a source that could deliver them at once."""

    def __init__(self, rate: float) -> None:
        self._interval = 1 / rate
        self._due = 0.0

    def wait(self) -> None:
        now = time.monotonic()
        self._due = max(self._due + self._interval, now)
        time.sleep(self._due - now)


def usb_cameras() -> list[UsbCamera]:
    if not hasattr(cv2.videoio_registry, "enumerateDevices"):  # before OpenCV 5.1
        return [UsbCamera(index) for index in range(3)]
    devices = cv2.videoio_registry.enumerateDevices(_BACKEND)
    return [UsbCamera(device.cam_idx, device.cam_name) for device in devices]

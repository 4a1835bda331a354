"""A camera for those with no hardware: rendered trays slide in, rest, and are swapped."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from ..core.i18n import _
from .camera import Camera, Control, Value, parse_size, size_text
from .opencv_camera import Pace

_SIZES = ("640x480", "1280x1024", "1920x1080")
_LIMITS = {
    "exposure": (-3.0, 3.0),
    "white_balance": (3000.0, 8000.0),
    "focus": (-10.0, 10.0),
    "frame_rate": (2.0, 30.0),
    "seconds_per_tray": (1.0, 600.0),
}
_DAYLIGHT = 5500.0
_SWAP_SECONDS = 0.5
_RENDERED_SIZE = (1280, 1024)
_PIECES = 30


class SimulatedCamera(Camera):
    def __init__(self) -> None:
        self.name = _("Simulated camera")

    @property
    def address(self) -> str:
        return "simulated"

    def open(self) -> None:
        self._size = _RENDERED_SIZE
        self._values = {
            "exposure": 0.0,
            "white_balance": _DAYLIGHT,
            "focus": 0.0,
            "frame_rate": 30.0,
            "seconds_per_tray": 8.0,
        }
        self._pace = Pace(self._values["frame_rate"])
        self._number = self._rested = self._slid = 0
        self._show(_render(0))
        self._renderer = ThreadPoolExecutor(1, "simulated camera")
        self._next = self._renderer.submit(_render, 1)

    def read(self) -> np.ndarray:
        self._pace.wait()
        self._rested += 1
        rate = self._values["frame_rate"]
        if self._rested < self._values["seconds_per_tray"] * rate or not self._next.done():
            return self._picture
        self._slid += 1
        if self._slid == 1:
            self._coming = self._photograph(self._next.result())
        if self._slid < _SWAP_SECONDS * rate:
            edge = int(self._size[0] * self._slid / (_SWAP_SECONDS * rate))
            return np.hstack([self._picture[:, edge:], self._coming[:, :edge]])
        self._show(self._next.result())
        self._number += 1
        self._rested = 0
        self._next = self._renderer.submit(_render, self._number + 1)
        return self._picture

    def close(self) -> None:
        self._renderer.shutdown(cancel_futures=True)

    def controls(self) -> list[Control]:
        numbers = [Control(key, value, limits=_LIMITS[key]) for key, value in self._values.items()]
        return [Control("resolution", size_text(*self._size), _SIZES), *numbers]

    def adjust(self, key: str, value: Value) -> None:
        if key == "resolution":
            width = parse_size(value)[0]
            self._size = min(map(parse_size, _SIZES), key=lambda size: abs(size[0] - width))
        else:
            self._values[key] = float(np.clip(float(value), *_LIMITS[key]))
        self._pace = Pace(self._values["frame_rate"])
        self._show(self._tray)

    def _show(self, tray: np.ndarray) -> None:
        self._tray, self._picture, self._slid = tray, self._photograph(tray), 0

    def _photograph(self, tray: np.ndarray) -> np.ndarray:
        width, height = self._size
        rows = min(len(tray), tray.shape[1] * height // width)
        top = (len(tray) - rows) // 2
        rgb = cv2.resize(tray[top : top + rows], self._size, interpolation=cv2.INTER_AREA)
        if blur := abs(self._values["focus"]):
            rgb = cv2.GaussianBlur(rgb, (0, 0), blur)
        warmth = (self._values["white_balance"] / _DAYLIGHT) ** 0.4
        gains = np.array([warmth, 1, 1 / warmth]) * 2 ** (self._values["exposure"] / 2.2)
        return cv2.transform(rgb, np.diag(gains))


def _render(number: int) -> np.ndarray:
    from ..imaging.render import render_tray

    return render_tray(number, size=_RENDERED_SIZE, count=_PIECES + number * 7 % 11).rgb

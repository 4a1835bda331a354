"""The small interface that every kind of camera stands behind."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ..core.errors import TrayLabError
from ..core.i18n import _

Value = bool | float | str


@dataclass(frozen=True)
class Control:
    """A setting that the device has, with the value that it reports to be in force."""

    key: str
    value: Value
    choices: tuple[str, ...] = ()
    limits: tuple[float, float] | None = None


class Camera(ABC):
    """Creating one touches no hardware. All other calls come from one thread, and may block."""

    name = ""
    buffered = 0
    """How many frames the driver may hold, which can be older than the call that reads them."""
    has_sensor_noise = False
    """Whether the very same picture, again and again, means that it has frozen."""
    reconnects = True

    @property
    @abstractmethod
    def address(self) -> str:
        """What `cameras.camera_at` takes to find it again."""

    @abstractmethod
    def open(self) -> None: ...

    @abstractmethod
    def read(self) -> np.ndarray | None:
        """The next RGB frame, or None if none came in time. EOFError ends a recording."""

    @abstractmethod
    def close(self) -> None: ...

    def controls(self) -> list[Control]:
        return []

    def adjust(self, key: str, value: Value) -> None:
        """Ask for a value of one of `controls`. The device may settle on another."""
        raise NotImplementedError


def size_text(width: float, height: float) -> str:
    return f"{width:.0f}x{height:.0f}"


def parse_size(text: Value) -> tuple[int, int]:
    width, _x, height = str(text).lower().replace("×", "x").partition("x")
    if not all(side.strip().isdecimal() and 0 < int(side) < 1 << 15 for side in (width, height)):
        raise TrayLabError(_("Give the resolution as width x height, such as 1280x1024."))
    return int(width), int(height)

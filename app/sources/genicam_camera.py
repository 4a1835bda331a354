"""Industrial cameras, through harvesters and the vendor's GenTL producer (a `.cti` file)."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..core.errors import TrayLabError
from ..core.i18n import _
from .camera import Camera, Control, Value, parse_size, size_text

# Each control's names: the standard's, then those that older cameras use.
_FEATURES = {
    "pixel_format": ("PixelFormat",),
    "auto_exposure": ("ExposureAuto",),
    "exposure": ("ExposureTime", "ExposureTimeAbs"),
    "gain": ("Gain", "GainRaw"),
    "auto_white_balance": ("BalanceWhiteAuto",),
    "white_balance": ("BalanceRatio", "BalanceRatioAbs"),
    "focus": ("FocusPos",),
    "frame_rate": ("AcquisitionFrameRate", "AcquisitionFrameRateAbs"),
}
# OpenCV's two-letter Bayer names are shifted by a pixel against GenICam's; these are not.
_CONVERSIONS = {
    "Mono": cv2.COLOR_GRAY2RGB,
    "RGB": None,
    "BGR": cv2.COLOR_BGR2RGB,
    "RGBa": cv2.COLOR_RGBA2RGB,
    "BGRa": cv2.COLOR_BGRA2RGB,
    "BayerRG": cv2.COLOR_BayerRGGB2RGB,
    "BayerGR": cv2.COLOR_BayerGRBG2RGB,
    "BayerGB": cv2.COLOR_BayerGBRG2RGB,
    "BayerBG": cv2.COLOR_BayerBGGR2RGB,
}
_FORMAT = re.compile(rf"({'|'.join(_CONVERSIONS)})(8|10|12|14|16)(p|Packed)?")
_FETCH_SECONDS = 0.5
_listing = threading.Lock()


class GenicamCamera(Camera):
    buffered = 4

    def __init__(self, producer: Path, device_id: str, name: str = "") -> None:
        self.producer, self.device_id, self.name = producer, device_id, name or device_id

    @property
    def address(self) -> str:
        return f"genicam:{self.device_id}"

    def open(self) -> None:
        with _explaining(), _listing:
            harvester = _harvester(self.producer)
            if self.device_id not in [device.id_ for device in harvester.device_info_list]:
                raise TrayLabError(_("The camera was unplugged or has stopped."))
            self._acquirer = harvester.create({"id_": self.device_id})
        try:
            with _explaining():
                # A vendor's program may have left it waiting for a trigger that never comes.
                if trigger := self._node("TriggerMode"):
                    trigger.value = "Off"
                self._acquirer.start()
        except TrayLabError:
            self.close()
            raise

    def read(self) -> np.ndarray | None:
        with _explaining():
            buffer = self._acquirer.try_fetch(timeout=_FETCH_SECONDS)
            if buffer is None:
                return None
            with buffer:
                image = buffer.payload.components[0]
                return to_rgb(image.data.reshape(image.height, image.width, -1), image.data_format)

    def close(self) -> None:
        with suppress(TrayLabError), _explaining(), _listing:  # it may be unplugged already
            self._acquirer.destroy()

    def controls(self) -> list[Control]:
        with _explaining():
            width, height = self._node("Width"), self._node("Height")
            size = size_text(width.value, height.value)
            sizes = {size, *(size_text(width.max // n, height.max // n) for n in (1, 2))}
            found = [Control("resolution", size, tuple(sorted(sizes, key=parse_size)))]
            nodes = {key: self._node(*names) for key, names in _FEATURES.items()}
            return found + [_control(key, node) for key, node in nodes.items() if node]

    def adjust(self, key: str, value: Value) -> None:
        with _explaining():
            self._acquirer.stop()  # size and format are locked while frames flow
            try:
                if key == "resolution":
                    for side, length in zip(("Width", "Height"), parse_size(value), strict=True):
                        _assign(self._node(side), length)
                else:
                    _assign(self._node(*_FEATURES[key]), value)
            finally:
                self._acquirer.start()

    def _node(self, *names: str) -> Any:
        from genicam.genapi import is_readable

        node_map = self._acquirer.remote_device.node_map
        nodes = (getattr(node_map, name, None) for name in names)
        return next((node for node in nodes if node is not None and is_readable(node)), None)


def installed_producers() -> list[Path]:
    """Those that vendors' installers have registered, as the GenTL standard has them do."""
    folders = os.environ.get("GENICAM_GENTL64_PATH", "").split(os.pathsep)
    return sorted(path for folder in folders if folder for path in Path(folder).glob("*.cti"))


def genicam_cameras(producer: Path) -> list[GenicamCamera]:
    with _explaining(producer), _listing:
        devices = _harvester(producer).device_info_list
        return [GenicamCamera(producer, device.id_, device.display_name) for device in devices]


def to_rgb(values: np.ndarray, pixel_format: str) -> np.ndarray:
    """A copy as 8-bit RGB, since the buffer goes back to the camera."""
    known = _FORMAT.fullmatch(pixel_format)
    if not known:
        reason = _("The pixel format {name} is not supported. Choose a Bayer, RGB or Mono one.")
        raise TrayLabError(reason.format(name=pixel_format))
    levels = (values >> (int(known[2]) - 8)).astype(np.uint8)
    conversion = _CONVERSIONS[known[1]]
    return levels if conversion is None else cv2.cvtColor(levels, conversion)


def _control(key: str, node: Any) -> Control:
    if key.startswith("auto_"):
        return Control(key, node.value != "Off")
    if key == "pixel_format":
        return Control(key, node.value, tuple(filter(_FORMAT.fullmatch, node.symbolics)))
    return Control(key, float(node.value), limits=(node.min, node.max))


def _assign(node: Any, value: Value) -> None:
    if isinstance(value, bool):
        node.value = "Continuous" if value else "Off"
    elif isinstance(value, str):
        node.value = value
    elif isinstance(node.value, int):
        node.value = (
            node.min + int(np.clip(value, node.min, node.max) - node.min) // node.inc * node.inc
        )
    else:
        node.value = float(np.clip(value, node.min, node.max))


def _harvester(producer: Path) -> Any:
    """With a fresh list of devices, unless one is open: a new search would cut it off."""
    harvester = _loaded(producer)
    if not any(acquirer.is_valid() for acquirer in harvester.image_acquirers):
        harvester.update()
    return harvester


@cache
def _loaded(producer: Path) -> Any:
    """A process can open each producer only once."""
    from harvesters.core import Harvester

    harvester = Harvester()
    harvester.add_file(str(producer), check_existence=True, check_validity=True)
    return harvester


@contextmanager
def _explaining(file: Path | None = None) -> Iterator[None]:
    try:
        from genicam import genapi, gentl
    except ImportError:
        reason = _('GenICam cameras need TrayLab\'s genicam extra: pip install ".[genicam]"')
        raise TrayLabError(reason) from None
    try:
        yield
    except (genapi.GenericException, gentl.GenericException, OSError, ValueError) as error:
        reason = _("The camera's driver reports: {cause}").format(cause=error)
        raise TrayLabError(reason, file) from error

"""Listing the cameras, and finding one by its address."""

from collections.abc import Sequence
from pathlib import Path

from ..core.errors import Problem, TrayLabError, noting
from ..core.i18n import _
from .camera import Camera
from .genicam_camera import genicam_cameras, installed_producers
from .opencv_camera import UsbCamera, VideoFile, usb_cameras
from .simulated_camera import SimulatedCamera


def list_cameras(problems: list[Problem], producers: Sequence[Path] = ()) -> list[Camera]:
    """USB cameras, those of the given or else the installed GenTL producers, and the simulated."""
    found: list[Camera] = [*usb_cameras()]
    for producer in producers or installed_producers():
        with noting(problems, producer):
            found += genicam_cameras(producer)
    return [*found, SimulatedCamera()]


def camera_at(address: str, producers: Sequence[Path] = ()) -> Camera:
    """`address` is a camera's address or name, or a video file."""
    if address == "simulated":
        return SimulatedCamera()
    if Path(address).is_file():
        return VideoFile(Path(address))
    problems: list[Problem] = []
    for camera in list_cameras(problems, producers):
        if address in (camera.address, camera.name):
            return camera
    if address.startswith("usb:") and address[4:].isdecimal() and len(address) < 8:
        return UsbCamera(int(address[4:]))  # not every driver's devices can be listed
    if problems:
        raise TrayLabError(problems[0].reason, problems[0].file)
    reason = _("There is no camera or video file “{address}”. List the cameras with --list.")
    raise TrayLabError(reason.format(address=address))

"""Camera frames and watched folders' photos, kept in a project's `captures` folder."""

import io
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
from PIL import Image

from ..core.errors import Problem, TrayLabError, noting
from ..core.files import unused_path, write_bytes
from ..core.i18n import _
from ..inference.finder import find
from ..sources.rest import RestWatcher
from ..sources.stream import State, Stream
from ..sources.watched import POLL_SECONDS, WatchedFolder
from .importing import import_photos
from .project import Project

Stopped = Callable[[], bool]

_TICK_SECONDS = 0.1
_naming = threading.Lock()


@dataclass(frozen=True)
class Capture:
    path: Path
    photo_id: int


def store_frame(project: Project, rgb: np.ndarray) -> Capture:
    """The name holds the time, by which a turntable's captures become one group."""
    now = datetime.now()
    jpeg = io.BytesIO()
    Image.fromarray(rgb).save(jpeg, "JPEG", quality=97, subsampling="4:4:4")  # colour is judged
    return _store(
        project, f"{now:%Y-%m-%d_%H-%M-%S}-{now.microsecond // 1000:03}.jpg", jpeg.getvalue()
    )


def timed_frames(stream: Stream, seconds: float, stopped: Stopped) -> Iterator[np.ndarray]:
    """One at once, then one every `seconds`. Turns missed while the camera is away are skipped."""
    due = 0.0
    while not stopped() and stream.state is not State.ENDED:
        frame = stream.next_frame(stream.frame_number, _TICK_SECONDS)
        if frame and frame.at >= due:
            on_time = frame.at - due < seconds
            due = (due if on_time else frame.at) + seconds
            yield frame.rgb


def rested_frames(stream: Stream, stopped: Stopped) -> Iterator[np.ndarray]:
    """A frame of each new tray that has come to rest. A bare table between two is passed over."""
    watcher, number = RestWatcher(), 0
    while not stopped() and stream.state is not State.ENDED:
        if frame := stream.next_frame(number, _TICK_SECONDS):
            number = frame.number
            if watcher.arrived(frame.rgb, frame.at) and find(frame.rgb, outlines=False):
                watcher.captured(frame.rgb)
                yield frame.rgb


def watch(project: Project, folder: Path) -> WatchedFolder:
    if folder.resolve().is_relative_to(project.folder / "captures"):
        raise TrayLabError(_("This is the project's own folder. Watch another one."), folder)
    return WatchedFolder(folder.resolve(), ignoring=project.folder / "captures")


def watched_photos(
    project: Project, watched: WatchedFolder, stopped: Stopped
) -> Iterator[Capture | Problem]:
    """Each arrival is copied, since the programs that fill such folders reuse names and tidy up."""
    while not stopped():
        problems: list[Problem] = []
        for photo in watched.arrivals(problems):
            with noting(problems, photo.path):
                yield _store(project, photo.path.name, photo.data)
            if stopped():
                break
        yield from problems
        time.sleep(POLL_SECONDS)


def _store(project: Project, name: str, data: bytes) -> Capture:
    with _naming:
        path = unused_path(project.folder / "captures" / name)
        write_bytes(path, data)
    result = import_photos(project, [path])
    if result.first_photo_id is None:
        raise TrayLabError(" ".join(problem.reason for problem in result.problems), path)
    return Capture(path, result.first_photo_id)

"""`traylab capture`."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import click
import numpy as np

from ..core.errors import Problem, TrayLabError, noting
from ..core.i18n import _
from ..imaging import quality
from ..imaging.photos import read_photo
from ..project import captures
from ..project.project import Project
from ..sources.camera import Value
from ..sources.cameras import camera_at, list_cameras
from ..sources.stream import State, Stream
from .common import PATH, Outcome, reported, table

_OPENING_SECONDS = 30
_CLOSING_SECONDS = 10
_SETTLING_SECONDS = 1.5
_POSITIVE = click.FloatRange(min=0, min_open=True)


def _settings(_context: object, _option: object, pairs: tuple[str, ...]) -> dict[str, Value]:
    settings: dict[str, Value] = {}
    for key, _sign, text in (pair.partition("=") for pair in pairs):
        if not text or key.startswith("auto_") != (text in ("on", "off")):
            raise click.BadParameter(_("Write it as exposure=120 or auto_exposure=off."))
        settings[key] = {"on": True, "off": False}.get(text, text)
        with suppress(ValueError):
            settings[key] = float(text)
    return settings


@click.command(
    help=_(
        "Take photos into PROJECT from a camera, a video file or a watched folder.\n\n"
        "It takes one photo unless --every, --at-rest or --watch is given. Those go on until "
        "--count, --seconds, the end of the video or Ctrl+C."
    )
)
@click.argument("folder", metavar="[PROJECT]", type=PATH, required=False)
@click.option(
    "--list", "listing", is_flag=True, help=_("List the cameras, or --camera's settings.")
)
@click.option("--camera", help=_("An address or name from --list, or a video. Default: the first."))
@click.option("--producer", "producers", type=PATH, multiple=True, help=_("A GenTL .cti file."))
@click.option(
    "--set",
    "settings",
    multiple=True,
    callback=_settings,
    metavar="KEY=VALUE",
    help=_("A camera setting, such as resolution=1280x1024."),
)
@click.option("--every", type=_POSITIVE, metavar="SECONDS", help=_("Capture on a timer."))
@click.option("--at-rest", is_flag=True, help=_("Capture each new tray once it has come to rest."))
@click.option("--watch", type=PATH, metavar="DIR", help=_("Take in the photos dropped here."))
@click.option("--count", type=click.IntRange(min=1), help=_("Stop after this many photos."))
@click.option("--seconds", type=_POSITIVE, default=math.inf, help=_("Stop after this time."))
@reported
def command(
    folder: Path | None,
    listing: bool,
    camera: str | None,
    producers: tuple[Path, ...],
    settings: dict[str, Value],
    every: float | None,
    at_rest: bool,
    watch: Path | None,
    count: int | None,
    seconds: float,
) -> Outcome:
    if listing and camera:
        with _live(camera, producers, settings) as stream:
            return _controls(stream)
    if listing:
        return _cameras(producers)
    if folder is None:
        raise click.UsageError(_("Name a project, or give --list."))
    if sum(map(bool, (every, at_rest, watch))) > 1 or (watch and camera):
        raise click.UsageError(_("Choose one of --every, --at-rest and --watch."))
    if watch:
        if not watch.is_dir():
            raise TrayLabError(_("There is no such folder."), watch)
        with Project.open_or_create(folder) as project:
            watched = captures.watch(project, watch)
            return _taken(captures.watched_photos(project, watched, _after(seconds)), count)
    with (
        _live(camera, producers, settings) as stream,
        Project.open_or_create(folder) as project,
    ):
        frames = _frames(stream, every, at_rest, count or 1, _after(seconds))
        return _taken((captures.store_frame(project, rgb) for rgb in frames), count)


def _after(seconds: float) -> captures.Stopped:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() >= end


@contextmanager
def _live(
    address: str | None, producers: tuple[Path, ...], settings: dict[str, Value]
) -> Iterator[Stream]:
    attached = [] if address else list_cameras([], producers)[:-1]
    if not (address or attached):
        raise TrayLabError(_("No camera was found. To try without one, give --camera simulated."))
    stream = Stream(camera_at(address, producers) if address else attached[0], settings)
    try:
        too_late = _after(_OPENING_SECONDS)
        while stream.state is State.OPENING and not too_late():
            stream.next_frame(0, 0.1)
        if stream.frame is None or stream.refusal:
            raise TrayLabError(stream.refusal or stream.fault or stream.status())
        if stream.camera.has_sensor_noise:
            time.sleep(_SETTLING_SECONDS)  # automatic exposure spoils a camera's first frames
        yield stream
    finally:
        stream.close(_CLOSING_SECONDS)


def _frames(
    stream: Stream, every: float | None, at_rest: bool, count: int, stopped: captures.Stopped
) -> Iterator[np.ndarray]:
    said = State.LIVE

    def reporting() -> bool:
        nonlocal said
        if stream.state is not said:
            said = stream.state
            click.echo(stream.status(), err=True)
        return stopped()

    if every:
        return captures.timed_frames(stream, every, reporting)
    if at_rest:
        return captures.rested_frames(stream, reporting)
    return (stream.fresh_frame().rgb for _number in range(count))


def _taken(arrivals: Iterable[captures.Capture | Problem], count: int | None) -> Outcome:
    problems: list[Problem] = []
    photos = []

    def paths() -> Iterator[Path]:
        for arrival in arrivals:
            if isinstance(arrival, Problem):
                problems.append(arrival)
            else:
                yield arrival.path

    with suppress(KeyboardInterrupt), noting(problems, Path.cwd()):
        for path in islice(paths(), count):
            rgb = read_photo(path)
            sharpness, clipped = quality.sharpness(rgb), sum(quality.clipping(rgb))
            photos.append({"path": path, "sharpness": sharpness, "clipped": clipped})
            line = _("{path}: sharpness {sharpness:.0%}, clipped {clipped:.1%}")
            click.echo(line.format(**photos[-1]), err=True)
    text = _("Photos added to the project: {count}.").format(count=len(photos))
    return Outcome({"photos": photos}, text, problems)


def _cameras(producers: tuple[Path, ...]) -> Outcome:
    problems: list[Problem] = []
    found = [{"address": c.address, "name": c.name} for c in list_cameras(problems, producers)]
    text = table([_("Address"), _("Name")], [list(camera.values()) for camera in found])
    return Outcome({"cameras": found}, text, problems)


def _controls(stream: Stream) -> Outcome:
    rows = [
        (c.key, c.value, ", ".join(c.choices) or " … ".join(map(str, c.limits or ())))
        for c in stream.controls
    ]
    text = table([_("Setting"), _("In force"), _("Offered")], rows)
    return Outcome({"controls": [asdict(control) for control in stream.controls]}, text)

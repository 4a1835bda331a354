"""The enhancement against a plain reference, its memory, and the real window's sliders and camera.

python benchmarks/enhancement.py [--json] [--only speed|memory|window] [--reference FILE]

The pictures are rendered trays. Without a display, set QT_QPA_PLATFORM=offscreen or use xvfb-run.
"""

import json
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click
import cv2
import numpy as np
from stopwatch import seconds

import traylab
from traylab.cli.common import table
from traylab.imaging.photos import write_photo
from traylab.imaging.render import render_tray

Row = tuple[str, float, str]
SIZES = {(224, 224): 60, (1280, 1024): 7, (4000, 3000): 2}
REFERENCE = Path(__file__).parents[2] / "shared" / "tools" / "enhance_reference.py"
PEAK_MEMORY = """
import re, sys, traylab
traylab.enhance(traylab.read_photo(sys.argv[1]), colorfulness_cap=10)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
DRAG_STEPS = 25
CAMERA_SECONDS = 5


def tray(size: tuple[int, int]) -> np.ndarray:
    rgb = cv2.resize(render_tray(0, size=(1280, 960), count=60).rgb, size)
    return cv2.add(rgb, np.random.default_rng(0).integers(0, 6, rgb.shape, np.uint8))


def milliseconds(work: Callable[[], object]) -> float:
    return 1000 * seconds(work, 1)


def speed(reference: Path) -> Iterator[Row]:
    """Medians of calls that take turns, after one call each to warm up."""
    plain = runpy.run_path(str(reference))["enhance"]
    for size, repeats in SIZES.items():
        rgb, name = tray(size), f"{size[0]}x{size[1]}"
        difference = cv2.absdiff(plain(rgb), traylab.enhance(rgb)).mean()
        turns = [
            [milliseconds(partial(enhance, rgb)) for enhance in (plain, traylab.enhance)]
            for _turn in range(repeats)
        ]
        theirs, ours = np.median(turns, axis=0)
        yield f"{name} reference", theirs, "ms"
        yield f"{name} TrayLab", ours, "ms"
        yield f"{name} ratio", theirs / ours, "times"
        yield f"{name} mean difference", difference, "levels"


def memory(photo: Path) -> Iterator[Row]:
    """Of a whole new process that reads the photo and enhances it. Linux only."""
    kilobytes = subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, photo])
    yield "12 MP peak memory", int(kilobytes) / 1024, "MB"


class Driver:
    """The real window, driven by mouse events and timed until it has painted."""

    def __init__(self, photo: Path) -> None:
        from PySide6.QtCore import QEventLoop, QTimer

        from traylab.project.importing import import_photos
        from traylab.project.project import Project
        from traylab.views.application import start

        os.environ["TRAYLAB_HOME"] = str(photo.parent / "home")
        project = Project.create(photo.parent / "project")
        photo_id = import_photos(project, [photo]).first_photo_id
        self.window = start(None)
        self.window.resize(1366, 728)
        self._loop, self._tick = QEventLoop(), QTimer(interval=5)
        self._tick.start()
        self.pause(1)
        self.window.bench.set_project(project)
        self.window.bench.show_photo(photo_id)
        self.window.bench.go_to("enhance")
        self.bench = self.window.desk.workspace
        self.painted: Any = None
        self.frames = 0
        self.bench.compare.view.painted.connect(self._note_paint)
        self.until(lambda: self.shows(exact=True) and not self.window.bench.busy)

    def until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + 120
        while not condition():
            if time.monotonic() > deadline:
                raise click.ClickException("The window never got there.")
            self._loop.processEvents(self._loop.ProcessEventsFlag.WaitForMoreEvents)

    def pause(self, length: float) -> None:
        end = time.monotonic() + length
        self.until(lambda: time.monotonic() > end)

    def shows(self, exact: bool) -> bool:
        answer = self.painted
        return bool(answer) and (answer.request.preset, answer.rendering.exact) == (
            self.bench.preset,
            exact,
        )

    def drag(self, slider: Any) -> tuple[list[float], float]:
        """Each move's time until its draft is painted, and the release's until the exact one."""
        from PySide6.QtCore import QPoint, Qt
        from PySide6.QtTest import QTest

        grip = slider.handle_at(slider.value()).center()
        direction = 1 if grip.x() < slider.width() / 2 else -1
        QTest.mousePress(slider, Qt.MouseButton.LeftButton, pos=grip)

        def move() -> None:
            QTest.mouseMove(slider, grip)
            self.until(lambda: self.shows(exact=False))

        def release() -> None:
            QTest.mouseRelease(slider, Qt.MouseButton.LeftButton, pos=grip)
            self.until(lambda: self.shows(exact=True))

        moves = []
        for _step in range(DRAG_STEPS):
            grip += QPoint(3 * direction, 0)
            moves.append(milliseconds(move))
        released = milliseconds(release)
        self.until(lambda: not self.window.bench.busy)
        return moves, released

    def rate(self) -> float:
        self.pause(1.5)
        before, start = self.frames, time.monotonic()
        self.pause(CAMERA_SECONDS)
        return (self.frames - before) / (time.monotonic() - start)

    def _note_paint(self) -> None:
        self.frames += self.bench.compare.view.answer is not self.painted
        self.painted = self.bench.compare.view.answer


def window(photo: Path) -> Iterator[Row]:
    import shiboken6

    from traylab.imaging.preset import PAPER
    from traylab.sources.simulated_camera import SimulatedCamera

    driver = Driver(photo)
    try:
        for zoom, frame in (("fitted", "fit"), ("at 100%", "actual_size")):
            getattr(driver.bench.compare.view, frame)()
            settings = list(driver.bench.controls.settings.values())[:4]
            drags = [driver.drag(setting.sliders[-1]) for setting in settings]
            moves = [move for own, _release in drags for move in own]
            yield f"slider repaint, {zoom}, median", statistics.median(moves), "ms"
            yield f"slider repaint, {zoom}, 95th percentile", np.percentile(moves, 95), "ms"
            yield f"exact after release, {zoom}, slowest", max(r for _moves, r in drags), "ms"
            driver.bench.set_preset(PAPER)
            driver.until(lambda: driver.shows(exact=True))
        driver.window.desk.source.setCurrentIndex(1)
        driver.window.desk.source.camera.start(SimulatedCamera())
        driver.until(lambda: driver.painted.before.width == 1280)
        yield "1280x1024 camera, enhanced preview", driver.rate(), "frames/s"
    finally:
        driver.window.close()
        shiboken6.delete(driver.window)


@click.command(help=__doc__)
@click.option("--json", "as_json", is_flag=True)
@click.option("--only", type=click.Choice(["speed", "memory", "window"]), multiple=True)
@click.option("--reference", type=click.Path(path_type=Path), default=REFERENCE)
def main(as_json: bool, only: tuple[str, ...], reference: Path) -> None:
    traylab.enhance(tray((64, 64)), colorfulness_cap=10)  # compiles, on a new installation
    with tempfile.TemporaryDirectory() as folder:
        photo = Path(folder, "tray.jpg")
        write_photo(photo, tray((4000, 3000)))
        parts = {"speed": speed(reference), "memory": memory(photo), "window": window(photo)}
        if not reference.is_file():
            click.echo(f"Speed is left out: there is no {reference}.", err=True)
            parts["speed"] = iter(())
        rows = [row for name in only or parts for row in parts[name]]
    if as_json:
        click.echo(
            json.dumps([dict(zip(("measure", "value", "unit"), r, strict=True)) for r in rows])
        )
    else:
        click.echo(table(["Measure", "Value", "Unit"], [(m, f"{v:.4g}", u) for m, v, u in rows]))


if __name__ == "__main__":
    main()

"""Leaves the real window grading from the simulated camera, and notes its memory. Linux only.

python benchmarks/camera_soak.py [--minutes 20] [--json]

The live view names each piece, every tray that comes to rest is captured and graded as a lot, and
every fifth lot gets a report. Without a display, set QT_QPA_PLATFORM=offscreen or use xvfb-run.
"""

import json
import os
import re
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from simulated_lots import trained_project
from stopwatch import in_window

from traylab.core.user import set_preference
from traylab.grading.reports.issuing import issue
from traylab.project.lots import search_lots
from traylab.sources.simulated_camera import SimulatedCamera
from traylab.views.application import start
from traylab.views.grade.lot_page import ONE_PHOTO_A_LOT

SETTINGS = {"resolution": "640x480", "frame_rate": 5, "seconds_per_tray": 5}
REPORT_EVERY = 5


@click.command(help=__doc__)
@click.option("--minutes", default=20, type=click.IntRange(2))
@click.option("--json", "as_json", is_flag=True)
def main(minutes: int, as_json: bool) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["TRAYLAB_HOME"] = home
        set_preference(ONE_PHOTO_A_LOT, True)
        set_preference("camera_settings", {SimulatedCamera().name: SETTINGS})
        window, warnings = start(trained_project(Path(home, "project"), (640, 480), 35)), []
        window.bench.warned.connect(lambda text, _details: warnings.append(text))
        samples = []
        for sample in soak(window, minutes):
            samples.append(sample)
            click.echo(" ".join(f"{key} {value}" for key, value in sample.items()), err=True)
        window.close()
    late = samples[len(samples) // 2 - 1 :]  # by then all that loads on first use has loaded
    slope = np.polyfit(*zip(*((s["minute"], s["resident_mb"]) for s in late), strict=True), 1)[0]
    found = {"second_half_mb_a_minute": round(float(slope), 2), "warnings": warnings}
    click.echo(json.dumps(found | {"samples": samples}) if as_json else found)


def soak(window: Any, minutes: int) -> Iterator[dict[str, float]]:
    bench = window.bench
    in_window(lambda: None, lambda: bench.has_project and not bench.busy)
    bench.go_to("grade")
    window.desk.source.setCurrentIndex(1)
    panel, session = window.desk.source.camera, window.desk.workspace.session
    in_window(lambda: panel.start(SimulatedCamera()), panel.at_rest.isEnabled)
    panel.monitor.overlay.setCurrentIndex(panel.monitor.overlay.count() - 1)
    panel.at_rest.click()

    def report() -> None:
        if session.lot.id % REPORT_EVERY == 0:
            session.run("Report", lambda _: issue(bench.project, session.state.result), bool)

    session.opened.connect(report)
    began = time.monotonic()
    for minute in range(1, minutes + 1):
        resident = resident_mb(until=began + 60 * minute)
        lots = search_lots(bench.project)
        yield {
            "minute": minute,
            "resident_mb": round(float(np.median(resident)), 1),
            "highest_mb": round(max(resident), 1),
            "threads": status("Threads"),
            "open_files": len(list(Path("/proc/self/fd").iterdir())),
            "frames": panel.camera.stream.frame_number,
            "lots": len(lots),
            "reports": sum(bool(lot.report) for lot in lots),
        }


def resident_mb(until: float) -> list[float]:
    """Read every second, since rendering one tray moves it by tens of megabytes."""
    loop, readings = QEventLoop(), list[float]()
    while not readings or time.monotonic() < until:
        QTimer.singleShot(1000, loop.quit)
        loop.exec()
        readings.append(status("VmRSS") / 1024)
    return readings


def status(key: str) -> int:
    return int(re.findall(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


if __name__ == "__main__":
    main()

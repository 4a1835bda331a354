"""Filtering, sorting and scrolling Review over 480,000 pieces, in the real window.

python benchmarks/review.py [--photos 24000] [--json]

The photos are one rendered tray listed many times, so the features that likeness and likely
mistakes need are measured once.
"""

import json
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from traylab.cli.common import table
from traylab.imaging.photos import PhotoFile, write_photo
from traylab.imaging.render import STAR_ANISE_CLASSES, render_tray
from traylab.project.project import Project
from traylab.project.rows import piece_row
from traylab.project.schema.labels import pieces
from traylab.views.window import MainWindow

PIECES_A_PHOTO = 20


@click.command(help=__doc__)
@click.option("--photos", default=24_000)
@click.option("--json", "as_json", is_flag=True)
def main(photos: int, as_json: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TRAYLAB_HOME"] = folder
        if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        results = measure(filled_project(Path(folder) / "project", photos))
    if as_json:
        click.echo(json.dumps(results))
    else:
        click.echo(table(["Measure", "Value"], results.items()))


def filled_project(folder: Path, count: int) -> Project:
    project = Project.create(folder, classes=STAR_ANISE_CLASSES)
    tray = render_tray(0, size=(800, 600), count=PIECES_A_PHOTO)
    first = project.folder / "captures" / "0.jpg"
    write_photo(first, tray.rgb)
    facts, random = PhotoFile(first).facts(), np.random.default_rng(0)
    copies = [replace(facts, path=first.with_stem(str(number))) for number in range(count)]
    for copy in copies[1:]:
        copy.path.hardlink_to(first)
    with project.edit() as edit:
        rows = [
            piece_row(replace(p, outline=None), edit.class_id(p.class_name)) for p in tray.pieces
        ]
        for photo_id in edit.add_photos(copies):
            own = {"photo_id": photo_id, "confirmed": photo_id % 2 == 0, "bulk": photo_id % 6 == 0}
            scored = zip(rows, random.random(len(rows)).tolist(), strict=True)
            edit.connection.execute(pieces.insert(), [r | own | {"score": s} for r, s in scored])
    return project


def measure(project: Project) -> dict[str, float]:
    application = QApplication.instance() or QApplication([])
    window = MainWindow()
    window.resize(1366, 728)
    window.show()
    window.bench.set_project(project)
    wait(lambda: not window.bench.jobs.busy)
    window.bench.go_to("review")
    review = window.desk.workspace
    grid, ask, bar = review.grid, review.reviewer.ask, review.grid.verticalScrollBar()

    def idle() -> bool:
        return not (window.bench.jobs.busy or grid.loader.busy)

    def timed(action: Callable[[], object], *, pictures: bool = False) -> float:
        wait(idle)
        start = time.perf_counter()
        action()
        grid.viewport().repaint()
        if pictures:
            wait(idle)
        return round(1000 * (time.perf_counter() - start), 1)

    results = dict(zip(("open_ms", "open_longest_freeze_ms"), wait(idle), strict=True))
    results["pieces"] = len(grid.tiles)
    filters = [{"position": p} for p in (0, 1, 2, 3, None)]
    filters += [{"show": show} for show in ("suggested", "bulk", "all")]
    results["filter_worst_ms"] = max(timed(lambda f=f: ask(**f)) for f in filters)
    sorts = ("largest", "smallest", "photo", "doubt")
    results["sort_worst_ms"] = max(timed(lambda sort=sort: ask(sort=sort)) for sort in sorts)
    jumps = [lambda at=at: bar.setValue(bar.maximum() * at // 20) for at in range(1, 20)]
    results["scroll_worst_ms"] = max(timed(jump) for jump in jumps[::2])
    results["jump_until_pictures_ms"] = statistics.median(
        timed(j, pictures=True) for j in jumps[1::2]
    )
    results["select_all_ms"] = timed(lambda: grid.select(slice(None)))
    grid.select(range(50))
    results["class_50_until_shown_ms"] = timed(lambda: grid.digit_pressed.emit(1), pictures=True)
    review.show_view("mistakes")
    results["compare_all_ms"], results["compare_longest_freeze_ms"] = wait(idle)
    like = int(review.reviewer.review.index.ids[0])
    results["sort_by_likeness_ms"] = timed(lambda: ask(show="all", sort="likeness", like=like))
    results["show_clusters_ms"] = timed(lambda: ask(show="clusters"))
    window.close()
    application.processEvents()
    return results


def wait(until: Callable[[], bool]) -> tuple[float, float]:
    """Runs the event loop. Gives the milliseconds that took, and its longest stall."""
    ticks = [time.perf_counter()]
    loop = QEventLoop()

    def tick() -> None:
        ticks.append(time.perf_counter())
        if until():
            loop.quit()

    timer = QTimer(interval=2)
    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return round(1000 * (ticks[-1] - ticks[0]), 1), round(1000 * max(np.diff(ticks)), 1)


if __name__ == "__main__":
    main()

"""Grading, cameras and enhancement, at the usual size or ten times it. One JSON line a measure.

python benchmarks/scale_grading.py WORK [--times 10]

The trays are rendered. Pieces keep their size in pixels, so a photo grows with their number.
"""

import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click
import numpy as np
from simulated_lots import trained_project
from stopwatch import command_seconds, in_window, row, seconds

import traylab
from traylab.grading import edits, store
from traylab.grading.batch import grade_batch
from traylab.grading.grader import Grader
from traylab.grading.lot import Lot
from traylab.grading.measuring import given_scale
from traylab.grading.queue_file import read_queue
from traylab.grading.reports.exporting import export_lots, export_report
from traylab.imaging.enhance_files import enhance_files
from traylab.imaging.photos import write_photo
from traylab.imaging.preset import PAPER
from traylab.imaging.render import render_tray
from traylab.project.lots import search_lots
from traylab.project.project import Project
from traylab.project.splits import set_split
from traylab.studies.presets import check_preset

PIECES, LOTS, BATCH, PIXELS = 500, 300, 4, (1316, 988)
SHARES = {"Dahong": 0.84, "Jiaohua": 0.07, "Ganzhi": 0.04, "Buhege": 0.05}  # borderline
SMALL_TRAY = {"size": (372, 280), "count": 40, "shares": SHARES}
FEATURES = {
    "{pieces:,} pieces": (
        "grade a photo", "correct a piece", "set the scale", "PDF report", "XLSX report",
        "open a past lot", "open Grade", "open Rules",
    ),
    "{lots:,} lots": ("list past lots", "search lots", "export lots", "read a queue", "next lot"),
    "{batch:,} photos": ("grade a folder",),
    "{megapixels:.1f} MP": ("open Enhance", "enhance a photo", "enhance into a file"),
    "{labelled:,} pieces, sampled": ("check a preset",),
    "{camera} frames": ("capture",),
}  # fmt: skip


@dataclass(frozen=True)
class Inputs:
    folder: Path
    times: int

    @property
    def camera(self) -> str:
        return "640x480" if self.times == 1 else "1920x1080"

    def size_of(self, feature: str) -> str:
        text = next(size for size, features in FEATURES.items() if feature in features)
        counts = {"pieces": PIECES, "lots": LOTS, "batch": BATCH, "labelled": 3 * PIECES}
        counts["megapixels"] = np.prod(PIXELS) / 1e6
        return text.format(camera=self.camera, **{k: n * self.times for k, n in counts.items()})


@click.command(help=__doc__)
@click.argument("work", type=click.Path(path_type=Path, resolve_path=True))
@click.option("--times", default=1)
@click.option("--through", multiple=True, type=click.Choice(["python", "command", "window"]))
def main(work: Path, times: int, through: tuple[str, ...]) -> None:
    inputs = Inputs(work / f"grading-{times}", times)
    if not (inputs.folder / "queue.csv").exists():
        make(inputs.folder, times)
    # The window is first, so that it finds nothing loaded by the others.
    ways = {"window": through_window, "python": through_python, "command": through_commands}
    for way in through or ways:
        with tempfile.TemporaryDirectory(dir=work) as home:
            os.environ["TRAYLAB_HOME"] = home
            ways[way](shutil.copytree(inputs.folder / "project", Path(home, "project")), inputs)


def make(folder: Path, times: int) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    size = tuple(round(side * times**0.5) for side in PIXELS)
    tray = render_tray(9, size=size, count=PIECES * times, shares=SHARES)
    write_photo(folder / "tray.jpg", tray.rgb)
    for number in range(BATCH * times):
        write_photo(folder / "batch" / f"{number}.jpg", render_tray(number, **SMALL_TRAY).rgb)
    with Project.open(trained_project(folder / "project", size, PIECES * times)) as project:
        set_split(project, [photo.id for photo in project.photos()], "train")  # for the preset
        lot = Grader(project).add_photos(Lot(), [folder / "batch" / "0.jpg"], [])
        # At that zoom the model calls every piece unknown, which would leave nothing to plot.
        known = tuple(replace(piece, unknown=False) for piece in lot.trays[0].pieces)
        lot = replace(lot, trays=(replace(lot.trays[0], pieces=known),))
        for number in range(LOTS * times):
            past = edits.describe(lot, name=f"past-{number}", supplier=f"Farm {number % 7}")
            store.save(project, replace(past, graded_at=lot.graded_at - 3000 * number))
    rows = (f"queued-{number},Farm {number % 7},250\n" for number in range(LOTS * times))
    (folder / "queue.csv").write_text("Lot,Supplier,Mass\n" + "".join(rows))


def through_python(folder: Path, inputs: Inputs) -> None:
    def timed(feature: str, work: Callable[[], Any]) -> Any:
        results = []
        row(feature, "python", inputs.size_of(feature), seconds(lambda: results.append(work()), 1))
        return results[0]

    def saved(lot: Lot, stored: Lot | None = None) -> Any:
        result = store.save(project, lot, stored)
        assert result.advice  # worked out only when asked for, as the window and the command do
        return result

    photo, out = inputs.folder / "tray.jpg", folder.parent
    with Project.open(folder) as project:
        grader = Grader(project)
        lot = timed("grade a photo", lambda: saved(grader.add_photos(Lot(), [photo], []))).lot
        lot = timed("correct a piece", lambda: saved(edits.check(lot, lot.keys[:1], 1), lot)).lot
        scaled = partial(edits.set_scale, lot, lot.trays[0].digest, given_scale(1))
        result = timed("set the scale", lambda: saved(scaled(), lot))
        timed("XLSX report", lambda: export_report(project, result, out / "lot.xlsx"))
        timed("PDF report", lambda: export_report(project, result, out / "lot.pdf"))
        timed("open a past lot", lambda: store.load(project, lot.id))
        entries = timed("list past lots", lambda: search_lots(project))
        timed("search lots", lambda: search_lots(project, "Farm 3"))
        timed("export lots", lambda: export_lots(entries, out / "lots.xlsx"))
        batch = grade_batch(grader, [inputs.folder / "batch"], "photo", [])
        timed("grade a folder", lambda: list(batch))
        queue = inputs.folder / "queue.csv"
        timed("read a queue", lambda: store.enqueue(project, read_queue(queue, [])))
        timed("next lot", grader.next_lot)
        timed("enhance a photo", partial(traylab.enhance, traylab.read_photo(photo)))
        timed("enhance into a file", lambda: enhance_files([photo], out, PAPER))
        timed("check a preset", lambda: check_preset(project, PAPER))


def through_commands(folder: Path, inputs: Inputs) -> None:
    photo, out = inputs.folder / "tray.jpg", folder.parent
    camera = "--camera", "simulated", "--set", f"resolution={inputs.camera}"
    commands = {
        "grade a photo": ("grade", folder, photo, "--lot", "L"),
        "correct a piece": ("lots", "edit", folder, "L", "--check", "1:1", "Jiaohua"),
        "set the scale": ("lots", "edit", folder, "L", "--mm-per-pixel", 1),
        "XLSX report": ("lots", "report", folder, "L", out / "lot.xlsx"),
        "PDF report": ("lots", "report", folder, "L", out / "lot.pdf"),
        "open a past lot": ("lots", "show", folder, "L"),
        "list past lots": ("lots", folder),
        "search lots": ("lots", folder, "--search", "Farm 3"),
        "export lots": ("lots", folder, "--summary", out / "lots.xlsx"),
        "grade a folder": ("grade", folder, inputs.folder / "batch", "--batch", "photo"),
        "read a queue": ("lots", "queue", folder, inputs.folder / "queue.csv"),
        "enhance into a file": ("enhance", photo, "--out", out),
        "check a preset": ("preset", "check", folder),
        "capture": ("capture", folder, *camera),
    }
    for feature, arguments in commands.items():
        row(feature, "command", inputs.size_of(feature), command_seconds(*arguments))


def through_window(folder: Path, inputs: Inputs) -> None:
    from traylab.views.application import start

    window = start(folder)
    bench = window.bench

    def timed(
        feature: str, act: Callable[[], object], shown: Callable[[], bool] = lambda: True
    ) -> None:
        def over() -> bool:
            grade = window.desk.workspaces.get("grade")
            return not (bench.busy or (grade and grade.session.busy)) and shown()

        row(feature, "window", inputs.size_of(feature), *in_window(act, over))

    def failed(text: str, _details: object) -> None:
        click.echo(text, err=True)
        os._exit(1)

    bench.warned.connect(failed)
    in_window(lambda: None, lambda: bench.has_project and not bench.busy)
    # The answers that a person would give to the system's dialogs and viewer.
    with (
        patch("PySide6.QtGui.QDesktopServices.openUrl"),
        patch("PySide6.QtWidgets.QFileDialog.getSaveFileName") as target,
        patch("PySide6.QtWidgets.QFileDialog.getExistingDirectory") as chosen,
    ):
        target.return_value = str(folder.parent / "table.xlsx"), ""
        chosen.return_value = str(inputs.folder / "batch")
        for actions in (one_lot, many_lots, enhancing):
            actions(window, inputs, timed)
    window.close()


def one_lot(window: Any, inputs: Inputs, timed: Callable[..., None]) -> None:
    timed("open Grade", window.desk.rail_actions["grade"].trigger)
    grade, scale = window.desk.workspace, given_scale(1)
    timed("grade a photo", lambda: grade.take_files([inputs.folder / "tray.jpg"]))
    timed("correct a piece", lambda: grade.page.checking.give(1))
    scaled = partial(edits.set_scale, digest=grade.session.lot.trays[0].digest, scale=scale)
    timed("set the scale", lambda: grade.session.edit(scaled))
    timed("XLSX report", grade.flows.save_report)
    timed("PDF report", grade.page.print_report)
    timed("open Rules", grade.flows.edit_rules)
    dialog().reject()
    timed("open a past lot", lambda: grade.open_lot(grade.session.lot.id))


def many_lots(window: Any, inputs: Inputs, timed: Callable[..., None]) -> None:
    grade = window.desk.workspace
    timed("list past lots", lambda: grade.tabs.setCurrentWidget(grade.history))
    timed("export lots", grade.history.export)
    timed("search lots", lambda: grade.history.search.setText("Farm 3"))
    grade.flows.grade_folder(grade.history.show_batch)
    timed("grade a folder", dialog().accept)
    timed("read a queue", lambda: grade.take_files([inputs.folder / "queue.csv"]))
    timed("next lot", grade.next_lot)


def enhancing(window: Any, inputs: Inputs, timed: Callable[..., None]) -> None:
    from traylab.sources.simulated_camera import SimulatedCamera

    def exact() -> bool:
        answer = desk.name == "enhance" and desk.workspace.compare.view.answer
        return bool(answer and answer.rendering.exact) and answer.request.preset == preset

    desk, preset = window.desk, PAPER
    in_window(lambda: window.bench.show_photo(1), lambda: not window.bench.busy)
    timed("open Enhance", desk.rail_actions["enhance"].trigger, exact)
    preset = replace(PAPER, wavelet_gain=1)
    timed("enhance a photo", lambda: desk.workspace.set_preset(preset), exact)
    desk.workspace.enhance_folder()
    dialog().source.setText(str(inputs.folder / "tray.jpg"))
    dialog().target.setText(str(window.bench.project.folder.parent))
    timed("enhance into a file", dialog().accept)
    timed("check a preset", desk.workspace.trial.check)
    assert desk.workspace.trial.found
    window.bench.go_to("label")
    desk.source.setCurrentIndex(1)
    camera, arrived = desk.source.camera.camera, []
    window.bench.photo_arrived.connect(arrived.append)
    camera.start(SimulatedCamera(), {"resolution": inputs.camera})
    in_window(lambda: None, lambda: camera.live)
    captured = in_window(window.bench.capture_requested.emit, lambda: arrived)
    row("capture", "window", inputs.size_of("capture"), *captured)


def dialog() -> Any:
    from PySide6.QtWidgets import QApplication

    return QApplication.activeModalWidget()


if __name__ == "__main__":
    main()

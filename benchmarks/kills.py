"""Kills TrayLab at random moments of its work, and checks what is left. Not for Windows.

python benchmarks/kills.py [editing] [importing] [grading] [training] [--seed N] [--json]

Each kind of work is first done undisturbed, noting what the project holds after every step. A
killed copy must then hold the last step that it acknowledged, or the one after it, and no more.
"""

import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

import click
from kills_work import LOTS, WORK, grading, importing
from simulated_lots import trained_project

from traylab.cli.common import table
from traylab.core.files import write_bytes
from traylab.formats import voc
from traylab.formats.labels import LabelledPhoto
from traylab.grading import store
from traylab.grading.reports.issuing import report_file
from traylab.imaging.photos import write_photo
from traylab.imaging.render import render_tray
from traylab.inference.model import load_model
from traylab.project.lots import reports_of, search_lots
from traylab.project.project import Project
from traylab.runs.frozen import RunFiles
from traylab.runs.manage import list_runs

KILLS = {"editing": 35, "importing": 25, "grading": 30, "training": 10}
IMPORTED_PHOTOS = 200
TRAIN = (sys.executable, "-m", "traylab", "train")
TINY_RUN = ("--epochs", "4", "--size", "32", "--batch", "16")
COLUMNS = ("kills", "inside a transaction", "with a checkpoint", "failures")
Kill = dict[str, bool]


@click.command(help=__doc__)
@click.argument("kinds", nargs=-1, type=click.Choice(list(KILLS)))
@click.option("--seed", default=0)
@click.option("--kills", type=int, help="So many of each kind, in place of 100 in all.")
@click.option("--json", "as_json", is_flag=True)
def main(kinds: tuple[str, ...], seed: int, kills: int | None, as_json: bool) -> None:
    counts: dict[str, Counter[str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(TRAYLAB_HOME=folder, TRAYLAB_LANGUAGE="en")
        make_inputs(work := Path(folder).resolve())
        for kind in kinds or KILLS:
            dice, counts[kind] = random.Random(f"{seed} {kind}"), Counter()
            endless = training_kills(work, dice) if kind == "training" else steps(kind, work, dice)
            for kill in islice(endless, kills or KILLS[kind]):
                counts[kind].update({"kills": 1, **kill})
    rows = {kind: {name: int(found[name]) for name in COLUMNS} for kind, found in counts.items()}
    text = table(["", *COLUMNS], [(kind, *row.values()) for kind, row in rows.items()])
    click.echo(json.dumps(rows) if as_json else text)
    sys.exit(any(row["failures"] for row in rows.values()))


def make_inputs(work: Path) -> None:
    trained_project(work / "pristine", (480, 360), 30)
    for number in range(LOTS):
        tray = render_tray(10 + number, size=(480, 360), count=30)
        write_photo(work / f"tray-{number}.jpg", tray.rgb)
    names = [f"{number}.jpg" for number in range(IMPORTED_PHOTOS)]
    for name in names:
        write_bytes(work / "labelled" / name, (work / f"tray-{LOTS - 1}.jpg").read_bytes())
    labelled = [LabelledPhoto(name, 480, 360, tray.pieces) for name in names]
    for name, text in voc.files(labelled, []):
        if name.endswith(".xml"):
            (work / "labelled" / Path(name).name).write_text(text)


def steps(kind: str, work: Path, dice: random.Random) -> Iterator[Kill]:
    with Project.open(fresh_copy(work)) as project:
        states = [contents(project)]
        WORK[kind](project, work, lambda: states.append(contents(project)))
    command = [sys.executable, Path(__file__).with_name("kills_work.py"), kind]
    with start(*command, fresh_copy(work), work) as child:
        moments = [time.monotonic() for _line in child.stdout]
    while True:
        # Half by the clock and half by the step, or the short steps would never be hit.
        lengths = [moments[n + 1] - moments[n] for n in range(len(states) - 1)]
        (step,) = dice.choices(range(len(lengths)), dice.choice([lengths, None]))
        with start(*command, folder := fresh_copy(work), work) as child:
            lines = [child.stdout.readline() for _line in range(step + 1)]
            kill_after(child, dice.random() * lengths[step])
            lines += child.stdout.readlines()
        if "finished\n" not in lines:
            done = lines.count("step\n")
            kill = {"inside a transaction": (folder / "project.sqlite-journal").exists()}
            fault = damage(folder) or loss(kind, folder, states[done : done + 2], states[-1])
            yield kill | judged(f"{kind}, after step {done}", fault or unexpected_end(child))


def loss(kind: str, folder: Path, allowed: list[object], final: object) -> str:
    with Project.open(folder) as project:
        if contents(project) not in allowed:
            return "the project holds neither the last acknowledged step nor the next"
        if kind == "importing":
            importing(project, folder.parent, lambda: None)
            return "" if contents(project) == final else "repeating the import gave another result"
        if kind == "grading":
            before = len(search_lots(project))
            grading(project, folder.parent, lambda: None)
            return "" if len(search_lots(project)) == before + LOTS else "grading can't go on"
    return ""


def training_kills(work: Path, dice: random.Random) -> Iterator[Kill]:
    """At any moment from the training process's first photo read to the model being kept."""
    with start(*TRAIN, fresh_copy(work), *TINY_RUN) as child:
        began = wait_for_reading(child)
        length = max(time.monotonic() for _line in child.stdout) - began
    with Project.open(work / "pristine") as project:
        labels = contents(project)
    while True:
        with start(*TRAIN, folder := fresh_copy(work), *TINY_RUN) as child:
            wait_for_reading(child)
            kill_after(child, dice.random() * length)
        kill = {
            "inside a transaction": (folder / "project.sqlite-journal").exists(),
            "with a checkpoint": RunFiles(folder, 1).checkpoint.exists(),
        }
        fault = damage(folder)
        with Project.open(folder) as project:
            if list_runs(project)[0].state != "done":
                fault = fault or unexpected_end(child) or failure_to_resume(project, labels)
                yield kill | judged("training", fault)


def failure_to_resume(project: Project, labels: object) -> str:
    if (state := list_runs(project)[0].state) != "interrupted":
        return f"the run is listed as {state}"
    command = [*TRAIN, project.folder, "--resume", "1"]
    if (resumed := subprocess.run(command, capture_output=True, text=True)).returncode:
        return f"the run does not resume: {resumed.stderr}"
    (run,) = list_runs(project)
    if run.facts["examples_seen"] != int(TINY_RUN[1]) * run.facts["train_pieces"]:
        return "the resumed run did not make up its epochs"
    load_model(run.model)
    return "" if contents(project) == labels else "the labels have changed"


def wait_for_reading(child: subprocess.Popen[str]) -> float:
    next(line for line in child.stdout if "Reading photos" in line)
    return time.monotonic()


def start(*command: object) -> subprocess.Popen[str]:
    """In a process group of its own, which a kill takes whole."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen([*map(str, command)], text=True, start_new_session=True, **streams)


def kill_after(child: subprocess.Popen[str], seconds: float) -> None:
    time.sleep(seconds)
    with suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)


def unexpected_end(child: subprocess.Popen[str]) -> str:
    return "" if child.returncode == -signal.SIGKILL else f"it ended with {child.returncode}"


def judged(where: str, fault: str) -> Kill:
    if fault:
        click.echo(f"{where}: {fault}", err=True)
    return {"failures": bool(fault)}


def fresh_copy(work: Path) -> Path:
    shutil.rmtree(work / "copy", ignore_errors=True)
    return shutil.copytree(work / "pristine", work / "copy")


def damage(folder: Path) -> str:
    with closing(sqlite3.connect(folder / "project.sqlite")) as database:
        faults = [row for row in database.execute("PRAGMA integrity_check") if row != ("ok",)]
        faults += database.execute("PRAGMA foreign_key_check")
    return f"the database is damaged: {faults}" if faults else ""


def contents(project: Project) -> object:
    """All that a user would miss. A report counts only with its whole PDF."""
    photos = [(photo.id, photo.path.name, photo.state) for photo in project.photos()]
    lots = [
        (
            entry.name,
            entry.summary["counts"],
            [piece.checked for piece in store.load(project, entry.id).pieces],
            [
                (report.number, b"%%EOF" in report_file(project, report).read_bytes())
                for report in reports_of(project, entry.id)
            ],
        )
        for entry in search_lots(project)
    ]
    return project.classes(), photos, project.pieces_where(), lots


if __name__ == "__main__":
    main()

"""Training, models and studies, at the usual size or ten times it. One JSON line a measure.

python benchmarks/scale_training.py WORK [--times 10]

A network's run is given 15 seconds at either size, so its row shows how well it keeps to them.
"""

import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
from rendered_projects import PIECES_A_TRAY, rendered_project
from stopwatch import command_seconds, in_window, row, seconds

from traylab.imaging.photos import PhotoFile, write_photo
from traylab.imaging.render import render_tray
from traylab.inference.model import load_model
from traylab.inference.model_file import read_info, write_info
from traylab.project.project import Project
from traylab.project.thinning import compare_photos
from traylab.runs.evaluate import evaluate
from traylab.runs.execute import train
from traylab.runs.settings import RunSettings
from traylab.studies.planning import plan_study, start_study
from traylab.studies.request import Request
from traylab.studies.running import run_study

PHOTOS, PIECES, MINUTES = 40, 500, 0.25
TRAINED = {"instant": "instant", "a classifier": "ju-litemobileatt", "a detector": "imp-yolov8"}


@click.command(help=__doc__)
@click.argument("work", type=click.Path(path_type=Path, resolve_path=True))
@click.option("--times", default=1)
def main(work: Path, times: int) -> None:
    made = rendered_project(work, PHOTOS * times)
    size = f"{PHOTOS * times * PIECES_A_TRAY:,} pieces"
    with tempfile.TemporaryDirectory(dir=work) as home:
        os.environ["TRAYLAB_HOME"] = home
        # Each interface gets a copy of its own, so none finds another's cache.
        copy = partial(shutil.copytree, made)
        models = through_python(copy(Path(home, "python")), size)
        through_commands(copy(Path(home, "command")), size, models)
        predicting(work, PIECES * times, models)
        through_window(copy(Path(home, "window")), size)


def through_python(folder: Path, size: str) -> dict[str, Path]:
    def timed(feature: str, work: Callable[[], object]) -> None:
        row(feature, "python", size, seconds(work, 1))

    runs = []
    with Project.open(folder) as project:
        for title, model in (TRAINED | {"the similarity filter": "siamese-vgg"}).items():
            settings = RunSettings(model, minutes=MINUTES)
            timed(f"train {title}", lambda s=settings: runs.append(train(project, s)[0]))
        models = {title: run.model for title, run in zip(TRAINED, runs, strict=False)}
        # Or it would be scored only on the photos that it has not learnt from.
        classifier = models["a classifier"]
        write_info(classifier, replace(read_info(classifier), trained_on=()))
        timed("evaluate", lambda: evaluate(load_model(classifier), project))
        timed("thin", lambda: compare_photos(project).likes(0.9))
        plan = plan_study(project, Request("kfold", ["instant"]))
        timed("five folds of instant", lambda: run_study(project, start_study(project, plan).id))
    return models | {"filter": runs[-1].model}


def through_commands(folder: Path, size: str, models: dict[str, Path]) -> None:
    commands = {
        "train instant": ("train", folder, "--model", "instant"),
        "train a classifier": ("train", folder, "--minutes", MINUTES),
        "evaluate": ("evaluate", models["a classifier"], folder),
        "thin": ("thin", folder, "--model", models["filter"]),
        "five folds of instant": ("study", folder, "kfold", "--model", "instant"),
    }
    for feature, arguments in commands.items():
        row(feature, "command", size, command_seconds(*arguments))


def predicting(work: Path, pieces: int, models: dict[str, Path]) -> None:
    """Pieces keep the size that they had in training, so the photo grows with their number."""
    path, grown = work / f"tray-of-{pieces}.jpg", (pieces / PIECES_A_TRAY) ** 0.5
    if not path.exists():
        canvas = round(800 * grown), round(600 * grown)
        write_photo(path, render_tray(9, size=canvas, count=pieces).rgb)
    for title in TRAINED:
        feature, size = f"predict with {title}", f"{pieces:,} pieces"
        model = load_model(models[title])
        row(feature, "python", size, seconds(lambda m=model: m.predict_file(PhotoFile(path)), 3))
        row(feature, "command", size, command_seconds("predict", models[title], path))


def through_window(folder: Path, size: str) -> None:
    from traylab.views.application import start

    window = start(folder)
    bench, warnings = window.bench, list[str]()
    bench.warned.connect(lambda text, _details: warnings.append(text))

    def timed(feature: str, act: Callable[[], object]) -> None:
        row(feature, "window", size, *in_window(act, lambda: not bench.busy))
        assert not warnings, warnings

    in_window(lambda: None, lambda: bench.has_project and not bench.busy)
    timed("open Train", window.desk.rail_actions["train"].trigger)
    workspace = window.desk.workspace
    for title, model in TRAINED.items():
        workspace.setup.cards.choose(model)
        workspace.setup.minutes.setValue(MINUTES)
        timed(f"train {title}", workspace.start)
    timed("open Studies", lambda: workspace.tabs.setCurrentIndex(1))
    plan = plan_study(bench.project, Request("kfold", ["instant"]))
    timed("five folds of instant", lambda: workspace.studies.start(plan, ""))
    window.close()


if __name__ == "__main__":
    main()

"""Classifier benchmarks, through the product. Every result is one JSON line, printed as it ends.

python benchmarks/classifiers.py accuracy WORK [--model NAME]... [--data SET]... [--minutes 3]
python benchmarks/classifiers.py speed [--size 224] [--batch 1]
python benchmarks/classifiers.py pieces MODEL.onnx
python benchmarks/classifiers.py memory WORK
"""

import json
import re
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
from rendered_projects import PIECES_A_TRAY, rendered_project
from stopwatch import median_seconds

from traylab.core.groups import Grouping
from traylab.core.photos import Photo
from traylab.imaging.render import render_tray
from traylab.inference.model import load_model
from traylab.inference.runtime import Session, in_parallel
from traylab.project.importing import ImportOptions, import_photos
from traylab.project.project import Project
from traylab.project.splits import set_grouping
from traylab.runs.catalogue import entry_named

NETWORKS = ("ju-litemobileatt", "rj-tinyvit", "lsh-coatnet", "improved-alexnet")
SETS = ("coffee-trays", "rice-varieties", "green-coffee-good-bad")
FOLDER = click.Path(path_type=Path, resolve_path=True)

work_argument = click.argument("work", type=FOLDER)
models_option = click.option("--model", "models", multiple=True, default=NETWORKS)
sets_option = click.option("--data", "sets", multiple=True, default=SETS, type=click.Choice(SETS))
photos_option = click.option(
    "--photos", type=FOLDER, default=Path(__file__).parents[2] / "shared" / "data"
)
json_option = click.option("--json", is_flag=True, expose_value=False, help="Always on.")


@click.group(help=__doc__)
def main() -> None:
    pass


def report(**values: Any) -> None:
    rounded = {k: round(v, 4) if isinstance(v, float) else v for k, v in values.items()}
    print(json.dumps(rounded, default=str), flush=True)


def test_photos(name: str, photos: list[Photo]) -> list[Photo]:
    if name == "coffee-trays":
        return [photo for photo in photos if photo.path.name.startswith(("20190403", "20201103"))]
    if name == "green-coffee-good-bad":
        return [photo for photo in photos if int(photo.path.name.split(".")[1]) % 5 == 0]
    folders: dict[Path, list[Photo]] = {}
    for photo in sorted(photos, key=lambda photo: photo.path.name):
        folders.setdefault(photo.path.parent, []).append(photo)
    return [photo for own in folders.values() for photo in own[len(own) * 4 // 5 :]]


def built(work: Path, name: str, source: Path) -> tuple[Path, Path]:
    """The set's project and its list of test photos, made the first time they are asked for."""
    folder, split = work / name, work / f"{name}.csv"
    if split.exists():
        return folder, split
    with Project.open_or_create(folder) as project:
        if name == "coffee-trays":
            import_photos(project, [source / name / "images"], source / name / "derived_voc")
        else:
            import_photos(project, [source / name], options=ImportOptions(sorting="single"))
        if name == "green-coffee-good-bad":
            set_grouping(project, Grouping("name", r"^([^.]+\.\d+)"))
        tested = test_photos(name, project.photos())
    split.write_text("".join(f"{p.path.parent.name}/{p.path.name},test\n" for p in tested))
    return folder, split


def train_command(folder: Path, *options: object) -> list[str]:
    return [sys.executable, "-m", "traylab", "train", str(folder), *map(str, options), "--json"]


@main.command(help="Import the sets into WORK.")
@work_argument
@sets_option
@photos_option
def build(work: Path, sets: tuple[str, ...], photos: Path) -> None:
    for name in sets:
        report(data=name, project=built(work, name, photos)[0])


@main.command(
    help="Train on each set and score its test part. Other options go to `traylab train`.",
    context_settings={"ignore_unknown_options": True},
)
@work_argument
@models_option
@sets_option
@photos_option
@json_option
@click.option("--recipe", default="quick")
@click.option("--minutes", default=3.0)
@click.argument("more", nargs=-1, type=click.UNPROCESSED)
def accuracy(
    work: Path, models: tuple[str, ...], sets: tuple[str, ...], photos: Path, **run: Any
) -> None:
    more = run.pop("more")
    for name in sets:
        folder, split = built(work, name, photos)
        for model in models:
            options = "--model", model, "--recipe", run["recipe"], "--minutes", run["minutes"]
            began = time.monotonic()
            command = train_command(folder, *options, "--split", split, *more)
            done = subprocess.run(command, capture_output=True, text=True)
            document = json.loads(done.stdout or "{}")
            if "scores" not in document:
                report(data=name, network=model, error=done.stderr[-500:])
                continue
            scores = {
                key: document["scores"].get(key) for key in ("accuracy", "network_alone", "pieces")
            }
            facts = {k: document["facts"].get(k) for k in ("size", "examples_per_second")}
            took, file = time.monotonic() - began, document["model"]
            report(data=name, network=model, **run, **scores, **facts, seconds=took, model=file)


@main.command(help="TrayLab's runtime on 32 crops, against eager PyTorch at each batch size.")
@models_option
@json_option
@click.option("--size", default=224)
@click.option("--batch", "batches", multiple=True, default=(1, 16))
def speed(models: tuple[str, ...], size: int, batches: tuple[int, ...]) -> None:
    import torch

    from traylab.training.classifier import Classifier, build_network
    from traylab.training.export import export

    crops = np.random.default_rng(0).integers(256, size=(32, size, size, 3), dtype=np.uint8)
    for model in models:
        network = build_network(entry_named(model), 6, size).eval()
        eager = {}
        with torch.inference_mode():
            for batch in batches:
                call = partial(network, torch.rand(batch, 3, size, size))
                eager[batch] = 1000 * median_seconds(call) / batch
        session = Session(export(Classifier(network), crops, "crops", ("logits", "features")))
        as_in_grading = partial(in_parallel, session.run, session.batches(crops))
        ours = 1000 * median_seconds(as_in_grading) / len(crops)
        times = {f"eager_ms_batch_{batch}": ms for batch, ms in eager.items()}
        ratios = {f"ratio_batch_{batch}": ms / ours for batch, ms in eager.items()}
        report(network=model, size=size, traylab_ms=ours, **times, **ratios)


@main.command(help="Pieces a second on a rendered 12 MP tray of 400, cropping included.")
@click.argument("model", type=FOLDER)
@json_option
def pieces(model: Path) -> None:
    tray, loaded = render_tray(1, size=(4000, 3000), count=400), load_model(model)
    seconds = median_seconds(lambda: loaded.classify(tray.rgb, tray.pieces), budget=3)
    rate = len(tray.pieces) / seconds
    report(network=loaded.info.name, size=loaded.info.crop.size, pieces_per_second=rate)


def peak_megabytes(pid: int) -> dict[int, float]:
    """Of a process and each of its children, from Linux's /proc."""
    try:
        found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return {}
    peaks = {pid: int(found[1]) / 1024} if found else {}
    for child in " ".join(lists).split():
        peaks |= peak_megabytes(int(child))
    return peaks


@main.command(help="Peak resident memory of the command and its training process together.")
@work_argument
@json_option
@click.option("--crops", default=26_000)
@click.option("--model", default=NETWORKS[0])
@click.option("--recipe", default="quick")
@click.option("--minutes", default=0.5)
def memory(work: Path, crops: int, model: str, recipe: str, minutes: float) -> None:
    folder = rendered_project(work, crops // PIECES_A_TRAY)
    command = train_command(folder, "--model", model, "--recipe", recipe, "--minutes", minutes)
    peaks: dict[int, float] = {}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peaks |= peak_megabytes(process.pid)
            time.sleep(0.1)
    total = sum(peaks.values())
    report(network=model, recipe=recipe, crops=crops, peak_mb=total, status=process.returncode)


if __name__ == "__main__":
    main()

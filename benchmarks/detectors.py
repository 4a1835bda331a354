"""Detector benchmarks, through the product. Every result is one JSON line.

python benchmarks/detectors.py accuracy WORK --data SET --minutes 5
python benchmarks/detectors.py peer WORK --minutes 5 --peer-path FOLDER
python benchmarks/detectors.py speed WORK --peer-path FOLDER

Ultralytics is AGPL, so it stays out of TrayLab's environment: name an interpreter that has it
(--peer-python), or a folder that it was installed into with pip's --target (--peer-path).
"""

import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np
from classifiers import (
    FOLDER,
    json_option,
    photos_option,
    report,
    train_command,
    work_argument,
)
from rendered_projects import write_yolo
from stopwatch import median_seconds

from traylab.core.average_precision import Detections
from traylab.core.boxes import match
from traylab.core.groups import Grouping
from traylab.core.pieces import boxes_of
from traylab.imaging.photos import PhotoFile, write_photo
from traylab.imaging.render import render_tray
from traylab.inference.model import Model, load_model
from traylab.project.importing import import_photos
from traylab.project.project import Project
from traylab.project.splits import set_grouping, set_split
from traylab.runs.detection_scoring import Tally, Truth, done_photos

# Each set's folder of photos, how its photos are grouped, and how its test photos' names begin.
SETS = {
    "coffee-trays": ("images", Grouping(), ("20190403", "20201103")),
    "pistachio-conveyor": ("pesteh_set_images", Grouping("name", "^[^_]+"), ("70-20_", "v2_")),
    "rendered-star-anise": ("", Grouping("photo"), ("unseen",)),
}
RENDERED = {"seen": range(60), "unseen": range(1000, 1020)}
SHOWN = ("map50", "map50_95", "box_f1", "count_error", "found_with_right_class", "pieces")
PEER = Path(__file__).with_name("detectors_peer.py")

python_option = click.option("--peer-python", default=sys.executable)
path_option = click.option("--peer-path", type=FOLDER)
sets_option = click.option("--data", default="coffee-trays", type=click.Choice(list(SETS)))


@click.group(help=__doc__)
def main() -> None:
    pass


def built(work: Path, name: str, source: Path) -> Path:
    """The set's project, with its test photos marked, made the first time it is asked for."""
    folder, (images, grouping, tested) = work / name, SETS[name]
    if folder.exists():
        return folder
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    with Project.open_or_create(draft) as project:
        if images:
            import_photos(project, [source / name / images], source / name / "derived_voc")
        else:
            import_photos(project, [render(work / "rendered")])
        set_grouping(project, grouping)
        for split, wanted in (("train", False), ("test", True)):
            ids = [p.id for p in project.photos() if p.path.name.startswith(tested) == wanted]
            set_split(project, ids, split)
    return draft.rename(folder)


def render(folder: Path) -> Path:
    """Spread and touching trays on every ground, with YOLO labels."""
    from traylab.imaging.render import GROUNDS
    from traylab.imaging.render.anise import CLASSES

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "classes.txt").write_text("\n".join(CLASSES))
    for part, seeds in RENDERED.items():
        for seed in seeds:
            rng = np.random.default_rng(seed)
            looks = {
                "layout": str(rng.choice(["spread", "rows", "touching"])),
                "ground": str(rng.choice(GROUNDS)),
                "wear": rng.uniform(0, 0.4),
            }
            tray = render_tray(seed, count=int(rng.integers(25, 50)), **looks)
            write_photo(folder / f"{part}-{seed}.jpg", tray.rgb)
            labels = [CLASSES.index(piece.class_name) for piece in tray.pieces]
            size = tray.rgb.shape[1::-1]
            write_yolo(folder / f"{part}-{seed}.txt", boxes_of(tray.pieces), labels, size)
    return folder


@main.command(help="Import or render all the sets into WORK.")
@work_argument
@photos_option
def build(work: Path, photos: Path) -> None:
    for name in SETS:
        report(data=name, project=built(work, name, photos))


@main.command(
    help="Train on a set and score its test part. Other options go to `traylab train`.",
    context_settings={"ignore_unknown_options": True},
)
@work_argument
@sets_option
@photos_option
@json_option
@click.option("--model", default="imp-yolov8")
@click.option("--minutes", default=5.0)
@click.argument("more", nargs=-1, type=click.UNPROCESSED)
def accuracy(
    work: Path, data: str, photos: Path, model: str, minutes: float, more: tuple[str, ...]
) -> None:
    folder, began = built(work, data, photos), time.monotonic()
    command = train_command(folder, "--model", model, "--minutes", minutes, *more)
    done = subprocess.run(command, capture_output=True, text=True)
    document = json.loads(done.stdout or "{}")
    if "scores" not in document:
        raise click.ClickException(done.stderr[-2000:])
    report(
        data=data,
        network=model,
        minutes=minutes,
        **{key: document["scores"][key] for key in SHOWN},
        windows=document["facts"]["examples_seen"],
        seconds=time.monotonic() - began,
        model=document["model"],
    )


def ask_peer(work: Path, python: str, path: Path | None, *arguments: object) -> Any:
    import matplotlib

    home, answer = work / "peer", work / "peer" / "answer.json"
    (home / "Ultralytics").mkdir(parents=True, exist_ok=True)
    # It fetches this font unless one is there already.
    font = Path(matplotlib.get_data_path()) / "fonts" / "ttf" / "DejaVuSans.ttf"
    for folder in (home, home / "Ultralytics"):
        shutil.copyfile(font, folder / "Arial.ttf")
    own = {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "YOLO_CONFIG_DIR": str(home)}
    env = os.environ | own | {"PYTHONPATH": str(path or "")}
    command = [python, "-P", str(PEER), str(answer), *map(str, arguments)]
    subprocess.run(command, env=env, cwd=home, stdout=sys.stderr, check=True)
    return json.loads(answer.read_bytes())


@main.command(help="Train Ultralytics' YOLOv8n from scratch, and score it as ours is scored.")
@work_argument
@sets_option
@photos_option
@python_option
@path_option
@json_option
@click.option("--minutes", default=5.0)
def peer(
    work: Path, data: str, photos: Path, peer_python: str, peer_path: Path | None, minutes: float
) -> None:
    dataset = work / f"{data}-yolo"
    with Project.open(built(work, data, photos)) as project:
        classes, examples = [own.name for own in project.classes()], done_photos(project)
    tested = []
    for example in examples:
        photo, boxes = example.photo, boxes_of(example.pieces)
        truth = Truth(photo, boxes, np.array([classes.index(p.class_name) for p in example.pieces]))
        part = "test" if photo.split == "test" else "train"
        tested += [truth] * (part == "test")
        (dataset / part).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(photo.path, dataset / part / f"{photo.id}.jpg")
        write_yolo(
            dataset / part / f"{photo.id}.txt", boxes, truth.labels, (photo.width, photo.height)
        )
    listing = {"path": str(dataset), "train": "train", "val": "test", "names": classes}
    (dataset / "data.yaml").write_text(json.dumps(listing))
    answer = ask_peer(work, peer_python, peer_path, "train", dataset, minutes)
    tally = Tally(classes)
    for truth in tested:
        ranked, shown = (
            Detections(rows[:, :4], rows[:, 5].astype(int), rows[:, 4])
            for rows in (np.reshape(own, (-1, 6)) for own in answer["photos"][str(truth.photo.id)])
        )
        tally.add(truth, ranked, shown, match(shown.boxes, truth.boxes))
    scores = {key: tally.scores()[key] for key in SHOWN}
    own = {key: answer[key] for key in ("map50_by_its_own_count", "seconds")}
    report(data=data, network="ultralytics yolov8n", minutes=minutes, **scores, **own)


@main.command(help="File to boxes at 640 pixels, after `accuracy` and `peer` on coffee-trays.")
@work_argument
@python_option
@path_option
@json_option
@click.option("--model", type=FOLDER, help="By default the newest that `accuracy` made.")
def speed(work: Path, peer_python: str, peer_path: Path | None, model: Path | None) -> None:
    made = (work / "coffee-trays" / "models").glob("*.onnx")
    detector = load_model(model or max(made, key=lambda path: path.stat().st_mtime))
    # The same input size for both: the scale that suits the pieces is not sought.
    detector.sight = lambda photo: detector.sight_at(photo, 640 / max(photo.width, photo.height))
    paths = sorted((work / "coffee-trays-yolo" / "test").glob("*.jpg"))

    def ms_a_photo(model: Model) -> float:
        seconds = median_seconds(lambda: [model.predict_file(PhotoFile(p)) for p in paths], 5)
        return 1000 * seconds / len(paths)

    blended = ms_a_photo(detector)
    detector.info = replace(detector.info, blend=None)
    alone = ms_a_photo(detector)
    answer = ask_peer(work, peer_python, peer_path, "speed", work / "coffee-trays-yolo")
    theirs = 1000 * answer["seconds"] / len(paths)
    report(
        ultralytics_ms=theirs,
        network_ms=alone,
        network_times_as_fast=theirs / alone,
        blended_ms=blended,
        blended_times_as_fast=theirs / blended,
        ms_at_its_own_scale=ms_a_photo(load_model(detector.path)),
    )


if __name__ == "__main__":
    main()

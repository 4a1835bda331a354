"""Accuracy and speed of the `instant` classifier, and how well it tells strangers.

python benchmarks/instant.py [--photos DIR] [--json]
"""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
import cv2
import numpy as np
from stopwatch import seconds

from traylab.cli.common import table
from traylab.core.pieces import Piece
from traylab.imaging.balance import ground_colour
from traylab.imaging.photos import PhotoFile, read_photo, write_photo
from traylab.imaging.render import render_tray
from traylab.inference.instant import learn
from traylab.inference.model import Model, load_model
from traylab.inference.samples import Samples
from traylab.project.examples import examples
from traylab.project.features import gather_samples
from traylab.project.importing import ImportOptions, import_photos
from traylab.project.project import Project
from traylab.project.suggestions import suggest
from traylab.runs.evaluate import evaluate
from traylab.runs.instant import train_instant
from traylab.sources.folder import photo_paths

TEST_DAYS = ("20190403", "20201103")
DRAWS = 10
FEW = 20
CELL, CELLS = 56, (9, 13)
Row = tuple[str, float, str]


@click.command(help=__doc__)
@click.option(
    "--photos",
    type=click.Path(exists=True, path_type=Path, resolve_path=True),
    default=Path(__file__).parents[2] / "shared" / "data",
)
@click.option("--json", "as_json", is_flag=True)
def main(photos: Path, as_json: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder).resolve()
        rows = [*coffee(photos / "coffee-trays", work), *rice(photos / "rice-varieties", work)]
    if as_json:
        click.echo(json.dumps({name: round(value, 4) for name, value, _target in rows}))
    else:
        click.echo(table(["Measure", "Value", "Target"], [(n, f"{v:.3f}", t) for n, v, t in rows]))


def coffee(data: Path, work: Path) -> Iterator[Row]:
    paths = photo_paths([data / "images"], [])
    classes = sorted({path.parent.name for path in paths})
    with (
        Project.create(work / "train", classes=classes) as train,
        Project.create(work / "test", classes=classes) as test,
        Project.create(work / "mixed", classes=classes) as mixed,
    ):
        for project in (train, test):
            own = [path for path in paths if path.name.startswith(TEST_DAYS) == (project is test)]
            import_photos(project, own, data / "derived_voc")
        for day in TEST_DAYS:
            paste_trays(test, day, mixed)
        yield "coffee_first_learning_s", seconds(lambda: samples(train), 1), ""
        model = load_model(train_instant(train))
        for name, project in (("coffee", test), ("mixed", mixed)):
            yield f"{name}_from_all", evaluate(model, project).scores["accuracy"], ">= 0.68"
            yield f"{name}_from_20", from_few(samples(train), samples(project)), ">= 0.60"
        yield from strangers(model, test)
        yield from speeds(train, model)


def rice(data: Path, work: Path) -> Iterator[Row]:
    folders = sorted(path for path in data.iterdir() if path.is_dir())
    listed = [sorted(folder.iterdir()) for folder in folders]
    parts = []
    for name, rows in (("rice-train", slice(0, 320, 5)), ("rice-test", slice(320, None))):
        with Project.create(work / name, classes=[folder.name for folder in folders]) as project:
            paths = [path for own in listed for path in own[rows]]
            import_photos(project, paths, None, ImportOptions(sorting="single"))
            parts.append(samples(project))
    yield "rice_from_20", from_few(*parts), ">= 0.97"


def samples(project: Project) -> Samples:
    index = {known.name: known.position for known in project.classes()}
    return gather_samples(project, examples(project), index, [])


def from_few(train: Samples, test: Samples) -> float:
    """Mean accuracy over seeded draws of `FEW` examples a class."""
    random, classes, accuracies = np.random.default_rng(0), train.labels.max() + 1, []
    for _draw in range(DRAWS):
        rows = [random.permutation(np.flatnonzero(train.labels == k))[:FEW] for k in range(classes)]
        instant = learn(train[np.concatenate(rows)], classes)
        logits = instant.discriminant.logits(test.features) / instant.temperature
        accuracies.append(
            np.mean(test.with_sizes(instant.size_cue, logits).argmax(1) == test.labels)
        )
    return float(np.mean(accuracies))


def paste_trays(source: Project, day: str, target: Project) -> None:
    """One day's beans, cut along their published outlines and shuffled onto that day's paper."""
    beans, grounds = [], []
    for photo in (photo for photo in source.photos() if photo.path.name.startswith(day)):
        rgb = read_photo(photo.path)
        grounds.append(ground_colour(rgb, [piece.box for piece in source.pieces(photo.id)]))
        for bean in json.loads(photo.path.with_suffix(".json").read_text()):
            points = np.round(bean["points"]).astype(np.int32).clip(0)
            x, y, wide, tall = cv2.boundingRect(points)
            patch = rgb[y : y + tall, x : x + wide][:CELL, :CELL]
            mask = cv2.fillPoly(np.zeros(patch.shape[:2], np.uint8), [points - (x, y)], 1)
            beans.append((patch, mask, bean["label"]))
    order = np.random.default_rng(0).permutation(len(beans))
    for number, own in enumerate(np.array_split(order, -(-len(beans) // np.prod(CELLS)))):
        tray = np.full((CELLS[1] * CELL + 20, CELLS[0] * CELL + 20, 3), np.median(grounds, 0), "u1")
        pieces = []
        for place, (patch, mask, name) in enumerate(beans[row] for row in own):
            y, x = (10 + CELL * step for step in divmod(place, CELLS[0]))
            tall, wide = mask.shape
            np.copyto(tray[y : y + tall, x : x + wide], patch, where=mask[..., None] > 0)
            pieces.append(Piece((x, y, x + wide, y + tall), name, confirmed=True))
        add_photo(target, f"{day}-{number}.png", tray, pieces)


def add_photo(project: Project, name: str, rgb: np.ndarray, pieces: list[Piece]) -> int:
    write_photo(project.folder / name, rgb)
    with project.edit() as edit:
        (photo_id,) = edit.add_photos([PhotoFile(project.folder / name).facts()])
        edit.add_pieces(photo_id, pieces)
    return photo_id


def strangers(model: Model, test: Project) -> Iterator[Row]:
    """Test beans should pass. Rendered things, pasted among them at their size, should not."""
    trays = [(read_photo(e.photo.path), e.pieces) for e in examples(test)]
    flagged = np.concatenate([model.classify(*tray).unknown for tray in trays])
    yield "unknown_among_test_beans", flagged.mean(), "low"
    for thing in ("stone", "coin", "twig", "goji", "star anise", "bean", "peanut"):
        found = []
        for seed, (rgb, pieces) in enumerate(trays[::2]):
            size = rgb.shape[1], 100
            paper = np.full((*size[::-1], 3), ground_colour(rgb, [p.box for p in pieces]), np.uint8)
            strip = render_tray(seed, size=size, count=4, produce=thing, ground=paper, length=36)
            lowered = [Piece(tuple(np.add(p.box, (0, 100, 0, 100)))) for p in pieces]
            readings = model.classify(np.vstack([strip.rgb, rgb]), strip.pieces + lowered)
            found += readings.unknown[: len(strip.pieces)].tolist()
        yield f"unknown_among_{thing.replace(' ', '_')}", np.mean(found), "high"


def speeds(project: Project, model: Model) -> Iterator[Row]:
    tray = render_tray(0, size=(2000, 1500), count=400, produce="coffee")
    pieces = [Piece(tuple(2 * edge for edge in piece.box)) for piece in tray.pieces]
    photo_id = add_photo(project, "large.jpg", cv2.resize(tray.rgb, (4000, 3000)), pieces)
    file = PhotoFile(project.folder / "large.jpg")
    yield "classify_400_on_12_mp_s", seconds(lambda: model.classify_file(file, pieces)), ""
    unconfirmed = project.pieces(photo_id)

    def confirm_and_suggest() -> None:
        with project.edit() as edit:
            edit.replace_pieces([replace(unconfirmed.pop(), class_name="sadio", confirmed=True)])
        suggest(project, [photo_id])

    yield "learn_and_suggest_400_s", seconds(confirm_and_suggest), "< 1"


if __name__ == "__main__":
    main()

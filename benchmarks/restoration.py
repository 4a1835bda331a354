"""A generator against bicubic enlargement, and a detector with and without it, on unseen photos.

python benchmarks/restoration.py WORK [--minutes 3] [--data SET] [--detector MODEL.onnx] [--json]

The detector must have been trained on the same set's training part. `--generator` reuses a
generator instead of training one.
"""

import json
import shutil
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
from classifiers import FOLDER, built, photos_option, test_photos, work_argument

from traylab.cli.common import table
from traylab.core.pieces import boxes_of
from traylab.imaging.blur_gate import BLURRED_ABOVE, blur
from traylab.imaging.degrade import defocused, shaken
from traylab.imaging.photos import PhotoFile, read_photo, write_photo
from traylab.inference.cascade import Cascade, join
from traylab.inference.restorer import DEFAULT_MODE, open_restorer
from traylab.project.examples import PhotoExamples
from traylab.project.project import Project
from traylab.runs.detection_scoring import Truth, done_photos, score_detector
from traylab.runs.execute import train
from traylab.runs.restoration import score_crops, scored_crops
from traylab.runs.settings import RunSettings

BLURS = {
    "defocus, radius 4": partial(defocused, radius=4),
    "shake, 12 px": partial(shaken, length=12, angle=0.6),
}
SENSOR_NOISE = 1.0


@click.command(help=__doc__)
@work_argument
@photos_option
@click.option(
    "--data", default="coffee-trays", type=click.Choice(["coffee-trays", "green-coffee-good-bad"])
)
@click.option("--minutes", default=3.0)
@click.option("--generator", type=FOLDER)
@click.option("--detector", type=FOLDER)
@click.option("--crops", default=128)
@click.option("--most", default=1000, help="At most this many test photos.")
@click.option("--json", "as_json", is_flag=True)
def main(
    work: Path,
    photos: Path,
    data: str,
    minutes: float,
    generator: Path | None,
    detector: Path | None,
    crops: int,
    most: int,
    as_json: bool,
) -> None:
    folder, split = built(work, data, photos)
    result: dict[str, Any] = {"data": data}
    with Project.open(folder) as project:
        if not generator:
            run, _problems = train(project, RunSettings("srgan", minutes=minutes, split=str(split)))
            generator, result["seconds"] = run.model, run.seconds
            result["crops_learnt"] = run.facts["examples_seen"]
        assert generator
        tested = {photo.id for photo in test_photos(data, project.photos())}
        found = done_photos(project)
    unseen = [example for example in found if example.photo.id in tested][:most]
    result |= {"generator": generator, "pictures": picture_scores(generator, unseen, crops)}
    if detector:
        learnt = [read_photo(e.photo.path) for e in found if e.photo.id not in tested]
        limit = max(BLURRED_ABOVE, float(np.quantile(list(map(blur, learnt)), 0.9)))
        cascade = Path(shutil.copyfile(detector, work / "cascade.onnx"))
        join(cascade, generator, DEFAULT_MODE, limit)
        result["detection"] = detection_scores(cascade, unseen, work)
    print(json.dumps(result, default=str) if as_json else as_text(result))


def picture_scores(generator: Path, unseen: list[PhotoExamples], count: int) -> dict[str, Any]:
    chosen = unseen[:: -(-len(unseen) // count)]
    each = -(-count // len(chosen))
    crops = [scored_crops(PhotoFile(e.photo.path), boxes_of(e.pieces), each) for e in chosen]
    return score_crops(open_restorer(generator), np.concatenate(crops))


def detection_scores(path: Path, unseen: list[PhotoExamples], work: Path) -> list[dict[str, Any]]:
    models = {mode: Cascade(path, mode) for mode in ("never", "auto", "always")}
    classes, rows = models["never"].info.classes, []
    if {e.photo.digest for e in unseen} & set(models["never"].info.trained_on):
        raise click.ClickException("The detector has learnt from these test photos.")
    for condition in ("sharp", *BLURS):
        truths = [degraded(example, condition, classes, work) for example in unseen]
        for mode, model in models.items():
            began = time.perf_counter()
            scores = score_detector(model, truths, []).scores
            seconds = (time.perf_counter() - began) / len(truths)
            figures = {name: scores[name] for name in ("map50", "map50_95", "box_f1")}
            rows.append({"photos": condition, "mode": mode, **figures, "seconds_a_photo": seconds})
    return rows


def degraded(example: PhotoExamples, condition: str, classes: tuple[str, ...], work: Path) -> Truth:
    """Noise comes after the blur, as it does in a camera."""
    photo = example.photo
    if condition in BLURS:
        rgb = BLURS[condition](read_photo(photo.path))
        noise = np.random.default_rng(photo.id).normal(0, SENSOR_NOISE, rgb.shape)
        path = work / "degraded" / f"{photo.id}.png"
        write_photo(path, np.rint(rgb + noise).clip(0, 255).astype(np.uint8))
        facts = PhotoFile(path).facts()
        photo = replace(photo, path=path, digest=facts.digest, file_size=facts.file_size)
    known = [piece for piece in example.pieces if piece.class_name in classes]
    return Truth(photo, boxes_of(known), np.array([classes.index(p.class_name) for p in known]))


def as_text(result: dict[str, Any]) -> str:
    pictures = [{"crops": kind, **result["pictures"][kind]} for kind in ("reduced", "blurred")]
    parts = [str(result["generator"]), result["pictures"]["headline"]]
    for rows in filter(None, (pictures, result.get("detection"))):
        cells = [[f"{v:.3f}" if isinstance(v, float) else v for v in row.values()] for row in rows]
        parts.append(table(list(rows[0]), cells))
    return "\n\n".join(parts)


if __name__ == "__main__":
    main()

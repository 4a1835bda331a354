"""How fast labelled photos go in and out: `python benchmarks/formats.py [--json]`."""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from traylab.cli.common import table
from traylab.formats import voc
from traylab.formats.labels import LabelledPhoto
from traylab.imaging.photos import write_photo
from traylab.imaging.render import render_tray
from traylab.project.exporting import ExportOptions, export_dataset
from traylab.project.importing import import_photos
from traylab.project.project import Project


def write_folder(folder: Path, count: int) -> None:
    """Copies of a rendered 640×480 tray of 20 pieces, each with a VOC file beside it."""
    tray = render_tray(0, size=(640, 480), count=20)
    write_photo(folder / "t00000.jpg", tray.rgb, quality=80)
    data = (folder / "t00000.jpg").read_bytes()
    photos = [LabelledPhoto(f"t{n:05}.jpg", 640, 480, tray.pieces) for n in range(count)]
    for photo in photos:
        (folder / photo.name).write_bytes(data + photo.name.encode())  # no two are the same
    for name, text in voc.files(photos, []):
        if name.endswith(".xml"):
            (folder / Path(name).name).write_text(text, encoding="utf-8")


def timed(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def watch_transactions(project: Project) -> list[float]:
    durations: list[float] = []
    writing = project.writing

    @contextmanager
    def watched() -> Iterator[object]:
        start = time.perf_counter()
        with writing() as connection:
            yield connection
        durations.append(1000 * (time.perf_counter() - start))

    project.writing = watched
    return durations


def measure(root: Path, count: int) -> dict[str, float]:
    write_folder(root / "photos", count)
    with Project.create(root / "project") as project:
        durations = watch_transactions(project)
        figures = {
            "import_voc_photos_per_s": count / timed(import_photos, project, [root / "photos"]),
            "transaction_median_ms": statistics.median(durations),
            "transaction_longest_ms": max(durations),
            "import_again_photos_per_s": count / timed(import_photos, project, [root / "photos"]),
        }
        for kind in ("voc", "yolo", "coco"):
            seconds = timed(export_dataset, project, root / kind, ExportOptions(kind))
            figures[f"export_{kind}_photos_per_s"] = count / seconds
    for kind in ("yolo", "coco"):
        with Project.create(root / f"from-{kind}") as project:
            seconds = timed(import_photos, project, [root / kind])
            figures[f"import_{kind}_photos_per_s"] = count / seconds
    return {name: round(value, 1) for name, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--photos", type=int, default=1000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        figures = measure(Path(root).resolve(), arguments.photos)
    print(json.dumps(figures) if arguments.json else table(("Measure", "Value"), figures.items()))


if __name__ == "__main__":
    main()

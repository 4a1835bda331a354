"""Labelling, Review, import and export, at the usual size or ten times it. One JSON line a measure.

python benchmarks/scale_labelling.py WORK [--times 10] [--part NAME]...

The trays are rendered. Jobs that read every photo run on a sample, a 120th of the large project.
"""

import os
import shutil
import tempfile
from functools import partial
from pathlib import Path

import click
from labelling_inputs import once, write_crowded, write_linked, write_singles, write_trays
from stopwatch import command_seconds, row, seconds

import traylab
from traylab.imaging.render import STAR_ANISE_CLASSES

PHOTOS, PIECES_A_SMALL_PHOTO, SAMPLE, PIECES, SINGLES = 24_000, 5, 200, 500, 20
VGA = 640, 480
PARTS = ("large", "sample", "crowded", "singles")


@click.command(help=__doc__)
@click.argument("work", type=click.Path(path_type=Path, resolve_path=True))
@click.option("--times", default=1)
@click.option("--part", "parts", multiple=True, default=PARTS, type=click.Choice(PARTS))
def main(work: Path, times: int, parts: tuple[str, ...]) -> None:
    made, photos = work / f"labelling-{times}", PHOTOS * times
    plans = {
        "large": (f"{photos:,} photos", write_linked, photos, PIECES_A_SMALL_PHOTO),
        "sample": (f"{SAMPLE * times:,} photos, sampled", write_trays, SAMPLE * times, 20, VGA),
        "crowded": (f"{PIECES * times:,} pieces", write_crowded, 3, PIECES * times),
        "singles": (f"{SINGLES * times:,} photos, sampled", write_singles, SINGLES * times),
    }  # fmt: skip
    inputs = {name: once(made / name, *plan[1:]) for name, plan in plans.items()}
    with tempfile.TemporaryDirectory(dir=work) as home:
        os.environ.update(TRAYLAB_HOME=home, TRAYLAB_LANGUAGE="en")
        from scale_labelling_window import Technician

        technician = Technician(Path(home), inputs)
        for part in parts:
            technician.size = size = plans[part][0]
            getattr(technician, part)()
            getattr(Scripts(Path(home, f"{part}-scripts"), inputs, size), part)()
        technician.window.close()


class Scripts:
    """The command line, from cold, and the Python interface."""

    def __init__(self, folder: Path, inputs: dict[str, Path], size: str) -> None:
        self.folder, self.inputs, self.size = folder, inputs, size
        self.project = folder / "project"

    def command(self, feature: str, name: str, *arguments: object) -> None:
        row(feature, "command", self.size, command_seconds(name, self.project, *arguments))

    def python(self, feature: str, work: object, runs: int = 3) -> None:
        row(feature, "python", self.size, seconds(work, runs))

    def large(self) -> None:
        shutil.copytree(self.inputs["large"].with_suffix(".project"), self.project)
        first, second = STAR_ANISE_CLASSES[:2]
        self.python("open a project", lambda: traylab.Project.open(self.project).close())
        with traylab.Project.open(self.project) as project:
            self.python("list the photos", project.photos, runs=1)
        self.command("list the photos", "info")
        self.command("open Review", "review", "--show", "suggested", "--limit", 20)
        self.command("class a piece in Review", "review", "--piece", 1, "--set-class", second)
        self.command("rename a class", "classes", "--rename", first, "renamed")
        self.command("import 50 more photos", "import", *first_photos(self.inputs["sample"]))
        self.command("merge classes", "classes", "--merge", "renamed", second)

    def sample(self) -> None:
        self.command("import VOC", "import", self.inputs["sample"])
        self.command("import again", "import", self.inputs["sample"])
        for name in ("VOC", "YOLO", "COCO"):
            self.command(f"export {name}", "export", self.folder / name, "--format", name)
        self.command("hand over", "hand-over", self.folder / "colleague")
        self.command("group", "group", "--by", "auto")
        self.command("check health", "review", "--health")
        for name, source in (("YOLO", "YOLO"), ("COCO", "COCO"), ("a project", "colleague")):
            self.project = self.folder / f"from-{source}"
            self.command(f"import {name}", "import", self.folder / source)
        self.project = self.folder / "from-YOLO"
        self.command("relink", "relink", (self.folder / "YOLO").rename(self.folder / "moved"))

    def crowded(self) -> None:
        photo = self.inputs["crowded"] / "t00000.jpg"
        self.command("import a crowded photo", "import", photo)
        with traylab.Project.open(self.project) as project:
            self.python("read a photo's pieces", partial(project.pieces, 1))
        self.python("find", partial(traylab.find, traylab.read_photo(photo)), runs=1)
        row("find", "command", self.size, command_seconds("find", photo))
        self.command("export crops", "export", self.folder / "crops", "--format", "crops")
        command_seconds("import", self.project, shutil.copy(photo, self.folder))
        self.command("find and suggest", "suggest", "--find")

    def singles(self) -> None:
        self.command("import a folder per class", "import", self.inputs["singles"], "--single")


def first_photos(folder: Path) -> list[Path]:
    return [folder / f"t{number:05}.jpg" for number in range(50)]


if __name__ == "__main__":
    main()

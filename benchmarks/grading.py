"""Honesty of the intervals, accuracy of lengths and shares, and the speed of grading.

python benchmarks/grading.py [intervals] [lengths] [coffee] [speed] [batch] [--json]
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click
import numpy as np
from simulated_lots import simulate, tilted_sheet
from stopwatch import command_seconds, seconds

from traylab.cli.common import table
from traylab.core.boxes import bounds, match
from traylab.grading import store
from traylab.grading.grader import Grader
from traylab.grading.lot import Lot
from traylab.grading.result import Result
from traylab.imaging.photos import write_photo
from traylab.imaging.render import render_tray
from traylab.project.importing import import_photos
from traylab.project.project import Project
from traylab.runs.instant import train_instant
from traylab.runs.sample import write_sample
from traylab.sources.folder import photo_paths

TEST_DAYS = ("20190403", "20201103")
LOTS = 1000
# A child inherits its parent's peak, so a small process stands between.
PEAK_OF_CHILD = (
    "import resource, subprocess, sys; subprocess.run([sys.executable, *sys.argv[1:]]);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
Row = tuple[str, float, str]


@click.command(help=__doc__)
@click.argument(
    "parts", nargs=-1, type=click.Choice(["intervals", "lengths", "coffee", "speed", "batch"])
)
@click.option(
    "--photos",
    type=click.Path(path_type=Path, resolve_path=True),
    default=Path(__file__).parents[2] / "shared" / "data",
)
@click.option("--json", "as_json", is_flag=True)
def main(parts: tuple[str, ...], photos: Path, as_json: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder).resolve()
        known: dict[str, Callable[[], Iterator[Row]]] = {
            "intervals": intervals,
            "lengths": partial(lengths, work),
            "coffee": partial(coffee, photos / "coffee-trays", work),
            "speed": partial(speed, work),
            "batch": partial(batch, work),
        }
        rows = [row for part in parts or known for row in known[part]()]
    if as_json:
        click.echo(json.dumps({name: round(value, 4) for name, value, _target in rows}))
    else:
        click.echo(table(["Measure", "Value", "Target"], [(n, f"{v:.3f}", t) for n, v, t in rows]))


def intervals() -> Iterator[Row]:
    for accuracy in (0.7, 0.9, 0.99):
        for name, checked in (("unchecked", 0.0), ("fifth_checked", 0.2)):
            held, borderline, wrong = simulate(accuracy, checked, LOTS)
            yield f"{accuracy:.0%}_{name}_coverage", held.mean(), ">= 0.93"
            yield f"{accuracy:.0%}_{name}_coverage_of_worst_class", held.min(), ">= 0.93"
            yield f"{accuracy:.0%}_{name}_borderline", borderline, ""
            yield f"{accuracy:.0%}_{name}_confident_and_wrong", wrong, ""
    yield "all_checked_borderline", simulate(0.9, 1.0, LOTS)[1], ""


def lengths(work: Path) -> Iterator[Row]:
    with Project.open(sample(work)) as project:
        for produce, length in (("star anise", 28), ("jujube", 26), ("goji", 14)):
            errors = np.concatenate(
                [length_errors(project, work, seed, produce, length) for seed in range(3)]
            )
            name = produce.replace(" ", "_")
            yield f"{name}_error_of_mean_length", abs(errors.mean()), "<= 0.02"
            yield f"{name}_median_length_error", np.median(np.abs(errors)), "<= 0.02"
            yield f"{name}_lengths_within_2%", (np.abs(errors) <= 0.02).mean(), ""


def length_errors(project: Project, work: Path, seed: int, produce: str, mm: float) -> np.ndarray:
    photo, outlines, true_lengths = tilted_sheet(seed, produce, mm)
    write_photo(work / "sheet.jpg", photo, quality=92)
    (tray,) = Grader(project).add_photos(Lot(), [work / "sheet.jpg"], []).trays
    pairs = match([piece.box for piece in tray.pieces], [bounds(points) for points in outlines])
    return np.array([tray.pieces[i].size[0] / true_lengths[j] - 1 for i, j in pairs.items()])


def coffee(data: Path, work: Path) -> Iterator[Row]:
    """The test days are graded as one mixed lot, and each photo as a lot of one class."""
    paths = photo_paths([data / "images"], [])
    classes = sorted({path.parent.name for path in paths})
    with (
        Project.create(work / "train", classes=classes) as train,
        Project.create(work / "test", classes=classes) as test,
    ):
        for project in (train, test):
            own = [path for path in paths if path.name.startswith(TEST_DAYS) == (project is test)]
            import_photos(project, own, data / "derived_voc")
        counts = {photo.path: len(test.pieces(photo.id)) for photo in test.photos()}
        grader = Grader(train, train_instant(train))
    lots = {path: Result(grader.add_photos(Lot(), [path], [])) for path in counts}
    missed = sum(abs(lots[path].total - count) for path, count in counts.items())
    yield "coffee_count_error", missed / sum(counts.values()), "<= 0.02"
    yield "coffee_photos_called_unfit", sum(bool(r.lot.trays[0].flaws) for r in lots.values()), "0"
    own_share = [r.classes[r.lot.classes.index(path.parent.name)].share for path, r in lots.items()]
    yield "coffee_single_class_lots_covered", np.mean([s.high > 0.999 for s in own_share]), ""
    pooled = Result(grader.add_photos(Lot(), list(counts), []))
    for row in pooled.classes:
        true = sum(n for path, n in counts.items() if path.parent.name == row.name) / sum(
            counts.values()
        )
        yield f"coffee_{row.name}_true_share", true, ""
        yield f"coffee_{row.name}_error_as_counted", row.raw_share - true, ""
        yield f"coffee_{row.name}_error_corrected", row.share.value - true, ""
        yield f"coffee_{row.name}_covered", row.share.low <= true <= row.share.high, ""


def speed(work: Path) -> Iterator[Row]:
    from traylab.runs.execute import train
    from traylab.runs.manage import model_of
    from traylab.runs.settings import RunSettings

    photo = work / "large.jpg"
    write_photo(photo, render_tray(1, size=(4000, 3000), count=400, length=120).rgb, quality=92)
    with Project.open(sample(work)) as project:
        # Its speed depends on the input size, not on how long it has learned.
        run, _problems = train(project, RunSettings("ju-litemobileatt", epochs=1, size=64))
        for name, model, target in (
            ("instant", None, 0.5),
            ("quick_ju_litemobileatt", model_of(run), 1.2),
        ):
            grader = Grader(project, model)

            def grade(grader: Grader = grader) -> None:
                assert store.save(project, grader.add_photos(Lot(), [photo], [])).advice

            grade()
            yield f"{name}_12mp_400_pieces_s", seconds(grade, 7), f"<= {target}"
    for name, more, target in (
        ("cold", [], "< 2.5"),
        ("cold_with_pdf", ["--report", str(work / "r.pdf")], ""),
    ):
        times = [command_seconds("grade", sample(work), photo, *more) for _run in range(3)]
        yield f"{name}_command_12mp_s", np.median(times), target


def batch(work: Path) -> Iterator[Row]:
    """The peak memory of the command over 100 and over 1,000 photos, one of which is broken."""
    trays = [render_tray(seed, size=(640, 480), count=30).rgb for seed in range(5)]
    for count in (100, 1000):
        folder = work / f"batch-{count}"
        for number in range(count):
            write_photo(folder / f"{number}.jpg", np.roll(trays[number % 5], number // 5, axis=0))
        (folder / "50.jpg").write_bytes((folder / "50.jpg").read_bytes()[:900])
        command = "-m", "traylab", "grade", sample(work), folder, "--batch", "photo", "--json"
        ran = subprocess.run([sys.executable, "-c", PEAK_OF_CHILD, *command], capture_output=True)
        document, peak = ran.stdout.splitlines()
        yield f"batch_of_{count}_lots_graded", len(json.loads(document)["lots"]), str(count - 1)
        yield (
            f"batch_of_{count}_peak_mb",
            int(peak) >> (20 if sys.platform == "darwin" else 10),
            "flat",
        )


def sample(work: Path) -> Path:
    return work / "sample" if (work / "sample").exists() else write_sample(work / "sample")


if __name__ == "__main__":
    main()

"""Each comparison model must overfit a few small rendered trays. One JSON line a model.

python benchmarks/overfit.py [MODEL]... [--steps 300] [--stop-at 0.97]

Each is an ordinary quick run, validated on copies of its training photos and stopped once it knows
them. The score is the exported model file's. The exit status is 1 if any falls short.
"""

import sys
import tempfile
from pathlib import Path

import click
from classifiers import json_option, report

from traylab.imaging.photos import PhotoFile, write_photo
from traylab.imaging.render import render_tray
from traylab.project.project import Project
from traylab.runs.catalogue import entry_named
from traylab.runs.execute import Controls, Status, train
from traylab.runs.settings import RunSettings

MODELS = (
    "transnext-micro", "ssd-vgg", "ssd-mobilenetv2", "faster-rcnn", "yolov3", "yolov4",
    "yolov4-mobilenetv2", "yolov5s", "yolox-s", "yolov7",
)  # fmt: skip
SHARES = {"Jiaohua": 1, "Ganzhi": 1}
TRAYS, SIDE, PIECES, LENGTH = 3, 96, 5, 29
# By task: the score, its target, the input size and the batch.
# Either batch makes an epoch of one step.
TESTS = {
    "detect": ("map50", 0.9, SIDE, 4),
    "classify": ("accuracy", 1.0, 48, TRAYS * PIECES),
}


@click.command(help=__doc__)
@click.argument("models", nargs=-1)
@click.option("--steps", default=300, help="The length of the schedule.")
@click.option("--stop-at", default=0.97, help="The validation mAP50 that ends a run.")
@json_option
def main(models: tuple[str, ...], steps: int, stop_at: float) -> None:
    with (
        tempfile.TemporaryDirectory() as work,
        Project.create(Path(work, "project"), classes=list(SHARES)) as project,
    ):
        add_trays(project, Path(work))
        reached = [overfits(project, model, steps, stop_at) for model in models or MODELS]
    sys.exit(not all(reached))


def add_trays(project: Project, folder: Path) -> None:
    for seed in range(TRAYS):
        tray = render_tray(seed, size=(SIDE, SIDE), count=PIECES, shares=SHARES, length=LENGTH)
        for split, suffix in (("train", "png"), ("val", "bmp")):
            path = folder / f"{split}-{seed}.{suffix}"
            write_photo(path, tray.rgb)
            with project.edit() as edit:
                (photo_id,) = edit.add_photos([PhotoFile(path).facts()], done=True, split=split)
                edit.add_pieces(photo_id, tray.pieces)


def overfits(project: Project, model: str, steps: int, stop_at: float) -> bool:
    entry = entry_named(model)
    score, target, size, batch = TESTS[entry.task]

    def stop_when_known(status: Status) -> None:
        if any(point.get("val_accuracy", 0) >= max(target, stop_at) for point in status.run.curve):
            controls.stop.set()

    controls = Controls(on_status=stop_when_known, adopt=False)
    settings = RunSettings(model, epochs=steps, size=size, batch=batch, options={"alone": True})
    run, _problems = train(project, settings, controls)
    assert run.scores
    took = {"steps": run.facts["examples_seen"] // batch, "seconds": round(run.seconds)}
    report(model=entry.name, parameters=entry.parameters, **{score: run.scores[score]}, **took)
    return run.scores[score] >= target


if __name__ == "__main__":
    main()

"""`traylab train`"""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..core.progress import Cancelled
from ..project.presets import choose_preset
from ..project.project import Project
from ..runs.catalogue import DEFAULT_MODEL, entry_named
from ..runs.execute import Controls, Status, execute
from ..runs.manage import queue_again, queue_run
from ..runs.settings import ALL_PHOTOS, DEVICES, HUB, LIMITS, RECIPES, RunSettings
from .common import PATH, Outcome, progress_bar, project_argument, reported, restoration_option
from .runs import run_document, run_text


def number_option(name: str, kind: type, help: str) -> Any:
    low, high = map(kind, LIMITS[name])
    limits = (click.IntRange if kind is int else click.FloatRange)(low, high)
    return click.option(f"--{name.replace('_', '-')}", type=limits, help=help)


class_option = click.option(
    "--class",
    "classes",
    multiple=True,
    metavar="NAME[=AS]",
    help=_("Learn only the classes given, each perhaps under another name. *=AS names the rest."),
)


def _in_catalogue(context: click.Context, option: click.Parameter, name: str) -> str:
    try:
        return entry_named(name).name
    except TrayLabError as error:
        raise click.BadParameter(str(error)) from None


@click.command(help=_("Train a model on the confirmed pieces. Ctrl+C stops early and keeps it."))
@project_argument
@click.option(
    "--model",
    default=DEFAULT_MODEL,
    show_default=True,
    callback=_in_catalogue,
    help=_("See `traylab models`."),
)
@click.option("--recipe", type=click.Choice(RECIPES), default="quick", show_default=True)
@number_option("minutes", float, _("Time for the whole run. The quick recipe takes 3 unless told."))
@number_option(
    "epochs", int, _("Passes over the pieces. Without --minutes, the run is repeatable.")
)
@click.option(
    "--resume", type=int, metavar="RUN", help=_("Go on with an unfinished run, as it was set up.")
)
@class_option
@click.option("--preset", metavar="NAME|FILE", help=_("Enhance every crop with this preset."))
@click.option("--pretrained", is_flag=True, help=_("Start from downloaded ImageNet weights."))
@click.option("--weights", type=PATH, help=_("Start from the weights in this folder or file."))
@click.option("--split", type=PATH, help=_("A CSV file of photos and their train, val or test."))
@click.option("--all-photos", is_flag=True, help=_("Learn from the test photos too."))
@number_option("size", int, _("Input size in pixels."))
@number_option("batch", int, _("Examples a step."))
@number_option("learning_rate", float, _("The highest rate of the schedule."))
@number_option("seed", int, _("Seeds the weights, the order and the augmentation."))
@click.option("--device", type=click.Choice(DEVICES), default="auto", show_default=True)
@restoration_option
@reported
def command(folder: Path, resume: int | None, **choices: Any) -> Outcome:
    began = time.time() - min(time.process_time(), 2)  # starting up counts too
    with Project.open(folder) as project:
        if resume is None:
            claim = queue_run(project, _settings(project, **choices))
        else:
            claim = queue_again(project, resume)
        with progress_bar(_("Training")) as progress, _stopping_on_interrupt() as stop:
            try:
                run, problems = execute(project, claim, Controls(progress, _Log(), stop, began))
            except (Cancelled, KeyboardInterrupt):
                reason = _("Cancelled. Go on with --resume {run}.").format(run=claim.run_id)
                raise TrayLabError(reason) from None
    return Outcome(run_document(run), run_text(run), problems)


def _settings(
    project: Project,
    classes: tuple[str, ...],
    preset: str | None,
    pretrained: bool,
    weights: Path | None,
    split: Path | None,
    all_photos: bool,
    restoration: str | None,
    **plain: Any,
) -> RunSettings:
    if split and all_photos:
        raise click.UsageError(_("Give --split or --all-photos, not both."))
    chosen = {
        **plain,
        "options": restoration and {"restoration": restoration},
        "classes": class_map(classes, [piece_class.name for piece_class in project.classes()]),
        "preset": preset and choose_preset(project, preset).to_dict(),
        "pretrained": str(weights) if weights else HUB if pretrained else None,
        "split": str(split) if split else ALL_PHOTOS if all_photos else None,
    }
    return RunSettings(**{name: value for name, value in chosen.items() if value is not None})


def class_map(arguments: tuple[str, ...], known: list[str]) -> dict[str, str]:
    pairs = [(text, "", "") if text in known else text.partition("=") for text in arguments]
    chosen = {name: learnt_as or name for name, _equals, learnt_as in pairs}
    rest = None if "*" in known else chosen.pop("*", None)
    return chosen if rest is None else {n: n if rest == "*" else rest for n in known} | chosen


@contextmanager
def _stopping_on_interrupt() -> Iterator[threading.Event]:
    stop = threading.Event()

    def on_interrupt(*signal_and_frame: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        click.echo(_("Keeping the best model so far. Press Ctrl+C again to cancel."), err=True)

    previous = signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, previous)


class _Log:
    """Prints each notice, and each validated point of the curve, once."""

    def __init__(self) -> None:
        self._printed: set[str] = set()

    def __call__(self, status: Status) -> None:
        run = status.run
        lines = [_("Run {run}: {stage}").format(run=run.id, stage=status.stage), *run.notices]
        if run.curve and "val_accuracy" in run.curve[-1] and "loss" in run.curve[-1]:
            line = _("epoch {epoch:.1f}: loss {loss:.3f}, validation accuracy {val_accuracy:.1%}")
            if run.settings["model"] == "srgan":
                line = _("epoch {epoch:.1f}: loss {loss:.4f}, PSNR {val_accuracy:.2f} dB")
            lines.append(line.format(**run.curve[-1]))
        for line in lines:
            if line not in self._printed:
                self._printed.add(line)
                click.echo(line, err=True)

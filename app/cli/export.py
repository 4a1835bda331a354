"""`traylab export`."""

import re
from pathlib import Path
from typing import get_args

import click

from ..core.i18n import _
from ..project.exporting import ExportOptions, Format, export_dataset, summary
from ..project.project import Project
from ..project.splits import DEFAULT_RATIO
from .common import PATH, Outcome, progress_bar, project_argument, reported

Ratio = tuple[float, float, float]


def parse_ratio(_context: object, _option: object, text: str | None) -> Ratio | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d*\.?\d+)[:/,](\d*\.?\d+)(?:[:/,](\d*\.?\d+))?", text.replace(" ", ""))
    if not found or not float(found[1]):
        raise click.BadParameter(_("Write it as TRAIN:VAL:TEST, such as 70:15:15."))
    return float(found[1]), float(found[2]), float(found[3] or 0)


@click.command(help=_("Write the done photos and their labels as a dataset."))
@project_argument
@click.argument("out", type=PATH)
@click.option(
    "--format",
    "kind",
    required=True,
    type=click.Choice(get_args(Format), case_sensitive=False),
    help=_("crops: a folder per class. cut-outs: the same, 224 pixels square on black."),
)
@click.option(
    "--split",
    "ratio",
    is_flag=False,
    flag_value=":".join(f"{100 * share:g}" for share in DEFAULT_RATIO),
    metavar="[TRAIN:VAL:TEST]",
    callback=parse_ratio,
    help=_("Split by group, 70:15:15 unless given. Photos that have a split keep it."),
)
@click.option("--no-split", is_flag=True, help=_("One set, even if every photo has a split."))
@click.option("--unfinished", is_flag=True, help=_("Also photos in progress, as far as labelled."))
@reported
def command(
    folder: Path, out: Path, kind: Format, ratio: Ratio | None, no_split: bool, unfinished: bool
) -> Outcome:
    if ratio and no_split:
        raise click.UsageError(_("Choose either --split or --no-split."))
    split = bool(ratio) if ratio or no_split else None
    options = ExportOptions(kind, split, ratio or DEFAULT_RATIO, unfinished)
    with Project.open(folder) as project, progress_bar(_("Exporting")) as progress:
        result = export_dataset(project, out, options, progress)
    document = {key: value for key, value in vars(result).items() if key != "problems"}
    return Outcome(document, "\n".join([summary(result), *result.notes]), result.problems)

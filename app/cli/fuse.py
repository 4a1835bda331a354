"""`traylab fuse`."""

from pathlib import Path

import click

from ..core.i18n import _
from ..project.fusion import Ratio, Source, check_sources, fuse, table_of
from ..project.project import Project
from .common import PATH, Outcome, progress_bar, project_argument, reported, table
from .export import parse_ratio


@click.command(help=_("Build one data set from several folders or projects."))
@project_argument
@click.argument("paths", metavar="SOURCES...", nargs=-1, type=PATH)
@click.option(
    "--evaluate-only",
    "held_out",
    multiple=True,
    type=PATH,
    metavar="SOURCE",
    help=_("A source that is scored on and never learnt from."),
)
@click.option(
    "--take",
    multiple=True,
    type=(PATH, click.IntRange(1)),
    metavar="SOURCE N",
    help=_("Use only N of that source's photos, and set the rest aside."),
)
@click.option(
    "--split",
    "ratio",
    metavar="TRAIN:VAL:TEST",
    callback=parse_ratio,
    help=_("How each source is split: 8:1:1, or 9:1:0 beside an evaluation source."),
)
@reported
def command(
    folder: Path,
    paths: tuple[Path, ...],
    held_out: tuple[Path, ...],
    take: tuple[tuple[Path, int], ...],
    ratio: Ratio | None,
) -> Outcome:
    limits = dict(take)
    listed = dict.fromkeys((*paths, *limits, *held_out))
    sources = [Source(path, limits.get(path), path in held_out) for path in listed]
    check_sources(sources)
    with Project.open_or_create(folder) as project, progress_bar(_("Fusing")) as progress:
        fused = fuse(project, sources, ratio, progress)
    document = {"sources": [vars(source) | {"photos": counts} for source, counts in fused.sources]}
    text = "\n".join([table(*table_of(fused)), *fused.notes])
    return Outcome(document | {"notes": fused.notes}, text, fused.problems)

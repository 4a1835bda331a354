from collections import defaultdict
from fnmatch import fnmatch
from pathlib import Path
from typing import get_args

import click

from ..core.errors import TrayLabError
from ..core.groups import GroupBy, Grouping
from ..core.i18n import _
from ..core.photos import Split
from ..project.project import Project
from ..project.splits import cut_groups, groups, set_grouping, set_split
from .common import Outcome, project_argument, reported


@click.command("group", help=_("Say which photos belong together, and which are kept for tests."))
@project_argument
@click.option("--by", type=click.Choice(get_args(GroupBy)))
@click.option("--pattern", metavar="REGEX", help=_("Group by this part of the file name."))
@click.option(
    "--split",
    "moves",
    type=(click.Choice(get_args(Split)), str),
    multiple=True,
    metavar="train|val|test GLOB",
    help=_("Move the photos with such file names, and their groups, to that side."),
)
@reported
def command(
    folder: Path, by: GroupBy | None, pattern: str | None, moves: tuple[tuple[Split, str], ...]
) -> Outcome:
    if (by == "name" and not pattern) or (pattern and by not in (None, "name")):
        raise click.UsageError(_("--by name and --pattern go together."))
    with Project.open(folder) as project:
        if by or pattern:
            set_grouping(project, Grouping(by or "name", pattern or ""))
        photos = project.photos()
        for split, glob in moves:
            if not (ids := [photo.id for photo in photos if fnmatch(photo.path.name, glob)]):
                raise TrayLabError(_("No photo is named like “{glob}”.").format(glob=glob))
            set_split(project, ids, split)
        group_of, cut = groups(project, photos), cut_groups(project)
    members = defaultdict(list)
    for photo in photos:
        members[group_of[photo.id]].append(photo.path)
    text = _("Photos: {photos}. Groups: {groups}, of which {cut} lie on more than one side.")
    return Outcome(
        {"groups": list(members.values()), "cut": len(cut)},
        text.format(photos=len(photos), groups=len(members), cut=len(cut)),
    )

from pathlib import Path

import click

from ..core.i18n import _
from ..project.photo_edits import relink
from ..project.project import Project
from .common import PATH, Outcome, progress_bar, project_argument, reported


@click.command("relink", help=_("Find a project's missing photos in a folder, by their content."))
@project_argument
@click.argument("place", metavar="FOLDER", type=PATH)
@reported
def command(folder: Path, place: Path) -> Outcome:
    with Project.open(folder) as project, progress_bar(_("Relinking")) as progress:
        count, problems = relink(project, place, progress)
    return Outcome({"photos": count}, _("Photos relinked: {count}.").format(count=count), problems)

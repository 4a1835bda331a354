"""`traylab hand-over`."""

from pathlib import Path

import click

from ..core.errors import Problem
from ..core.i18n import _
from ..core.photos import PhotoState
from ..project.colleagues import hand_over, summary
from ..project.project import Project
from .common import PATH, Outcome, progress_bar, project_argument, reported


@click.command(
    help=_(
        "Write photos and their labels as a project for a colleague.\n\n"
        "With no PHOTOS it takes them all. Bring the work back with `traylab import PROJECT OUT`."
    )
)
@project_argument
@click.argument("out", type=PATH)
@click.argument("photos", nargs=-1, type=PATH)
@click.option("--unfinished", is_flag=True, help=_("Only photos that are not done."))
@reported
def command(folder: Path, out: Path, photos: tuple[Path, ...], unfinished: bool) -> Outcome:
    named = set(photos)
    with Project.open(folder) as project, progress_bar(_("Copying photos")) as progress:
        chosen, used = [], set()
        for photo in project.photos():
            naming = named & {photo.path, *photo.path.parents}
            used |= naming
            if (naming or not named) and not (unfinished and photo.state == PhotoState.DONE):
                chosen.append(photo.id)
        result = hand_over(project, chosen, out, progress)
    strange = [Problem(p, _("The project has no photo there.")) for p in photos if p not in used]
    document = {"project": out, "photos": result.photos, "pieces": result.pieces}
    return Outcome(document, summary(result), result.problems + strange)

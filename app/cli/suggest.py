from pathlib import Path

import click

from ..core.errors import Problem, TrayLabError
from ..core.i18n import _
from ..project.finding import Found, find_on_photos
from ..project.project import Project
from ..project.suggestions import chosen_model, suggest
from ..sources.folder import photo_paths
from .common import PATH, Outcome, progress_bar, project_argument, reported


@click.command(help=_("Suggest a class for every piece that is not confirmed."))
@project_argument
@click.argument("photos", nargs=-1, type=PATH)
@click.option("--model", type=PATH, help=_("A model file. By default, the project's choice."))
@click.option("--instant", is_flag=True, help=_("Learn afresh from the confirmed pieces."))
@click.option("--find", is_flag=True, help=_("First find the pieces on photos that are not done."))
@reported
def command(
    folder: Path, photos: tuple[Path, ...], model: Path | None, instant: bool, find: bool
) -> Outcome:
    if model and instant:
        raise click.UsageError(_("Give --model or --instant, not both."))
    problems: list[Problem] = []
    with Project.open(folder) as project, progress_bar(_("Suggesting")) as progress:
        model = None if instant else model or chosen_model(project)
        ids = _ids(project, photos, problems) if photos else None
        found = find_on_photos(project, ids, progress=progress) if find else Found()
        problems += found.problems
        result = suggest(project, ids, model, progress)
    if result.too_few_classes and not (result.problems or find):
        raise TrayLabError(result.summary, folder)
    text = _("Pieces found: {found}. With a suggested class: {count}.")
    return Outcome(
        {"found": found.pieces, "pieces": result.pieces, "model": model},
        text.format(found=found.pieces, count=result.pieces),
        problems + result.problems,
    )


def _ids(project: Project, photos: tuple[Path, ...], problems: list[Problem]) -> list[int]:
    known = {photo.path: photo.id for photo in project.photos()}
    paths = photo_paths(photos, problems)
    reason = _("This photo is not in the project. Import it first.")
    problems += [Problem(path, reason) for path in paths if path not in known]
    return [known[path] for path in paths if path in known]

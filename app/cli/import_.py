"""`traylab import`."""

from pathlib import Path

import click

from ..core.errors import Problem
from ..core.i18n import _
from ..project.importing import Choice, ImportOptions, import_photos, summary
from ..project.importing_folders import Sorting
from ..project.project import Project
from .common import PATH, Outcome, progress_bar, project_argument, reported


def _class_map(_c: object, _p: object, pairs: tuple[str, ...]) -> dict[str, str | None]:
    parts = [pair.rpartition("=") for pair in pairs]
    if not all(theirs.strip() for theirs, _sign, _ours in parts):
        raise click.BadParameter(_("Write it as THEIRS=OURS."))
    return {theirs.strip(): ours.strip() or None for theirs, _sign, ours in parts}


@click.command(
    help=_(
        "Add photos, with any labels that lie beside them, or another TrayLab project.\n\n"
        "Reads VOC, YOLO, COCO, labelme, X-AnyLabeling and CVAT. Creates PROJECT if needed."
    )
)
@project_argument
@click.argument("photos", nargs=-1, type=PATH)
@click.option(
    "--labels",
    type=PATH,
    help=_("A label file or folder elsewhere. With no PHOTOS, it labels the project's own."),
)
@click.option("--single", is_flag=True, help=_("One piece a photo; its folder names its class."))
@click.option("--trays", is_flag=True, help=_("Each photo is a tray of its folder's class."))
@click.option("--copy", is_flag=True, help=_("Copy the photos into the project."))
@click.option(
    "--map",
    "class_map",
    multiple=True,
    metavar="THEIRS=OURS",
    callback=_class_map,
    help=_("Rename an incoming class, or leave it out with THEIRS=. May be repeated."),
)
@click.option(
    "--differing",
    type=click.Choice(["mine", "theirs"]),
    help=_("Whose labels win where they differ. Without it, those photos are only reported."),
)
@reported
def command(
    folder: Path,
    photos: tuple[Path, ...],
    labels: Path | None,
    single: bool,
    trays: bool,
    copy: bool,
    class_map: dict[str, str | None],
    differing: Choice | None,
) -> Outcome:
    if not (photos or labels):
        raise click.UsageError(_("Name some photos, or give --labels."))
    if single and trays:
        raise click.UsageError(_("Choose either --single or --trays."))
    sorting: Sorting | None = "single" if single else "trays" if trays else None
    options = ImportOptions(sorting, copy, class_map, differing)
    with Project.open_or_create(folder) as project, progress_bar(_("Importing")) as progress:
        result = import_photos(project, photos, labels, options, progress)
    reason = _(
        "Its labels in {source} differ from the project's, which were kept."
        " Choose with --differing mine or theirs, or import in the window to see both."
    )
    undecided = [
        Problem(one.photo.path, reason.format(source=one.theirs.source))
        for one in result.differences
    ]
    keys = ("photos", "pieces", "already_there", "relinked", "doubtful", "new_classes", "notes")
    document = {key: getattr(result, key) for key in keys}
    document["differing"] = [problem.file for problem in undecided]
    text = "\n".join([summary(result), *result.notes])
    return Outcome(document, text, result.problems + undecided)

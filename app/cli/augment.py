"""`traylab augment`."""

from pathlib import Path
from typing import Any, get_args

import click

from ..core.errors import Problem, TrayLabError
from ..core.files import unused_path
from ..core.i18n import _
from ..imaging.box_augment import OPERATORS
from ..imaging.photos import write_photo
from ..imaging.sheets import contact_sheet
from ..project.augmenting import Augmenting, preview, preview_photo, set_training_augmenting
from ..project.exporting import ExportOptions, Format, export_dataset, summary
from ..project.project import Project
from .common import PATH, Outcome, progress_bar, project_argument, reported


@click.command(help=_("Preview the eight augmentations, export with them or train with them."))
@project_argument
@click.option("--preview", "sheet", type=PATH, help=_("Write a preview sheet, as PNG."))
@click.option("--photo", type=PATH, help=_("The photo to preview; by default the first labelled."))
@click.option("--out", type=PATH, help=_("Export a data set with copies of its training photos."))
@click.option("--format", "kind", type=click.Choice(get_args(Format)), default="voc")
@click.option("--training/--no-training", default=None, help=_("Use them in new detector runs."))
@click.option(
    "--only",
    multiple=True,
    type=click.Choice(list(OPERATORS)),
    help=_("Use only this augmentation. It can be given several times."),
)
@click.option("--balance", is_flag=True, help=_("More copies of the photos of rare classes."))
@reported
def command(
    folder: Path,
    sheet: Path | None,
    photo: Path | None,
    out: Path | None,
    kind: Format,
    training: bool | None,
    only: tuple[str, ...],
    balance: bool,
) -> Outcome:
    if not (sheet or out) and training is None:
        raise click.UsageError(_("Give --preview, --out, --training or --no-training."))
    chosen = Augmenting(only or tuple(OPERATORS), balance)
    document: dict[str, Any] = {"operators": chosen.operators}
    lines: list[str] = []
    problems: list[Problem] = []
    with Project.open(folder) as project, progress_bar(_("Augmenting")) as progress:
        if sheet:
            document["preview"] = _write_sheet(project, photo, sheet)
            lines.append(_("The preview is in {preview}.").format(**document))
        if training is not None:
            set_training_augmenting(project, chosen if training else None)
            lines.append(_("New runs use them.") if training else _("New runs keep to the recipe."))
        if out:
            result = export_dataset(project, out, ExportOptions(kind, augmenting=chosen), progress)
            document |= vars(result)
            lines += [summary(result), *result.notes]
            problems = result.problems
    return Outcome(document, "\n".join(lines), problems)


def _write_sheet(project: Project, path: Path | None, sheet: Path) -> Path:
    wanted = next((photo for photo in project.photos() if photo.path == path), None)
    if path and not (wanted and project.pieces(wanted.id)):
        raise TrayLabError(_("This is not one of the project's labelled photos."), path)
    target = unused_path(sheet.with_suffix(".png"))
    write_photo(target, contact_sheet(preview(*preview_photo(project, wanted)), 3, 360))
    return target

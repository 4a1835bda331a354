from pathlib import Path

import click

from ..core.i18n import _
from ..project.project import Project
from ..project.templates import templates
from .common import Outcome, project_argument, reported


@click.command("new", help=_("Make an empty project."))
@project_argument
@click.option("--template", type=click.Choice(list(templates())), help=_("Start from its classes."))
@click.option(
    "--classes", "first", multiple=True, metavar="A B …", help=_("Class names, in order.")
)
@click.argument("more", nargs=-1, metavar="")
@reported
def command(
    folder: Path, template: str | None, first: tuple[str, ...], more: tuple[str, ...]
) -> Outcome:
    # Click has no option of open length, so the names after the first arrive as arguments.
    if more and not first:
        raise click.UsageError(_("Put --classes before the class names."))
    with Project.create(folder, template, [*first, *more]) as project:
        names = [piece_class.name for piece_class in project.classes()]
    return Outcome({"project": folder, "classes": names}, _("Made {folder}.").format(folder=folder))

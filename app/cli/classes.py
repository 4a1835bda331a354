from pathlib import Path

import click

from ..core.i18n import _
from ..project import class_edits
from ..project.project import Project
from .common import Outcome, project_argument, reported, table

Names = tuple[str, ...]
Pairs = tuple[tuple[str, str], ...]


@click.command("classes", help=_("List a project's classes, or change them."))
@project_argument
@click.option("--add", multiple=True, metavar="NAME")
@click.option("--rename", multiple=True, nargs=2, metavar="NAME NEW")
@click.option("--colour", multiple=True, nargs=2, metavar="NAME #RRGGBB")
@click.option("--merge", multiple=True, nargs=2, metavar="NAME INTO")
@click.option("--delete", multiple=True, metavar="NAME", help=_("Its pieces stay, unclassed."))
@click.option("--first", multiple=True, metavar="NAME", help=_("Move to the front, in this order."))
@reported
def command(
    folder: Path,
    add: Names,
    rename: Pairs,
    colour: Pairs,
    merge: Pairs,
    delete: Names,
    first: Names,
) -> Outcome:
    with Project.open(folder) as project:
        for name in add:
            class_edits.add_class(project, name)
        for edit, pairs in (
            (class_edits.rename_class, rename),
            (class_edits.recolour_class, colour),
            (class_edits.merge_classes, merge),
        ):
            for pair in pairs:
                edit(project, *pair)
        for name in delete:
            class_edits.delete_class(project, name)
        if first:
            class_edits.reorder_classes(project, first)
        classes = project.classes()
    rows = [(c.position, c.name, c.colour) for c in classes]
    document = {"classes": [c.name for c in classes], "colours": [c.colour for c in classes]}
    return Outcome(document, table([_("YOLO id"), _("Class"), _("Colour")], rows))

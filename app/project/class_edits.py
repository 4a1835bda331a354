"""Changing the class list. Each function is one transaction and one undo step."""

import re
from collections.abc import Sequence

import sqlalchemy as sa

from ..core.errors import TrayLabError
from ..core.i18n import _
from .edit import Edit, tidy_name
from .project import Project
from .schema.labels import classes, pieces


def add_class(project: Project, name: str) -> None:
    with project.edit(_("Add class")) as edit:
        edit.class_id(_unused(edit, name))


def rename_class(project: Project, name: str, new_name: str) -> None:
    if tidy_name(new_name) != name:
        with project.edit(_("Rename class")) as edit:
            edit.assign(classes, [_existing(edit, name)], name=_unused(edit, new_name))


def recolour_class(project: Project, name: str, colour: str) -> None:
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", colour):
        raise TrayLabError(_("Write the colour as #rrggbb, not “{colour}”.").format(colour=colour))
    with project.edit(_("Recolour class")) as edit:
        edit.assign(classes, [_existing(edit, name)], colour=colour.lower())


def reorder_classes(project: Project, first: Sequence[str]) -> None:
    """Put these classes first, in this order; the others follow as they were."""
    with project.edit(_("Reorder classes")) as edit:
        _renumber(edit, [_existing(edit, name) for name in first])


def merge_classes(project: Project, name: str, into: str) -> None:
    with project.edit(_("Merge classes")) as edit:
        source, target = _existing(edit, name), _existing(edit, into)
        if source != target:
            edit.assign(pieces, edit.piece_ids(pieces.c.class_id == source), class_id=target)
            edit.delete(classes, [source])
            _renumber(edit)


def delete_class(project: Project, name: str) -> None:
    """Its pieces stay, unclassed."""
    with project.edit(_("Delete class")) as edit:
        edit.delete(classes, [_existing(edit, name)])
        _renumber(edit)


def _renumber(edit: Edit, first: Sequence[int] = ()) -> None:
    present = edit.connection.scalars(sa.select(classes.c.id).order_by(classes.c.position))
    order = dict.fromkeys([*first, *present])
    edit.update(classes, [{"id": id, "position": position} for position, id in enumerate(order)])


def _existing(edit: Edit, name: str) -> int:
    if (name := tidy_name(name)) not in edit.class_ids:
        raise TrayLabError(_("The project has no class “{name}”.").format(name=name))
    return edit.class_ids[name]


def _unused(edit: Edit, name: str) -> str:
    if (name := tidy_name(name)) in edit.class_ids:
        raise TrayLabError(_("There is a class “{name}” already.").format(name=name))
    return name

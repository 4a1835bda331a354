from collections import Counter
from pathlib import Path
from typing import Any

import click

from ..core.i18n import _
from ..core.photos import Photo, PhotoState
from ..project.listing import class_counts
from ..project.project import Project
from ..project.splits import groups
from .common import Outcome, project_argument, reported, table
from .documents import piece_document


@click.command("info", help=_("Say what a project holds."))
@project_argument
@click.option("--pieces", is_flag=True, help=_("List every piece in the JSON."))
@reported
def command(folder: Path, pieces: bool) -> Outcome:
    with Project.open(folder) as project:
        photos, classes, counts = project.photos(), project.classes(), class_counts(project)
        group_of = groups(project, photos)
        listed = [_photo(project, photo, group_of[photo.id], pieces) for photo in photos]
    states = Counter(photo.state for photo in photos)
    summary = _("Photos: {total} ({done} done, {started} in progress, {new} new)").format(
        total=len(photos),
        done=states[PhotoState.DONE],
        started=states[PhotoState.IN_PROGRESS],
        new=states[PhotoState.NEW],
    )
    rows = [(c.name, counts[c.id, True], counts[c.id, False]) for c in classes]
    if counts[None, True] or counts[None, False]:
        rows.append((_("No class"), counts[None, True], counts[None, False]))
    text = table([_("Class"), _("Confirmed"), _("Suggested")], rows)
    return Outcome({"classes": [c.name for c in classes], "photos": listed}, f"{summary}\n\n{text}")


def _photo(project: Project, photo: Photo, group: int, with_pieces: bool) -> dict[str, Any]:
    document = {key: getattr(photo, key) for key in ("path", "width", "height", "state", "split")}
    document |= {"group": group, "single": photo.single}
    if with_pieces:
        document["pieces"] = [
            piece_document(piece)
            | {key: getattr(piece, key) for key in ("confirmed", "confirmed_by", "difficult")}
            for piece in project.pieces(photo.id)
        ]
    return document

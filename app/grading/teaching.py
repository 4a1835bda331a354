"""Sending a person's checks to the training data."""

from dataclasses import replace

from ..core.boxes import match
from ..core.i18n import _
from ..core.pieces import Piece, boxes_of
from ..core.user import user_name
from ..project.project import Project
from ..project.schema.labels import photos
from .grader import open_photo
from .lot import Lot, Tray


def send_to_training(project: Project, lot: Lot) -> int:
    """Add each photo that has checked pieces to the project, and count the pieces confirmed.

    Checked pieces become confirmed ones and the rest suggestions. Foreign matter gets no class, and
    what someone has already confirmed in the project stays as it is.
    """
    return sum(
        _send(project, lot, tray)
        for tray in lot.trays
        if any(piece.checked is not None for piece in tray.pieces)
    )


def _send(project: Project, lot: Lot, tray: Tray) -> int:
    classes = lot.classes
    graded = [p.as_piece(classes) for p in tray.pieces if p.current != len(classes) - 1]
    graded = [
        replace(p, score=None, confirmed_by=user_name()) if p.confirmed else p for p in graded
    ]
    with project.reading() as connection:
        photo_id = connection.scalar(photos.select().where(photos.c.digest == tray.digest))
    facts = None if photo_id else open_photo(project, lot, tray).facts()
    present = project.pieces(photo_id) if photo_id else []
    twins = match(boxes_of(graded), boxes_of(present))
    new = [piece for row, piece in enumerate(graded) if row not in twins]
    confirming: list[Piece] = [
        replace(graded[row], id=present[twin].id)
        for row, twin in twins.items()
        if graded[row].confirmed and not present[twin].labelled
    ]
    with project.edit(_("Send checked pieces to training")) as edit:
        edit.add_pieces(edit.add_photos([facts])[0] if facts else photo_id or 0, new)
        edit.replace_pieces(confirming)
    return len(confirming) + sum(piece.confirmed for piece in new)

"""What a person does to pieces. Each function is one transaction and one undo step."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from ..core.boxes import Box, areas, as_box, bounds, pairs_above, tidy
from ..core.errors import TrayLabError
from ..core.i18n import _
from ..core.photos import Photo, PhotoState
from ..core.pieces import Piece, boxes_of
from ..core.user import user_name
from .project import Project
from .schema.base import among
from .schema.labels import photos, pieces

SAME_PIECE_IOU = 0.5


def without_doubles(new: Sequence[Piece], present: Sequence[Piece]) -> list[Piece]:
    doubles = {i for i, _j in pairs_above(boxes_of(new), boxes_of(present), SAME_PIECE_IOU)}
    return [piece for index, piece in enumerate(new) if index not in doubles]


def confirmed(piece: Piece, by: str) -> Piece:
    return replace(piece, confirmed=True, bulk=False, score=None, confirmed_by=by)


def add_pieces(project: Project, photo_id: int, new: Sequence[Piece], title: str) -> list[int]:
    with project.edit(title) as edit:
        return edit.add_pieces(photo_id, new)


def draw_piece(project: Project, photo_id: int, box: Box, class_name: str | None) -> int:
    """With no class it stays open to suggestions."""
    piece = confirmed(Piece(box, class_name), user_name()) if class_name else Piece(box)
    return add_pieces(project, photo_id, [piece], _("Draw a box"))[0]


def moved(piece: Piece, box: Box) -> Piece:
    """The piece in another box. Its outline traced the pixels of the old one, so it goes."""
    return piece if box == piece.box else replace(piece, box=box, outline=None)


def paste_pieces(
    project: Project, photo: Photo, copied: Sequence[Piece], offset: float = 0
) -> list[int]:
    """Add copies, cut to the photo, as this person's labels.

    With no `offset`, those that would double a box of the photo are left out.
    """
    by, names = user_name(), {known.name for known in project.classes()}
    fitting = []
    for piece in copied if offset else without_doubles(copied, project.pieces(photo.id)):
        if box := tidy(as_box(edge + offset for edge in piece.box), photo.width, photo.height):
            name = piece.class_name if piece.class_name in names else None  # it may have gone
            copy = replace(piece, box=box, outline=None, class_name=name)
            fitting.append(confirmed(copy, by) if piece.confirmed else copy)
    return add_pieces(project, photo.id, fitting, _("Paste"))


def move_pieces(project: Project, boxes: Mapping[int, Box]) -> None:
    rows = [
        {"id": id, "x0": x0, "y0": y0, "x1": x1, "y1": y1, "outline": None}
        for id, (x0, y0, x1, y1) in boxes.items()
    ]
    with project.edit(_("Move or resize")) as edit:
        edit.update(pieces, rows)


def classify_pieces(project: Project, ids: Collection[int], class_name: str) -> None:
    """A class that a person gives is confirmed."""
    with project.edit(_("Set class")) as edit:
        edit.assign(
            pieces,
            ids,
            class_id=edit.class_id(class_name),
            confirmed=True,
            bulk=False,
            score=None,
            confirmed_by=user_name(),
        )


def accept_pieces(project: Project, ids: Collection[int], *, bulk: bool) -> int:
    """Confirm suggested classes, and return how many. Without `bulk`, it counts as a review."""
    with project.edit(_("Accept suggestions")) as edit:
        waiting = ~pieces.c.confirmed if bulk else ~pieces.c.confirmed | pieces.c.bulk
        chosen = edit.piece_ids(among(pieces.c.id, ids), pieces.c.class_id.is_not(None), waiting)
        edit.assign(pieces, chosen, confirmed=True, bulk=bulk, confirmed_by=user_name())
    return len(chosen)


def mark_difficult(project: Project, ids: Collection[int], difficult: bool) -> None:
    with project.edit(_("Mark difficult")) as edit:
        edit.assign(pieces, ids, difficult=difficult)


def delete_pieces(project: Project, ids: Collection[int]) -> None:
    with project.edit(_("Delete")) as edit:
        edit.delete(pieces, ids)


def merge_pieces(project: Project, parts: Sequence[Piece]) -> int:
    """One piece round all the parts, of the class of the largest."""
    edges = boxes_of(parts)
    largest = parts[int(areas(edges).argmax())]
    with project.edit(_("Merge boxes")) as edit:
        edit.replace_pieces([moved(largest, bounds(edges.reshape(-1, 2)))])
        edit.delete(pieces, [part.id for part in parts if part is not largest])
    return largest.id


def split_piece(project: Project, piece: Piece, boxes: Sequence[Box]) -> list[int]:
    with project.edit(_("Split a box")) as edit:
        edit.delete(pieces, [piece.id])
        return edit.add_pieces(piece.photo_id, [moved(piece, as_box(box)) for box in boxes])


def finish_photo(project: Project, photo_id: int) -> None:
    with project.edit(_("Mark done")) as edit:
        unfinished = ~pieces.c.confirmed | pieces.c.class_id.is_(None)
        if count := len(edit.piece_ids(pieces.c.photo_id == photo_id, unfinished)):
            reason = _("Pieces still suggested or unclassed: {count}.")
            raise TrayLabError(reason.format(count=count))
        edit.assign(photos, [photo_id], state=PhotoState.DONE, doubtful=False)

"""Putting the finder's pieces on a project's photos."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from ..core.boxes import Box, areas, as_box, overlapping
from ..core.errors import Problem, noting
from ..core.i18n import _
from ..core.photos import Photo, PhotoState
from ..core.pieces import Piece, boxes_of
from ..core.progress import Progress, silent, track
from ..core.user import user_name
from ..imaging.photos import PhotoFile
from ..inference.finder import Method, find_at, find_in_file
from .history import Entry
from .piece_edits import add_pieces, confirmed, split_piece, without_doubles
from .project import Project
from .region import tray_region
from .suggestions import chosen_detector


@dataclass
class Found:
    pieces: int = 0
    problems: list[Problem] = field(default_factory=list)


def find_on_photo(
    project: Project, photo: Photo, method: Method = "learned", undo: Entry | None = None
) -> int:
    """Add the pieces that have no box yet, as suggestions, and say how many."""
    before = project.pieces(photo.id)
    # A person's boxes give the piece size; the finder's own would only repeat its guess.
    sides = np.sqrt(areas(boxes_of(piece for piece in before if piece.confirmed)))
    size = float(np.median(sides)) if len(sides) else None
    region = tray_region(project, photo)
    file = PhotoFile(photo.path)
    if method == "learned" and (detector := chosen_detector(project)):
        found = [piece for piece in detector.find_file(file) if _within(piece, region)]
    else:
        found = find_in_file(file, method=method, region=region, known=before, size=size)
    with project.edit(undo or _("Find pieces")) as edit:
        if project.photo(photo.id) is None:  # removed while the finder worked
            return 0
        return len(edit.add_pieces(photo.id, without_doubles(found, project.pieces(photo.id))))


def find_on_photos(
    project: Project,
    ids: Collection[int] | None = None,
    method: Method = "learned",
    progress: Progress = silent,
) -> Found:
    """Photos that are done are left alone."""
    result, undo = Found(), Entry(_("Find pieces on all photos"))
    for photo in track([p for p in project.photos(ids) if p.state != PhotoState.DONE], progress):
        with noting(result.problems, photo.path):
            result.pieces += find_on_photo(project, photo, method, undo)
    return result


def box_piece_at(
    project: Project, photo: Photo, x: float, y: float, class_name: str | None
) -> bool:
    """Box the piece at a point. It is confirmed if it is given a class."""
    known = [piece for piece in project.pieces(photo.id) if piece.confirmed]
    piece = find_at(PhotoFile(photo.path).decode(), x, y, known)
    if piece is None or not without_doubles([piece], project.pieces(photo.id)):
        return False
    if class_name:
        piece = confirmed(replace(piece, class_name=class_name), user_name())
    add_pieces(project, photo.id, [piece], _("Box a piece"))
    return True


def split_box(project: Project, photo: Photo, piece: Piece) -> list[int]:
    """Into the pieces that the finder sees in the box or, failing two, into halves."""
    others = [other for other in project.pieces(photo.id) if other.id != piece.id]
    known = [other for other in others if other.confirmed]
    found = find_in_file(PhotoFile(photo.path), region=piece.box, known=known, outlines=False)
    boxes = boxes_of(without_doubles(found, others))
    inside, _whole, shared = overlapping(boxes, [piece.box])
    parts = [as_box(box) for box in boxes[inside[shared > 0.7 * areas(boxes)[inside]]]]
    return split_piece(project, piece, parts if len(parts) > 1 else _halves(piece.box))


def _halves(box: Box) -> list[Box]:
    x0, y0, x1, y1 = box
    if x1 - x0 >= y1 - y0:
        return [(x0, y0, (x0 + x1) / 2, y1), ((x0 + x1) / 2, y0, x1, y1)]
    return [(x0, y0, x1, (y0 + y1) / 2), (x0, (y0 + y1) / 2, x1, y1)]


def _within(piece: Piece, region: Box | None) -> bool:
    x, y = (piece.box[0] + piece.box[2]) / 2, (piece.box[1] + piece.box[3]) / 2
    return region is None or (region[0] <= x <= region[2] and region[1] <= y <= region[3])

"""Labels for photos sorted into a folder per class: the finder boxes, the folder names."""

from dataclasses import replace

import numpy as np

from ..core.boxes import areas
from ..core.errors import Problem
from ..core.i18n import _
from ..core.pieces import Piece, boxes_of
from ..formats.layout import class_folder
from ..formats.text import clean_name
from ..imaging.photos import PhotoFile
from ..inference.finder import find_in_file, find_single
from .importing_arrivals import Labelling, signature

_SINGLE_SIDE = 1024
_UNSURE_SCORE = 0.5
_UNSURE_SHARE = 0.1
_ODD_AREA = 3.0


def box_sorted_photo(photo: PhotoFile, single: bool, problems: list[Problem]) -> Labelling:
    folder = class_folder(photo.path.parent)
    name = clean_name(folder.name)
    if single:
        piece, doubtful = _one_piece(photo)
        found = [piece]
    else:
        found = find_in_file(photo)
        doubtful = _is_doubtful_tray(found)
    if not found:
        problems.append(Problem(photo.path, _("No pieces were found on it. Draw them yourself.")))
    pieces = [replace(piece, class_name=name, confirmed=True, score=None) for piece in found]
    return Labelling(folder, signature((), name, single), pieces, bool(pieces), doubtful)


def _one_piece(photo: PhotoFile) -> tuple[Piece, bool]:
    rgb = photo.decode(at_least=_SINGLE_SIDE / max(photo.width, photo.height))
    piece, doubtful = find_single(rgb)
    across, down = photo.width / rgb.shape[1], photo.height / rgb.shape[0]
    x0, y0, x1, y1 = piece.box
    box = x0 * across, y0 * down, min(x1 * across, photo.width), min(y1 * down, photo.height)
    outline = None if piece.outline is None else piece.outline * np.array([across, down], "f4")
    return replace(piece, box=box, outline=outline), doubtful


def _is_doubtful_tray(pieces: list[Piece]) -> bool:
    """Nothing found, many weak boxes, or one so large that it may hold several pieces."""
    if not pieces:
        return True
    weak = sum(piece.score is not None and piece.score < _UNSURE_SCORE for piece in pieces)
    sizes = areas(boxes_of(pieces))
    return weak > _UNSURE_SHARE * len(pieces) or bool(sizes.max() > _ODD_AREA * np.median(sizes))

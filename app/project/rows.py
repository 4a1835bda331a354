"""Turning rows into the plain types of `core`, and back."""

from collections.abc import Sequence
from os.path import normcase
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa

from ..core.photos import Photo, PhotoFacts, PhotoState
from ..core.pieces import Piece
from .schema.labels import classes, pieces

_POINT = np.dtype("<f4")

PIECES = sa.select(
    pieces.c.x0, pieces.c.y0, pieces.c.x1, pieces.c.y1, classes.c.name, pieces.c.score,
    pieces.c.outline, pieces.c.confirmed, pieces.c.bulk, pieces.c.difficult,
    pieces.c.confirmed_by, pieces.c.id, pieces.c.photo_id,
).select_from(pieces.outerjoin(classes))  # fmt: skip
"""The query whose rows `as_piece` reads."""


def as_piece(row: Sequence[Any]) -> Piece:
    x0, y0, x1, y1, name, score, packed, confirmed, bulk, difficult, by, id, photo_id = row
    outline = None if packed is None else np.ndarray((len(packed) // 8, 2), _POINT, packed)
    return Piece(
        (x0, y0, x1, y1), name, score, outline,
        confirmed == 1, bulk == 1, difficult == 1, by, id, photo_id,
    )  # fmt: skip


def piece_row(piece: Piece, class_id: int | None) -> dict[str, Any]:
    x0, y0, x1, y1 = piece.box
    return {
        "x0": x0, "y0": y0, "x1": x1, "y1": y1,
        "class_id": class_id,
        "score": piece.score,
        "confirmed": piece.confirmed,
        "bulk": piece.bulk,
        "difficult": piece.difficult,
        "confirmed_by": piece.confirmed_by,
        "outline": None if piece.outline is None else piece.outline.astype("<f4").tobytes(),
    }  # fmt: skip


def as_photo(row: Sequence[Any], folder: Path) -> Photo:
    """From a whole row of `photos`."""
    id, path, *facts, state, single, split, doubtful, aside, fingerprint = row
    flags = single == 1, split, doubtful == 1, aside == 1
    return Photo(folder / path, *facts, fingerprint, id, PhotoState(state), *flags)  # type: ignore[call-arg]


def facts_row(facts: PhotoFacts, folder: Path) -> dict[str, Any]:
    row = {name: getattr(facts, name) for name in PhotoFacts.__dataclass_fields__}
    return row | {"path": stored_path(facts.path, folder)}


def stored_path(path: Path, folder: Path) -> str:
    """Relative inside the project, so that the project can be moved or zipped."""
    # As text, since `relative_to` costs more than storing the photo's row.
    whole, inside = path.as_posix(), f"{folder.as_posix()}/"
    return whole[len(inside) :] if normcase(whole).startswith(normcase(inside)) else whole

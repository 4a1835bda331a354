"""Turning rows into the plain types of `core`, and back."""

from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa

from ..core.photos import Photo, PhotoFacts, PhotoState
from ..core.pieces import Piece
from .schema.labels import classes, pieces

PIECES = sa.select(
    pieces.c.x0, pieces.c.y0, pieces.c.x1, pieces.c.y1, classes.c.name, pieces.c.score,
    pieces.c.outline, pieces.c.confirmed, pieces.c.bulk, pieces.c.difficult,
    pieces.c.confirmed_by, pieces.c.id, pieces.c.photo_id,
).select_from(pieces.outerjoin(classes))  # fmt: skip
"""The query whose rows `as_piece` reads."""


def as_piece(row: sa.Row[*tuple[Any, ...]]) -> Piece:
    x0, y0, x1, y1, class_name, score, packed, *rest = row
    outline = None if packed is None else np.frombuffer(packed, "<f4").reshape(-1, 2)
    return Piece((x0, y0, x1, y1), class_name, score, outline, *rest)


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


def as_photo(row: sa.Row[*tuple[Any, ...]], folder: Path) -> Photo:
    converted: dict[str, Any] = {"path": folder / row.path, "state": PhotoState(row.state)}
    return Photo(**row._asdict() | converted)


def facts_row(facts: PhotoFacts, folder: Path) -> dict[str, Any]:
    row = {name: getattr(facts, name) for name in PhotoFacts.__dataclass_fields__}
    return row | {"path": stored_path(facts.path, folder)}


def stored_path(path: Path, folder: Path) -> str:
    """Relative inside the project, so that the project can be moved or zipped."""
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()

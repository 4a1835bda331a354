"""The JSON shape of pieces, the same in every command."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..core.pieces import Piece


def piece_document(piece: Piece) -> dict[str, Any]:
    return {
        "box": [round(edge, 2) for edge in piece.box],
        "class": piece.class_name,
        "score": None if piece.score is None else round(piece.score, 4),
    }


def photo_document(path: Path, pieces: Iterable[Piece]) -> dict[str, Any]:
    return {"path": path, "pieces": [piece_document(piece) for piece in pieces]}

"""The one type in which pieces travel between formats, models, the project and the window."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from .boxes import Box, as_array

MAX_PIECES_PER_PHOTO = 100_000


@dataclass(frozen=True, slots=True)
class Piece:
    box: Box
    class_name: str | None = None
    score: float | None = None
    """A model's confidence in the class or, on a piece with no class, in the box."""
    outline: np.ndarray | None = field(default=None, compare=False, repr=False)
    """Float32 x, y rows in photo pixels."""
    confirmed: bool = False
    bulk: bool = False
    """Accepted in bulk and not reviewed since, which keeps it out of test scores."""
    difficult: bool = False
    confirmed_by: str | None = None
    id: int = 0
    """Zero until a project stores the piece."""
    photo_id: int = 0

    @property
    def labelled(self) -> bool:
        return self.confirmed and self.class_name is not None


def boxes_of(pieces: Iterable[Piece]) -> np.ndarray:
    return as_array([piece.box for piece in pieces])

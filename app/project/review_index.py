"""Every piece of a project as columns in memory, so that filtering and sorting take no query."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import sqlalchemy as sa

from ..core.batches import batches
from ..core.boxes import as_box
from ..core.classes import PieceClass
from ..core.photos import Photo
from ..core.pieces import Piece
from .project import Project
from .schema.base import among
from .schema.labels import pieces

NO_CLASS = 0
_PHOTOS_A_QUERY = 50
_RECORD = np.dtype(
    [("id", "i8"), ("photo_id", "i4"), ("class_id", "i4"), ("score", "f4"), ("confirmed", "?"),
     ("bulk", "?"), ("x0", "f4"), ("y0", "f4"), ("x1", "f4"), ("y1", "f4")]
)  # fmt: skip
_QUERY = sa.select(
    pieces.c.id, pieces.c.photo_id, sa.func.coalesce(pieces.c.class_id, NO_CLASS),
    sa.func.coalesce(pieces.c.score, -1), pieces.c.confirmed, pieces.c.bulk,
    pieces.c.x0, pieces.c.y0, pieces.c.x1, pieces.c.y1,
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class PieceIndex:
    """Rows are in order of id. It never changes, so any thread may read it."""

    columns: dict[str, np.ndarray]
    photos: dict[int, Photo]
    classes: list[PieceClass]

    @classmethod
    def load(cls, project: Project) -> Self:
        columns = _columns(project.pages(_QUERY, pieces.c.id))
        return cls(columns, {photo.id: photo for photo in project.photos()}, project.classes())

    def refreshed(self, project: Project, photo_ids: Collection[int]) -> Self:
        """With those photos and their pieces read again."""
        some = (among(pieces.c.photo_id, batch) for batch in batches(photo_ids, _PHOTOS_A_QUERY))
        fresh = _columns(project.rows(_QUERY.where(own)) for own in some)
        kept = np.flatnonzero(~np.isin(self.photo_ids, list(photo_ids)))
        order = np.argsort(np.concatenate([self.ids[kept], fresh["id"]]), kind="stable")
        columns = {n: np.concatenate([c[kept], fresh[n]])[order] for n, c in self.columns.items()}
        photos = {id: photo for id, photo in self.photos.items() if id not in photo_ids}
        photos.update((photo.id, photo) for photo in project.photos(photo_ids))
        return type(self)(columns, photos, project.classes())

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def ids(self) -> np.ndarray:
        return self.columns["id"]

    @property
    def photo_ids(self) -> np.ndarray:
        return self.columns["photo_id"]

    @cached_property
    def boxes(self) -> np.ndarray:
        return np.stack([self.columns[edge] for edge in ("x0", "y0", "x1", "y1")], axis=1)

    @cached_property
    def lengths(self) -> np.ndarray:
        """The longer side of each box."""
        c = self.columns
        return np.maximum(c["x1"] - c["x0"], c["y1"] - c["y0"])

    @cached_property
    def positions(self) -> np.ndarray:
        """Each piece's place in `classes`, or -1."""
        return self.positions_of(self.columns["class_id"])

    @cached_property
    def labelled(self) -> np.ndarray:
        return self.columns["confirmed"] & (self.positions >= 0)

    @cached_property
    def on_doubtful_photo(self) -> np.ndarray:
        return np.isin(self.photo_ids, [id for id, photo in self.photos.items() if photo.doubtful])

    def positions_of(self, class_ids: np.ndarray) -> np.ndarray:
        top = max([int(class_ids.max(initial=0)), *(known.id for known in self.classes)])
        lookup = np.full(top + 1, -1, np.int16)
        lookup[[known.id for known in self.classes]] = np.arange(len(self.classes))
        return lookup[class_ids]

    def piece(self, row: int) -> Piece:
        """Without its outline."""
        c, position = self.columns, self.positions[row]
        return Piece(
            as_box(c[edge][row] for edge in ("x0", "y0", "x1", "y1")),
            self.classes[position].name if position >= 0 else None,
            float(c["score"][row]) if c["score"][row] >= 0 else None,
            confirmed=bool(c["confirmed"][row]),
            bulk=bool(c["bulk"][row]),
            id=int(c["id"][row]),
            photo_id=int(c["photo_id"][row]),
        )


def find_ids(known: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The row of each wanted id among the ascending `known` ones, or -1."""
    if len(known) == 0:
        return np.full(len(wanted), -1)
    rows = np.searchsorted(known, wanted).clip(max=len(known) - 1)
    return np.where(known[rows] == wanted, rows, -1)


def _columns(pages: Iterable[list[Any]]) -> dict[str, np.ndarray]:
    parts = [np.empty(0, _RECORD), *(np.array(page, _RECORD) for page in pages)]
    return {name: np.concatenate([part[name] for part in parts]) for name in _RECORD.names or ()}

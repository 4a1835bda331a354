"""Every piece of a project as columns in memory, so that filtering and sorting take no query."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
import sqlalchemy as sa

from ..core.boxes import as_box
from ..core.classes import PieceClass
from ..core.photos import Photo
from ..core.pieces import Piece
from .project import Project
from .schema.base import among
from .schema.labels import photos as photo_table
from .schema.labels import pieces

NO_CLASS = 0
_ROWS_A_QUERY = 4000
_PHOTOS_A_QUERY = 500
_RECORD = np.dtype(
    [("id", "i8"), ("photo_id", "i4"), ("class_id", "i4"), ("score", "f4"), ("confirmed", "?"),
     ("bulk", "?"), ("x0", "f4"), ("y0", "f4"), ("x1", "f4"), ("y1", "f4")]
)  # fmt: skip
_QUERY = sa.select(
    pieces.c.id, pieces.c.photo_id, sa.func.coalesce(pieces.c.class_id, NO_CLASS),
    sa.func.coalesce(pieces.c.score, -1), pieces.c.confirmed, pieces.c.bulk,
    pieces.c.x0, pieces.c.y0, pieces.c.x1, pieces.c.y1,
).order_by(pieces.c.id)  # fmt: skip


@dataclass(frozen=True, eq=False)
class PieceIndex:
    """Rows are in order of id. It never changes, so any thread may read it."""

    columns: dict[str, np.ndarray]
    photos: dict[int, Photo]
    classes: list[PieceClass]

    @classmethod
    def load(cls, project: Project) -> Self:
        records = _records(project, sa.true())
        with project.reading() as connection:
            ids = connection.scalars(sa.select(photo_table.c.id)).all()
        columns = {name: records[name].copy() for name in _RECORD.names or ()}
        return cls(columns, dict(_photos(project, ids)), project.classes())

    def refreshed(self, project: Project, photo_ids: Collection[int]) -> Self:
        """With those photos and their pieces read again."""
        fresh = _records(project, among(pieces.c.photo_id, photo_ids))
        kept = np.flatnonzero(~np.isin(self.photo_ids, list(photo_ids)))
        order = np.argsort(np.concatenate([self.ids[kept], fresh["id"]]), kind="stable")
        columns = {n: np.concatenate([c[kept], fresh[n]])[order] for n, c in self.columns.items()}
        photos = {id: photo for id, photo in self.photos.items() if id not in photo_ids}
        return type(self)(columns, photos | dict(_photos(project, photo_ids)), project.classes())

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


def _records(project: Project, condition: sa.ColumnElement[bool]) -> np.ndarray:
    """Read in short queries, so that neither an edit nor the window waits for the whole."""
    parts, last = [np.empty(0, _RECORD)], 0
    while True:
        query = _QUERY.where(condition, pieces.c.id > last).limit(_ROWS_A_QUERY)
        with project.reading() as connection:
            rows = connection.execute(query).all()
        parts.append(np.fromiter(map(tuple, rows), _RECORD, len(rows)))
        if len(rows) < _ROWS_A_QUERY:
            return np.concatenate(parts)
        last = rows[-1][0]


def _photos(project: Project, ids: Collection[int]) -> Iterator[tuple[int, Photo]]:
    listed = list(ids)
    batches = (listed[at : at + _PHOTOS_A_QUERY] for at in range(0, len(listed), _PHOTOS_A_QUERY))
    return ((photo.id, photo) for photo in chain.from_iterable(map(project.photos, batches)))

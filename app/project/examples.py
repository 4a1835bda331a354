"""The labelled pieces that classifiers learn from and are scored on."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import sqlalchemy as sa

from ..core.photos import Photo
from ..core.pieces import Piece
from ..inference.samples import Samples, scattered
from ..inference.size_cue import log_diagonal
from .project import Project
from .schema import labels
from .schema.base import among
from .schema.labels import pieces
from .splits import groups

LABELLED = sa.and_(pieces.c.confirmed, pieces.c.class_id.is_not(None))
_PHOTOS_A_QUERY = 200
_LEAST_PHOTOS_A_CLASS = 30


@dataclass(frozen=True)
class PhotoExamples:
    photo: Photo
    group: int
    pieces: list[Piece]
    """All that are on the photo."""

    @property
    def labelled(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.labelled]


def examples(
    project: Project, photo_ids: Collection[int] | None = None, *, rough_groups: bool = False
) -> list[PhotoExamples]:
    """Every photo that has a confirmed, classed piece, or those of them with the given ids.

    `rough_groups` groups these photos alone, which is quick but misses links through other photos.
    """
    with project.reading() as connection:
        wanted = set(connection.scalars(sa.select(pieces.c.photo_id).where(LABELLED).distinct()))
    if photo_ids is not None:
        wanted.intersection_update(photo_ids)
    listed = project.photos(wanted if rough_groups else None)
    group_of = groups(project, listed)
    chosen = [photo for photo in listed if photo.id in wanted and not photo.aside]
    return [PhotoExamples(p, group_of[p.id], own) for p, own in with_pieces(project, chosen)]


def with_pieces(project: Project, photos: Sequence[Photo]) -> Iterator[tuple[Photo, list[Piece]]]:
    """Each photo with its pieces, read a few photos at a time so that edits never wait long."""
    waiting = iter(photos)
    while batch := list(islice(waiting, _PHOTOS_A_QUERY)):
        found = defaultdict(list)
        for piece in project.pieces_where(among(pieces.c.photo_id, [p.id for p in batch])):
            found[piece.photo_id].append(piece)
        yield from ((photo, found[photo.id]) for photo in batch)


def enough_photos(project: Project, per_class: int, leave_out: Collection[int] = ()) -> set[int]:
    """A fixed, scattered choice of photos that holds `per_class` pieces of each class if it can."""
    aside = sa.select(labels.photos.c.id).where(labels.photos.c.aside)
    query = (
        sa.select(pieces.c.photo_id, pieces.c.class_id, sa.func.count())
        .where(LABELLED, pieces.c.photo_id.not_in(aside))
        .group_by(pieces.c.photo_id, pieces.c.class_id)
    )
    with project.reading() as connection:
        rows = [row for row in connection.execute(query).all() if row[0] not in leave_out]
    chosen = set()
    taken: dict[int, list[int]] = defaultdict(lambda: [0, 0])
    for photo_id, class_id, count in sorted(rows, key=lambda row: scattered(row[0])):
        own = taken[class_id]
        if own[0] < per_class or own[1] < _LEAST_PHOTOS_A_CLASS:
            chosen.add(photo_id)
            own[:] = own[0] + count, own[1] + 1
    return chosen


def labels_checksum(project: Project) -> tuple[float, ...]:
    """Numbers that change, in practice, whenever a confirmed piece does."""
    c = pieces.c
    mixed = c.class_id * 7 + c.x0 + c.y0 * 2 + c.x1 * 3 + c.y1 * 5 + sa.cast(c.bulk, sa.Integer)
    query = sa.select(sa.func.total(c.id), sa.func.total((c.id % 9973 + 1) * mixed)).where(LABELLED)
    with project.reading() as connection:
        return tuple(connection.execute(query).one())


def samples_of(
    parts: Sequence[tuple[PhotoExamples, Sequence[Piece], np.ndarray]], index: Mapping[str, int]
) -> Samples:
    """Arrays from each photo's chosen pieces and their features. `index` numbers the classes."""
    chosen = [piece for _example, own, _features in parts for piece in own]
    counts = [len(own) for _example, own, _features in parts]
    photos = [example.photo for example, _own, _features in parts]
    return Samples(
        features=np.concatenate([features for _example, _own, features in parts]),
        labels=np.array([index[piece.class_name or ""] for piece in chosen], int),
        ids=np.array([piece.id for piece in chosen], int),
        photo_ids=np.repeat([photo.id for photo in photos], counts),
        groups=np.repeat([example.group for example, _own, _features in parts], counts),
        diagonals=np.repeat([log_diagonal(photo.width, photo.height) for photo in photos], counts),
        single=np.repeat([photo.single for photo in photos], counts),
        bulk=np.array([piece.bulk for piece in chosen], bool),
    )

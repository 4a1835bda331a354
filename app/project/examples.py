"""The labelled pieces that classifiers learn from and are scored on."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import sqlalchemy as sa

from ..core.batches import batches
from ..core.photos import Photo, PhotoState
from ..core.pieces import Piece
from ..inference.samples import Samples, scattered
from ..inference.size_cue import log_diagonal
from . import listing
from .project import Project
from .schema import labels
from .schema.base import among
from .schema.labels import pieces
from .splits import groups

LABELLED = sa.and_(pieces.c.confirmed, pieces.c.class_id.is_not(None))
# The sum keeps SQLite on the index by photo; it would rather walk the whole index by class.
_UNINDEXED_LABELLED = sa.and_(pieces.c.confirmed, (pieces.c.class_id + 0).is_not(None))
_PHOTOS_A_QUERY = 200
_PIECES_A_QUERY = 4000
_RARE_UP_TO = 10_000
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
    query = sa.select(labels.photos.c.id).where(
        sa.exists().where(pieces.c.photo_id == labels.photos.c.id, _UNINDEXED_LABELLED)
    )
    if photo_ids is None:
        pages = project.pages(query, labels.photos.c.id)
    else:
        some = (among(labels.photos.c.id, batch) for batch in batches(photo_ids))
        pages = (project.rows(query.where(condition)) for condition in some)
    wanted = {photo_id for page in pages for (photo_id,) in page}
    listed = project.photos(wanted if rough_groups else None)
    group_of = groups(project, listed)
    chosen = [photo for photo in listed if photo.id in wanted and not photo.aside]
    found = (PhotoExamples(p, group_of[p.id], own) for p, own in with_pieces(project, chosen))
    return [example for example in found if example.labelled]  # a photo may have gone meanwhile


def steady_pieces(
    project: Project, photos: Sequence[Photo]
) -> tuple[list[str], list[tuple[Photo, list[Piece]]]]:
    """The class names and `with_pieces`, made to agree although people edit meanwhile.

    A photo that was removed, or is no longer done, is left out: its missing labels would pass for
    an empty tray.
    """
    before, names, read = None, [known.name for known in project.classes()], []
    while names != before:
        read = list(with_pieces(project, photos))
        before, names = names, [known.name for known in project.classes()]
    ids = [photo.id for photo in photos]
    present = set(listing.photo_ids(project, listing.PhotoFilter(), ids).tolist())
    only_done = listing.PhotoFilter(states=(PhotoState.DONE,))
    done = set(listing.photo_ids(project, only_done, ids).tolist())
    return names, [
        (photo, own)
        for photo, own in read
        if photo.id in (done if photo.state == PhotoState.DONE else present)
    ]


def with_pieces(project: Project, photos: Sequence[Photo]) -> Iterator[tuple[Photo, list[Piece]]]:
    """Each photo with its pieces, read a few photos at a time so that edits never wait long."""
    waiting, size = iter(photos), 1
    while batch := list(islice(waiting, size)):
        found = defaultdict(list)
        for piece in (read := project.pieces_where(_on(photo.id for photo in batch))):
            found[piece.photo_id].append(piece)
        yield from ((photo, found[photo.id]) for photo in batch)
        size = min(max(_PIECES_A_QUERY * size // (len(read) + 1), 1), 4 * size, _PHOTOS_A_QUERY)


def enough_photos(project: Project, per_class: int, leave_out: Collection[int] = ()) -> set[int]:
    """A fixed, scattered choice of photos that holds `per_class` pieces of each class if it can."""
    chosen = set()
    for known in project.classes():
        taken = held = 0
        for photo_id, count in _scattered_counts(project, known.id):
            if held >= per_class and taken >= _LEAST_PHOTOS_A_CLASS:
                break
            if photo_id not in leave_out:
                chosen.add(photo_id)
                taken, held = taken + 1, held + count
    return chosen


def _scattered_counts(project: Project, class_id: int) -> Iterator[tuple[int, int]]:
    """Photos in use with their number of a class's pieces. Only as many are read as are taken."""
    own = pieces.c.class_id == class_id, pieces.c.confirmed
    first = sa.select(pieces.c.photo_id).where(*own).limit(_RARE_UP_TO)
    ids = np.array([photo_id for (photo_id,) in project.rows(first)], np.int64)
    if len(ids) == _RARE_UP_TO:  # so common that any few photos hold some
        ids = np.arange(project.rows(sa.select(sa.func.max(labels.photos.c.id)))[0][0] + 1)
    else:
        ids = np.unique(ids)
    photo = labels.photos.c
    count = sa.select(sa.func.count()).where(pieces.c.photo_id == photo.id, *own).scalar_subquery()
    for batch in batches(ids[np.argsort(scattered(ids))].tolist(), _PHOTOS_A_QUERY):
        query = sa.select(photo.id, count).where(among(photo.id, batch), ~photo.aside)
        counts = dict(project.rows(query))
        yield from ((photo_id, counts[photo_id]) for photo_id in batch if counts.get(photo_id))


def labels_checksum(
    project: Project, photo_ids: Collection[int] | None = None
) -> tuple[float, ...]:
    """Numbers that change, in practice, with any confirmed piece, or any on these photos."""
    c = pieces.c
    mixed = c.class_id * 7 + c.x0 + c.y0 * 2 + c.x1 * 3 + c.y1 * 5 + sa.cast(c.bulk, sa.Integer)
    query = sa.select(sa.func.total(c.id), sa.func.total((c.id % 9973 + 1) * mixed))
    if photo_ids is None:
        return project.rows(query.where(LABELLED))[0]
    some = (_on(batch) for batch in batches(sorted(photo_ids), _LEAST_PHOTOS_A_CLASS))
    return tuple(n for own in some for n in project.rows(query.where(own, _UNINDEXED_LABELLED))[0])


def _on(photo_ids: Iterable[int]) -> sa.ColumnElement[bool]:
    return among(pieces.c.photo_id, photo_ids)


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

"""Quick queries for lists of photos, which may run to hundreds of thousands."""

import os
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from ..core.batches import batches
from ..core.photos import PhotoState
from .project import Project
from .schema.base import among
from .schema.labels import photos, pieces

NOT_DONE = PhotoState.NEW, PhotoState.IN_PROGRESS
_PHOTOS_A_QUERY = 10_000


@dataclass(frozen=True)
class PhotoFilter:
    text: str = ""
    """Sought in the file's name, and in those of its folders that not all photos share."""
    states: tuple[PhotoState, ...] = ()
    """With none, any state will do."""
    class_id: int | None = None


@dataclass(frozen=True, slots=True)
class PhotoSummary:
    path: Path
    state: PhotoState
    pieces: int
    aside: bool


def photo_ids(
    project: Project, wanted: PhotoFilter, within: Collection[int] | None = None
) -> np.ndarray:
    """Those that pass the filter, of all photos or of some, in ascending order."""
    # One row of text: fetching a row for each id takes ten times as long.
    query = sa.select(sa.func.group_concat(photos.c.id)).where(*_conditions(project, wanted))
    parts: Iterator[sa.ColumnElement[bool]]
    if within is None:
        last = project.rows(sa.select(sa.func.max(photos.c.id)))[0][0] or 0
        firsts = range(1, last + 1, _PHOTOS_A_QUERY)
        parts = (photos.c.id.between(first, first + _PHOTOS_A_QUERY - 1) for first in firsts)
    else:
        parts = (among(photos.c.id, batch) for batch in batches(within))
    listed = filter(None, (project.rows(query.where(part))[0][0] for part in parts))
    return np.sort(np.fromstring(",".join(listed), np.int64, sep=","))


def relisted(
    project: Project, wanted: PhotoFilter, before: np.ndarray, changed: Collection[int]
) -> np.ndarray:
    """`photo_ids` after an edit, asking only about the photos that it changed."""
    kept = before[~np.isin(before, np.fromiter(changed, np.int64))]
    return np.sort(np.concatenate([kept, photo_ids(project, wanted, changed)]), kind="stable")


def next_not_done(project: Project, listed: Sequence[int], after: int) -> int | None:
    """The first of the ascending ids after that one, or else before it, that is not done."""
    for start in (after, 0):
        while (at := bisect_right(listed, start)) < len(listed):
            first = sa.select(sa.func.min(photos.c.id)).where(photos.c.id >= listed[at])
            # A query a state, since each is then one step in the index.
            firsts = [project.rows(first.where(photos.c.state == s))[0][0] for s in NOT_DONE]
            if not (start := min(filter(None, firsts), default=0)):
                break
            if listed[bisect_right(listed, start) - 1] == start:
                return start
    return None


def _conditions(project: Project, wanted: PhotoFilter) -> Iterator[sa.ColumnElement[bool]]:
    if wanted.states:
        yield photos.c.state.in_(wanted.states)
    if wanted.class_id is not None:
        own = pieces.c.photo_id == photos.c.id
        yield sa.exists().where(own, pieces.c.class_id == wanted.class_id)
    if wanted.text:
        ends = [sa.select(end(photos.c.path)) for end in (sa.func.min, sa.func.max)]
        shared = os.path.commonprefix([project.rows(end)[0][0] or "" for end in ends])  # noqa: RUF071
        name = sa.func.substr(photos.c.path, shared.rfind("/") + 2, type_=sa.Text)
        yield name.contains(wanted.text, autoescape=True)


def summaries(project: Project, ids: Iterable[int]) -> dict[int, PhotoSummary]:
    count = sa.select(sa.func.count()).where(pieces.c.photo_id == photos.c.id).scalar_subquery()
    query = sa.select(photos.c.id, photos.c.path, photos.c.state, count, photos.c.aside)
    with project.reading() as connection:
        rows = connection.execute(query.where(among(photos.c.id, ids))).all()
    return {
        id: PhotoSummary(project.resolve(path), PhotoState(state), number, aside)
        for id, path, state, number, aside in rows
    }


def piece_count(project: Project, photo_id: int) -> int:
    return project.rows(sa.select(sa.func.count()).where(pieces.c.photo_id == photo_id))[0][0]


def state_counts(project: Project) -> dict[PhotoState, int]:
    count = sa.select(sa.func.count())
    return {s: project.rows(count.where(photos.c.state == s))[0][0] for s in PhotoState}


def class_counts(project: Project) -> Counter[tuple[int | None, bool]]:
    """Pieces by class id, and by whether they are confirmed."""
    kind = pieces.c.class_id, pieces.c.confirmed
    with project.reading() as connection:
        rows = connection.execute(sa.select(*kind, sa.func.count()).group_by(*kind)).all()
    return Counter({(class_id, confirmed): count for class_id, confirmed, count in rows})

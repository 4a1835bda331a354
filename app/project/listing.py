"""Quick queries for lists of photos, which may run to hundreds of thousands."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from ..core.photos import PhotoState
from .project import Project
from .schema.base import among
from .schema.labels import photos, pieces


@dataclass(frozen=True)
class PhotoFilter:
    text: str = ""
    """Sought in the file's name, and in those of its folders that not all photos share."""
    state: PhotoState | None = None
    class_id: int | None = None


@dataclass(frozen=True, slots=True)
class PhotoSummary:
    path: Path
    state: PhotoState
    pieces: int
    aside: bool


def photo_ids(project: Project, wanted: PhotoFilter) -> list[int]:
    """In ascending order."""
    # One row of text: fetching a row for each id takes ten times as long.
    query = sa.select(sa.func.group_concat(photos.c.id))
    if wanted.state:
        query = query.where(photos.c.state == wanted.state)
    if wanted.class_id is not None:
        own = pieces.c.photo_id == photos.c.id
        query = query.where(sa.exists().where(own, pieces.c.class_id == wanted.class_id))
    with project.reading() as connection:
        if wanted.text:
            ends = [sa.select(end(photos.c.path)) for end in (sa.func.min, sa.func.max)]
            shared = os.path.commonprefix([connection.scalar(end) or "" for end in ends])  # noqa: RUF071
            name = sa.func.substr(photos.c.path, shared.rfind("/") + 2, type_=sa.Text)
            query = query.where(name.contains(wanted.text, autoescape=True))
        listed = connection.scalar(query)
    return sorted(map(int, listed.split(","))) if listed else []


def summaries(project: Project, ids: Iterable[int]) -> dict[int, PhotoSummary]:
    count = sa.select(sa.func.count()).where(pieces.c.photo_id == photos.c.id).scalar_subquery()
    query = sa.select(photos.c.id, photos.c.path, photos.c.state, count, photos.c.aside)
    with project.reading() as connection:
        rows = connection.execute(query.where(among(photos.c.id, ids))).all()
    return {
        id: PhotoSummary(project.resolve(path), PhotoState(state), number, aside)
        for id, path, state, number, aside in rows
    }


def state_counts(project: Project) -> dict[PhotoState, int]:
    query = sa.select(photos.c.state, sa.func.count()).group_by(photos.c.state)
    with project.reading() as connection:
        counted = {state: count for state, count in connection.execute(query)}  # noqa: C416
    return {state: counted.get(state, 0) for state in PhotoState}


def class_counts(project: Project) -> Counter[tuple[int | None, bool]]:
    """Pieces by class id, and by whether they are confirmed."""
    kind = pieces.c.class_id, pieces.c.confirmed
    with project.reading() as connection:
        rows = connection.execute(sa.select(*kind, sa.func.count()).group_by(*kind)).all()
    return Counter({(class_id, confirmed): count for class_id, confirmed, count in rows})

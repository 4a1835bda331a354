"""A photo on its way into a project, and how it is recognised when it is there already."""

import hashlib
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import sqlalchemy as sa

from ..core.files import read_bytes, replacing
from ..core.i18n import _, ngettext
from ..core.photos import Photo, PhotoFacts, Split
from ..core.pieces import Piece
from ..imaging.photos import digest
from . import rows
from .edit import tidy_name
from .project import Project
from .schema.base import among
from .schema.labels import photos

COPIES = "photos"
"""The folder in a project that holds the photos copied into it."""

ClassMap = Mapping[str, str | None]
"""Incoming names to the project's. None leaves those pieces out; other names stay as they are."""


@dataclass
class Labelling:
    """One version of a photo's labels, and where it came from."""

    source: Path
    signature: str
    pieces: list[Piece]
    done: bool
    doubtful: bool = False


@dataclass
class Arrival:
    facts: PhotoFacts
    known: Photo | None = None
    """The project's own record of this photo."""
    labelling: Labelling | None = None
    single: bool = False
    split: Split | None = None
    classes: Sequence[str] = field(default_factory=tuple)
    """What its dataset declares, so that unused classes keep their ids too."""


def amount(photo_count: int, piece_count: int) -> str:
    return _("{photos} and {pieces}").format(
        photos=ngettext("{count} photo", "{count} photos", photo_count).format(count=photo_count),
        pieces=ngettext("{count} piece", "{count} pieces", piece_count).format(count=piece_count),
    )


def signature(pieces: Iterable[Piece], *more: object) -> str:
    """The same for the same labels, in whatever order."""
    described = sorted((piece.box, piece.class_name or "", piece.difficult) for piece in pieces)
    return hashlib.sha256(repr((described, more)).encode()).hexdigest()[:16]


def mapped(pieces: list[Piece], class_map: ClassMap) -> list[Piece]:
    names = {name: map_class(name, class_map) for name in {p.class_name for p in pieces} if name}
    return [
        p if not p.class_name or names[p.class_name] == p.class_name
        else replace(p, class_name=names[p.class_name])
        for p in pieces
        if not p.class_name or names[p.class_name]
    ]  # fmt: skip


def map_class(name: str, class_map: ClassMap) -> str | None:
    target = class_map.get(name, name)
    return tidy_name(target) if target else None


def photos_with(project: Project, column: sa.Column[str], values: Iterable[str]) -> list[Photo]:
    with project.reading() as connection:
        found = connection.execute(photos.select().where(among(column, values))).all()
    return [rows.as_photo(row, project.folder) for row in found]


def copy_in(project: Project, facts: PhotoFacts, relative: Path) -> PhotoFacts:
    """Copy a photo into the project. A copy left by an import that was cut short is used again."""
    wanted = target = project.folder / COPIES / relative
    for number in count(2):
        if not target.exists():
            with replacing(target) as draft:
                shutil.copyfile(facts.path, draft)
            break
        if digest(read_bytes(target)) == facts.digest:
            break
        target = wanted.with_stem(f"{wanted.stem}-{number}")
    return at_path(facts, target)


def at_path(facts: PhotoFacts, path: Path) -> PhotoFacts:
    return replace(facts, path=path, modified_ns=path.stat().st_mtime_ns)

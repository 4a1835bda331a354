"""Freezing and reading photos for the runs that need no labels."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ..core.errors import Problem, TrayLabError, noting
from ..core.i18n import _
from ..core.photos import Split
from ..core.progress import Progress
from ..core.splits import deal
from ..imaging.photos import PhotoFile
from ..inference.runtime import in_parallel
from ..project.examples import scattered, with_pieces
from ..project.project import Project
from ..project.splits import groups
from .frozen import Frozen, FrozenPhoto
from .settings import RunSettings
from .splitting import given_splits

T = TypeVar("T")
Scored = tuple[dict[str, Any], list[Problem]]


def freeze_photos(project: Project, settings: RunSettings) -> Frozen:
    """Every photo that is not set aside. One without a split takes its group's."""
    listed = project.photos()
    group_of = groups(project, listed)
    usable = [photo for photo in listed if not photo.aside]
    given = given_splits(project, settings, usable) if usable else {}
    sides: dict[int, Split] = {
        group: side
        for side in ("val", "test")
        for id, group in group_of.items()
        if given.get(id) == side
    }
    frozen = [
        FrozenPhoto(
            path=project.stored_path(photo.path),
            digest=photo.digest,
            single=photo.single,
            group=group_of[photo.id],
            split=given.get(photo.id) or sides.get(group_of[photo.id], "train"),
            ids=[piece.id for piece in own],
            boxes=[list(piece.box) for piece in own],
            labels=[0] * len(own),
        )
        for photo, own in with_pieces(project, usable)
    ]
    if not any(photo.split == "train" for photo in frozen):
        raise TrayLabError(_("There are no photos to learn from. Add some."), project.folder)
    return Frozen(settings, [], _with_validation(frozen, settings))


def _with_validation(photos: list[FrozenPhoto], settings: RunSettings) -> list[FrozenPhoto]:
    if any(photo.split == "val" for photo in photos):
        return photos
    names, sizes = np.unique([p.group for p in photos if p.split == "train"], return_counts=True)
    counts = dict(zip(names.tolist(), sizes[:, None], strict=True))
    parts = deal(counts, settings.full_recipe().ratio[:2], seed=settings.seed)
    return [
        replace(photo, split="val") if photo.split == "train" and parts[photo.group] else photo
        for photo in photos
    ]


def some_photos(frozen: Frozen, split: Split, most: int) -> list[FrozenPhoto]:
    """A fixed, scattered choice of at most `most` of one part's photos."""
    own = [photo for photo in frozen.photos if photo.split == split]
    return [own[index] for index in sorted(sorted(range(len(own)), key=scattered)[:most])]


def held_out(frozen: Frozen, most: int) -> list[FrozenPhoto]:
    return some_photos(frozen, "test", most) or some_photos(frozen, "val", most)


def learnt_from(frozen: Frozen) -> tuple[str, ...]:
    return tuple(sorted({photo.digest for photo in frozen.photos if photo.split != "test"}))


def read_each(
    project_folder: Path,
    photos: Sequence[FrozenPhoto],
    work: Callable[[FrozenPhoto, PhotoFile], T],
    problems: list[Problem],
    progress: Progress,
) -> list[T]:
    """`work` of each photo that can be read, side by side."""

    def attempt(index: int) -> list[T]:
        progress(index, len(photos))
        with noting(problems, project_folder / photos[index].path):
            return [work(photos[index], photos[index].open(project_folder))]
        return []

    return [result for own in in_parallel(attempt, range(len(photos))) for result in own]

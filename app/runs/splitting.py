"""Which photos a run learns from, validates on and is tested on."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from ..core.errors import TrayLabError
from ..core.files import read_text
from ..core.i18n import _
from ..core.photos import Photo, Split
from ..core.splits import deal
from ..project.project import Project
from ..project.splits import assign_splits
from .catalogue import INSTANT
from .frozen import LEFT_OUT, FrozenPhoto
from .settings import ALL_PHOTOS, PROJECT_SPLIT, RunSettings

_SPELLINGS: dict[str, Split] = {
    "train": "train", "training": "train",
    "val": "val", "valid": "val", "validation": "val",
    "test": "test", "testing": "test",
}  # fmt: skip


def given_splits(
    project: Project, settings: RunSettings, photos: Sequence[Photo]
) -> Mapping[int, Split]:
    """By photo id. A photo that is absent is for training."""
    if settings.split == PROJECT_SPLIT and settings.model == INSTANT:
        return {photo.id: "test" for photo in photos if photo.split == "test"}
    if settings.split == PROJECT_SPLIT:
        return assign_splits(project, settings.full_recipe().ratio)
    return {} if settings.split == ALL_PHOTOS else _read_splits(Path(settings.split), photos)


def with_validation(
    photos: list[FrozenPhoto], classes: int, settings: RunSettings
) -> list[FrozenPhoto]:
    """Set training groups aside if none validates, but never the only examples of a class."""
    counts: dict[int, np.ndarray] = {}
    for photo in photos:
        if photo.split != "test":
            own = np.bincount([n for n in photo.labels if n != LEFT_OUT], minlength=classes)
            counts[photo.group] = own + counts.get(photo.group, 0)
    val = {photo.group for photo in photos if photo.split == "val"}
    if not val:
        parts = deal(counts, settings.full_recipe().ratio[:2], seed=settings.seed)
        val = {group for group, part in parts.items() if part == 1}
    learnt = sum((counts[group] for group in counts.keys() - val), np.zeros(classes))
    for group in sorted(val):
        if counts[group][learnt == 0].any():
            val.remove(group)
            learnt += counts[group]
    return [
        p if p.split == "test" else replace(p, split="val" if p.group in val else "train")
        for p in photos
    ]


def _read_splits(path: Path, photos: Sequence[Photo]) -> dict[int, Split]:
    """Rows of a photo and its split. The photo is the end of a path, and may hold * and ?."""
    by_ending: dict[str, list[int]] = {}
    for photo in photos:
        parts = photo.path.as_posix().split("/")
        for start in range(len(parts)):
            by_ending.setdefault("/".join(parts[start:]), []).append(photo.id)
    splits: dict[int, Split] = {}
    for name, split in _rows(path):
        ids = by_ending.get(name, [])
        if not ids and {"*", "?"} & set(name):
            ids = [p.id for p in photos if fnmatchcase(f"/{p.path.as_posix()}", f"*/{name}")]
        splits |= dict.fromkeys(ids, split)
    if not splits:
        raise TrayLabError(_("This list names none of the project's labelled photos."), path)
    return splits


def _rows(path: Path) -> list[tuple[str, Split]]:
    lines = [line for line in read_text(path).splitlines() if line.strip(" ,;\t")]
    delimiter = max(",;\t", key=lambda mark: sum(mark in line for line in lines))
    rows = []
    for number, cells in enumerate(csv.reader(lines, delimiter=delimiter), start=1):
        split = _SPELLINGS.get(cells[1].strip().lower()) if len(cells) > 1 else None
        if split:
            rows.append((cells[0].strip().replace("\\", "/"), split))
        elif number > 1:  # the first may be a heading
            reason = _("Row {row} must hold a photo, then train, val or test.")
            raise TrayLabError(reason.format(row=number), path)
    return rows

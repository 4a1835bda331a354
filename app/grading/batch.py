"""Grading many lots unattended: a folder's photos or subfolders, or what arrives in a folder."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from ..core.errors import Problem, noting
from ..core.progress import Progress, silent, track
from ..sources.folder import photo_paths
from ..sources.watched import POLL_SECONDS, WatchedFolder
from . import edits, store
from .grader import Grader
from .lot import Lot
from .result import Result

Per = Literal["photo", "folder"]
Amend = Callable[[Lot], Lot]


def grade_batch(
    grader: Grader,
    paths: Sequence[Path],
    per: Per,
    problems: list[Problem],
    progress: Progress = silent,
    amend: Amend = lambda lot: lot,
) -> Iterator[Result]:
    """Yields each lot's result once it is stored, and holds none of them.

    A lot is named after its photo or folder, and takes its details from the queue if it is there.
    """
    grader.prepare()
    lots: dict[Path, list[Path]] = {}
    for photo in photo_paths(paths, problems):
        lots.setdefault(photo if per == "photo" else photo.parent, []).append(photo)
    for origin, photos in track(lots.items(), progress):
        lot = grader.lot(origin.stem if per == "photo" else origin.name)
        if result := _graded(grader, lot, photos, problems, amend):
            yield result


def grade_arrivals(
    grader: Grader, folder: Path, problems: list[Problem], amend: Amend = lambda lot: lot
) -> Iterator[Result | None]:
    """Without end: each new photo as the next lot in the queue, and None after each look."""
    watched = WatchedFolder(folder, ignoring=grader.project.folder / "reports")
    while True:
        for photo in watched.arrivals(problems):
            lot = grader.next_lot()
            lot = edits.describe(lot, name=lot.details.name or photo.path.stem)
            yield _graded(grader, lot, [photo.path], problems, amend)
        yield None
        time.sleep(POLL_SECONDS)


def _graded(
    grader: Grader, lot: Lot, photos: list[Path], problems: list[Problem], amend: Amend
) -> Result | None:
    with noting(problems, photos[0]):
        if (lot := grader.add_photos(lot, photos, problems)).trays:
            return store.save(grader.project, amend(lot))
    return None

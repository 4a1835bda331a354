"""Removing photos from a project, and following files that moved or changed."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Literal

from ..core.errors import Problem, noting
from ..core.files import read_bytes
from ..core.i18n import _
from ..core.photos import Photo
from ..core.progress import Progress, silent, track
from ..imaging.photos import PhotoFile, digest
from ..sources.folder import photo_paths
from .project import Project
from .rows import facts_row
from .schema.labels import photos

FileCondition = Literal["whole", "missing", "changed"]


def file_condition(photo: Photo) -> FileCondition:
    """Reads the file only when its date is not the stored one."""
    try:
        found = photo.path.stat()
        same = found.st_size == photo.file_size and (
            found.st_mtime_ns == photo.modified_ns or digest(read_bytes(photo.path)) == photo.digest
        )
    except OSError:
        return "missing"
    return "whole" if same else "changed"


def remove_photos(project: Project, ids: Collection[int]) -> None:
    """Their files stay where they are."""
    with project.edit(_("Remove photos")) as edit:
        edit.delete(photos, ids)


def accept_changed_file(project: Project, photo: Photo) -> None:
    """Take the file as it is now. Its pieces stay, and it is no longer done."""
    row = facts_row(PhotoFile(photo.path).facts(), project.folder)
    with project.edit(_("Accept changed file")) as edit:
        edit.assign(photos, [photo.id], **row, state="in progress")


def relink(
    project: Project, folder: Path, progress: Progress = silent
) -> tuple[int, list[Problem]]:
    """Find missing photos in `folder` by their content. Gives how many, and those still missing."""
    listed = project.photos()
    missing = {photo.id: photo for photo in listed if not photo.path.is_file()}
    sizes, taken = {p.file_size for p in missing.values()}, {p.path for p in listed}
    problems: list[Problem] = []
    candidates = defaultdict(list)
    for path in track(photo_paths([folder], problems), progress):
        with noting(problems, path):
            if path not in taken and path.stat().st_size in sizes:
                candidates[digest(read_bytes(path))].append(path)
    rows = []
    for photo in missing.values():
        if same := candidates[photo.digest]:
            # Copies of one picture may carry different labels, so each follows its own name.
            path = max(same, key=lambda p: _shared_ending(p, photo.path))
            same.remove(path)
            stored, modified = project.stored_path(path), path.stat().st_mtime_ns
            rows.append({"id": photo.id, "path": stored, "modified_ns": modified})
        else:
            problems.append(Problem(photo.path, _("It is missing, and not in that folder.")))
    with project.edit(_("Relink photos")) as edit:
        edit.update(photos, rows)
    return len(rows), problems


def _shared_ending(first: Path, second: Path) -> list[bool]:
    return [a == b for a, b in zip(reversed(first.parts), reversed(second.parts), strict=False)]

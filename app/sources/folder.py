"""Finding the photos in folders."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..core.errors import Problem, noting
from ..core.i18n import _

PHOTO_SUFFIXES = (
    ".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".heic", ".heif",
)  # fmt: skip
PROJECT_FILE = "project.sqlite"
_LITTER = {"__MACOSX", "Thumbs.db", "desktop.ini", "$RECYCLE.BIN", "@eaDir"}
_PROJECT_OWN = {"cache", "models", "reports"}
_DIGITS = re.compile(r"\d+")


def is_project(folder: Path) -> bool:
    return (folder / PROJECT_FILE).is_file()


def is_litter(name: str) -> bool:
    return name.startswith(".") or name in _LITTER


def is_photo(name: str) -> bool:
    return name.lower().endswith(PHOTO_SUFFIXES) and not is_litter(name)


def natural_key(text: str) -> str:
    """Sorts `tray2` before `tray10`."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), text.casefold())


def walk(root: Path, problems: list[Problem]) -> Iterator[tuple[Path, list[str]]]:
    """Each folder under `root` with the names of its files, unsorted, less system litter."""
    pending, seen = [root], set()
    while pending:
        folder = pending.pop()
        if (real := folder.resolve()) in seen:  # a link that leads back up
            continue
        seen.add(real)
        files: list[str] = []
        folders: list[str] = []
        with noting(problems, folder), os.scandir(folder) as entries:
            for entry in entries:
                if not is_litter(entry.name):
                    (folders if entry.is_dir() else files).append(entry.name)
        if PROJECT_FILE in files:
            folders = [name for name in folders if name not in _PROJECT_OWN]
        yield folder, files
        pending += [folder / name for name in sorted(folders, key=natural_key, reverse=True)]


def photo_paths(paths: Iterable[Path], problems: list[Problem]) -> list[Path]:
    """The photos that files and folders name, each once, in natural order within a folder."""
    found: list[Path] = []
    for path in paths:
        before = len(found)
        if path.is_dir():
            for folder, names in walk(path, problems):
                found += [folder / n for n in sorted(filter(is_photo, names), key=natural_key)]
            if len(found) == before:
                problems.append(Problem(path, _("There are no photos in this folder.")))
        elif not path.exists():
            problems.append(Problem(path, _("There is no such file or folder.")))
        elif not is_litter(path.name):
            found.append(path)
    return list(dict.fromkeys(found))

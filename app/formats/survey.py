"""Listing what the folders of an import hold. No file is opened, so it is quick at any size."""

import heapq
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..core.batches import batches
from ..core.errors import Problem
from ..core.i18n import _
from ..sources.folder import PHOTO_SUFFIXES, PROJECT_FILE, is_litter, natural_key, walk
from . import class_lists
from .layout import LABEL_FOLDERS, PHOTO_FOLDERS, is_structural
from .reading import LABEL_SUFFIXES

_NAMES_A_SORT = 20_000
_DIGITS_AS_ZERO = str.maketrans("123456789", "0" * 9)
_NOT_PHOTOS = (*LABEL_SUFFIXES, *class_lists.SUFFIXES, ".data", ".md", ".cache")


@dataclass
class PhotoFolder:
    path: Path
    root: Path
    """The folder that the user named."""
    unsorted: list[str]

    def names(self) -> Iterator[str]:
        """In natural order. Sorted in parts, since one long sort would hold up the window."""
        parts = list(batches(self.unsorted, _NAMES_A_SORT))
        # A camera numbers its photos alike. Those sort as they are, in a quarter of the time.
        shapes = {s for part in parts for s in "/".join(part).translate(_DIGITS_AS_ZERO).split("/")}
        key = natural_key if len(shapes) > 1 else str
        return heapq.merge(*(sorted(part, key=key) for part in parts), key=key)


class Survey:
    """The photos and projects that `paths` name, and every folder that may hold their labels."""

    def __init__(
        self, paths: Sequence[Path], labels: Path | None, own_project: Path, problems: list[Problem]
    ) -> None:
        self.photo_folders: list[PhotoFolder] = []
        self.projects: list[Path] = []
        self.roots: list[Path] = []
        self.found: dict[Path, list[str]] = {}
        """File names by folder, in and around `paths`."""
        self.named: dict[Path, list[str]] = {}
        """The same for `labels`, whose files come first."""
        self.labels = labels
        self._own_project = own_project
        self._problems = problems
        self._listings: dict[Path, list[str]] = {}
        files: dict[Path, list[str]] = {}
        for path in dict.fromkeys(paths):
            self._add(path, files)
        for folder, names in files.items():
            if folder not in self.found:
                self.found[folder] = self.listing(folder)
                self.photo_folders += [PhotoFolder(folder, folder, names)] if names else []
        for folder in (*self.roots, *files):
            self._add_surroundings(folder)
        if labels:
            self._add_labels(labels)
        elif not self.photo_folders and (places := [*self.roots, *files]):
            self.labels, self.named, self.found = places[0], self.found, {}

    def __len__(self) -> int:
        return sum(len(folder.unsorted) for folder in self.photo_folders)

    def photos(self) -> Iterator[tuple[PhotoFolder, str]]:
        return ((folder, name) for folder in self.photo_folders for name in folder.names())

    def listing(self, folder: Path) -> list[str]:
        """The names in any folder; none if it can't be read."""
        if folder not in self._listings:
            self._listings[folder] = []
            with suppress(OSError), os.scandir(folder) as entries:
                self._listings[folder] = [e.name for e in entries if not is_litter(e.name)]
        return self._listings[folder]

    def covers(self, folder: Path) -> bool:
        """Whether a folder lies in one that the user named."""
        return any(root and folder.is_relative_to(root) for root in (*self.roots, self.labels))

    def _add(self, path: Path, files: dict[Path, list[str]]) -> None:
        if path.name in (PROJECT_FILE, "data.yaml") and path.is_file():
            path = path.parent
        if (path / PROJECT_FILE).is_file() and path != self._own_project:
            self.projects.append(path)
        elif path.is_dir():
            self.roots.append(path)
            self._add_tree(path)
        elif not path.exists():
            self._problems.append(Problem(path, _("There is no such file or folder.")))
        elif path.name.lower().endswith(_NOT_PHOTOS):  # as a shell gives for folder/*
            files.setdefault(path.parent, [])
        elif not is_litter(path.name):
            files.setdefault(path.parent, []).append(path.name)

    def _add_tree(self, root: Path) -> None:
        inner_projects: list[Path] = []
        for folder, names in walk(root, self._problems):
            if PROJECT_FILE in names and folder != root:
                inner_projects.append(folder)
            if folder in self.found or any(map(folder.is_relative_to, inner_projects)):
                continue
            self.found[folder] = self._listings[folder] = names
            if photos := [name for name in names if name.lower().endswith(PHOTO_SUFFIXES)]:
                self.photo_folders.append(PhotoFolder(folder, root, photos))

    def _add_surroundings(self, folder: Path) -> None:
        """Someone who opens dataset/images means the labels in dataset/labels too."""
        for inner in (folder, folder.parent):
            if is_structural(inner.name) and inner.parent not in self.found:
                names = self.listing(inner.parent)
                self.found[inner.parent] = [n for n in names if n.lower().endswith(_NOT_PHOTOS)]
            if inner.name.lower() in PHOTO_FOLDERS or is_structural(inner.name):
                for name in self.listing(inner.parent):
                    sibling = inner.parent / name
                    if name.lower() in LABEL_FOLDERS and sibling.is_dir():
                        mirror = sibling / folder.relative_to(inner)
                        for found, names in walk(mirror if mirror.is_dir() else sibling, []):
                            self.found.setdefault(found, names)

    def _add_labels(self, path: Path) -> None:
        if path.is_file() and class_lists.class_list_names([path.name]):
            path = self.labels = path.parent
        if (path / PROJECT_FILE).is_file() or path.name == PROJECT_FILE:
            self.labels = None
            self._add(path, {})
        elif path.is_dir():
            self.named = dict(walk(path, self._problems))
        elif path.exists():
            self.named = {path.parent: [path.name]}
        else:
            self.labels = None
            self._problems.append(Problem(path, _("There is no such file or folder.")))

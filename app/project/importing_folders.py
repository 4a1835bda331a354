"""Turning the photos in folders, and the label files round them, into arrivals."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Literal

from ..core.errors import Problem, TrayLabError, noting
from ..core.i18n import _
from ..core.photos import Photo, PhotoFacts, PhotoState
from ..formats.labels import PhotoLabels, fit
from ..formats.layout import class_folder
from ..formats.pairing import LabelLookup
from ..formats.splits import StatedSplits
from ..formats.survey import Survey
from ..imaging.photos import PhotoFile
from .importing_arrivals import COPIES, Arrival, Labelling, copy_in, photos_with, signature
from .importing_differences import seen_signatures
from .photo_edits import file_condition
from .project import Project
from .schema.labels import photos

Sorting = Literal["single", "trays"]
"""What each photo in a class's folder shows: one piece, or a tray of that class."""

_CHUNK = 24


@dataclass
class _Entry:
    path: Path
    root: Path
    known: Photo | None = None
    labels: PhotoLabels | None = None
    problems: list[Problem] = field(default_factory=list)


class FolderSource:
    """With no photos in `survey`, its labels are for the photos that the project has."""

    def __init__(self, project: Project, survey: Survey, problems: list[Problem]) -> None:
        self.matched = 0
        self._project = project
        self._survey = survey
        self._problems = problems
        self._splits = StatedSplits(survey)
        self._claimed: set[str] = set()
        self._own: list[Path] = []
        names: dict[Path, list[str]] = defaultdict(list)
        for folder in survey.photo_folders:
            names[folder.path] = folder.unsorted
        if not names and survey.named:
            self._own = [photo.path for photo in project.photos()]
            for path in self._own:
                names[path.parent].append(path.name)
        classes = [one.name for one in project.classes()]
        # Classes called 0, 1, 2 are YOLO ids themselves, met in any order.
        by_position = [] if any(name.isdigit() for name in classes) else classes
        self.lookup = LabelLookup(survey, names, problems, by_position)

    def __len__(self) -> int:
        return len(self._survey) + len(self._own)

    def sample(self, most_photos: int, most_pieces: float) -> tuple[Counter[str], int]:
        """Pieces per class in labels not imported before, and how many photos are new and bare."""
        step = max(1, len(self) // most_photos)
        listed = ((f.path, name) for f in self._survey.photo_folders for name in f.unsorted)
        paths = [f / name for f, name in islice(listed, 0, None, step)] + self._own[::step]
        known = self._known_at(paths)
        with self._project.reading() as connection:
            seen = seen_signatures(connection, [photo.id for photo in known.values()])
        pieces: Counter[str] = Counter()
        bare = 0
        for path in paths:
            with suppress(TrayLabError, OSError):  # the import itself reports them
                labels, photo = self.lookup.labels_for(path), known.get(path)
                if labels is None:
                    bare += photo is None
                elif not (photo and (photo.id, signature(labels.pieces)) in seen):
                    pieces.update(p.class_name for p in labels.pieces if p.class_name)
            if pieces.total() > most_pieces:
                break
        return pieces, bare

    def arrivals(
        self, sorting: Sorting | None, copy: bool, threads: int
    ) -> Iterator[list[Arrival | None]]:
        """A few photos at a time, and the first alone. None stands for one that was skipped."""
        entries = self._entries()
        size = 1
        with ThreadPoolExecutor(threads) as pool:
            each = pool.map if threads > 1 else map
            while chunk := list(islice(entries, size)):
                self._look_up(chunk)
                arrived = list(each(lambda entry: self._read(entry, sorting), chunk))
                self._recognise([a for a in arrived if a and not a.known])
                for index, entry in enumerate(chunk):
                    arrived[index] = self._placed(arrived[index], entry, copy)
                    self._problems += entry.problems
                yield arrived
                size = min(2 * size, _CHUNK)

    def _entries(self) -> Iterator[_Entry]:
        yield from (_Entry(path, path.parent) for path in self._own)
        for folder, name in self._survey.photos():
            path = folder.path / name
            if _is_storable(path):
                yield _Entry(path, folder.root)
            else:
                reason = _("Its name is in an unknown encoding. Rename it, and import it again.")
                shown = Path(os.fsencode(path).decode(errors="replace"))
                self._problems.append(Problem(shown, reason))

    def _known_at(self, paths: list[Path]) -> dict[Path, Photo]:
        stored = map(self._project.stored_path, filter(_is_storable, paths))
        return {photo.path: photo for photo in photos_with(self._project, photos.c.path, stored)}

    def _look_up(self, chunk: list[_Entry]) -> None:
        known = self._known_at([entry.path for entry in chunk])
        for entry in chunk:
            entry.known = known.get(entry.path)
            with noting(entry.problems, entry.path):
                entry.labels = self.lookup.labels_for(entry.path)
                self.matched += entry.labels is not None

    def _read(self, entry: _Entry, sorting: Sorting | None) -> Arrival | None:
        """The slow part, which several threads do at once."""
        arrival, known = None, entry.known
        unlabelled = not (entry.labels or entry.problems)
        with noting(entry.problems, entry.path):
            if known and (entry.labels or not self._own) and file_condition(known) == "changed":
                reason = _("The photo has changed since it was imported. Open it to check it.")
                raise TrayLabError(reason)
            file = None if known else PhotoFile(entry.path)
            facts = file.facts() if file else known
            assert facts is not None
            arrival = Arrival(facts, known, single=sorting == "single")
            if entry.labels:
                arrival.labelling = _fitted(entry.labels, facts, entry.problems)
            elif sorting and unlabelled and (known is None or known.state == PhotoState.NEW):
                from .importing_sorted import box_sorted_photo

                file = file or PhotoFile(entry.path)
                arrival.labelling = box_sorted_photo(file, arrival.single, entry.problems)
        return arrival

    def _recognise(self, arrivals: list[Arrival]) -> None:
        """The same bytes are a second photo, unless the first is our copy of it or has moved."""
        twins = defaultdict(list)
        query = photos.c.digest, {arrival.facts.digest for arrival in arrivals}
        for photo in photos_with(self._project, *query) if arrivals else ():
            twins[photo.digest].append(photo)
        copies = self._project.folder / COPIES
        for arrival in arrivals:
            path = arrival.facts.path
            same = [
                twin
                for twin in twins[arrival.facts.digest]
                if twin.path.name == path.name
                and str(twin.path) not in self._claimed
                and (
                    (twin.path.is_relative_to(copies) and twin.path.parent.name == path.parent.name)
                    or not twin.path.exists()
                )
            ]
            if same:
                arrival.known = max(same, key=lambda t: t.path.parent.name == path.parent.name)
                self._claimed.add(str(arrival.known.path))
                if arrival.known.path.exists():
                    arrival.facts = arrival.known

    def _placed(self, arrival: Arrival | None, entry: _Entry, copy: bool) -> Arrival | None:
        if arrival is None:
            return None
        arrival.split = None if self._own else self._splits.of(entry.path)
        arrival.classes = tuple(self.lookup.declared)
        if not copy or arrival.facts.path.is_relative_to(self._project.folder):
            return arrival
        with noting(entry.problems, entry.path):
            relative = Path(entry.root.name, entry.path.relative_to(entry.root))
            arrival.facts = copy_in(self._project, arrival.facts, relative)
            self._claimed.add(str(arrival.facts.path))
            return arrival
        return None

    def class_folders(self) -> Counter[str]:
        """Photos per class, if folders name classes."""
        counts: Counter[str] = Counter()
        for folder in self._survey.photo_folders:
            counts[class_folder(folder.path).name] += len(folder.unsorted)
        return counts


def _is_storable(path: Path) -> bool:
    """False for a name whose bytes are not UTF-8, as when a Windows zip is unpacked on Linux."""
    return str(path).encode(errors="replace").decode() == str(path)


def _fitted(labels: PhotoLabels, facts: PhotoFacts, problems: list[Problem]) -> Labelling:
    pieces = fit(labels, facts, problems)
    # A photo whose every box was unusable is not thereby an empty tray.
    done = labels.complete and bool(pieces or not labels.pieces)
    return Labelling(labels.file, signature(labels.pieces), pieces, done)

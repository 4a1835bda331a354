"""Bringing photos, their labels and other projects into a project."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..core.errors import Problem, noting
from ..core.i18n import _
from ..core.progress import Progress, silent
from ..formats.survey import Survey
from .colleagues import ProjectSource
from .edit import tidy_name
from .importing_arrivals import Arrival, ClassMap, amount
from .importing_differences import settle
from .importing_folders import FolderSource, Sorting
from .importing_store import ImportResult, Store
from .project import Project
from .splits import cut_groups

Choice = Literal["mine", "theirs"]

_GLANCE_PHOTOS = 24
_GLANCE_PIECES = 1000
_PREVIEW_PHOTOS = 2000


@dataclass(frozen=True)
class ImportOptions:
    sorting: Sorting | None = None
    """Set when folders name the classes of photos that have no label file."""
    copy: bool = False
    class_map: ClassMap = field(default_factory=dict)
    differing: Choice | None = None
    """Whose labels win where they differ. With None they are left in `differences`."""
    threads: int = min(os.cpu_count() or 1, 4)
    undoable: bool = False
    """Whether Undo removes the added photos. It must not, where they arrive unasked."""


@dataclass(frozen=True)
class Questions:
    """What a person might want to decide before an import. Most imports raise neither."""

    classes: dict[str, int] = field(default_factory=dict)
    """Pieces per incoming class, when some of those classes are strange to the project."""
    sampled: bool = False
    """The counts are from a sample of the photos."""
    class_folders: dict[str, int] = field(default_factory=dict)
    """Photos per folder, when unlabelled photos look sorted by class."""


def import_photos(
    project: Project,
    paths: Sequence[Path],
    labels: Path | None = None,
    options: ImportOptions | None = None,
    progress: Progress = silent,
) -> ImportResult:
    """`paths` are photos, folders or projects. With none, `labels` are for the project's photos."""
    return Import(project, paths, labels).run(options or ImportOptions(), progress)


class Import:
    """Making one only lists folders. Then ask its `questions`, if you like, and `run` it once."""

    def __init__(self, project: Project, paths: Sequence[Path], labels: Path | None = None) -> None:
        self.project = project
        self.result = ImportResult()
        """Filled as the import runs, so it also tells what a cancelled one did."""
        problems = self.result.problems
        paths, labels = [path.resolve() for path in paths], labels and labels.resolve()
        self._survey = Survey(paths, labels, project.folder, problems)
        self.folders = FolderSource(project, self._survey, problems)
        self._projects: list[ProjectSource] = []
        for folder in self._survey.projects:
            with noting(problems, folder):
                self._projects.append(ProjectSource(project, folder, problems))

    def questions(self, sorting: Sorting | None = None) -> Questions:
        """It glances at a few label files, and reads more only if there is something to ask."""
        own = {one.name for one in self.project.classes()}
        folders = self.folders.class_folders()
        if sorting:
            return Questions(class_folders=dict(folders) if own and not own >= {*folders} else {})
        sorted_by_name = len(folders) > 1 and all(any(map(str.isalpha, f)) for f in folders)
        if not (own or sorted_by_name):
            return Questions()
        pieces, bare = self.folders.sample(_GLANCE_PHOTOS, _GLANCE_PIECES)
        if sorted_by_name and bare and not pieces:
            return Questions(class_folders=dict(folders))
        declared = [*(self.folders.lookup.declared if pieces else ())]
        declared += [name for source in self._projects for name in source.classes]
        if not own or own >= set(map(tidy_name, (*declared, *pieces))):
            return Questions()
        pieces = self.folders.sample(_PREVIEW_PHOTOS, math.inf)[0]
        pieces = sum((source.class_counts() for source in self._projects), Counter(pieces))
        counts = {name: pieces[name] for name in (*declared, *pieces)}
        return Questions(counts, sampled=len(self.folders) >= 2 * _PREVIEW_PHOTOS)

    def run(self, options: ImportOptions, progress: Progress = silent) -> ImportResult:
        result = self.result
        before = {one.name for one in self.project.classes()}
        again, undoable = options.differing == "theirs", options.undoable
        store = Store(self.project, result, options.class_map, ask_again=again, undoable=undoable)
        done, total = 0, len(self.folders) + sum(map(len, self._projects))
        has_splits = False
        for chunk in self._arrivals(options):
            arrived = [arrival for arrival in chunk if arrival]
            has_splits |= any(a.split and not (a.known and a.known.split) for a in arrived)
            store.add(arrived)
            done += len(chunk)
            progress(done, total)
        if options.differing:
            self._choose(options.differing)
        result.new_classes = [c.name for c in self.project.classes() if c.name not in before]
        self._note_labels()
        if has_splits:
            result.notes += cut_group_warning(self.project)
        result.problems[:] = dict.fromkeys(result.problems)
        return result

    def _arrivals(self, options: ImportOptions) -> Iterator[list[Arrival | None]]:
        yield from self.folders.arrivals(options.sorting, options.copy, options.threads)
        for source in self._projects:
            yield from source.arrivals(options.copy)

    def _choose(self, choice: Choice) -> None:
        differences, self.result.differences = self.result.differences, []
        if not differences:
            return
        if choice == "theirs":
            settle(self.project, differences, [])
            self.result.pieces += sum(len(one.theirs.pieces) for one in differences)
            note = _("Photos whose labels were replaced by the incoming ones: {count}.")
        else:
            settle(self.project, [], differences)
            note = _("Photos that kept their own, different labels: {count}.")
        self.result.notes.append(note.format(count=len(differences)))

    def _note_labels(self) -> None:
        survey, lookup, result = self._survey, self.folders.lookup, self.result
        if survey.labels and not self.folders.matched:
            reason = _(
                "No labels here are for these photos. Labels are matched by the photo's name,"
                " and read as VOC, YOLO, COCO, labelme or CVAT."
            )
            if not survey.photo_folders and survey.labels in survey.roots:
                reason = _("There are no photos here, nor labels for the project's photos.")
            result.problems.append(Problem(survey.labels, reason))
        elif unmatched := lookup.unmatched():
            note = _("Labels passed over because their photo is not here: {count}, as in {file}.")
            result.notes.append(note.format(count=len(unmatched), file=unmatched[0]))
        if folder := lookup.without_class_list:
            if lookup.names_by_position:
                note = _("{folder} has no class list, so its ids follow this project's classes.")
                result.notes.append(note.format(folder=folder))
            elif result.pieces:
                reason = _(
                    "There is no classes.txt or data.yaml, so each class is named by its id."
                    " Rename the classes in the project."
                )
                result.problems.append(Problem(folder, reason))


def likely_class(name: str, own: Sequence[str]) -> str:
    """The project's class that differs from `name` only in case and word breaks, else `name`."""

    def plain(text: str) -> str:
        return re.sub(r"[\s_-]", "", text.casefold())

    return name if name in own else next((o for o in own if plain(o) == plain(name)), name)


def cut_group_warning(project: Project) -> list[str]:
    cut = cut_groups(project)
    if not cut:
        return []
    first = cut[0][0]
    second = next(photo for photo in cut[0] if photo.split != first.split)
    note = _(
        "Groups of like photos that the split cuts: {count}. For one, {first} is in {first_split}"
        " and {second} in {second_split}. Test scores will look better than they are."
    )
    sides = {"first_split": first.split, "second_split": second.split}
    return [note.format(count=len(cut), first=first.path.name, second=second.path.name, **sides)]


def summary(result: ImportResult) -> str:
    lines = [_("Added {amount}.").format(amount=amount(result.photos, result.pieces))]
    counted = (
        (result.already_there, _("Already in the project: {count}.")),
        (result.relinked, _("Now read from their new place: {count}.")),
        (result.doubtful, _("Doubtful photos to check in Review: {count}.")),
    )
    lines += [text.format(count=count) for count, text in counted if count]
    if result.new_classes:
        lines.append(_("New classes: {names}.").format(names=", ".join(result.new_classes)))
    return " ".join(lines)

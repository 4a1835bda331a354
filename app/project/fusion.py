"""One data set from several sources, each split on its own, with some kept for evaluation only."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..core.errors import Problem, TrayLabError
from ..core.i18n import _
from ..core.photos import Photo
from ..core.progress import Progress, part, silent
from ..sources.folder import is_project
from .importing import import_photos
from .project import Project
from .schema.labels import photos
from .splits import assign_splits, groups
from .thinning import aside_ids

Ratio = tuple[float, float, float]
PAPER_RATIO: Ratio = (8, 1, 1)
RATIO_BESIDE_EVALUATION: Ratio = (9, 1, 0)
"""With no other test photos, test scores are those of the evaluation source alone."""


@dataclass(frozen=True)
class Source:
    path: Path
    """A folder of photos with their labels, or another project."""
    take: int | None = None
    """Use this many of its photos, evenly spread, and set the rest aside."""
    evaluation_only: bool = False


@dataclass
class Fused:
    sources: list[tuple[Source, Counter[str]]] = field(default_factory=list)
    """Each source's photos under `train`, `val`, `test`, `aside` and `unlabelled`."""
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def fuse(
    project: Project,
    sources: Sequence[Source],
    ratio: Ratio | None = None,
    progress: Progress = silent,
) -> Fused:
    """Bring the sources into `project`. Running it again adds nothing twice."""
    check_sources(sources)
    evaluating = any(source.evaluation_only for source in sources)
    ratio = ratio or (RATIO_BESIDE_EVALUATION if evaluating else PAPER_RATIO)
    fused = Fused()
    members: dict[Source, list[int]] = {}
    # Evaluation sources claim their photos first, in case one lies inside another source.
    for index, source in enumerate(sorted(sources, key=lambda one: not one.evaluation_only)):
        step = part(progress, index / len(sources), (index + 1) / len(sources))
        claimed = {id for ids in members.values() for id in ids}
        members[source] = _bring_in(project, source, claimed, fused, step)
    held_out = {id for source, ids in members.items() if source.evaluation_only for id in ids}
    _set_lookalikes_aside(project, held_out, fused)
    for source, ids in members.items():
        if not source.evaluation_only:
            assign_splits(project, ratio, among=set(ids) - aside_ids(project))
    fused.sources = [(one, Counter(map(_place, project.photos(members[one])))) for one in sources]
    return fused


def check_sources(sources: Sequence[Source]) -> None:
    if not sources:
        raise TrayLabError(_("Add at least one source."))
    for source in sources:
        if not source.path.exists():
            raise TrayLabError(_("There is no such folder."), source.path)
        if sum(other.path.resolve() == source.path.resolve() for other in sources) > 1:
            raise TrayLabError(_("This source is listed twice. Remove one of them."), source.path)
        if source.take is not None and source.take < 1:
            raise TrayLabError(_("Take at least one photo from each source."), source.path)


def _bring_in(
    project: Project, source: Source, claimed: set[int], fused: Fused, step: Progress
) -> list[int]:
    before, folder = {photo.id for photo in project.photos()}, source.path.resolve()
    theirs = _project_photos(folder)
    digests = {photo.digest for photo in theirs}
    try:
        result = import_photos(project, [folder], progress=step)
    finally:  # what a cancelled import brought in must not be left free for training
        own = [
            photo.id
            for photo in project.photos()
            if photo.id not in claimed
            and (
                photo.id not in before
                or photo.path.is_relative_to(folder)
                or photo.digest in digests
            )
        ]
        if source.evaluation_only:
            with project.edit() as edit:
                edit.assign(photos, own, split="test")
    fused.problems += result.problems
    fused.notes += result.notes
    if thinned := digests - {photo.digest for photo in theirs if not photo.aside}:
        arrived = project.photos(set(own) - before)
        with project.edit() as edit:
            edit.assign(photos, [p.id for p in arrived if p.digest in thinned], aside=True)
    if source.take:
        _keep_only(project, project.photos(own), source.take)
    return own


def _project_photos(folder: Path) -> list[Photo]:
    """Another project's, which may lie anywhere."""
    if not is_project(folder):
        return []
    with Project.open(folder) as other:
        return other.photos()


def _keep_only(project: Project, own: Sequence[Photo], count: int) -> None:
    usable = [photo.id for photo in own if not photo.aside]
    done = [photo.id for photo in own if not photo.aside and photo.state == "done"] or usable
    spread = np.linspace(0, len(done), min(count, len(done)), endpoint=False).astype(int)
    with project.edit() as edit:
        edit.assign(photos, set(usable) - {done[index] for index in spread}, aside=True)


def _set_lookalikes_aside(project: Project, held_out: set[int], fused: Fused) -> None:
    listed = project.photos()
    group_of = groups(project, listed)
    guarded = {group for id, group in group_of.items() if id in held_out}
    alike = [
        photo.id
        for photo in listed
        if group_of[photo.id] in guarded and photo.id not in held_out and not photo.aside
    ]
    if alike:
        with project.edit() as edit:
            edit.assign(photos, alike, aside=True, split="test")
        note = _("Photos set aside because the evaluation source shows the same pieces: {count}.")
        fused.notes.append(note.format(count=len(alike)))


def _place(photo: Photo) -> str:
    return "aside" if photo.aside else photo.split or "unlabelled"


def table_of(fused: Fused) -> tuple[list[str], list[list[str]]]:
    """A header and a row for each source, for people to read."""
    titles = {
        "train": _("Training"),
        "val": _("Validation"),
        "test": _("Test"),
        "aside": _("Set aside"),
        "unlabelled": _("Unlabelled"),
    }
    rows = [[one.path.name, *(str(counts[key]) for key in titles)] for one, counts in fused.sources]
    return [_("Source"), *titles.values()], rows

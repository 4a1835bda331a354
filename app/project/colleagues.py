"""Handing photos to a colleague as a project of their own, and taking a project's labels in."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..core.batches import batches
from ..core.errors import Problem, TrayLabError, noting
from ..core.i18n import _
from ..core.photos import Photo, PhotoState
from ..core.pieces import Piece
from ..core.progress import Progress, silent, track
from ..formats.export_folder import staging
from ..formats.photo_copies import distinct_names
from ..sources.folder import is_litter
from .edit import Edit
from .examples import steady_pieces
from .importing_arrivals import Arrival, Labelling, amount, at_path, copy_in, photos_with, signature
from .importing_differences import confirmed_only
from .photo_edits import file_condition
from .project import Project
from .schema.base import among
from .schema.labels import classes, photos, pieces

HANDED_OVER = "handed_over"
"""A setting: for each photo's id, its path in the first project and its labels' signature then."""
_SHARED_SETTINGS = ("template", "grouping")
_CHUNK = 24


@dataclass
class HandOver:
    folder: Path
    photos: int = 0
    pieces: int = 0
    problems: list[Problem] = field(default_factory=list)


def hand_over(
    project: Project, photo_ids: Collection[int], folder: Path, progress: Progress = silent
) -> HandOver:
    """Write a new project that holds copies of the photos, with their pieces and every class."""
    require_empty(folder)
    _classes, read = steady_pieces(project, project.photos(photo_ids))
    if not read:
        raise TrayLabError(_("There are no photos to hand over."), project.folder)
    result = HandOver(folder)
    with staging(folder) as stage:
        with Project.create(stage) as theirs:
            _copy_setup(project, theirs)
            origins = {}
            names = distinct_names([photo.path for photo, _own in read], keep_suffixes=True)
            named = zip(track(names, progress), read, strict=True)
            for batch in batches(named, _CHUNK):
                with theirs.edit() as edit:
                    for name, (photo, own) in batch:
                        with noting(result.problems, photo.path):
                            origin = project.stored_path(photo.path), _signature(photo, own)
                            origins[_copy_photo(photo, own, name, theirs, edit)] = origin
                            result.photos += 1
                            result.pieces += len(own)
            theirs.set_setting(HANDED_OVER, origins)
        for entry in sorted(stage.iterdir(), key=Path.is_file):  # the database comes last
            shutil.move(entry, folder)
    return result


def summary(result: HandOver) -> str:
    text = _("Handed over {amount} in {folder}.")
    return text.format(amount=amount(result.photos, result.pieces), folder=result.folder)


def require_empty(folder: Path) -> None:
    if folder.is_file() or not all(is_litter(entry.name) for entry in folder.glob("*")):
        raise TrayLabError(_("Something is here already. Choose a new or empty folder."), folder)


def require_whole(photo: Photo) -> None:
    condition = file_condition(photo)
    if condition == "missing":
        raise TrayLabError(_("The photo is missing. Relink its folder."), photo.path)
    if condition == "changed":
        reason = _("The photo has changed since it was imported. Open it to check it.")
        raise TrayLabError(reason, photo.path)


def _copy_setup(project: Project, theirs: Project) -> None:
    with theirs.edit() as edit:
        listed = project.classes()
        edit.insert(
            classes, [{"name": c.name, "colour": c.colour, "position": c.position} for c in listed]
        )
    for key in _SHARED_SETTINGS:
        if (value := project.setting(key)) is not None:
            theirs.set_setting(key, value)


def _copy_photo(photo: Photo, own: Sequence[Piece], name: str, theirs: Project, edit: Edit) -> int:
    require_whole(photo)
    (new_id,) = edit.add_photos(
        [copy_in(theirs, photo, Path(name))],
        done=photo.state == PhotoState.DONE,
        single=photo.single,
        split=photo.split,
        doubtful=photo.doubtful,
    )
    edit.add_pieces(new_id, own)
    return new_id


def _signature(photo: Photo, own: Sequence[Piece]) -> str:
    confirmed = confirmed_only(own)
    return signature(confirmed, photo.state == PhotoState.DONE, sum(p.bulk for p in confirmed))


class ProjectSource:
    """Another project's photos as arrivals. They are matched with ours by their content."""

    def __init__(self, project: Project, folder: Path, problems: list[Problem]) -> None:
        self._project = project
        self._folder = folder
        self._problems = problems
        self._claimed: set[Path] = set()
        with Project.open(folder) as theirs:
            self._photos = theirs.photos()
            self._origins = theirs.setting(HANDED_OVER, {})
            self.classes = [one.name for one in theirs.classes()]

    def __len__(self) -> int:
        return len(self._photos)

    def class_counts(self) -> Counter[str]:
        with Project.open(self._folder) as theirs:
            found = (piece for photo in self._photos for piece in theirs.pieces(photo.id))
            return Counter(piece.class_name for piece in found if piece.class_name)

    def arrivals(self, copy: bool) -> Iterator[list[Arrival | None]]:
        with Project.open(self._folder) as theirs:
            for start in range(0, len(self._photos), _CHUNK):
                chunk = self._photos[start : start + _CHUNK]
                own, twins = defaultdict(list), defaultdict(list)
                for piece in theirs.pieces_where(among(pieces.c.photo_id, (p.id for p in chunk))):
                    own[piece.photo_id].append(replace(piece, id=0, photo_id=0))
                for twin in photos_with(self._project, photos.c.digest, (p.digest for p in chunk)):
                    twins[twin.digest].append(twin)
                yield [self._arrival(p, own[p.id], twins[p.digest], copy) for p in chunk]

    def _arrival(
        self, photo: Photo, own: list[Piece], twins: list[Photo], copy: bool
    ) -> Arrival | None:
        origin, as_handed = self._origins.get(str(photo.id), ("", None))
        done = photo.state == PhotoState.DONE
        labelling = Labelling(self._folder, _signature(photo, own), own, done, photo.doubtful)
        arrival = Arrival(photo, None, labelling, photo.single, photo.split, self.classes)
        if free := [twin for twin in twins if twin.path not in self._claimed]:
            hints = self._project.resolve(origin), photo.path
            known = max(free, key=lambda t: (t.path in hints, t.path.name == photo.path.name))
            arrival.known = arrival.facts = known
            if known.path == hints[0] and labelling.signature == as_handed:
                arrival.labelling = None  # untouched by them, so whatever we did since stands
            self._claimed.add(known.path)
            return arrival
        with noting(self._problems, photo.path):
            require_whole(photo)
            # Their own copies go when their project does, so we take ours.
            if copy or photo.path.is_relative_to(self._folder):
                relative = Path(self._folder.name, photo.path.parent.name, photo.path.name)
                arrival.facts = copy_in(self._project, photo, relative)
            else:
                arrival.facts = at_path(photo, photo.path)
            self._claimed.add(arrival.facts.path)
            return arrival
        return None

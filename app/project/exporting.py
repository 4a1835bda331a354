"""Writing a project's labels out as a dataset that other tools read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import sqlalchemy as sa

from ..core.errors import Problem, TrayLabError, noting
from ..core.files import safe_name
from ..core.i18n import _
from ..core.photos import Photo, PhotoState, Split
from ..core.pieces import Piece
from ..core.progress import Progress, part, silent, track
from ..formats import coco, voc, yolo
from ..formats.export_folder import publish, staging
from ..formats.labels import LabelledPhoto
from ..formats.layout import name_key
from ..formats.photo_copies import distinct_names, write_copy, write_crops
from ..imaging.photos import PhotoFile
from .augmenting import Augmenting, Copies
from .colleagues import require_whole
from .examples import steady_pieces
from .importing import cut_group_warning
from .importing_arrivals import amount
from .listing import state_counts
from .project import Project
from .schema.labels import photos, pieces
from .splits import DEFAULT_RATIO, assign_splits

Format = Literal["voc", "yolo", "coco", "crops", "cut-outs"]
_WRITERS = {"voc": voc, "yolo": yolo, "coco": coco}


@dataclass(frozen=True)
class ExportOptions:
    format: Format
    split: bool | None = None
    """None splits only when every photo has a split already, as after importing one."""
    ratio: tuple[float, float, float] = DEFAULT_RATIO
    """Train, validation and test shares for the photos that have no split yet."""
    unfinished: bool = False
    """Also photos in progress, with the pieces that are confirmed and classed so far."""
    augmenting: Augmenting | None = None
    """Adds copies of the training photos. It splits the set first, unless `split` is False."""


@dataclass
class ExportResult:
    folder: Path
    photos: int = 0
    pieces: int = 0
    left_out: int = 0
    """Photos that are unfinished or set aside."""
    copies: int = 0
    """Augmented ones, on top of `photos`."""
    splits: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def exportable(project: Project, unfinished: bool) -> dict[int, Split | None]:
    """The ids of the photos that an export would hold, with the splits that they have.

    An unfinished photo with no labelled piece is never among them: it would pass for empty.
    """
    ready = photos.c.state == PhotoState.DONE
    if unfinished:
        own = pieces.c.photo_id == photos.c.id
        ready |= sa.exists().where(own, pieces.c.confirmed, pieces.c.class_id.is_not(None))
    query = sa.select(photos.c.id, photos.c.split).where(ready & ~photos.c.aside)
    return {id: split for page in project.pages(query, photos.c.id) for id, split in page}


@dataclass(frozen=True)
class Readiness:
    """What an export would hold."""

    photos: int
    left_out: int
    all_split: bool


def readiness(project: Project, unfinished: bool) -> Readiness:
    ready, total = exportable(project, unfinished), sum(state_counts(project).values())
    return Readiness(len(ready), total - len(ready), bool(ready) and all(ready.values()))


def export_dataset(
    project: Project, out: Path, options: ExportOptions, progress: Progress = silent
) -> ExportResult:
    listed = project.photos()
    ready = exportable(project, options.unfinished)
    classes, read = steady_pieces(project, [photo for photo in listed if photo.id in ready])
    chosen = [photo for photo, _held in read]
    if not chosen:
        reason = _("No photo is done, so there is nothing to export. Finish labelling one first.")
        raise TrayLabError(reason, project.folder)
    result = ExportResult(out, left_out=len(listed) - len(chosen))
    splitting = options.split
    if splitting is None:
        splitting = bool(options.augmenting) or all(photo.split for photo in chosen)
    splits: dict[int, Split] = assign_splits(project, options.ratio) if splitting else {}
    with staging(out) as stage:
        dataset = _Dataset(stage, options.format, classes)
        names = distinct_names([photo.path for photo in chosen])
        training = {p.id: held for p, held in read if splits.get(p.id, "train") == "train"}
        copies = options.augmenting and Copies(training, options.augmenting, names)
        named = zip(track(names, part(progress, 0, 0.9)), read, strict=True)
        for name, (photo, held) in named:
            if file := _opened(photo, result.problems):
                own = [piece for piece in held if piece.labelled]
                dataset.add(file, name, own, split := splits.get(photo.id))
                for copy in copies.of(photo.id, file, name, own) if copies else ():
                    dataset.add(*copy, own, split)
                    result.copies += 1
                result.photos += 1
                result.pieces += len(own)
                result.splits.update([split] if split else [])
        if result.photos:
            dataset.finish(part(progress, 0.9, 1))
            result.folder = publish(stage, out, options.format, {p.path for p in listed})
    if result.folder != out:
        result.notes.append(_("Other files were in the way, so it has a folder of its own."))
    result.notes += cut_group_warning(project) if splits else []
    return result


def _opened(photo: Photo, problems: list[Problem]) -> PhotoFile | None:
    with noting(problems, photo.path):
        require_whole(photo)
        return PhotoFile(photo.path)
    return None


class _Dataset:
    def __init__(self, folder: Path, kind: Format, classes: list[str]) -> None:
        self._folder = folder
        self._kind = kind
        self._classes = classes
        self._class_folders = _class_folders(classes)
        self._photos: list[LabelledPhoto] = []

    def add(self, file: PhotoFile, name: str, own: list[Piece], split: str | None) -> None:
        if writer := _WRITERS.get(self._kind):
            write_copy(file, self._folder / writer.photo_folder(split) / name)
            self._photos.append(LabelledPhoto(name, file.width, file.height, own, split))
        else:
            base, stem = self._folder / (split or ""), Path(name).stem
            targets = [
                base / self._class_folders[piece.class_name or ""] / f"{stem}_{number}.png"
                for number, piece in enumerate(own, 1)
            ]
            write_crops(file, own, targets, cut_out=self._kind == "cut-outs")

    def finish(self, progress: Progress) -> None:
        if writer := _WRITERS.get(self._kind):
            for done, (name, text) in enumerate(writer.files(self._photos, self._classes)):
                progress(min(done, len(self._photos)), len(self._photos))
                (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
                (self._folder / name).write_bytes(text.encode())


def _class_folders(classes: Sequence[str]) -> dict[str, str]:
    """Distinct even where the disk ignores case, or two names lose their difference."""
    folders: dict[str, str] = {}
    taken: set[str] = set()
    for name in sorted(classes, key=lambda name: safe_name(name) != name):
        folder, number = safe_name(name), 1
        while name_key(folder) in taken:
            number += 1
            folder = f"{safe_name(name)}-{number}"
        taken.add(name_key(folder))
        folders[name] = folder
    return folders


def summary(result: ExportResult) -> str:
    text = _("Exported {amount} to {folder}.")
    lines = [text.format(amount=amount(result.photos, result.pieces), folder=result.folder)]
    if result.splits:
        counts = {split: result.splits[split] for split in ("train", "val", "test")}
        lines.append(_("Train {train}, validation {val}, test {test}.").format(**counts))
    if result.copies:
        lines.append(_("Augmented copies: {count}.").format(count=result.copies))
    if result.left_out:
        lines.append(
            _("Unfinished or set aside, and left out: {count}.").format(count=result.left_out)
        )
    return " ".join(lines)

"""Each piece's features, kept in the project's disposable cache by photo content and box."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TypeVar

import numpy as np

from ..core.errors import Problem, TrayLabError, noting
from ..core.files import write_bytes
from ..core.i18n import _
from ..core.photos import Photo
from ..core.pieces import Piece, boxes_of
from ..core.progress import Progress, silent
from ..imaging.crops import decode_for
from ..imaging.features import FEATURE_COUNT, FEATURE_CROP, FEATURES_VERSION, describe
from ..imaging.photos import PhotoFile
from ..inference.runtime import cores, in_parallel
from ..inference.samples import Samples
from .examples import PhotoExamples, samples_of
from .photo_edits import file_condition
from .project import Project

T = TypeVar("T")
R = TypeVar("R")

_ROW = 4 + FEATURE_COUNT


def piece_features(project: Project, photo: Photo, pieces: Sequence[Piece]) -> np.ndarray:
    """A row for each of a photo's pieces. Only new or moved boxes are measured."""
    path = project.folder / "cache" / f"features-{FEATURES_VERSION}" / photo.digest
    stored = np.empty((0, _ROW), "<f4")
    with suppress(OSError, ValueError):
        stored = np.frombuffer(path.read_bytes(), "<f4").reshape(-1, _ROW)
    boxes = boxes_of(pieces).astype("<f4")
    row_of = {box: row for row, box in enumerate(map(tuple, stored[:, :4].tolist()))}
    rows = np.array([row_of.get(box, -1) for box in map(tuple, boxes.tolist())], int)
    features = np.empty((len(pieces), FEATURE_COUNT), np.float32)
    features[rows >= 0] = stored[rows[rows >= 0], 4:]
    if fresh := np.flatnonzero(rows < 0).tolist():
        rgb, scale = decode_for(open_photo(photo), pieces, FEATURE_CROP.size)
        features[fresh] = describe(rgb, [pieces[row] for row in fresh], scale, others=pieces)
        with suppress(OSError):  # a read-only project is only slower
            write_bytes(path, np.hstack([boxes, features]).astype("<f4").tobytes())
    return features


def open_photo(photo: Photo) -> PhotoFile:
    """Refuses a file that is no longer the picture that was labelled."""
    condition = file_condition(photo)
    if condition == "missing":
        raise TrayLabError(_("The photo is missing. Relink the folder it moved to."), photo.path)
    if condition == "changed":
        raise TrayLabError(_("The photo has changed since it was labelled."), photo.path)
    return PhotoFile(photo.path)


def over_photos(
    work: Callable[[T], R],
    items: Sequence[T],
    photo_of: Callable[[T], Photo],
    problems: list[Problem],
    progress: Progress,
) -> Iterator[tuple[T, R]]:
    """Each item with its result, worked out side by side. A bad photo is noted and passed over."""

    def attempt(items: Sequence[T]) -> list[tuple[T, R]]:
        results = []
        for item in items:
            with noting(problems, photo_of(item).path):
                results.append((item, work(item)))
        return results

    done = 0
    while done < len(items):
        progress(done, len(items))
        # Small photos go several to a task, or handing them over would cost more than the work.
        photo = photo_of(items[done])
        step = min(max(1, 1_000_000 // (photo.width * photo.height)), 16)
        tasks = [items[done + n * step : done + (n + 1) * step] for n in range(cores())]
        for results in in_parallel(attempt, filter(None, tasks)):
            yield from results
        done += step * cores()
    progress(len(items), len(items))


def gather_samples(
    project: Project,
    found: Sequence[PhotoExamples],
    index: Mapping[str, int],
    problems: list[Problem],
    progress: Progress = silent,
) -> Samples | None:
    """The labelled pieces of the classes in `index`, or None if none could be read."""

    def measured(example: PhotoExamples) -> tuple[PhotoExamples, list[Piece], np.ndarray]:
        features = piece_features(project, example.photo, example.pieces)
        rows = [i for i, p in enumerate(example.pieces) if p.confirmed and p.class_name in index]
        return example, [example.pieces[row] for row in rows], features[rows]

    results = over_photos(measured, found, lambda example: example.photo, problems, progress)
    parts = [part for _example, part in results if part[1]]
    return samples_of(parts, index) if parts else None

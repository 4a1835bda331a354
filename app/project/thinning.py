"""Setting near-identical photos aside, so that training and exports leave them out."""

import io
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import sqlalchemy as sa

from ..core.errors import Problem, TrayLabError
from ..core.files import read_bytes, write_bytes
from ..core.i18n import _
from ..core.photos import Photo
from ..core.pieces import Piece, boxes_of
from ..core.progress import Progress, silent
from ..imaging.photos import digest
from ..inference.similarity import Embedder, thin
from .examples import with_pieces
from .features import open_photo, over_photos
from .project import Project
from .runs import stored_runs
from .schema.labels import photos

FILTER = "siamese-vgg"
MAX_PHOTOS = 50_000
"""In one go: at worst each photo is compared with every other."""


@dataclass(frozen=True)
class Likes:
    """A photo that is kept, and those too like it, each with its similarity."""

    kept: Photo
    others: list[tuple[Photo, float]]


@dataclass(frozen=True)
class Comparison:
    """The photos in capture order. Thinning it at another threshold reads nothing again."""

    photos: list[Photo]
    pieces: dict[int, list[Piece]]
    vectors: np.ndarray
    problems: list[Problem]

    def likes(self, threshold: float) -> list[Likes]:
        """Only photos of the same classes stand for one another."""
        if not 0 < threshold <= 1:
            raise TrayLabError(_("The threshold must lie above 0 and at most at 1."))
        by_classes = defaultdict(list)
        for row, photo in enumerate(self.photos):
            classes = frozenset(p.class_name for p in self.pieces[photo.id] if p.labelled)
            by_classes[classes].append(row)
        found: dict[int, Likes] = {}
        for rows in by_classes.values():
            # Rounding may leave equal pictures a hair below 1.
            leaders = np.array(rows)[thin(self.vectors[rows], threshold - 1e-5)]
            cosines = np.einsum("ij,ij->i", self.vectors[rows], self.vectors[leaders]).clip(max=1)
            for row, leader, cosine in zip(rows, leaders.tolist(), cosines.tolist(), strict=True):
                if row == leader:
                    found[row] = Likes(self.photos[row], [])
                else:
                    found[leader].others.append((self.photos[row], cosine))
        return [found[row] for row in sorted(found)]


def filter_file(project: Project) -> Path | None:
    """The project's newest Siamese filter."""
    own = [run.model for run in stored_runs(project) if run.settings["model"] == FILTER]
    return next((path for path in reversed(own) if path and path.is_file()), None)


def compare_photos(
    project: Project,
    model: Path | None = None,
    photo_ids: Collection[int] | None = None,
    progress: Progress = silent,
) -> Comparison:
    """Photos that are set aside take part, so that another threshold can bring them back."""
    listed = sorted(project.photos(photo_ids), key=_capture_order)
    if len(listed) > MAX_PHOTOS:
        reason = _("At most {limit} photos can be thinned at once. Choose some of them.")
        raise TrayLabError(reason.format(limit=MAX_PHOTOS))
    if not (model := model or filter_file(project)):
        reason = _("The project has no Siamese filter yet. Train the model siamese-vgg first.")
        raise TrayLabError(reason, project.folder)
    embedder, cache = Embedder(model), _Cache(project, model)
    pieces = {photo.id: own for photo, own in with_pieces(project, listed)}
    keys = {p.id: digest(p.digest.encode() + boxes_of(pieces[p.id]).tobytes()) for p in listed}

    def embed(photo: Photo) -> np.ndarray:
        return embedder.embed(open_photo(photo), boxes_of(pieces[photo.id]))

    problems: list[Problem] = []
    fresh = [photo for photo in listed if keys[photo.id] not in cache.vectors]
    try:
        for photo, vector in over_photos(embed, fresh, lambda photo: photo, problems, progress):
            cache.vectors[keys[photo.id]] = vector
    finally:
        if fresh:
            cache.save()
    read = [photo for photo in listed if keys[photo.id] in cache.vectors]
    return Comparison(read, pieces, np.array([cache.vectors[keys[p.id]] for p in read]), problems)


def set_aside(project: Project, likes: Sequence[Likes], spared: Collection[int] = ()) -> int:
    """Set aside all but the kept and the `spared` photos, as one undoable edit. Gives how many."""
    aside = {photo.id for one in likes for photo, _cosine in one.others}
    compared = aside | {one.kept.id for one in likes}
    aside.difference_update(spared)
    with project.edit(_("Thin photos")) as edit:
        edit.update(photos, [{"id": id, "aside": id in aside} for id in compared])
    return len(aside)


def aside_ids(project: Project) -> set[int]:
    with project.reading() as connection:
        return set(connection.scalars(sa.select(photos.c.id).where(photos.c.aside)))


def bring_back(project: Project, photo_ids: Collection[int] | None = None) -> int:
    ids = aside_ids(project) if photo_ids is None else aside_ids(project).intersection(photo_ids)
    with project.edit(_("Bring photos back")) as edit:
        edit.assign(photos, ids, aside=False)
    return len(ids)


def _capture_order(photo: Photo) -> tuple[float, str]:
    # Camera clocks count whole seconds, and frame-9 comes before frame-10.
    return photo.taken_at or 0, re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(photo.path))


class _Cache:
    def __init__(self, project: Project, model: Path) -> None:
        self._path = project.folder / "cache" / f"similarity-{digest(read_bytes(model))}.npz"
        self.vectors: dict[str, np.ndarray] = {}
        with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile):
            stored = np.load(io.BytesIO(self._path.read_bytes()))
            self.vectors = dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))

    def save(self) -> None:
        packed = io.BytesIO()
        np.savez(packed, keys=list(self.vectors), vectors=list(self.vectors.values()))
        with suppress(OSError):  # a read-only project is only slower
            write_bytes(self._path, packed.getvalue())

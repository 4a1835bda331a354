"""Augmented copies of a project's photos: their preview, and what an export adds."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..core.photos import Photo
from ..core.pieces import Piece, boxes_of
from ..formats.layout import name_key
from ..imaging.box_augment import OPERATORS, checked_operators, operator_titles, plan_copies
from ..imaging.photos import PhotoFile, shrink, write_photo
from .examples import with_pieces
from .features import open_photo
from .project import Project

SETTING = "augmenting"
PREVIEW_SIDE = 640
_PIECES_ACROSS_A_PREVIEW = 6


@dataclass(frozen=True)
class Augmenting:
    operators: tuple[str, ...] = tuple(OPERATORS)
    balance: bool = False
    """More copies of the photos of rare classes."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "operators", checked_operators(self.operators))
        if not self.operators:
            raise TrayLabError(_("Choose at least one augmentation."))


def training_augmenting(project: Project) -> Augmenting | None:
    """What the user has chosen for the project's new runs, if anything."""
    stored = project.setting(SETTING)
    return Augmenting(**stored) if stored else None


def set_training_augmenting(project: Project, chosen: Augmenting | None) -> None:
    project.set_setting(SETTING, asdict(chosen) if chosen else {})


def preview_photo(project: Project, wanted: Photo | None = None) -> tuple[Photo, list[Piece]]:
    """`wanted` if it has pieces, else the first photo that has."""
    if wanted and (own := project.pieces(wanted.id)):
        return wanted, own
    for photo, own in with_pieces(project, [p for p in project.photos() if p.state != "new"]):
        if own:
            return photo, own
    reason = _("Half of the augmentations work inside boxes. Label a photo first.")
    raise TrayLabError(reason, project.folder)


def preview(photo: Photo, pieces: Sequence[Piece], seed: int = 0) -> list[tuple[str, np.ndarray]]:
    """The original and each operator's copy, with titles, close enough to see single pieces."""
    boxes = boxes_of(pieces)
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    whole = np.array([photo.width, photo.height])
    size = np.minimum(_PIECES_ACROSS_A_PREVIEW * np.median(boxes[:, 2:] - boxes[:, :2]), whole)
    middle = centres[np.linalg.norm(centres - centres.mean(axis=0), axis=1).argmin()]
    x, y = corner = np.clip(middle - size / 2, 0, whole - size).astype(int)
    window = open_photo(photo).decode()[y : y + int(size[1]) + 1, x : x + int(size[0]) + 1]
    rgb = np.ascontiguousarray(shrink(window, PREVIEW_SIDE))
    boxes = (boxes - np.tile(corner, 2)) * rgb.shape[1] / window.shape[1]
    rng = np.random.default_rng(seed)
    copies = [
        (title, OPERATORS[name](rgb, boxes, rng)) for name, title in operator_titles().items()
    ]
    return [(_("Original"), rgb), *copies]


class Copies:
    """The copies of an export's training photos. `names` are those that its photos have taken."""

    def __init__(
        self, training: Mapping[int, Sequence[Piece]], chosen: Augmenting, names: Sequence[str]
    ) -> None:
        counts = [
            Counter(piece.class_name or "" for piece in own if piece.labelled)
            for own in training.values()
        ]
        plan = plan_copies(counts, chosen.operators, chosen.balance)
        self._plan = dict(zip(training, plan, strict=True))
        self._taken = {name_key(Path(name).stem) for name in names}

    def of(
        self, photo_id: int, file: PhotoFile, name: str, pieces: Sequence[Piece]
    ) -> Iterator[tuple[PhotoFile, str]]:
        if photo_id not in self._plan:
            return
        rgb, boxes, rng = file.decode(), boxes_of(pieces), np.random.default_rng(photo_id)
        suffix = ".jpg" if Path(name).suffix.lower() in (".jpg", ".jpeg") else ".png"
        with tempfile.TemporaryDirectory() as folder:
            for operator in self._plan[photo_id]:
                path = Path(folder) / f"copy{suffix}"
                write_photo(path, OPERATORS[operator](rgb, boxes, rng))
                yield PhotoFile(path), self._free(f"{Path(name).stem}-{operator}") + suffix

    def _free(self, wanted: str) -> str:
        stem, number = wanted, 1
        while name_key(stem) in self._taken:
            number += 1
            stem = f"{wanted}-{number}"
        self._taken.add(name_key(stem))
        return stem

"""What label files say, whatever their format, and how that is fitted to a photo."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..core.boxes import Box, as_box, bounds, tidy
from ..core.errors import Problem, TrayLabError
from ..core.i18n import _
from ..core.photos import PhotoFacts
from ..core.pieces import MAX_PIECES_PER_PHOTO, Piece
from .text import clean_name, number

# What reading a value that is missing, or of the wrong kind, raises.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError)

# The EXIF orientations in which x and y change places, and whether each then runs backwards.
_TURNS = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}


@dataclass
class PhotoLabels:
    """One photo's labels as a file states them."""

    file: Path
    photo_name: str = ""
    size: tuple[float, float] | None = None
    in_fractions: bool = False
    """Coordinates are shares of the photo's width and height."""
    pieces: list[Piece] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    complete: bool = True
    """False when a piece was lost, so that the photo must not count as done."""

    def add(self, box: Sequence[Any], name: Any, **details: Any) -> None:
        class_name = clean_name(name)
        self.pieces.append(Piece(as_box(map(number, box)), class_name, confirmed=True, **details))

    def add_outline(self, points: Any, name: Any, **details: Any) -> None:
        corners = as_points(points)
        outline = corners.astype(np.float32) if len(corners) > 2 else None
        self.add(bounds(corners), name, outline=outline, **details)

    def state_size(self, width: Any, height: Any) -> None:
        with suppress(*MALFORMED):
            size = number(width), number(height)
            self.size = size if min(size) > 0 else None

    def lose(self, fault: str) -> None:
        self.faults.append(fault)
        self.complete = False

    @contextmanager
    def reading_piece(self, position: int) -> Iterator[None]:
        """One broken entry costs that piece alone."""
        try:
            yield
        except MALFORMED:
            fault = _("Box {number} has missing or unreadable coordinates and was left out.")
            self.lose(fault.format(number=position))


@dataclass
class LabelFile:
    photos: list[PhotoLabels]
    classes: list[str] = field(default_factory=list)
    """The classes that the file declares, in its order."""
    is_dataset: bool = False
    """It names its photos. Otherwise it belongs to the photo that shares its stem."""


@dataclass(frozen=True)
class LabelledPhoto:
    """A photo as an export writes it: upright, under a name whose stem no other has."""

    name: str
    width: int
    height: int
    pieces: Sequence[Piece]
    split: str | None = None

    @property
    def stem(self) -> str:
        return Path(self.name).stem


def require_few(count: int, file: Path) -> None:
    """Readers ask before they read a photo's pieces, so that the refusal is quick."""
    if count > MAX_PIECES_PER_PHOTO:
        reason = _("It gives one photo more than the limit of {limit} pieces.")
        raise TrayLabError(reason.format(limit=MAX_PIECES_PER_PHOTO), file)


def as_points(values: Any) -> np.ndarray:
    points = np.asarray(values, dtype=np.float64).reshape(-1, 2)
    if not len(points) or not (np.abs(points) < 1e9).all():
        raise ValueError("not points on a photo")
    return points


def fit(labels: PhotoLabels, photo: PhotoFacts, problems: list[Problem]) -> list[Piece]:
    """The pieces in pixels of the upright photo, their boxes ordered and clipped."""
    require_few(len(labels.pieces), labels.file)
    faults = list(labels.faults)
    matrix = _placement(labels, photo, faults)
    corners = np.array([piece.box for piece in labels.pieces]).reshape(-1, 2)
    boxes = _place(corners.clip(-1e9, 1e9), matrix).round(2).reshape(-1, 4).tolist()
    fitted = []
    for position, (piece, placed) in enumerate(zip(labels.pieces, boxes, strict=True), 1):
        box = tidy(placed, photo.width, photo.height)
        if box is None:
            fault = _("Box {number} on {photo} has no area inside the photo and was left out.")
            faults.append(fault.format(number=position, photo=photo.path.name))
        else:
            fitted.append(_moved(piece, box, matrix, photo))
    problems += [Problem(labels.file, fault) for fault in _abridged(faults)]
    return fitted


def _moved(piece: Piece, box: Box, matrix: np.ndarray, photo: PhotoFacts) -> Piece:
    outline = piece.outline
    if outline is not None:
        outline = _place(outline, matrix).clip(0, (photo.width, photo.height)).astype(np.float32)
    return Piece(
        box, piece.class_name, piece.score, outline, confirmed=True, difficult=piece.difficult
    )


def _place(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return points @ matrix[:, :2].T + matrix[:, 2]


def _placement(labels: PhotoLabels, photo: PhotoFacts, faults: list[str]) -> np.ndarray:
    """The 2×3 matrix that takes the file's coordinates to the upright photo's."""
    width, height = photo.width, photo.height
    if labels.in_fractions:
        return np.array([[width, 0, 0], [0, height, 0]], float)
    if labels.size in (None, (width, height)) or not labels.pieces:
        return np.eye(2, 3)
    assert labels.size is not None
    if labels.size == (height, width) and photo.orientation in _TURNS:
        x_back, y_back = _TURNS[photo.orientation]
        return np.array(
            [[0, 1 - 2 * x_back, width * x_back], [1 - 2 * y_back, 0, height * y_back]], float
        )
    across, down = width / labels.size[0], height / labels.size[1]
    resized = abs(across / down - 1) < 0.01
    fault = (
        _("The labels are for a photo of {stated}, but {photo} is {true}. They were scaled to fit.")
        if resized
        else _("The labels are for a photo of {stated}, but {photo} is {true}. Check its boxes.")
    )
    stated = "{:g}×{:g}".format(*labels.size)
    faults.append(fault.format(stated=stated, photo=photo.path.name, true=f"{width}×{height}"))
    labels.complete &= resized
    return np.array([[across, 0, 0], [0, down, 0]]) if resized else np.eye(2, 3)


def _abridged(faults: list[str], most: int = 5) -> list[str]:
    distinct = list(dict.fromkeys(faults))
    if len(distinct) <= most + 1:
        return distinct
    return [*distinct[:most], _("It has {count} more faults.").format(count=len(distinct) - most)]

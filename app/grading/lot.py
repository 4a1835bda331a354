"""A lot and its trays. They never change: an edit gives a new lot, which makes undo simple."""

import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..core.boxes import Box
from ..core.pieces import Piece
from .rules import UNKNOWN, Rules

MAX_MASS_G = 1e6
PieceKey = tuple[str, int]
"""The digest of a piece's tray, and the piece's number on it."""


@dataclass(frozen=True)
class Details:
    name: str = ""
    supplier: str = ""
    origin: str = ""
    product: str = ""
    """The declared product type."""
    operator: str = ""
    notes: str = ""
    mass_g: float | None = None
    """The mass of the whole sample, where the trays were not weighed one by one."""


@dataclass(frozen=True)
class Scale:
    source: str
    """`sheet`, `line`, `coin` or `given`."""
    matrix: tuple[float, ...]
    """The homography from photo pixels to millimetres, row by row."""


@dataclass(frozen=True)
class LotModel:
    """What a lot remembers of the model that read it."""

    name: str
    file_name: str
    digest: str
    classes: list[str]
    confusion: list[list[int]]
    """Held-out counts: of trays if it was scored on any, else of single-piece photos."""
    scored_on_trays: bool
    drift: float = 0.0


@dataclass(frozen=True, slots=True, eq=False)
class TrayPiece:
    number: int
    box: Box
    outline: np.ndarray
    probabilities: np.ndarray
    size: np.ndarray
    """Length, width and area: in millimetres on a tray with a scale, else in pixels."""
    colour: np.ndarray
    """L*, a* and b*, after white balance and exposure."""
    unknown: bool = False
    checked: int | None = None
    """The position in `Lot.classes` that a person gave it."""
    added: bool = False

    @property
    def as_read(self) -> int:
        return len(self.probabilities) if self.unknown else int(self.probabilities.argmax())

    @property
    def current(self) -> int:
        return self.as_read if self.checked is None else self.checked

    def as_piece(self, classes: list[str]) -> Piece:
        confirmed = self.checked is not None
        score = 1.0 if confirmed else float(self.probabilities.max())
        return Piece(
            self.box, classes[self.current], score, self.outline, confirmed, id=self.number
        )


@dataclass(frozen=True, eq=False)
class Tray:
    path: Path
    digest: str
    width: int
    height: int
    pieces: tuple[TrayPiece, ...] = ()
    mass_g: float | None = None
    scale: Scale | None = None
    flaws: tuple[str, ...] = ()
    """What makes the photo unfit: `blurred`, `dark`, `bright` or `twin`."""
    accepted: bool = False
    """A person chose to use it despite its flaws."""
    removed: int = 0
    """How many pieces a person took out."""
    seen_in: str | None = None
    """Another lot that holds the same photo."""


@dataclass(frozen=True, eq=False)
class Lot:
    details: Details = field(default_factory=Details)
    trays: tuple[Tray, ...] = ()
    model: LotModel | None = None
    rules: Rules | None = None
    received_at: float = field(default_factory=time.time)
    graded_at: float | None = None
    id: int = 0
    """Zero until a project stores the lot."""

    @property
    def classes(self) -> list[str]:
        return [*(self.model.classes if self.model else ()), UNKNOWN]

    @property
    def pieces(self) -> list[TrayPiece]:
        return [piece for tray in self.trays for piece in tray.pieces]

    @property
    def keys(self) -> list[PieceKey]:
        return [(tray.digest, piece.number) for tray in self.trays for piece in tray.pieces]

    @property
    def mass_g(self) -> float | None:
        masses = [tray.mass_g for tray in self.trays if tray.mass_g]
        return sum(masses) if masses and len(masses) == len(self.trays) else self.details.mass_g

    @property
    def has_scale(self) -> bool:
        return bool(self.trays) and all(tray.scale for tray in self.trays)

    def tray(self, digest: str) -> Tray | None:
        return next((tray for tray in self.trays if tray.digest == digest), None)

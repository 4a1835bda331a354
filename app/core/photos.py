"""What a project knows about a photo."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Literal

Split = Literal["train", "val", "test"]


class PhotoState(StrEnum):
    NEW = "new"
    IN_PROGRESS = "in progress"
    DONE = "done"


@dataclass(frozen=True, slots=True)
class PhotoFacts:
    """What reading a photo's file tells."""

    path: Path
    width: int
    height: int
    orientation: int
    """The EXIF value; width and height are already upright."""
    digest: str
    file_size: int
    modified_ns: int
    taken_at: float | None
    fingerprint: bytes
    """A 16×16 grey copy, which tells near-identical pictures."""


@dataclass(frozen=True, slots=True)
class Photo(PhotoFacts):
    id: int
    state: PhotoState
    single: bool
    """It shows one piece, not a tray."""
    split: Split | None
    doubtful: bool
    """The finder boxed it unattended and was unsure, so Review lists it."""
    aside: bool = False
    """Too like another photo to be worth training on or exporting. It stays in the project."""

"""A run's folder, and the frozen list of examples in it that the training process works from."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ..core.boxes import as_box
from ..core.errors import TrayLabError
from ..core.files import write_bytes
from ..core.i18n import _
from ..core.photos import Split
from ..core.pieces import Piece
from ..imaging.photos import PhotoFile, digest
from .settings import RunSettings

FORMAT = 1
LEFT_OUT = -1


@dataclass(frozen=True)
class FrozenPhoto:
    path: str
    """Relative to the project's folder when it lies inside."""
    digest: str
    single: bool
    group: int
    split: Split
    ids: list[int]
    boxes: list[list[float]]
    labels: list[int]
    """Each piece's class index, or `LEFT_OUT`: cropping needs to know the neighbours too."""

    def open(self, project_folder: Path) -> PhotoFile:
        file = PhotoFile(project_folder / self.path)
        if digest(file.data) != self.digest:
            raise TrayLabError(_("The photo has changed since it was labelled."), file.path)
        return file

    def learnt(self) -> tuple[np.ndarray, np.ndarray]:
        """The boxes and labels of the pieces that are not left out."""
        labels = np.array(self.labels, int)
        return np.reshape(self.boxes, (-1, 4))[labels != LEFT_OUT], labels[labels != LEFT_OUT]

    def pieces(self) -> list[Piece]:
        return [Piece(as_box(box), id=id) for id, box in zip(self.ids, self.boxes, strict=True)]


@dataclass(frozen=True)
class Frozen:
    settings: RunSettings
    classes: list[str]
    photos: list[FrozenPhoto]

    def piece_ids(self, split: Split) -> list[int]:
        return [
            id
            for photo in self.photos
            if photo.split == split
            for id, label in zip(photo.ids, photo.labels, strict=True)
            if label != LEFT_OUT
        ]

    def save(self, path: Path) -> None:
        """A line a photo, since one long call of `json` would stall every other thread."""
        head = {"format": FORMAT, "settings": vars(self.settings), "classes": self.classes}
        write_bytes(
            path, "\n".join(json.dumps(own) for own in (head, *map(vars, self.photos))).encode()
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        with path.open("rb") as lines:
            head = json.loads(next(lines))
            photos = [FrozenPhoto(**json.loads(line)) for line in lines]
        return cls(RunSettings(**head["settings"]), head["classes"], photos)


class RunFiles:
    def __init__(self, project_folder: Path, run_id: int) -> None:
        self.project_folder, self.run_id = project_folder, run_id
        self.folder = project_folder / "models" / f"run-{run_id}"
        self.frozen = self.folder / "examples.jsonl"
        self.checkpoint = self.folder / "checkpoint.safetensors"
        self.weights = self.folder / "weights.safetensors"
        self.draft = self.folder / "draft.onnx"
        self.predictions = self.folder / "predictions.json"
        self.log = self.folder / "log.txt"
        self.lock = self.folder / "lock"

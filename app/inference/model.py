"""A model file at work: finding pieces and naming their classes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..core.errors import as_error
from ..core.metrics import softmax
from ..core.pieces import Piece
from ..imaging.crops import decode_for, prepare_crops
from ..imaging.photos import PhotoFile
from .model_file import info_of
from .runtime import Session


@dataclass(frozen=True)
class Readings:
    probabilities: np.ndarray
    """Calibrated, a row a piece, in the order of the model's classes."""
    unknown: np.ndarray
    """True for each piece that is unlike anything the model was trained on."""

    def applied(self, pieces: Sequence[Piece], classes: Sequence[str]) -> list[Piece]:
        """The pieces with their likeliest class and its probability."""
        best, scores = self.probabilities.argmax(axis=1), self.probabilities.max(axis=1)
        return [
            replace(piece, class_name=classes[index], score=score)
            for piece, index, score in zip(pieces, best, scores.tolist(), strict=True)
        ]


class Model:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.session = Session(path)
        self.info = info_of(self.session)

    def predict(self, rgb: np.ndarray, single: bool = False) -> list[Piece]:
        """Find the pieces, or the one piece, and give each a trained class and a score."""
        from .finder import find, find_single

        pieces = [find_single(rgb)[0]] if single else find(rgb)
        return self.classify(rgb, pieces).applied(pieces, self.info.classes)

    def classify_file(self, photo: PhotoFile, pieces: Sequence[Piece]) -> Readings:
        """As `classify`, decoding no more pixels than the crops need."""
        rgb, scale = decode_for(photo, pieces, self.info.crop.size)
        return self.classify(rgb, pieces, scale)

    def classify(self, rgb: np.ndarray, pieces: Sequence[Piece], scale: float = 1.0) -> Readings:
        if not pieces:
            return Readings(np.empty((0, len(self.info.classes))), np.empty(0, bool))
        crops = prepare_crops(rgb, pieces, self.info.crop, scale)
        (logits,) = self.session.run_batches(crops, ["logits"])
        return Readings(softmax(logits / self.info.temperature), np.zeros(len(pieces), bool))


def load_model(path: str | os.PathLike[str]) -> Model:
    try:
        return Model(Path(path))
    except OSError as error:
        raise as_error(error) from None

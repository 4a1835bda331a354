"""A model file at work: finding pieces and naming their classes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..core.errors import TrayLabError, as_error
from ..core.i18n import _
from ..core.metrics import softmax
from ..core.pieces import Piece
from ..imaging.crops import BATCH, Cutter, decode_for
from ..imaging.features import FEATURE_COUNT, FEATURE_CROP, SIZE, measure
from ..imaging.photos import PhotoFile
from .model_file import info_of
from .runtime import Session, cores, in_parallel
from .size_cue import log_diagonal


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
    """Safe to use from several threads."""

    def __init__(self, path: Path, session: Session | None = None) -> None:
        self.path = path
        self.session = session or Session(path)
        self.info = info_of(self.session)

    def predict(self, rgb: np.ndarray, single: bool = False) -> list[Piece]:
        """Find the pieces, or the one piece, and give each a trained class and a score."""
        from .finder import find, find_single

        pieces = [find_single(rgb)[0]] if single else find(rgb, outlines=False)
        return self.classify(rgb, pieces).applied(pieces, self.info.classes)

    def predict_file(self, photo: PhotoFile, single: bool = False) -> list[Piece]:
        """As `predict`, decoding no more pixels than it needs."""
        from .finder import find_in_file

        if single:
            return self.predict(photo.decode(), single=True)
        pieces = find_in_file(photo, outlines=False)
        return self.classify_file(photo, pieces).applied(pieces, self.info.classes)

    def find_file(self, photo: PhotoFile) -> list[Piece]:
        """The pieces, outlined and without classes."""
        from .finder import find_in_file

        return find_in_file(photo)

    def classify(self, rgb: np.ndarray, pieces: Sequence[Piece], scale: float = 1.0) -> Readings:
        """`scale` is the size of `rgb` against the photo that the boxes belong to."""
        diagonal = log_diagonal(rgb.shape[1] / scale, rgb.shape[0] / scale)
        return self.judge(*self.look(rgb, pieces, scale), diagonal)

    def classify_file(self, photo: PhotoFile, pieces: Sequence[Piece]) -> Readings:
        """As `classify`, decoding no more pixels than the crops need."""
        rgb, scale = decode_for(photo, pieces, self.info.crop.size)
        return self.classify(rgb, pieces, scale)

    def look(
        self, rgb: np.ndarray, pieces: Sequence[Piece], scale: float = 1.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """Uncalibrated logits for each piece, and its plain features."""
        if not pieces:
            return np.empty((0, len(self.info.classes))), np.empty((0, FEATURE_COUNT), np.float32)
        cutter = Cutter(rgb, pieces, scale, batch=min(BATCH, -(-len(pieces) // cores())))
        batches = in_parallel(lambda rows: self._look_at(cutter, rows, scale), cutter.batches)
        logits, features = (np.concatenate(column) for column in zip(*batches, strict=True))
        return self.info.blend.applied(logits, features) if self.info.blend else logits, features

    def judge(self, logits: np.ndarray, features: np.ndarray, diagonal: float) -> Readings:
        """From what `look` saw on one photo to calibrated readings."""
        if len(logits) == 0:
            return Readings(logits, np.empty(0, bool))
        cue, novelty, sizes = self.info.size_cue, self.info.novelty, features[:, SIZE]
        probabilities = softmax(cue.added(logits / self.info.temperature, sizes, diagonal))
        unknown = cue.misfits(sizes, diagonal)
        return Readings(probabilities, unknown | novelty.unknown(features) if novelty else unknown)

    def logits(self, inputs: np.ndarray) -> np.ndarray:
        """Of crops or features, whichever the graph takes, worked out in this thread."""
        parts = [self.session.run(batch, ["logits"])[0] for batch in self.session.batches(inputs)]
        logits = np.concatenate(parts)
        if logits.shape != (len(inputs), len(self.info.classes)) or not np.isfinite(logits).all():
            raise TrayLabError(_("This model gives no usable answer. Train it again."), self.path)
        return logits

    def _look_at(self, cutter: Cutter, rows: slice, scale: float) -> tuple[np.ndarray, np.ndarray]:
        specs = dict.fromkeys([FEATURE_CROP, self.info.crop])
        cuts = cutter.cut(rows, *specs)
        features = measure(cuts[0], scale)
        return self.logits(cuts[-1].crops if self.info.takes == "crops" else features), features


def load_model(path: str | os.PathLike[str], restoration: str | None = None) -> Model:
    """For a cascade, `restoration` (auto, always or never) stands in for the mode in its file."""
    try:
        model = Model(Path(path))
        if not model.info.classes:
            reason = _("This model names no pieces. Choose a classifier or a detector.")
            raise TrayLabError(reason, model.path)
        if model.info.restoration:
            from .cascade import Cascade

            return Cascade(model.path, restoration)
        if model.info.detector:
            from .detector import Detector

            return Detector(model.path)
        return model
    except OSError as error:
        raise as_error(error) from None

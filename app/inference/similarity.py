"""The Siamese filter at work: a unit vector for each photo, and thinning by their cosines."""

from pathlib import Path

import numpy as np

from ..core.boxes import Box, Boxes, as_array, bounds
from ..core.errors import TrayLabError
from ..core.i18n import _
from ..core.pieces import Piece, boxes_of
from ..imaging.crops import CropSpec, crops_from_file
from ..imaging.photos import PhotoFile
from .model_file import info_of
from .runtime import Session

TASK = "similarity"
DEFAULT_THRESHOLD = 0.9
_BLOCK = 256


def crop_spec(size: int) -> CropSpec:
    return CropSpec(size, "keep", "square", balance=False)


def subject(photo: PhotoFile, boxes: Boxes) -> Box:
    """What is compared: the pieces, without the plain ground that would make all photos alike."""
    if not len(boxes):
        from .finder import find_in_file

        boxes = boxes_of(find_in_file(photo, outlines=False))
    corners = as_array(boxes).reshape(-1, 2)
    return bounds(corners) if len(corners) else (0, 0, photo.width, photo.height)


def subject_crop(photo: PhotoFile, boxes: Boxes, spec: CropSpec) -> np.ndarray:
    return crops_from_file(photo, [Piece(subject(photo, boxes))], spec)[0]


class Embedder:
    """Safe to use from several threads."""

    def __init__(self, path: Path) -> None:
        self._session = Session(path)
        self.info = info_of(self._session)
        if self.info.task != TASK:
            raise TrayLabError(_("This model does not compare photos. Train siamese-vgg."), path)

    def embed(self, photo: PhotoFile, boxes: Boxes = ()) -> np.ndarray:
        return self.embed_crops(subject_crop(photo, boxes, self.info.crop)[None])[0]

    def embed_crops(self, crops: np.ndarray) -> np.ndarray:
        return self._session.run(crops)[0]


def thin(vectors: np.ndarray, threshold: float) -> np.ndarray:
    """For each unit vector, in order, the index of the kept one that stands for it.

    A vector is kept, and stands for itself, when its cosine to every one kept before it is below
    `threshold`.
    """
    leaders = np.arange(len(vectors))
    kept = np.empty(0, int)
    for start in range(0, len(vectors), _BLOCK):
        block = vectors[start : start + _BLOCK]
        earlier, within = block @ vectors[kept].T, block @ block.T
        best = earlier.max(axis=1, initial=-np.inf)
        nearest = kept[earlier.argmax(axis=1)] if len(kept) else np.zeros(len(block), int)
        for row in range(len(block)):
            if best[row] >= threshold:
                leaders[start + row] = nearest[row]
            else:
                closer = within[row] > best
                best[closer], nearest[closer] = within[row, closer], start + row
        kept = np.flatnonzero((leaders == np.arange(len(vectors)))[: start + _BLOCK])
    return leaders

"""A few of a photo's pieces, as a classifier is given them."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.photos import Photo
from ..core.pieces import Piece
from ..imaging.crops import CropSpec, Cutter, decode_for
from ..imaging.enhance import apply_preset
from ..imaging.preset import Preset
from ..inference.finder import find_in_file
from .features import open_photo
from .project import Project

MOST_PIECES = 12


@dataclass(frozen=True)
class CropPreview:
    pieces: list[Piece]
    raw: np.ndarray

    def through(self, preset: Preset) -> np.ndarray:
        return np.array([apply_preset(crop, preset) for crop in self.raw]).reshape(self.raw.shape)


def preview_crops(project: Project, photo: Photo, spec: CropSpec) -> CropPreview:
    """Spread over the photo's pieces or, if it has none yet, over those that the finder sees."""
    file = open_photo(photo)
    pieces = project.pieces(photo.id) or find_in_file(file, outlines=False)
    if not pieces:
        return CropPreview([], np.empty((0, spec.size, spec.size, 3), np.uint8))
    rows = np.linspace(0, len(pieces) - 1, min(len(pieces), MOST_PIECES)).astype(int).tolist()
    chosen = [pieces[row] for row in rows]
    others = [piece for row, piece in enumerate(pieces) if row not in rows]
    rgb, scale = decode_for(file, pieces, spec.size)
    (cut,) = Cutter(rgb, chosen, scale, others).cut(slice(None), replace(spec, preset=None))
    return CropPreview(chosen, cut.crops)

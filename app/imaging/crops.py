"""Cutting pieces out of a photo: the one path for preview, training and grading."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Self

import cv2
import numpy as np

from ..core.pieces import Piece, boxes_of
from .balance import apply_gains, balance_gains, ground_colour
from .photos import PhotoFile

if TYPE_CHECKING:
    from .preset import Preset

GROUND_LEVELS = {"grey": 128, "black": 0}
SQUARE_MARGIN = 1.15
MAX_CROP_SIZE = 1024


@dataclass(frozen=True)
class CropSpec:
    """How a model sees a piece. The defaults hide all but the piece, and even out the light."""

    size: int = 64
    ground: Literal["grey", "black", "keep"] = "grey"
    """What replaces the ground and the neighbours."""
    fit: Literal["square", "stretch"] = "square"
    """`square` keeps the piece's proportions, with a small margin; `stretch` resizes its box."""
    balance: bool = True
    preset: "Preset | None" = None
    """Applied to each finished crop."""

    def __post_init__(self) -> None:
        known = self.ground in (*GROUND_LEVELS, "keep") and self.fit in ("square", "stretch")
        if not (known and isinstance(self.size, int) and 8 <= self.size <= MAX_CROP_SIZE):
            raise ValueError(f"impossible crop: {self}")

    @classmethod
    def plain(cls, size: int = 224, preset: "Preset | None" = None) -> Self:
        """The box as photographed."""
        return cls(size, "keep", "stretch", False, preset)

    @classmethod
    def cut_out(cls, size: int = 224, preset: "Preset | None" = None) -> Self:
        """The goji paper's piece on black."""
        return cls(size, "black", "stretch", False, preset)

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "preset": self.preset and self.preset.to_dict()}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        if stored.get("preset") is None:
            return cls(**stored)
        from .preset import Preset

        return cls(**{**stored, "preset": Preset.from_dict(stored["preset"])})


def decode_for(photo: PhotoFile, pieces: Sequence[Piece], size: int) -> tuple[np.ndarray, float]:
    """The fewest pixels that give sharp crops of `size`, and their scale against the photo."""
    boxes = boxes_of(pieces)
    typical = np.median((boxes[:, 2:] - boxes[:, :2]).max(axis=1)) if len(boxes) else np.inf
    rgb = photo.decode(at_least=size / (SQUARE_MARGIN * max(typical, 1)))
    return rgb, rgb.shape[1] / photo.width


def crops_from_file(photo: PhotoFile, pieces: Sequence[Piece], spec: CropSpec) -> np.ndarray:
    rgb, scale = decode_for(photo, pieces, spec.size)
    return prepare_crops(rgb, pieces, spec, scale)


def prepare_crops(
    rgb: np.ndarray, pieces: Sequence[Piece], spec: CropSpec, scale: float = 1.0
) -> np.ndarray:
    """`uint8` crops, N×S×S×3. `scale` is the size of `rgb` against the photo that was boxed."""
    boxes = boxes_of(pieces) * scale
    crops = np.empty((len(boxes), spec.size, spec.size, 3), np.uint8)
    gains = balance_gains(ground_colour(rgb, boxes))
    for i, box in enumerate(boxes):
        sides = box[2:] - box[:2]
        if spec.fit == "square":
            sides[:] = sides.max() * SQUARE_MARGIN
        window = cv2.getRectSubPix(
            rgb, np.ceil(sides).astype(int).tolist(), ((box[:2] + box[2:]) / 2 - 0.5).tolist()
        )
        crop = cv2.resize(window, (spec.size, spec.size), interpolation=cv2.INTER_AREA)
        crops[i] = apply_gains(crop, gains) if spec.balance else crop
    if spec.preset:
        from .enhance import apply_preset

        for crop in crops:
            crop[:] = apply_preset(crop, spec.preset)
    return crops

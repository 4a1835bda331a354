"""Cutting pieces out of a photo: the one path for preview, training and grading."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Literal, Self

import cv2
import numpy as np

from ..core.pieces import Piece, boxes_of
from .balance import apply_gains, ground_colour, local_gains
from .masks import BOX_SIDE, Masks, find_masks
from .photos import PhotoFile
from .viewable import Viewable
from .windows import Pyramid, frames_at, pixel_maps, sample, stacked

if TYPE_CHECKING:
    from .preset import Preset

GROUND_LEVELS = {"grey": 128, "black": 0}
SQUARE_MARGIN = 1.08
MAX_CROP_SIZE = 1024
BATCH = 50

_INWARD_EDGE = np.interp(np.arange(256), (130, 240), (0, 255)).astype(np.uint8)


@dataclass(frozen=True)
class CropSpec:
    """How a model sees a piece. The defaults hide all but the piece, and even out the light."""

    size: int = 64
    ground: Literal["grey", "black", "keep"] = "grey"
    """What replaces the ground and the neighbours."""
    fit: Literal["square", "stretch"] = "square"
    """`square` keeps proportions, and lays a masked piece lengthwise; `stretch` resizes the box."""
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


@dataclass(frozen=True)
class Cut:
    crops: np.ndarray
    cover: np.ndarray | None
    """N×S×S, 255 on the piece; None where the ground was kept."""
    widths: np.ndarray
    """Of each crop, in the pixels that it was cut from."""


def decode_for(photo: Viewable, pieces: Sequence[Piece], size: int) -> tuple[np.ndarray, float]:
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
    crops = np.empty((len(pieces), spec.size, spec.size, 3), np.uint8)
    cutter = Cutter(rgb, pieces, scale)
    for rows in cutter.batches:
        crops[rows] = cutter.cut(rows, spec)[0].crops
    return crops


class Cutter:
    """Cuts a photo's pieces a batch at a time, from any thread. `others` are its other pieces."""

    def __init__(
        self,
        rgb: np.ndarray,
        pieces: Sequence[Piece],
        scale: float = 1.0,
        others: Sequence[Piece] = (),
        batch: int = BATCH,
    ) -> None:
        self._photo, self._boxes = Pyramid(rgb), boxes_of(pieces) * scale
        self._ground = ground_colour(rgb, boxes_of([*pieces, *others]) * scale)
        self.batches = [slice(at, at + batch) for at in range(0, len(pieces), batch)]

    def cut(self, rows: slice, *specs: CropSpec) -> list[Cut]:
        """One cut for each spec. They share their masks where they can."""
        boxes = self._boxes[rows]
        masks_at = cache(partial(find_masks, self._photo, boxes, self._ground))
        return [_cut(self._photo, boxes, spec, masks_at, self._ground) for spec in specs]


def _cut(
    photo: Pyramid,
    boxes: np.ndarray,
    spec: CropSpec,
    masks_at: Callable[[int], Masks],
    ground: np.ndarray,
) -> Cut:
    sides = np.maximum(boxes[:, 2:] - boxes[:, :2], 1)
    if spec.fit == "square":
        sides[:] = sides.max(axis=1, keepdims=True) * SQUARE_MARGIN
    frames = frames_at((boxes[:, :2] + boxes[:, 2:]) / 2, sides)
    masks = None if spec.ground == "keep" else masks_at(BOX_SIDE * (1 + spec.size // 100))
    if masks and spec.fit == "square":
        frames = _lying_flat(masks)
    crops = photo.windows(frames, spec.size)
    if spec.balance:
        grounds = (masks or masks_at(BOX_SIDE)).grounds
        for crop, gains in zip(crops, local_gains(grounds, ground), strict=True):
            crop[:] = apply_gains(crop, gains)
    cover = _hide_ground(crops, frames, masks, GROUND_LEVELS[spec.ground]) if masks else None
    if spec.preset:
        from .enhance import apply_preset

        for crop in crops:
            crop[:] = apply_preset(crop, spec.preset)
    return Cut(crops, cover, np.hypot(frames[:, 0, 0], frames[:, 1, 0]))


def _lying_flat(found: Masks) -> np.ndarray:
    """Square frames in which each piece lies lengthwise, and stays whole however it is turned."""
    side = found.masks.shape[1]
    on = (found.masks.reshape(-1, side * side) > 0).astype(np.float32)
    v, u = (np.indices((side, side), np.float32).reshape(2, -1) + 0.5) / side
    # Not `@`, whose rounding depends on the number of rows, and would turn the crop a hair.
    powers = np.stack([u, v, u * u, v * v, u * v])
    moments = np.einsum("np,kp->nk", on, powers) / on.sum(axis=1, keepdims=True)
    mean_u, mean_v, uu, vv, uv = moments.T
    wide, tall = found.frames[:, 0, 0].astype("f4"), found.frames[:, 1, 1].astype("f4")
    lean = 2 * (uv - mean_u * mean_v) * wide * tall
    angles = np.arctan2(lean, (uu - mean_u**2) * wide**2 - (vv - mean_v**2) * tall**2) / 2
    reach = np.square((u - mean_u[:, None]) * wide[:, None])
    reach += np.square((v - mean_v[:, None]) * tall[:, None])
    sides = 2 * np.sqrt((reach * on).max(axis=1)) + np.maximum(wide, tall) / side
    centres = found.frames[:, :, 2] + np.stack([mean_u * wide, mean_v * tall], axis=1)
    return frames_at(centres, np.stack([sides, sides], axis=1), angles)


def _hide_ground(crops: np.ndarray, frames: np.ndarray, found: Masks, level: int) -> np.ndarray:
    """Paint over all but the piece, in place, and return the share of each pixel it covers."""
    mask_pixel = found.frames[:, [0, 1], [0, 1], None] / found.masks.shape[1]
    on_mask = frames.copy()
    on_mask[:, :, 2] -= found.frames[:, :, 2]
    # The outermost pixels are part ground, so the edge is drawn a little inside them.
    soft = cv2.LUT(cv2.blur(stacked(found.masks), (3, 3)), _INWARD_EDGE).reshape(found.masks.shape)
    cover = np.empty(crops.shape[:3], np.uint8)
    maps = pixel_maps(on_mask / mask_pixel, crops.shape[1])
    for mask, pixel_map, view in zip(soft, maps, cover, strict=True):
        sample(mask, pixel_map, view)
    alpha = cv2.cvtColor(stacked(cover), cv2.COLOR_GRAY2RGB)
    piece = cv2.multiply(stacked(crops), alpha, scale=1 / 255)
    cv2.addWeighted(piece, 1, alpha, -level / 255, level, stacked(crops))
    return cover

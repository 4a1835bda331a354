"""Where the pieces lie."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from .paint import Rng, rotation
from .sprite import Sprite

# How large a piece counts when it is kept clear of the others.
_CLEARANCE = {"spread": 1.2, "rows": 1.05, "touching": 0.96, "packed": 0.94, "overlapping": 0.72}
LAYOUTS = tuple(_CLEARANCE)
_STEPS = np.concatenate([np.linspace(0.12, 1.3, 26), [1.5, 1.8]]).astype(np.float32)
_BORDER = 1


@dataclass(frozen=True)
class Placed:
    sprite: Sprite
    matrix: np.ndarray
    """Turns and scales the sprite about its middle."""
    centre: np.ndarray

    @property
    def outline(self) -> np.ndarray:
        return self.sprite.outline @ self.matrix.T + self.centre


class _Table:
    """The room that is left. With `spill`, pieces may lie partly outside the frame."""

    def __init__(self, rng: Rng, room: np.ndarray, spill: bool) -> None:
        self.rng = rng
        self.size = np.array(room.shape[::-1], np.float32)
        self.taken = np.pad(~room, _BORDER, constant_values=not spill).view(np.uint8)

    def free(self, probes: np.ndarray, centres: np.ndarray) -> np.ndarray:
        height, width = self.taken.shape
        x = (centres[:, :1] + (probes[:, 0] + _BORDER)).clip(0, width - 1).astype(np.int32)
        y = (centres[:, 1:] + (probes[:, 1] + _BORDER)).clip(0, height - 1).astype(np.int32)
        inside = ((centres >= 0) & (centres < self.size)).all(axis=1)
        return inside & ~self.taken.take(y * width + x).any(axis=1)

    def first_free(self, probes: np.ndarray, centres: np.ndarray) -> np.ndarray | None:
        free = self.free(probes, centres)
        return centres[free.argmax()] if free.any() else None

    def anywhere(self, probes: np.ndarray) -> np.ndarray | None:
        for tries in (12, 400):
            centre = self.first_free(probes, self.rng.random((tries, 2), np.float32) * self.size)
            if centre is not None:
                return centre
        return None

    def beside(self, probes: np.ndarray, anchor: np.ndarray, length: float) -> np.ndarray | None:
        """The nearest free place on a few rays from `anchor`."""
        turns = self.rng.random(4, np.float32) * (2 * math.pi)
        rays = np.stack([np.cos(turns), np.sin(turns)], axis=1)
        centres = anchor + (_STEPS[:, None, None] * length * rays).reshape(-1, 2)
        return self.first_free(probes, centres)

    def take(self, outline: np.ndarray) -> None:
        cv2.fillPoly(self.taken, [(outline + _BORDER).astype(np.int32)], 1)


def lay_out(
    rng: Rng,
    room: np.ndarray,
    pieces: Sequence[tuple[Sprite, float]],
    layout: str,
    spill: bool = False,
) -> list[Placed]:
    """Place sprites at the given lengths where `room` is true. Any that find none are dropped."""
    table = _Table(rng, room, spill)
    placed: list[Placed] = []
    anchors: list[np.ndarray] = []
    joining = {"spread": 0, "rows": 0, "packed": 0.995}.get(layout, rng.uniform(0.5, 0.9))
    cells = _rows(rng, table.size, len(pieces)) if layout == "rows" else None
    aligned = layout == "rows" or (layout == "packed" and rng.random() < 0.3)
    heading, failures = rng.uniform(0, 7), 0
    for number, (sprite, length) in enumerate(pieces):
        angle = heading + rng.normal(0, 0.25) if aligned else rng.uniform(0, 2 * math.pi)
        squeeze = 1 if sprite.class_name == "coin" else rng.uniform(0.92, 1.06)
        shape = np.array([1, squeeze * (1 if rng.random() < 0.5 else -1)], np.float32)
        matrix = rotation(angle) * shape * np.float32(length / sprite.length)
        outline = sprite.outline @ matrix.T
        probes = _probes(outline, _CLEARANCE[layout])
        centre = None if cells is None else table.first_free(probes, cells[number : number + 1])
        if len(pieces) == 1:
            middle = table.size * rng.normal(0.5, 0.03, (4, 2)).astype(np.float32)
            centre = table.first_free(probes, middle)
        for _ in range(4 if rng.random() < joining else 0):
            if centre is None and anchors:
                # Oldest first fills every gap before the heap grows.
                index = rng.integers(min(len(anchors), 4) if layout == "packed" else len(anchors))
                centre = table.beside(probes, anchors[index], length)
                if centre is None:
                    del anchors[index]
        centre = table.anywhere(probes) if centre is None else centre
        failures = failures + 1 if centre is None else 0
        if centre is not None:
            table.take(outline + centre)
            anchors.append(centre)
            placed.append(Placed(sprite, matrix, centre))
        elif failures > 8:
            break
    return placed


def _probes(outline: np.ndarray, clearance: float) -> np.ndarray:
    """Points on and inside a piece that must all fall on free ground."""
    rim = outline[:: max(len(outline) // 36, 1)]
    middle = rim.mean(axis=0)
    rim = rim - middle
    return np.concatenate([rim * clearance, rim[::4] * 0.55, rim[:1] * 0]) + middle


def _rows(rng: Rng, size: np.ndarray, count: int) -> np.ndarray:
    columns = max(round(math.sqrt(count * size[0] / size[1])), 1)
    grid = np.array([columns, max(math.ceil(count / columns), 1)])
    cells = np.stack(np.divmod(np.arange(count), columns)[::-1], axis=1) + 0.5
    cells += rng.normal(0, rng.uniform(0.01, 0.1), cells.shape)
    return ((0.08 + 0.84 * cells / grid) * size).astype(np.float32)

"""Cutting a large picture into overlapping tiles for a network that answers cell by cell."""

import math
from typing import NamedTuple

Rectangle = tuple[int, int, int, int]


class Tile(NamedTuple):
    window: Rectangle
    """What the network sees."""
    core: Rectangle
    """The part whose cells are taken from this tile. The cores cover the picture exactly once."""


def tiles(width: int, height: int, side: int, margin: int, multiple: int) -> list[Tile]:
    """Windows of at most `side`, reaching `margin` past their cores.

    They start at multiples of `multiple`, which must divide `side` and `margin`, so a network
    with that stride lays one grid of cells over them all.
    """
    return [
        Tile(
            (
                max(x0 - margin, 0),
                max(y0 - margin, 0),
                min(x1 + margin, width),
                min(y1 + margin, height),
            ),
            (x0, y0, x1, y1),
        )
        for y0, y1 in _spans(height, side, margin, multiple)
        for x0, x1 in _spans(width, side, margin, multiple)
    ]


def _spans(length: int, side: int, margin: int, multiple: int) -> list[tuple[int, int]]:
    count = 1 if length <= side else math.ceil(length / (side - 2 * margin))
    step = multiple * math.ceil(length / count / multiple)
    return [(start, min(start + step, length)) for start in range(0, length, step)]

"""What every detector has in common, so that one run trains and exports them all."""

from collections.abc import Sequence
from typing import Protocol

import torch
from torch import Tensor, nn


class Guesses(Protocol):
    """A detector's answer: the same candidates for every picture of one size."""

    @property
    def centres(self) -> Tensor:
        """Candidates × 2: the centre of each one's cell, in pixels."""

    def boxes(self) -> Tensor:
        """Batch × candidates × (x0, y0, x1, y1)."""

    def scores(self) -> Tensor:
        """Batch × candidates × classes, from 0 to 1."""


class DetectorNetwork(nn.Module):
    """Takes RGB from 0 to 1, with sides that divide by 32, and gives `Guesses`."""

    backbone: nn.Module
    anchors: Tensor | None
    """Levels × anchors × (width, height), where they are to be fitted to the pieces."""
    fewest_levels = 1
    """All that small pieces need."""

    def __init__(self, classes: int, levels: int, anchors: Tensor | None = None) -> None:
        super().__init__()
        self.classes = classes
        self.levels = levels
        """How many outputs are in use, from the finest."""
        self.register_buffer("anchors", anchors)

    def expect(self, length: float, share: float) -> None:
        """Start from boxes `length` pixels long on `share` of the cells, if no anchors do that."""


class Taps(nn.ModuleList):
    """Stages in a row, which give the outputs of the last three."""

    def forward(self, x: Tensor) -> list[Tensor]:
        maps = []
        for stage in self:
            x = stage(x)
            maps.append(x)
        return maps[-3:]


def cell_centres(level: Tensor, stride: int) -> Tensor:
    rows, columns = (torch.arange(n, device=level.device) + 0.5 for n in level.shape[2:])
    return torch.stack(torch.meshgrid(columns, rows, indexing="xy"), dim=-1).flatten(0, 1) * stride


def anchor_grid(level: Tensor, stride: int, sizes: Tensor) -> Tensor:
    """Centre and size of each anchor of each cell."""
    centres = cell_centres(level, stride)[:, None].expand(-1, sizes.shape[0], -1)
    return torch.cat([centres, sizes.expand_as(centres)], dim=2).flatten(0, 1)


def by_candidate(maps: Sequence[Tensor], values: int) -> Tensor:
    """From a map a level to batch × candidates × values, in the order of `anchor_grid`."""
    rows = [one.permute(0, 2, 3, 1).reshape(one.shape[0], -1, values) for one in maps]
    return torch.cat(rows, dim=1)


def corners(centres: Tensor, sizes: Tensor) -> Tensor:
    return torch.cat([centres - sizes / 2, centres + sizes / 2], dim=-1)

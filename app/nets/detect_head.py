"""The anchor-free head that predicts each side's distance as a distribution."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .detector import cell_centres
from .yolo_blocks import conv, full_conv

BINS = 16
_BOX_WIDTH = 64


class Cells(NamedTuple):
    """What a head says at every cell of every level."""

    sides: Tensor
    """Batch × cells × 4 × bins: logits of the distance to the left, top, right and bottom."""
    logits: Tensor
    """Batch × cells × classes."""
    centres: Tensor
    """Cells × 2, in pixels."""
    strides: Tensor
    """Cells × 1."""

    def boxes(self) -> Tensor:
        return boxes_from(self.sides, self.centres, self.strides)

    def scores(self) -> Tensor:
        return self.logits.sigmoid()


def boxes_from(sides: Tensor, centres: Tensor, strides: Tensor) -> Tensor:
    bins = torch.arange(BINS, device=sides.device, dtype=torch.float32)
    reach = (sides.float().softmax(dim=-1) * bins).sum(dim=-1) * strides
    return torch.cat([centres - reach[..., :2], centres + reach[..., 2:]], dim=-1)


class DistributionHead(nn.Module):
    def __init__(self, widths: Sequence[int], strides: Sequence[int], classes: int) -> None:
        super().__init__()
        self.strides = tuple(strides)
        self.box_towers = nn.ModuleList(_tower(w, _BOX_WIDTH, 4 * BINS, 1.0) for w in widths)
        self.class_towers = nn.ModuleList(
            _tower(width, widths[0], classes, math.log(5 / classes / (640 / stride) ** 2))
            for width, stride in zip(widths, strides, strict=True)
        )

    def forward(self, levels: Sequence[Tensor]) -> Cells:
        """`levels` may stop short of the coarsest."""

        def through(towers: nn.ModuleList) -> Tensor:
            maps = [tower(level) for tower, level in zip(towers, levels, strict=False)]
            return torch.cat([one.permute(0, 2, 3, 1).flatten(1, 2) for one in maps], dim=1)

        grids = [cell_centres(*pair) for pair in zip(levels, self.strides, strict=False)]
        steps = [torch.ones_like(g[:, :1]) * s for g, s in zip(grids, self.strides, strict=False)]
        sides = through(self.box_towers).reshape(levels[0].shape[0], -1, 4, BINS)
        return Cells(sides, through(self.class_towers), torch.cat(grids), torch.cat(steps))

    @torch.no_grad()
    def expect(self, length: float, share: float) -> None:
        """Start from boxes `length` pixels long on `share` of the cells.

        Assignment rewards overlap, so a head that starts near the truth learns from step one.
        """
        for boxes, classes, stride in zip(
            self.box_towers, self.class_towers, self.strides, strict=True
        ):
            reach = min(length / 2 / stride, BINS - 1)
            bump = -((torch.arange(BINS) - reach) / reach).square().clamp(max=8)
            boxes.get_parameter("2.bias").copy_(bump.repeat(4))
            bias = classes.get_parameter("2.bias")
            bias.fill_(math.log(share / len(bias)))


def _tower(width_in: int, width: int, outputs: int, bias: float) -> nn.Sequential:
    last = nn.Conv2d(width, outputs, 1)
    nn.init.constant_(last.get_parameter("bias"), bias)
    return nn.Sequential(full_conv(width_in, width), conv(width, width, 3), last)

"""Layers that the YOLO family shares."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from .blocks import Activation, Residual

Conv3 = Callable[[int, int, int], nn.Module]
"""Makes a 3×3 layer from its input width, output width and stride."""

SILU = partial(nn.SiLU, inplace=True)


def conv(
    width_in: int,
    width_out: int,
    kernel: int = 1,
    stride: int = 1,
    groups: int = 1,
    activation: Activation = SILU,
) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(width_in, width_out, kernel, stride, kernel // 2, groups=groups, bias=False),
        nn.BatchNorm2d(width_out, eps=0.001, momentum=0.03),
        activation(),
    )


def full_conv(
    width_in: int, width_out: int, stride: int = 1, activation: Activation = SILU
) -> nn.Module:
    return conv(width_in, width_out, 3, stride, activation=activation)


def separable_conv(
    width_in: int, width_out: int, stride: int = 1, activation: Activation = SILU
) -> nn.Module:
    """DSConv: a depthwise 3×3 that carries the stride, then a 1×1."""
    return nn.Sequential(
        conv(width_in, width_in, 3, stride, width_in, activation),
        conv(width_in, width_out, activation=activation),
    )


class Branches(nn.Sequential):
    """Side by side, their outputs concatenated."""

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([branch(x) for branch in self], dim=1)


class C2f(nn.Module):
    """Half the channels run through a chain of units, and every stop on the way is kept."""

    def __init__(
        self, width_in: int, width: int, units: int, *, residual: bool, conv3: Conv3 = full_conv
    ) -> None:
        super().__init__()
        half, unit = width // 2, Residual if residual else nn.Sequential
        self._half, self.enter = half, conv(width_in, width)
        self.units = nn.ModuleList(
            unit(conv3(half, half, 1), conv3(half, half, 1)) for _ in range(units)
        )
        self.merge = conv((2 + units) * half, width)

    def forward(self, x: Tensor) -> Tensor:
        both = self.enter(x)
        stops, last = [both], both[:, self._half :]
        for unit in self.units:
            last = unit(last)
            stops.append(last)
        return self.merge(torch.cat(stops, dim=1))


class Pools(nn.Module):
    """A map and its pools of 5, 9 and 13, which three chained 5×5 pools give for less work."""

    def forward(self, x: Tensor) -> Tensor:
        maps = [x]
        for _ in range(3):
            maps.append(nn.functional.max_pool2d(maps[-1], 5, 1, 2))
        return torch.cat(maps, dim=1)


def sppf(width: int) -> nn.Module:
    return nn.Sequential(conv(width, width // 2), Pools(), conv(2 * width, width))

"""SRGAN (Ledig et al., 2017) at the sizes that the star anise paper's counts imply."""

from collections.abc import Mapping
from itertools import product
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

WIDTH, BLOCKS = 64, 16
Padding = Literal["zeros", "replicate"]
_PHASES = 3 * 4
"""Channels that carry the picture at twice its size: three colours at four sub-pixels."""
_KNOTS = (0.25, 0.45, 0.62, 0.76, 0.87, 0.945)
"""Where the broken line that undoes the final tanh bends, on each side of zero."""


class Residual(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


class Generator(nn.Module):
    """Enlarges four times. Pictures span −1 to 1.

    From random weights it needs hours to learn plain interpolation, so it starts as bicubic
    interpolation and learns only what to add. That sets weights and adds none.
    """

    def __init__(self) -> None:
        super().__init__()
        self.head = nn.Sequential(_conv(3, WIDTH, 9, "replicate"), nn.PReLU(WIDTH))
        blocks = [Residual(*_normed(), nn.PReLU(WIDTH), *_normed()) for _ in range(BLOCKS)]
        self.trunk = Residual(*blocks, *_normed())
        self.first_doubling, self.second_doubling = _doubling("zeros"), _doubling("replicate")
        self.tail = _conv(WIDTH, 3, 9)
        _start_quiet(self.state_dict())
        _start_as_interpolation(self.state_dict())

    def forward(self, low: Tensor) -> Tensor:
        features = self.trunk(self.head(low))
        return self.tail(self.second_doubling(self.first_doubling(features))).tanh()


class Discriminator(nn.Module):
    """One logit a picture: above zero for one that it takes to be real."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        widths = (3, 64, 64, 128, 128, 256, 256, 512, 512)
        for index in range(8):
            layers.append(nn.Conv2d(widths[index], widths[index + 1], 3, 1 + index % 2, 1))
            layers += [nn.BatchNorm2d(widths[index + 1])] if index else []
            layers.append(nn.LeakyReLU(0.2))
        self.features = nn.Sequential(*layers[:11])
        """The first four convolutions, which stand in for VGG where that can't be had."""
        hidden = nn.Flatten(), nn.Linear(512, 1024), nn.LeakyReLU(0.2), nn.Linear(1024, 1)
        self.verdict = nn.Sequential(*layers[11:], nn.AdaptiveAvgPool2d(1), *hidden)

    def forward(self, pictures: Tensor) -> Tensor:
        return self.verdict(self.features(pictures))


def build(classes: int, size: int) -> Generator:
    return Generator()


def _start_quiet(weights: Mapping[str, Tensor]) -> None:
    # Filters that ignore flat colour, so that edges are all the trunk has to attend to.
    filters, squares = weights["head.0.weight"], torch.arange(-4.0, 5.0) ** 2
    bell = (-(squares[:, None] + squares) / 2).exp()
    filters.normal_().mul_(bell)
    filters -= filters.sum(dim=(2, 3), keepdim=True) * bell / bell.sum()
    weights["head.0.bias"].zero_()
    for block in range(BLOCKS):
        weights[f"trunk.{block}.4.weight"].fill_(0.2)
    closing_norm = weights[f"trunk.{BLOCKS + 1}.weight"]
    closing_norm[:_PHASES], closing_norm[_PHASES:] = 0, 0.2


def _start_as_interpolation(weights: Mapping[str, Tensor]) -> None:
    """The head interpolates twofold and the second doubling again; the tail undoes the tanh."""
    bends, slopes = _inverse_tanh()
    carrying = 3 * len(bends)
    convs = {"head.0": _PHASES, "first_doubling.0": _PHASES, "second_doubling.0": 4 * carrying}
    for name, rows in (*convs.items(), ("tail", 3)):
        weights[f"{name}.weight"][:rows] = weights[f"{name}.bias"][:rows] = 0
    weights["head.1.weight"][:_PHASES] = weights["first_doubling.2.weight"][:3] = 1
    last_prelu = weights["second_doubling.2.weight"]
    last_prelu[:3], last_prelu[3:carrying] = 1, 0
    head, first, second = (weights[f"{name}.weight"] for name in convs)
    for colour, phase in product(range(3), range(4)):
        channel = 4 * colour + phase
        head[channel, colour, 2:7, 2:7] = _sub_pixel(_CUBIC, phase)
        first[channel, channel, 1, 1] = 1
        for index, (sign, knot) in enumerate(bends):
            row = 4 * (3 * index + colour) + phase
            second[row, colour] = sign * _sub_pixel(_QUADRATIC, phase)
            weights["second_doubling.0.bias"][row] = -knot
        weights["tail.weight"][colour, colour:carrying:3, 4, 4] = torch.tensor(slopes)


# Taps that give the value a quarter of a pixel before the centre one.
_CUBIC = (-0.0234375, 0.2265625, 0.8671875, -0.0703125, 0.0)
_QUADRATIC = (0.15625, 0.9375, -0.09375)


def _sub_pixel(taps: tuple[float, ...], phase: int) -> Tensor:
    down, across = (torch.tensor(taps[::-1] if late else taps) for late in divmod(phase, 2))
    return down[:, None] * across


def _inverse_tanh() -> tuple[list[tuple[int, float]], list[float]]:
    """A straight line and hinges, as (sign, knot), and the weights that sum them to artanh."""
    x = np.linspace(-0.995, 0.995, 400)
    hinges = [(sign, knot) for knot in _KNOTS for sign in (1, -1)]
    basis = np.stack([x, *(np.maximum(sign * x - knot, 0) for sign, knot in hinges)], axis=1)
    felt = 1 - x**2  # how much of an error gets through tanh
    weights = np.linalg.lstsq(basis * felt[:, None], np.arctanh(x) * felt)[0]
    return [(1, 0.0), *hinges], weights.tolist()


def _conv(inputs: int, outputs: int, size: int, padding: Padding = "zeros") -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, size, padding=size // 2, padding_mode=padding)


def _normed() -> tuple[nn.Module, nn.Module]:
    return _conv(WIDTH, WIDTH, 3), nn.BatchNorm2d(WIDTH)


def _doubling(padding: Padding) -> nn.Sequential:
    return nn.Sequential(_conv(WIDTH, 4 * WIDTH, 3, padding), nn.PixelShuffle(2), nn.PReLU(WIDTH))

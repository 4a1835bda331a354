"""SRGAN (Ledig et al., 2017) at the sizes that the star anise paper's counts imply."""

import numpy as np
import torch
from torch import Tensor, nn

WIDTH = 64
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
        blocks = [Residual(*_normed(), nn.PReLU(WIDTH), *_normed()) for _ in range(16)]
        self.trunk = Residual(*blocks, *_normed())
        self.first_doubling, self.second_doubling = _doubling("zeros"), _doubling("replicate")
        self.tail = _conv(WIDTH, 3, 9)
        with torch.no_grad():
            self._start_quiet()
            self._start_as_interpolation()

    def forward(self, low: Tensor) -> Tensor:
        features = self.trunk(self.head(low))
        return self.tail(self.second_doubling(self.first_doubling(features))).tanh()

    def _start_quiet(self) -> None:
        # Filters that ignore flat colour, so that edges are all the trunk has to attend to.
        weight, squares = self.head[0].weight, torch.arange(-4.0, 5.0) ** 2
        bell = (-(squares[:, None] + squares) / 2).exp()
        weight.normal_().mul_(bell)
        weight -= weight.sum(dim=(2, 3), keepdim=True) * bell / bell.sum()
        self.head[0].bias.zero_()
        for block in list(self.trunk)[:-2]:
            block[-1].weight.fill_(0.2)
        self.trunk[-1].weight[:_PHASES] = 0
        self.trunk[-1].weight[_PHASES:] = 0.2

    def _start_as_interpolation(self) -> None:
        head, first, second = self.head[0], self.first_doubling[0], self.second_doubling[0]
        bends, slopes = _inverse_tanh()
        carrying = 3 * len(bends)
        for conv, rows in ((head, _PHASES), (first, _PHASES), (second, 4 * carrying)):
            conv.weight[:rows] = 0
            conv.bias[:rows] = 0
        self.tail.weight.zero_()
        self.tail.bias.zero_()
        self.head[1].weight[:_PHASES] = 1
        self.first_doubling[2].weight[:3] = 1
        self.second_doubling[2].weight[:3] = 1
        self.second_doubling[2].weight[3:carrying] = 0
        for colour in range(3):
            for phase in range(4):
                channel = 4 * colour + phase
                head.weight[channel, colour, 2:7, 2:7] = _sub_pixel(_CUBIC, phase)
                first.weight[channel, channel, 1, 1] = 1
                for index, (sign, knot) in enumerate(bends):
                    row = 4 * (3 * index + colour) + phase
                    second.weight[row, colour] = sign * _sub_pixel(_QUADRATIC, phase)
                    second.bias[row] = -knot
            self.tail.weight[colour, colour:carrying:3, 4, 4] = torch.tensor(slopes)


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


def _conv(inputs: int, outputs: int, size: int, padding: str = "zeros") -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, size, padding=size // 2, padding_mode=padding)


def _normed() -> tuple[nn.Module, nn.Module]:
    return _conv(WIDTH, WIDTH, 3), nn.BatchNorm2d(WIDTH)


def _doubling(padding: str) -> nn.Sequential:
    return nn.Sequential(_conv(WIDTH, 4 * WIDTH, 3, padding), nn.PixelShuffle(2), nn.PReLU(WIDTH))

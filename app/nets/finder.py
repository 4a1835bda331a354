"""The finder's networks: one maps where pieces are, the other outlines the piece in a crop.

Both are U-Nets of plain convolutions, which ONNX Runtime runs several times faster for each
multiplication than depthwise ones. `inference/finder_maps.py` says what they take and give.
"""

import math
from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..inference.finder_maps import CENTRE, COVER, EXTENT, GIRTH, MAPS, VOID


def _conv(inputs: int, outputs: int, size: int = 3, stride: int = 1, spread: int = 1) -> nn.Module:
    padding = spread * (size - 1) // 2
    conv = nn.Conv2d(inputs, outputs, size, stride, padding, spread, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, width: int, spread: int = 1) -> None:
        super().__init__()
        last = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.branch = nn.Sequential(_conv(width, width, spread=spread), last, nn.BatchNorm2d(width))

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu(x + self.branch(x))


class _UNet(nn.Module):
    """Each of `down` halves the picture; each of `up` follows a doubling, coarsest first."""

    def __init__(
        self, down: list[nn.Module], widths: list[int], up: list[nn.Module], head: nn.Module
    ) -> None:
        super().__init__()
        self.down, self.up, self.head = nn.ModuleList(down), nn.ModuleList(up), head
        self.narrow = nn.ModuleList(
            _conv(widths[-1 - i], widths[-2 - i], 1) for i in range(len(up))
        )

    def forward(self, pixels: Tensor) -> Tensor:
        """`pixels` is NCHW, from 0 to 255."""
        x, skips = (pixels - VOID) / 64, []
        for stage in self.down:
            x = stage(x)
            skips.append(x)
        for narrow, stage, skip in zip(self.narrow, self.up, skips[-2::-1], strict=False):
            x = stage(skip + functional.interpolate(narrow(x), scale_factor=2))
        # Half precision is too coarse for the logarithm of a size.
        with torch.autocast("cuda", enabled=False) if x.is_cuda else nullcontext():
            return self.head(x.float())


def finder_net() -> nn.Module:
    """Most weights sit at a sixteenth and a thirty-second of the picture, where they cost little
    and see a whole colour card or a whole fruit."""
    head = nn.Conv2d(32, MAPS, 1)
    assert head.bias is not None
    with torch.no_grad():
        head.weight *= 0.1
        head.bias[CENTRE] = -4
        head.bias[EXTENT] = head.bias[GIRTH] = math.log(28)
    down: list[nn.Module] = [
        _conv(3, 16, 4, 2),
        nn.Sequential(_conv(16, 32, stride=2), _conv(32, 32)),
        nn.Sequential(_conv(32, 64, stride=2), _Residual(64)),
        nn.Sequential(_conv(64, 96, stride=2), _Residual(96)),
        nn.Sequential(_conv(96, 128, stride=2), _Residual(128, 2), _Residual(128, 2)),
    ]
    up = [_Residual(96), _conv(64, 64), nn.Sequential(_conv(32, 32), _conv(32, 32))]
    return _UNet(down, [16, 32, 64, 96, 128], up, head)


def outline_net() -> nn.Module:
    down: list[nn.Module] = [
        _conv(3, 16, 4, 2),
        _conv(16, 32, stride=2),
        nn.Sequential(_conv(32, 48, stride=2), _conv(48, 48)),
        nn.Sequential(_conv(48, 64, stride=2), _conv(64, 64)),
    ]
    head = nn.Sequential(nn.Conv2d(16, 4, 3, padding=1), nn.PixelShuffle(2))
    return _UNet(down, [16, 32, 48, 64], [_conv(48, 48), _conv(32, 32), _conv(16, 16)], head)


class Shipped(nn.Module):
    """A network as its ONNX file has it: 8-bit NHWC pixels in, and shares from 0 to 1."""

    def __init__(self, net: nn.Module, is_finder: bool) -> None:
        super().__init__()
        self.net, self.is_finder = net, is_finder

    def forward(self, pixels: Tensor) -> tuple[Tensor]:
        maps = self.net(pixels.permute(0, 3, 1, 2).float())
        if not self.is_finder:
            return (maps,)
        return (torch.cat([maps[:, : COVER + 1].sigmoid(), maps[:, COVER + 1 :]], dim=1),)

"""YOLOv7 (Wang et al., 2022)."""

import torch
from torch import Tensor, nn

from .anchored_yolo import AnchoredYolo, predictor
from .detector import Taps
from .yolo_blocks import Branches, Pools, conv, full_conv
from .yolo_neck import Neck


class Elan(nn.Module):
    """Two 1×1 branches, and stops along a chain of four 3×3s that follows the second."""

    def __init__(self, width_in: int, hidden: int, width: int, *, in_neck: bool = False) -> None:
        """In the neck the chain is half as wide and every stop is kept, not every other."""
        super().__init__()
        inner, self._every = (hidden // 2, 1) if in_neck else (hidden, 2)
        self.aside, self.enter = conv(width_in, hidden), conv(width_in, hidden)
        self.chain = nn.ModuleList(full_conv(w, inner) for w in (hidden, inner, inner, inner))
        self.merge = conv(4 * hidden, width)

    def forward(self, x: Tensor) -> Tensor:
        stops = [self.enter(x)]
        for layer in self.chain:
            stops.append(layer(stops[-1]))
        return self.merge(torch.cat([self.aside(x), *stops[:: self._every]], dim=1))


class RepConv(nn.Module):
    """A 3×3 and a 1×1, added before their activation."""

    def __init__(self, width_in: int, width: int) -> None:
        super().__init__()
        self.wide, self.point = (conv(width_in, width, k, activation=nn.Identity) for k in (3, 1))

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.silu(self.wide(x) + self.point(x))


def _downsampler(width_in: int, width: int) -> nn.Module:
    half = width // 2
    return Branches(
        nn.Sequential(nn.MaxPool2d(2), conv(width_in, half)),
        nn.Sequential(conv(width_in, half), full_conv(half, half, 2)),
    )


def _sppcspc(width_in: int, width: int) -> nn.Module:
    before = conv(width_in, width), full_conv(width, width), conv(width, width)
    pooled = nn.Sequential(*before, Pools(), conv(4 * width, width), full_conv(width, width))
    return nn.Sequential(Branches(pooled, conv(width_in, width)), conv(2 * width, width))


def build(classes: int, size: int) -> AnchoredYolo:
    stem = full_conv(3, 32), full_conv(32, 64, 2), full_conv(64, 64), full_conv(64, 128, 2)
    stages = [
        nn.Sequential(_downsampler(before, before), Elan(before, hidden, width))
        for before, hidden, width in ((256, 128, 512), (512, 256, 1024), (1024, 256, 1024))
    ]
    neck = Neck(
        laterals=[_sppcspc(1024, 512), conv(1024, 256), conv(512, 128)],
        halvers=[conv(512, 256), conv(256, 128)],
        top_down=[Elan(2 * width, width, width, in_neck=True) for width in (256, 128)],
        reducers=[_downsampler(width, 2 * width) for width in (128, 256)],
        bottom_up=[Elan(2 * width, width, width, in_neck=True) for width in (256, 512)],
    )
    head = [nn.Sequential(RepConv(w, 2 * w), predictor(2 * w, classes)) for w in (128, 256, 512)]
    return AnchoredYolo("v7", classes, Taps([*stem, Elan(128, 64, 256), *stages]), neck, head)

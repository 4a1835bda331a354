"""SSD (Liu et al., 2016) from torchvision's parts, on VGG-16 or MobileNetV2.

torchvision's own class squeezes every picture to 300 pixels and keeps 200 boxes. Here the anchors
keep SSD300's sizes in pixels and are laid over a picture of any size.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torchvision.models.detection.ssd import SSDFeatureExtractorVGG, SSDHead
from torchvision.models.mobilenetv2 import InvertedResidual

from .backbones import centred, mobilenet_layers, vgg_layers
from .detector import DetectorNetwork, anchor_grid, corners
from .offsets import moved

LENGTHS = (21, 45, 99, 153, 207, 261, 315)
_FIRST_NORM = 20.0
# The head starts by saying "ground", with each box on its anchor.
_HEAD_SPREAD, _GROUND_LOGIT = 0.003, 4.0


class SsdGuesses(NamedTuple):
    offsets: Tensor
    logits: Tensor
    """The ground's, then each class's."""
    anchors: Tensor
    """Candidates × (x0, y0, x1, y1)."""
    centres: Tensor

    def boxes(self) -> Tensor:
        return moved(self.anchors, self.offsets)

    def scores(self) -> Tensor:
        return self.logits.softmax(dim=2)[..., 1:]


class Ssd(DetectorNetwork):
    fewest_levels = 2

    def __init__(
        self,
        classes: int,
        stages: Sequence[nn.Module],
        widths: Sequence[int],
        anchors_a_cell: Sequence[int],
        first_stride: int,
    ) -> None:
        """Each stage gives a level, at twice the stride of the one before."""
        super().__init__(classes, len(stages))
        self.backbone = nn.ModuleList(stages)
        self.first_norm = nn.Parameter(torch.full((widths[0],), _FIRST_NORM))
        self.head = SSDHead(list(widths), list(anchors_a_cell), 1 + classes)
        for layer in self.head.modules():
            if isinstance(layer, nn.Conv2d):
                nn.init.normal_(layer.weight, std=_HEAD_SPREAD)
        for layer in self.head.classification_head.module_list:
            nn.init.constant_(layer.bias[:: 1 + classes], _GROUND_LOGIT)
        self._first_stride = first_stride
        self._sizes = [
            _anchor_sizes(*lengths)[:count]
            for lengths, count in zip(pairwise(LENGTHS), anchors_a_cell, strict=True)
        ]

    def forward(self, x: Tensor) -> SsdGuesses:
        x, levels, grids = centred(x), [], []
        for n, stage in enumerate(list(self.backbone.children())[: self.levels]):
            x = stage(x)
            levels.append(x)
            sizes = torch.tensor(self._sizes[n], device=x.device)
            grids.append(anchor_grid(x, self._first_stride << n, sizes))
        levels[0] = nn.functional.normalize(levels[0]) * self.first_norm[:, None, None]
        said = self.head(levels)
        centres, sizes = torch.cat(grids).split(2, dim=1)
        # A coarse cell's centre can lie beyond the picture, where no tile would own it.
        inside = torch.minimum(centres, grids[0][-1, :2])
        offsets, logits = said["bbox_regression"].float(), said["cls_logits"].float()
        return SsdGuesses(offsets, logits, corners(centres, sizes), inside)


def _anchor_sizes(length: float, next_length: float) -> list[tuple[float, float]]:
    between = math.sqrt(length * next_length)
    oblongs = [(length * ratio**0.5, length / ratio**0.5) for ratio in (2, 1 / 2, 3, 1 / 3)]
    return [(length, length), (between, between), *oblongs]


def _on_vgg(classes: int) -> Ssd:
    parts = SSDFeatureExtractorVGG(vgg_layers(), highres=False)
    for stage in parts.extra[-2:]:  # unpadded, these two would need a picture of 268 pixels
        stage[2].stride, stage[2].padding = (2, 2), (1, 1)
    widths = 512, 1024, 512, 256, 256, 256
    return Ssd(classes, [parts.features, *parts.extra], widths, (4, 6, 6, 6, 4, 4), 8)


def _on_mobilenet(classes: int) -> Ssd:
    blocks, widths = mobilenet_layers(), (96, 1280, 512, 256, 256, 64)
    extra = [
        InvertedResidual(before, width, 2, hidden / before)
        for (before, width), hidden in zip(pairwise(widths[1:]), (256, 128, 128, 64), strict=True)
    ]
    return Ssd(classes, [blocks[:14], blocks[14:], *extra], widths, (6,) * 6, 16)


def build(classes: int, size: int, *, mobile: bool = False) -> Ssd:
    return _on_mobilenet(classes) if mobile else _on_vgg(classes)

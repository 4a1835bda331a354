"""The YOLOs before v8: each anchor of each cell gives a box, an objectness and class scores."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from .detector import DetectorNetwork, anchor_grid, by_candidate, corners
from .yolo_neck import STRIDES, Neck

Style = Literal["v3", "v5", "v7", "x"]
"""Whose rules decode the boxes and assign them."""

ANCHORS = 3
BOX_AND_OBJECTNESS = 5
RARELY = -4.6
"""The logit of one in a hundred, from which objectness starts."""
_MOST_GROWTH = 4.0


class YoloGuesses(NamedTuple):
    style: Style
    offsets: Tensor
    objectness: Tensor
    logits: Tensor
    centres: Tensor
    sizes: Tensor
    """Candidates × 2: the anchors'."""
    strides: Tensor
    """Candidates × 1."""

    def boxes(self) -> Tensor:
        shift, growth = self.offsets.split(2, dim=2)
        if self.style in ("v5", "v7"):
            shift, growth = 2 * shift.sigmoid() - 1, (2 * growth.sigmoid()).square()
        else:
            shift = shift if self.style == "x" else shift.sigmoid() - 0.5
            growth = growth.clamp(max=_MOST_GROWTH).exp()
        return corners(self.centres + shift * self.strides, growth * self.sizes)

    def scores(self) -> Tensor:
        return self.objectness.sigmoid()[..., None] * self.logits.sigmoid()


class AnchoredYolo(DetectorNetwork):
    anchors: Tensor

    def __init__(
        self, style: Style, classes: int, backbone: nn.Module, neck: Neck, head: Sequence[nn.Module]
    ) -> None:
        """`head` has a tower a level, finest first. YOLOX's one "anchor" only sets a scale."""
        lengths = torch.tensor([4.0] if style == "x" else [2.0, 4.0, 6.0])
        anchors = torch.stack([stride * lengths[:, None].expand(-1, 2) for stride in STRIDES])
        super().__init__(classes, len(STRIDES), anchors)
        self.style: Style = style
        self.backbone, self.neck, self.head = backbone, neck, nn.ModuleList(head)

    def forward(self, x: Tensor) -> YoloGuesses:
        levels = self.neck(self.backbone(x), self.levels)
        maps = [tower(level) for tower, level in zip(self.head, levels, strict=False)]
        said = by_candidate(maps, BOX_AND_OBJECTNESS + self.classes).float()
        grids = [anchor_grid(one, STRIDES[n], self.anchors[n]) for n, one in enumerate(levels)]
        strides = [torch.ones_like(grid[:, :1]) * STRIDES[n] for n, grid in enumerate(grids)]
        centres, sizes = torch.cat(grids).split(2, dim=1)
        offsets, objectness, logits = said[..., :4], said[..., 4], said[..., 5:]
        return YoloGuesses(
            self.style, offsets, objectness, logits, centres, sizes, torch.cat(strides)
        )


def predictor(width: int, classes: int, anchors: int = ANCHORS) -> nn.Module:
    layer = nn.Conv2d(width, anchors * (BOX_AND_OBJECTNESS + classes), 1)
    nn.init.constant_(layer.get_parameter("bias").view(anchors, -1)[:, 4], RARELY)
    return layer

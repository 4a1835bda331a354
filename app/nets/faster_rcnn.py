"""Faster R-CNN (Ren et al., 2015) from torchvision's parts, on VGG-16.

torchvision's own class looks at a fixed number of proposals, which would cap a tray's count. Here
each cell proposes its best anchor, and every proposal that may be a piece is looked at.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torchvision.models.detection.faster_rcnn import FastRCNNPredictor, TwoMLPHead
from torchvision.models.detection.rpn import RPNHead
from torchvision.ops import roi_align

from .anchored_yolo import RARELY
from .backbones import centred, vgg_layers
from .detector import DetectorNetwork, anchor_grid, by_candidate, cell_centres, corners
from .offsets import moved

STRIDE, ANCHORS = 16, 9
PROPOSED_FROM = 0.05
_WIDTH, _POOLED, _HIDDEN = 512, 7, 4096
_LEARNT_A_PICTURE = 128
# With 25,088 inputs, the first dense layer would overshoot at a rate that suits the convolutions.
_POOLED_SCALE = 0.2


class FirstStage(NamedTuple):
    offsets: Tensor
    objectness: Tensor
    anchors: Tensor


class Regions(NamedTuple):
    first: FirstStage
    centres: Tensor
    pictures: Tensor
    """This and the rest have a row a proposal, picture by picture."""
    cells: Tensor
    proposals: Tensor
    logits: Tensor
    """The ground's, then each class's."""
    offsets: Tensor
    """For the ground, then for each class."""

    def boxes(self) -> Tensor:
        shares = self.logits[:, 1:, None].softmax(dim=1)
        return self._by_cell(moved(self.proposals, (self.offsets[:, 1:] * shares).sum(dim=1)))

    def scores(self) -> Tensor:
        return self._by_cell(self.logits.softmax(dim=1)[:, 1:])

    def _by_cell(self, rows: Tensor) -> Tensor:
        """Zeros for a cell that proposed nothing."""
        shape = self.first.offsets.shape[0], self.centres.shape[0], rows.shape[1]
        return rows.new_zeros(shape).index_put((self.pictures, self.cells), rows)


class FasterRcnn(DetectorNetwork):
    anchors: Tensor

    def __init__(self, classes: int) -> None:
        sizes = [(n * r**0.5, n / r**0.5) for n in (128, 256, 512) for r in (0.5, 1, 2)]
        super().__init__(classes, 1, torch.tensor([sizes]))
        self.backbone = vgg_layers()[:-1]
        self.proposer = RPNHead(_WIDTH, ANCHORS)
        nn.init.constant_(self.proposer.cls_logits.bias, RARELY)
        self.head = nn.Sequential(
            TwoMLPHead(_WIDTH * _POOLED**2, _HIDDEN), FastRCNNPredictor(_HIDDEN, 1 + classes)
        )

    def forward(self, x: Tensor) -> Regions:
        features = self.backbone(centred(x))
        objectness, offsets = self.proposer([features])
        by_cell = by_candidate(objectness, ANCHORS).float()
        anchors = corners(*anchor_grid(features, STRIDE, self.anchors[0]).split(2, dim=1))
        first = FirstStage(by_candidate(offsets, 4).float(), by_cell.flatten(1), anchors)
        surest, best = by_cell.detach().max(dim=2)
        pictures, cells = self._proposing(surest.sigmoid()).nonzero().unbind(dim=1)
        chosen = cells * ANCHORS + best[pictures, cells]
        proposals = moved(anchors[chosen], first.offsets.detach()[pictures, chosen])
        places = torch.cat([pictures[:, None].float(), proposals], dim=1)
        pooled = roi_align(features, places, _POOLED, 1 / STRIDE, sampling_ratio=2, aligned=True)
        logits, nudges = self.head(pooled * _POOLED_SCALE)
        nudges = nudges.float().reshape(-1, 1 + self.classes, 4)
        centres = cell_centres(features, STRIDE)
        return Regions(first, centres, pictures, cells, proposals, logits.float(), nudges)

    def _proposing(self, chances: Tensor) -> Tensor:
        """Training draws a few cells by their chances, so it meets both pieces and ground."""
        if not self.training:
            return chances >= PROPOSED_FROM
        lots = (chances + PROPOSED_FROM) / torch.empty_like(chances).exponential_()
        drawn = lots.topk(min(_LEARNT_A_PICTURE, -(-chances.shape[1] // 3))).indices
        return torch.zeros_like(chances, dtype=torch.bool).scatter(1, drawn, True)


def build(classes: int, size: int) -> FasterRcnn:
    return FasterRcnn(classes)

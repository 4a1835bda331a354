"""YOLOv8's loss: CIoU and distribution focal loss on the positives, cross-entropy on every cell."""

import torch
from torch import Tensor
from torch.nn import functional

from ...nets.detect_head import BINS, Cells, boxes_from
from .assignment import assign, complete_iou


def detection_losses(cells: Cells, truths: Tensor) -> dict[str, Tensor]:
    """The three terms before their gains, and the share of positives that name the right class.

    `truths` has a row a box: picture, class, x0, y0, x1, y1.
    """
    with torch.no_grad():
        rows, at, targets = assign(cells.logits, cells.boxes(), cells.centres, truths)
    pictures, classes, true_boxes = truths[rows, 0].long(), truths[rows, 1].long(), truths[rows, 2:]
    logits = cells.logits.float()
    wanted = torch.zeros_like(logits).index_put_((pictures, at, classes), targets)
    sides, centres, strides = cells.sides[pictures, at], cells.centres[at], cells.strides[at]
    missed = 1 - complete_iou(boxes_from(sides, centres, strides), true_boxes)
    reach = torch.cat([centres - true_boxes[:, :2], true_boxes[:, 2:] - centres], dim=1) / strides
    total = targets.sum().clamp(min=1)
    entropy = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="sum")
    return {
        "box": (missed * targets).sum() / total,
        "class": entropy / total,
        "dfl": (distribution_focal(sides, reach) * targets).sum() / total,
        "right": (logits[pictures, at].argmax(dim=1) == classes).sum() / max(len(rows), 1),
    }


def distribution_focal(sides: Tensor, reach: Tensor) -> Tensor:
    """Cross-entropy on the two bins round each true distance, by closeness; the sides' mean."""
    bins = torch.arange(BINS, device=sides.device)
    closeness = (1 - (reach.clamp(0, BINS - 1.01)[..., None] - bins).abs()).clamp(min=0)
    return -(sides.float().log_softmax(dim=-1) * closeness).sum(dim=-1).mean(dim=-1)

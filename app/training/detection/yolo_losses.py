"""The YOLOs' losses: CIoU on the positives, cross-entropy, and v8's distribution focal loss."""

import torch
from torch import Tensor
from torch.nn import functional

from ...nets.anchored_yolo import YoloGuesses
from ...nets.detect_head import BINS, Cells, boxes_from
from .assignment import assign, cells_inside, complete_iou
from .yolo_assignment import assign_anchors

_EXCUSED_FROM = 0.5


def distribution_losses(cells: Cells, truths: Tensor) -> dict[str, Tensor]:
    with torch.no_grad():
        rows, at, targets = assign(cells.logits, cells.boxes(), cells.centres, truths)
    pictures, classes, true_boxes = truths[rows, 0].long(), truths[rows, 1].long(), truths[rows, 2:]
    logits = cells.logits.float()
    wanted = torch.zeros_like(logits).index_put_((pictures, at, classes), targets)
    sides, centres, strides = cells.sides[pictures, at], cells.centres[at], cells.strides[at]
    missed = 1 - complete_iou(boxes_from(sides, centres, strides), true_boxes)
    reach = torch.cat([centres - true_boxes[:, :2], true_boxes[:, 2:] - centres], dim=1) / strides
    total = targets.sum().clamp(min=1)
    return {
        "box": (missed * targets).sum() / total,
        "class": summed_entropy(logits, wanted) / total,
        "dfl": (distribution_focal(sides, reach) * targets).sum() / total,
        "right": share_right(logits[pictures, at], classes),
    }


def distribution_focal(sides: Tensor, reach: Tensor) -> Tensor:
    """Cross-entropy on the two bins round each true distance, by closeness; the sides' mean."""
    bins = torch.arange(BINS, device=sides.device)
    closeness = (1 - (reach.clamp(0, BINS - 1.01)[..., None] - bins).abs()).clamp(min=0)
    return -(sides.float().log_softmax(dim=-1) * closeness).sum(dim=-1).mean(dim=-1)


def anchor_losses(guesses: YoloGuesses, truths: Tensor) -> dict[str, Tensor]:
    boxes = guesses.boxes()
    rows, at = assign_anchors(guesses, boxes, truths)
    (pictures, classes), total = truths[rows, :2].long().T, max(len(rows), 1)
    present, counted = torch.zeros_like(guesses.objectness), torch.ones_like(guesses.objectness)
    if guesses.style == "v3":
        counted[_good_boxes(boxes.detach(), guesses.centres, truths)] = 0
    present[pictures, at] = counted[pictures, at] = 1
    logits = guesses.logits[pictures, at]
    wanted = functional.one_hot(classes, logits.shape[1]).float()
    return {
        "box": (1 - complete_iou(boxes[pictures, at], truths[rows, 2:])).sum() / total,
        "class": summed_entropy(logits, wanted) / total,
        "objectness": summed_entropy(guesses.objectness, present, counted) / total,
        "right": share_right(logits, classes),
    }


def _good_boxes(boxes: Tensor, centres: Tensor, truths: Tensor) -> tuple[Tensor, Tensor]:
    """v3 and v4 give a piece one anchor, and don't blame the others that find it too."""
    rows, at = cells_inside(truths[:, 2:], centres)
    pictures = truths[rows, 0].long()
    good = complete_iou(boxes[pictures, at], truths[rows, 2:]) > _EXCUSED_FROM
    return pictures[good], at[good]


def summed_entropy(logits: Tensor, wanted: Tensor, counted: Tensor | None = None) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, wanted, counted, reduction="sum")


def share_right(logits: Tensor, classes: Tensor) -> Tensor:
    return (logits.argmax(dim=1) == classes).sum() / max(len(classes), 1)

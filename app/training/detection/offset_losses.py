"""SSD's and Faster R-CNN's losses: matching by overlap, smooth L1 and cross-entropy."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.models.detection._utils import Matcher, SSDMatcher
from torchvision.ops import box_iou

from ...nets.detector import Guesses
from ...nets.faster_rcnn import Regions
from ...nets.offsets import offsets_to
from ...nets.ssd import SsdGuesses
from .yolo_losses import share_right, summed_entropy

_NEGATIVES_A_POSITIVE = 3
_SSD, _PROPOSALS = SSDMatcher(0.5), Matcher(0.5, 0.5)
_ANCHORS = Matcher(0.7, 0.3, allow_low_quality_matches=True)


def offset_losses(guesses: Guesses, truths: Tensor) -> dict[str, Tensor]:
    if isinstance(guesses, SsdGuesses):
        return _ssd_losses(guesses, truths)
    assert isinstance(guesses, Regions)
    return _region_losses(guesses, truths)


def _ssd_losses(guesses: SsdGuesses, truths: Tensor) -> dict[str, Tensor]:
    anchors = guesses.anchors.expand_as(guesses.offsets)
    rows, logits = _matches(anchors.unbind(), truths, _SSD), guesses.logits.flatten(0, 1)
    found, wanted = rows >= 0, _classes(rows, truths)
    entropy = functional.cross_entropy(logits, wanted, reduction="none")
    total, ground = max(int(found.sum()), len(anchors)), entropy[~found]
    hardest = ground.topk(min(_NEGATIVES_A_POSITIVE * total, len(ground))).values
    return {
        "offsets": _misplacement(guesses.offsets, anchors, rows, truths),
        "entropy": (entropy[found].sum() + hardest.sum()) / total,
        "right": share_right(logits[found, 1:], wanted[found] - 1),
    }


def _region_losses(regions: Regions, truths: Tensor) -> dict[str, Tensor]:
    first, logits = regions.first, regions.logits
    anchors = first.anchors.expand_as(first.offsets)
    matched = _matches(anchors.unbind(), truths, _ANCHORS)
    present, counted = (matched >= 0).float(), (matched != Matcher.BETWEEN_THRESHOLDS).float()
    objectness = summed_entropy(first.objectness.flatten(), present, counted)
    counts = regions.pictures.bincount(minlength=len(anchors)).tolist()
    rows = _matches(regions.proposals.split(counts), truths, _PROPOSALS)
    found, wanted = rows >= 0, _classes(rows, truths)
    offsets, total = regions.offsets[torch.arange(len(rows)), wanted], max(len(rows), 1)
    return {
        "objectness": objectness / present.sum().clamp(min=1),
        "proposals": _misplacement(first.offsets, anchors, matched, truths),
        "offsets": _misplacement(offsets, regions.proposals, rows, truths) * found.sum() / total,
        "class": functional.cross_entropy(logits, wanted, reduction="sum") / total,
        "right": share_right(logits[found, 1:], wanted[found] - 1),
    }


def _matches(pictures: Sequence[Tensor], truths: Tensor, matcher: Matcher) -> Tensor:
    """For each box of each picture, its row among the truths, or the matcher's negative mark."""
    matches = []
    for picture, boxes in enumerate(pictures):
        (own,) = (truths[:, 0] == picture).nonzero(as_tuple=True)
        found = own.new_full((len(boxes),), Matcher.BELOW_LOW_THRESHOLD)
        if len(own) and len(boxes):
            found = matcher(box_iou(truths[own, 2:], boxes))
            found = torch.where(found >= 0, own[found.clamp(min=0)], found)
        matches.append(found)
    return torch.cat(matches)


def _classes(rows: Tensor, truths: Tensor) -> Tensor:
    """From 1, with 0 for the ground."""
    return functional.pad(truths[:, 1].long() + 1, (1, 0))[rows.clamp(min=-1) + 1]


def _misplacement(offsets: Tensor, boxes: Tensor, rows: Tensor, truths: Tensor) -> Tensor:
    found = rows >= 0
    wanted = offsets_to(truths[rows[found], 2:], boxes.reshape(-1, 4)[found])
    total = functional.smooth_l1_loss(offsets.reshape(-1, 4)[found], wanted, reduction="sum")
    return total / max(len(wanted), 1)

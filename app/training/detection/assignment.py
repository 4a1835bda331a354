"""Task-aligned assignment: which cells answer for which true box."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

CELLS_A_BOX = 10
_SCORE_POWER, _OVERLAP_POWER = 0.5, 6.0
_PAIRS_AT_ONCE = 1 << 23
_TINY = 1e-7


class Positives(NamedTuple):
    truths: Tensor
    """For each positive, its row among the truths."""
    cells: Tensor
    targets: Tensor
    """The class score that it should give."""


def complete_iou(first: Tensor, second: Tensor) -> Tensor:
    """Row by row: overlap, less penalties for the centres' distance and for unlike proportions."""
    size, other = first[:, 2:] - first[:, :2], second[:, 2:] - second[:, :2]
    low, high = torch.minimum(first, second), torch.maximum(first, second)
    shared, hull = (low[:, 2:] - high[:, :2]).clamp(min=0), high[:, 2:] - low[:, :2]
    area = shared[:, 0] * shared[:, 1]
    iou = area / (size[:, 0] * size[:, 1] + other[:, 0] * other[:, 1] - area + _TINY)
    shift = first - second
    apart = (shift[:, :2] + shift[:, 2:]).square().sum(dim=1) / 4
    lean = (size[:, 0] / (size[:, 1] + _TINY)).atan() - (other[:, 0] / (other[:, 1] + _TINY)).atan()
    unlike = 4 / math.pi**2 * lean.square()
    weight = (unlike / (1 - iou + unlike + _TINY)).detach()
    return iou - apart / (hull.square().sum(dim=1) + _TINY) - weight * unlike


@torch.no_grad()
def assign(logits: Tensor, boxes: Tensor, centres: Tensor, truths: Tensor) -> Positives:
    """`truths` has a row a box: picture, class, x0, y0, x1, y1.

    Only the pairs of a box and a cell inside it are worked on, so crowded trays stay cheap.
    """
    rows, cells = cells_inside(truths[:, 2:], centres)
    pictures, classes = truths[rows, 0].long(), truths[rows, 1].long()
    overlap = complete_iou(boxes[pictures, cells], truths[rows, 2:]).clamp(min=0)
    scores = logits[pictures, cells, classes].float().sigmoid()
    alignment = scores**_SCORE_POWER * overlap**_OVERLAP_POWER
    kept = best_of_each(rows, alignment, CELLS_A_BOX)
    kept = kept[best_of_each((pictures * len(centres) + cells)[kept], overlap[kept], 1)]
    rows, overlap, alignment = rows[kept], overlap[kept], alignment[kept]

    def top(values: Tensor) -> Tensor:
        return values.new_zeros(len(truths)).scatter_reduce(0, rows, values, "amax")[rows]

    targets = alignment / top(alignment).clamp(min=torch.finfo().tiny) * top(overlap)
    return Positives(rows, cells[kept], targets)


def cells_inside(boxes: Tensor, centres: Tensor) -> tuple[Tensor, Tensor]:
    x, y = centres.T
    return pairs(boxes, len(x), lambda x0, y0, x1, y1: (x > x0) & (x < x1) & (y > y0) & (y < y1))


def pairs(boxes: Tensor, cells: int, test: Callable[..., Tensor]) -> tuple[Tensor, Tensor]:
    """Each row and cell that pass. `test` takes some rows' columns, and gives rows × cells."""
    step = max(1, _PAIRS_AT_ONCE // cells)
    found = [torch.empty((0, 2), dtype=torch.long, device=boxes.device)]
    for start in range(0, len(boxes), step):
        found.append(test(*boxes[start : start + step].T[:, :, None]).nonzero())
        found[-1][:, 0] += start
    rows, passed = torch.cat(found).T
    return rows, passed


def best_of_each(owners: Tensor, values: Tensor, count: int | Tensor) -> Tensor:
    """Positions of each owner's `count` highest values. A tensor gives each owner its own count."""
    order = values.argsort(descending=True, stable=True)
    grouped, regrouping = owners[order].sort(stable=True)
    rank = torch.arange(len(order), device=order.device) - torch.searchsorted(grouped, grouped)
    return order[regrouping][rank < (count if isinstance(count, int) else count[grouped])]

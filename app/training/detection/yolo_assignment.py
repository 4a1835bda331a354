"""Which candidates answer for which true box, by the rules of the YOLOs before v8."""

import torch
from torch import Tensor
from torch.nn import functional

from ...nets.anchored_yolo import YoloGuesses
from .assignment import CELLS_A_BOX, best_of_each, complete_iou, pairs

Pairs = tuple[Tensor, Tensor]
"""Rows of the truths, and a candidate for each."""

SIZE_RATIO = 4
_CENTRE_REACH = 2.5
_OVERLAP_WEIGHT, _OUTSIDE_COST = 3, 1e3


@torch.no_grad()
def assign_anchors(guesses: YoloGuesses, boxes: Tensor, truths: Tensor) -> Pairs:
    """`truths` has a row a box: picture, class, x0, y0, x1, y1. A candidate gets one at most."""
    if guesses.style == "v3":
        rows, at = _best_anchor(guesses, truths)
    elif guesses.style == "x":
        rows, at = _near(guesses, truths, _CENTRE_REACH)
    else:
        rows, at = _like_sized(guesses, truths)
    pictures = truths[rows, 0].long()
    overlap = complete_iou(boxes[pictures, at], truths[rows, 2:])
    if guesses.style in ("v7", "x"):
        kept = _cheapest(guesses, truths, (rows, at), overlap.clamp(min=1e-6))
        rows, at, pictures, overlap = rows[kept], at[kept], pictures[kept], overlap[kept]
    kept = best_of_each(pictures * len(guesses.centres) + at, overlap, 1)
    return rows[kept], at[kept]


def _best_anchor(guesses: YoloGuesses, truths: Tensor) -> Pairs:
    """Of the cells that hold the box's centre, the one anchor most like it."""
    rows, at = _near(guesses, truths, 0.5)
    true, own = _sizes(truths)[rows], guesses.sizes[at]
    shared = torch.minimum(true, own).prod(dim=1)
    kept = best_of_each(rows, shared / (true.prod(dim=1) + own.prod(dim=1) - shared), 1)
    return rows[kept], at[kept]


def _like_sized(guesses: YoloGuesses, truths: Tensor) -> Pairs:
    """In the centre's cell and its two nearest neighbours, every anchor within the ratio."""
    rows, at = _near(guesses, truths, 1)
    apart = (_middles(truths)[rows] - guesses.centres[at]).abs() / guesses.strides[at]
    ratio = _sizes(truths)[rows] / guesses.sizes[at]
    kept = (apart.amin(dim=1) <= 0.5) & (torch.maximum(ratio, 1 / ratio).amax(dim=1) < SIZE_RATIO)
    return rows[kept], at[kept]


def _cheapest(guesses: YoloGuesses, truths: Tensor, among: Pairs, overlap: Tensor) -> Tensor:
    """SimOTA: each box takes as many of its cheapest pairs as its ten best overlaps add up to."""
    rows, at = among
    pictures, classes = truths[rows, :2].long().T
    chances = guesses.objectness[pictures, at, None].sigmoid()
    scores = (chances * guesses.logits[pictures, at].sigmoid()).sqrt().clamp(1e-6, 1 - 1e-6)
    true = functional.one_hot(classes, scores.shape[1]).bool()
    centres = guesses.centres[at]
    outside = ((centres < truths[rows, 2:4]) | (centres > truths[rows, 4:])).any(dim=1)
    worth = torch.where(true, scores, 1 - scores).log().sum(dim=1)
    worth += _OVERLAP_WEIGHT * overlap.log() - _OUTSIDE_COST * outside
    top = best_of_each(rows, overlap, CELLS_A_BOX)
    counts = overlap.new_zeros(len(truths)).index_add(0, rows[top], overlap[top])
    return best_of_each(rows, worth, counts.long().clamp(min=1))


def _near(guesses: YoloGuesses, truths: Tensor, strides: float) -> Pairs:
    """Cells whose centres lie within so many strides of a box's, both across and down."""
    (x, y), reach = guesses.centres.T, guesses.strides[:, 0] * strides
    return pairs(
        _middles(truths), len(x), lambda u, v: ((x - u).abs() <= reach) & ((y - v).abs() <= reach)
    )


def _middles(truths: Tensor) -> Tensor:
    return (truths[:, 2:4] + truths[:, 4:]) / 2


def _sizes(truths: Tensor) -> Tensor:
    return truths[:, 4:] - truths[:, 2:4]

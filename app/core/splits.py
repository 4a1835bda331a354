"""Dealing whole groups into parts, so that each part gets its share of every class."""

from collections.abc import Mapping, Sequence

import numpy as np


def deal(
    counts: Mapping[int, np.ndarray],
    shares: Sequence[float],
    *,
    seed: int = 0,
    placed: np.ndarray | None = None,
) -> dict[int, int]:
    """Each group's part, as an index into `shares`.

    `counts` holds each group's pieces per class, and `placed` the pieces per part and class that
    are settled already. A class with one group goes to the largest part.
    """
    if not counts:
        return {}
    groups = sorted(counts)
    sizes = np.array([counts[group] for group in groups], dtype=float)
    wanted = np.array(shares, dtype=float) / sum(shares)
    held = np.zeros((len(wanted), sizes.shape[1])) if placed is None else placed.astype(float)
    totals = np.maximum(sizes.sum(axis=0) + held.sum(axis=0), 1)
    weights = sizes / totals
    lacking = wanted[:, None] - held / totals
    lacking[wanted == 0] = -1e9
    # Groups too big for the smallest part go first. The rest stay shuffled, since sorting them
    # would fill the small parts with small photos.
    order = np.random.default_rng(seed).permutation(len(groups))
    heft = weights.max(axis=1)[order]
    order = order[np.argsort(-np.where(heft > wanted[wanted > 0].min(), heft, 0), kind="stable")]
    parts = {}
    for index in order.tolist():
        # The small constant breaks ties in favour of the part that lacks most overall.
        part = int((lacking @ (weights[index] + 1e-9)).argmax())
        lacking[part] -= weights[index]
        parts[groups[index]] = part
    return parts


def class_counts(groups: np.ndarray, labels: np.ndarray) -> dict[int, np.ndarray]:
    """Pieces per class in each group, from each piece's group and class index."""
    names, rows = np.unique(groups, return_inverse=True)
    classes = int(np.max(labels, initial=0)) + 1
    counts = np.bincount(rows * classes + np.asarray(labels, int), minlength=len(names) * classes)
    return dict(zip(names.tolist(), counts.reshape(-1, classes), strict=True))


def folds(groups: np.ndarray, labels: np.ndarray, count: int, *, seed: int = 0) -> np.ndarray:
    """Each piece's fold. With fewer groups than folds, some folds stay empty."""
    parts = deal(class_counts(groups, labels), [1] * count, seed=seed)
    return np.array([parts[group] for group in np.asarray(groups).tolist()], dtype=int)

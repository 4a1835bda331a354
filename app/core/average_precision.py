"""Scores of a detector: average precision and counts. No number of boxes is too many."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .boxes import areas, overlapping

IOUS = np.linspace(0.5, 0.95, 10)
REPORTED_SCORE = 0.5
CURVE_RECALLS = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class Detections:
    boxes: np.ndarray
    labels: np.ndarray
    scores: np.ndarray

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, rows: Any) -> "Detections":
        return Detections(self.boxes[rows], self.labels[rows], self.scores[rows])


def claims(found: Detections, boxes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each of `IOUS` and each detection, the true box that it claims, or -1.

    The higher score chooses first, takes its best overlap in its class, and each is taken once.
    """
    claimed = np.full((len(IOUS), len(found)), -1)
    i, j, shared = overlapping(found.boxes, boxes)
    iou = shared / (areas(found.boxes)[i] + areas(boxes)[j] - shared)
    order = np.lexsort((-iou, i, -found.scores[i]))
    order = order[(found.labels[i] == labels[j])[order]]
    for row, least in zip(claimed, IOUS - 1e-9, strict=True):
        close = order[iou[order] >= least]
        taken = set()
        for detection, truth in zip(i[close].tolist(), j[close].tolist(), strict=True):
            if truth not in taken and row[detection] < 0:
                taken.add(truth)
                row[detection] = truth
    return claimed


def envelope(hits: np.ndarray, truths: int) -> tuple[np.ndarray, np.ndarray]:
    """Recall, and the best precision at that recall or more, after each hit in order of score."""
    ranks = np.flatnonzero(hits) + 1
    right = np.arange(1, len(ranks) + 1)
    return right / max(truths, 1), np.maximum.accumulate((right / ranks)[::-1])[::-1]


def average_precision(hits: np.ndarray, truths: int) -> float:
    """The area under the envelope, at all its points."""
    return float(envelope(hits, truths)[1].sum() / max(truths, 1))


def precision_recall_f1(right: int, found: int, true: int) -> dict[str, float]:
    return {
        "precision": right / max(found, 1),
        "recall": right / max(true, 1),
        "f1": 2 * right / max(found + true, 1),
    }


class Ranking:
    """Gathers detections photo by photo."""

    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = classes
        self._support = np.zeros(len(classes), int)
        self._seen = [(np.empty(0, int), np.empty(0), np.empty((0, len(IOUS)), bool))]

    def add(self, found: Detections, boxes: np.ndarray, labels: np.ndarray) -> None:
        self._support += np.bincount(labels, minlength=len(self._classes))
        self._seen.append((found.labels, found.scores, claims(found, boxes, labels).T >= 0))

    def scores(self) -> dict[str, Any]:
        """Plain JSON values. Means leave out the classes that have no true box."""
        labels, scores, hits = (np.concatenate(part) for part in zip(*self._seen, strict=True))
        order = np.argsort(-scores, kind="stable")
        per_class = {}
        for label, name in enumerate(self._classes):
            own = order[labels[order] == label]
            per_class[name] = _class_scores(hits[own], scores[own], int(self._support[label]))
        present = [row for row in per_class.values() if row["support"]]
        means = {"map50": "ap50", "map50_95": "ap50_95"}
        means |= {name: name for name in ("precision", "recall", "f1")}
        return {
            **{
                mean: sum(row[name] for row in present) / max(len(present), 1)
                for mean, name in means.items()
            },
            "per_class": per_class,
        }


def _class_scores(hits: np.ndarray, scores: np.ndarray, support: int) -> dict[str, Any]:
    by_iou = [average_precision(column, support) for column in hits.T]
    recall, precision = envelope(hits[:, 0], support)
    sure = scores >= REPORTED_SCORE
    curve = np.append(precision, 0)[np.searchsorted(recall, CURVE_RECALLS)]
    return {
        "support": support,
        "ap50": by_iou[0],
        "ap50_95": float(np.mean(by_iou)),
        **precision_recall_f1(int(hits[sure, 0].sum()), int(sure.sum()), support),
        "curve": curve.round(4).tolist(),
    }

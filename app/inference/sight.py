"""What a detector saw on a photo, and the three things that are read from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from ..core.average_precision import Detections
from ..core.boxes import areas, overlapping, suppress

PRESENT = 0.5
"""A cell sees a piece if its class scores add up to this, however they are divided."""
RANKED_FROM = 0.001
_SAME_PIECE, _SAME_PIECE_AND_CLASS = 0.45, 0.5
_VOTING_FROM = 0.05
_BOXES_AT_ONCE = 3000


@dataclass(frozen=True)
class Sight:
    boxes: np.ndarray
    """One for each cell of the network, on the photo."""
    scores: np.ndarray
    """Cells × classes."""

    @classmethod
    def of(cls, output: np.ndarray) -> Self:
        """From a graph's rows: centre, size and the class scores."""
        centres, halves = output[:2].T, output[2:4].T / 2
        return cls(np.hstack([centres - halves, centres + halves]), output[4:].T)

    @cached_property
    def presence(self) -> np.ndarray:
        return self.scores.sum(axis=1)

    @cached_property
    def pieces(self) -> np.ndarray:
        """One cell for each piece, surest first. Classes play no part, so none is counted twice."""
        return self.distinct(PRESENT)

    def distinct(self, least: float) -> np.ndarray:
        return _unrivalled(self.boxes, self.presence, least, _SAME_PIECE)

    def ranked(self, least: float = RANKED_FROM) -> Detections:
        """Every guess of every class, for average precision."""
        cells = [
            _unrivalled(self.boxes, own, least, _SAME_PIECE_AND_CLASS) for own in self.scores.T
        ]
        labels, rows = np.repeat(range(len(cells)), list(map(len, cells))), np.concatenate(cells)
        return Detections(self.boxes[rows].astype(float), labels, self.scores[rows, labels])

    def chances(self, boxes: np.ndarray) -> np.ndarray:
        """Each box's class probabilities, by the vote of the cells that see much the same box."""
        voters = np.flatnonzero(self.presence >= _VOTING_FROM)
        rows, cells, shared = overlapping(boxes, self.boxes[voters])
        iou = shared / (areas(boxes)[rows] + areas(self.boxes[voters])[cells] - shared)
        votes = np.zeros((len(boxes), self.scores.shape[1]))
        np.add.at(votes, rows, self.scores[voters[cells]] * (iou**4 * (iou > 0.25))[:, None])
        for row in np.flatnonzero(~votes.any(axis=1)):
            votes[row] = self.scores[np.abs(self.boxes - boxes[row]).sum(axis=1).argmin()] + 1e-12
        return votes / votes.sum(axis=1, keepdims=True)


def _unrivalled(boxes: np.ndarray, scores: np.ndarray, least: float, iou: float) -> np.ndarray:
    """OpenCV's suppression is fast but quadratic, so it only thins each run of nearby cells."""
    cells = np.flatnonzero((scores >= least) & (areas(boxes) > 0))
    kept = [cells[:0]]
    for start in range(0, len(cells), _BOXES_AT_ONCE):
        run = cells[start : start + _BOXES_AT_ONCE]
        rectangles = np.hstack([boxes[run, :2], boxes[run, 2:] - boxes[run, :2]])
        rows = cv2.dnn.NMSBoxes(rectangles.tolist(), scores[run].tolist(), 0, iou)
        kept.append(run[np.array(rows, np.intp)])
    cells = np.concatenate(kept)
    return cells[suppress(boxes[cells], scores[cells], iou)] if len(kept) > 2 else cells

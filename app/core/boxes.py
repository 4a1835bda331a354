"""Box arithmetic. A box is x0, y0, x1, y1: float pixel edges on the upright photo."""

from collections.abc import Iterable, Sequence

import numpy as np

Box = tuple[float, float, float, float]
Boxes = np.ndarray | Sequence[Box]

_BLOCK = 256


def as_array(boxes: Boxes) -> np.ndarray:
    return np.asarray(boxes, dtype=np.float64).reshape(-1, 4)


def as_box(values: Iterable[float]) -> Box:
    x0, y0, x1, y1 = map(float, values)
    return x0, y0, x1, y1


def tidy(box: Box, width: float, height: float) -> Box | None:
    """The box with ordered corners, clipped to the photo; None if nothing is left of it."""
    x0, y0, x1, y1 = box
    if x0 > x1:
        x0, x1 = x1, x0
    if y0 > y1:
        y0, y1 = y1, y0
    x0, y0, x1, y1 = max(x0, 0.0), max(y0, 0.0), min(x1, float(width)), min(y1, float(height))
    return (x0, y0, x1, y1) if x1 > x0 and y1 > y0 else None


def bounds(points: np.ndarray) -> Box:
    return as_box([*points.min(axis=0), *points.max(axis=0)])


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def overlapping(first: Boxes, second: Boxes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every pair that overlaps: index in `first`, index in `second`, and the area they share.

    It sweeps down the photo in blocks, so thousands of boxes never need a full matrix.
    """
    a, b = as_array(first), as_array(second)
    found = [(np.empty(0, int), np.empty(0, int), np.empty(0))]
    order = np.argsort(a[:, 1])
    for start in range(0, len(a), _BLOCK):
        rows = order[start : start + _BLOCK]
        near = np.flatnonzero((b[:, 3] > a[rows, 1].min()) & (b[:, 1] < a[rows, 3].max()))
        p, q = a[rows, None], b[None, near]
        wide = np.minimum(p[..., 2], q[..., 2]) - np.maximum(p[..., 0], q[..., 0])
        tall = np.minimum(p[..., 3], q[..., 3]) - np.maximum(p[..., 1], q[..., 1])
        i, j = np.nonzero((wide > 0) & (tall > 0))
        found.append((rows[i], near[j], wide[i, j] * tall[i, j]))
    i, j, shared = (np.concatenate(column) for column in zip(*found, strict=True))
    return i, j, shared


def pairs_above(first: Boxes, second: Boxes, min_iou: float) -> list[tuple[int, int]]:
    """Index pairs whose intersection over union reaches `min_iou`, best first."""
    a, b = as_array(first), as_array(second)
    i, j, shared = overlapping(a, b)
    iou = shared / (areas(a)[i] + areas(b)[j] - shared)
    best = np.argsort(-iou, kind="stable")[: np.count_nonzero(iou >= min_iou)]
    return list(zip(i[best].tolist(), j[best].tolist(), strict=True))


def match(first: Boxes, second: Boxes, min_iou: float = 0.5) -> dict[int, int]:
    """Pair boxes one to one, best overlap first: index in `first` to index in `second`."""
    matches: dict[int, int] = {}
    taken = set()
    for i, j in pairs_above(first, second, min_iou):
        if i not in matches and j not in taken:
            matches[i] = j
            taken.add(j)
    return matches


def suppress(boxes: Boxes, scores: np.ndarray, min_iou: float) -> list[int]:
    """Indices left when every box drops the lower-scored ones that overlap it. There is no cap."""
    rivals: dict[int, list[int]] = {}
    for i, j in pairs_above(boxes, boxes, min_iou):
        rivals.setdefault(i, []).append(j)
    kept: list[int] = []
    dropped: set[int] = set()
    for index in np.argsort(-scores, kind="stable").tolist():
        if index not in dropped:
            kept.append(index)
            dropped.update(rivals.get(index, ()))
    return kept

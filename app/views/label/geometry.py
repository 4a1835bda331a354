"""What a point or a drag means for boxes. Everything is in photo pixels."""

import numpy as np

from ...core.boxes import Box, areas, as_box, tidy

Handle = tuple[int, int]
"""Which edges it moves, across and down: -1 the first, 1 the last, 0 neither."""
HANDLES: tuple[Handle, ...] = ((-1, -1), (1, -1), (-1, 1), (1, 1), (0, -1), (0, 1), (-1, 0), (1, 0))


def box_at(boxes: np.ndarray, x: float, y: float) -> int | None:
    """The smallest box over the point, so that one inside another can still be picked."""
    x0, y0, x1, y1 = boxes.T
    over = np.flatnonzero((x0 <= x) & (x <= x1) & (y0 <= y) & (y <= y1))
    return int(over[areas(boxes[over]).argmin()]) if len(over) else None


def centred_in(boxes: np.ndarray, area: Box) -> np.ndarray:
    """Indices of the boxes whose middles lie in the area: a marquee need not be exact."""
    x, y = (boxes[:, :2] + boxes[:, 2:]).T / 2
    return np.flatnonzero((area[0] <= x) & (x <= area[2]) & (area[1] <= y) & (y <= area[3]))


def handle_point(box: Box, handle: Handle) -> tuple[float, float]:
    x0, y0, x1, y1 = box
    return x0 + (x1 - x0) * (handle[0] + 1) / 2, y0 + (y1 - y0) * (handle[1] + 1) / 2


def handle_at(box: Box, x: float, y: float, reach: float) -> Handle | None:
    # A small box keeps its middle free for moving.
    reach = min(reach, max(box[2] - box[0], box[3] - box[1]) / 3)
    for handle in HANDLES:
        hx, hy = handle_point(box, handle)
        if max(abs(hx - x), abs(hy - y)) <= reach:
            return handle
    return None


def resized(box: Box, handle: Handle, dx: float, dy: float, size: tuple[int, int]) -> Box | None:
    across, down = handle
    steps = dx * (across < 0), dy * (down < 0), dx * (across > 0), dy * (down > 0)
    return tidy(as_box(np.add(box, steps)), *size)


def stretched(box: Box, dx: float, dy: float, size: tuple[int, int]) -> Box:
    """With its right and bottom edges moved, but never past the other two."""
    x0, y0, x1, y1 = box
    return tidy((x0, y0, max(x1 + dx, x0 + 1), max(y1 + dy, y0 + 1)), *size) or box


def usual_box(boxes: np.ndarray, x: float, y: float, size: tuple[int, int]) -> Box:
    """As large as most of the boxes, and centred as near the point as the photo allows."""
    sides = np.median(boxes[:, 2:] - boxes[:, :2], axis=0) if len(boxes) else [max(size) / 16] * 2
    corner = np.array([[0, 0, *np.minimum(sides, size)]])
    return as_box(shifted(corner, x - sides[0] / 2, y - sides[1] / 2, size)[0])


def reading_order(boxes: np.ndarray) -> list[int]:
    """Indices from left to right, in lines as tall as most of the boxes."""
    if not len(boxes):
        return []
    x, y = (boxes[:, :2] + boxes[:, 2:]).T / 2
    return np.lexsort((x, y // np.median(boxes[:, 3] - boxes[:, 1]))).tolist()


def shifted(boxes: np.ndarray, dx: float, dy: float, size: tuple[int, int]) -> np.ndarray:
    """Moved together as far as the photo's edges allow; no box changes size."""
    step = np.clip((dx, dy), -boxes[:, :2].min(axis=0), size - boxes[:, 2:].max(axis=0))
    return boxes + np.tile(step, 2)

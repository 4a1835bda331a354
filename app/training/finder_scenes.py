"""The finder's lessons: rendered scenes with the maps that it should give for them."""

from collections.abc import Iterator
from itertools import count

import cv2
import numpy as np
from torch.utils.data import IterableDataset, get_worker_info

from ..core.pieces import boxes_of
from ..imaging.render.paint import Rng, log_uniform, pick
from ..imaging.render.scenes import random_scene
from ..inference.finder_maps import (
    CENTRE,
    COVER,
    EXTENT,
    GIRTH,
    MAPS,
    OFFSET,
    STRIDE,
    VOID,
    crop_windows,
)  # fmt: skip

SIDE = 384
CROPS_PER_SCENE = 8
WEIGHT, BOX_WEIGHT = MAPS, MAPS + 1
"""Two further maps: how much each cell counts in the centre's loss and in the box's."""
OUTSIDE = -1
"""The label of pixels between the photos of a mosaic."""
_SMALLEST_GIRTH = 5  # smaller pieces teach only their size, so that the finder looks closer


class Lessons(IterableDataset):
    """An endless stream, different in each worker."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def __iter__(self) -> Iterator[dict[str, np.ndarray]]:
        cv2.setNumThreads(1)
        worker = get_worker_info()
        # Three-part seeds never meet the plain ones of `render_tray`, which score the finder.
        stream = 1 + (worker.id if worker else 0)
        return (lesson(np.random.default_rng([self.seed, stream, n])) for n in count(1))


def lesson(rng: Rng) -> dict[str, np.ndarray]:
    rgb = np.full((SIDE, SIDE, 3), VOID, np.uint8)
    labels = np.full((SIDE, SIDE), OUTSIDE, np.int16)
    boxes = np.empty((0, 4))
    for x, y, width, height, girth in _frames(rng):
        scene = random_scene(rng, (width, height), girth)
        window = slice(y, y + height), slice(x, x + width)
        rgb[window] = scene.rgb
        labels[window] = np.where(scene.labels > 0, scene.labels + len(boxes), 0)
        boxes = np.concatenate([boxes, boxes_of(scene.pieces) + np.array([x, y, x, y])])
    maps = target_maps(labels, boxes)
    # Otherwise one crowded scene would outweigh a hundred sparse or empty ones.
    maps[WEIGHT:] *= (40 / (len(boxes) + 8)) ** 0.5
    maps = maps.astype(np.float16)
    return {"rgb": rgb, "labels": labels, "maps": maps, "crops": _crops(rng, boxes)}


def _frames(rng: Rng) -> list[tuple[int, int, int, int, float]]:
    """One scene, or a mosaic of small ones, as a photo is when it is shrunk to judge its pieces."""
    if rng.random() < 0.86:
        low, high = pick(rng, [(13, 40)] * 7 + [(7, 14), (3, 9), (36, 70), (36, 70), (60, 260)])
        height = SIDE if rng.random() < 0.75 else int(rng.integers(200, SIDE))
        return [(0, 0, SIDE, height, log_uniform(rng, low, high))]
    frames = []
    for x, y in np.ndindex(2, 2):
        width, height = (log_uniform(rng, 70, 176) * rng.uniform(0.65, 1, 2)).astype(int).tolist()
        close_up = min(width, height) * rng.uniform(0.25, 0.7)
        girth = pick(rng, [close_up, close_up, log_uniform(rng, 8, 30), log_uniform(rng, 2.5, 8)])
        frames.append((x * (SIDE - width), y * (SIDE - height), width, height, girth))
    return frames


def target_maps(labels: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    height, width = (side // STRIDE for side in labels.shape)
    maps = np.zeros((MAPS + 2, height, width), np.float32)
    maps[WEIGHT] = 1
    area, middles, spreads = _moments(labels, len(boxes))
    girths = np.sqrt(np.maximum(area, 1))
    cover = (labels > 0).astype(np.float32)
    maps[COVER] = cv2.resize(cover, (width, height), interpolation=cv2.INTER_AREA)
    summed = np.log(np.append(1, girths), dtype=np.float32)[labels.clip(0)]
    summed = cv2.resize(summed, (width, height), interpolation=cv2.INTER_AREA)
    maps[GIRTH] = summed / np.maximum(maps[COVER], 1e-3)
    maps[WEIGHT][(maps[COVER] > 0) & (maps[GIRTH] < np.log(_SMALLEST_GIRTH))] = 0
    for index in np.flatnonzero(girths >= _SMALLEST_GIRTH):
        _mark_piece(maps, boxes[index], middles[index], spreads[index], girths[index])
    return maps


def _moments(labels: np.ndarray, pieces: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The area, centroid and covariance of what is seen of each piece."""
    rows, columns = np.nonzero(labels > 0)
    owner, x, y = labels[rows, columns] - 1, columns + 0.5, rows + 0.5
    area = np.bincount(owner, minlength=pieces)
    mx, my, xx, xy, yy = (
        np.bincount(owner, term, pieces) / np.maximum(area, 1)
        for term in (x, y, x * x, x * y, y * y)
    )
    spreads = np.stack([xx - mx * mx, xy - mx * my, xy - mx * my, yy - my * my], axis=1)
    return area, np.stack([mx, my], axis=1), spreads.reshape(-1, 2, 2)


def _mark_piece(
    maps: np.ndarray, box: np.ndarray, middle: np.ndarray, spread: np.ndarray, girth: float
) -> None:
    """A bump shaped like the piece, so that long grains lying side by side keep their own peaks."""
    x0, y0, x1, y1 = (box / STRIDE).astype(int)
    cells = maps[:, max(y0 - 1, 0) : y1 + 2, max(x0 - 1, 0) : x1 + 2]
    x = (np.arange(cells.shape[2])[None] + max(x0 - 1, 0) + 0.5) * STRIDE
    y = (np.arange(cells.shape[1])[:, None] + max(y0 - 1, 0) + 0.5) * STRIDE
    (a, b), (_, c) = np.linalg.inv(0.36 * spread + 2 * np.eye(2))
    dx, dy = x - middle[0], y - middle[1]
    distance = a * dx * dx + 2 * b * dx * dy + c * dy * dy
    bump = np.exp((distance.min() - distance) / 2)
    own = (bump > cells[CENTRE]) & (bump > 0.01)
    extent = np.maximum(box[2:] - box[:2], 1)
    offsets = (box[0] + box[2]) / 2 - x, (box[1] + box[3]) / 2 - y
    weight = min(24 / girth, 1.3)
    np.copyto(cells[CENTRE], bump, where=own)
    for axis in range(2):
        np.copyto(cells[OFFSET][axis], offsets[axis] / extent[axis], where=own)
        np.copyto(cells[EXTENT][axis], np.log(extent[axis]), where=own)
    np.copyto(cells[WEIGHT], weight, where=own & (bump > 0.1))
    np.copyto(cells[BOX_WEIGHT], bump**2 / (bump**2).sum() * max(girth / 20, 1) ** 0.5, where=own)


def _crops(rng: Rng, boxes: np.ndarray) -> np.ndarray:
    """Windows round some pieces' boxes, as loose as people draw them, with their labels."""
    crops = np.zeros((CROPS_PER_SCENE, 5), np.float32)
    extents = boxes[:, 2:] - boxes[:, :2]
    usable = np.flatnonzero((extents.max(axis=1) > 13) & (extents.max(axis=1) < 130))
    if len(usable):
        chosen = rng.choice(usable, CROPS_PER_SCENE)
        care = rng.choice([0.015, 0.03, 0.06], (CROPS_PER_SCENE, 1))
        slack = rng.normal(0.4, 1, (CROPS_PER_SCENE, 4)) * care * (-1, -1, 1, 1)
        crops[:, :4] = crop_windows(boxes[chosen] + slack * np.tile(extents[chosen], 2))
        crops[:, 4] = chosen + 1
    return crops

"""Pictures of pieces, cut in the background for whichever tiles are on screen."""

import math
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtGui import QImage

from ...core.boxes import Box
from ...core.errors import TrayLabError
from ...core.pieces import Piece
from ...imaging.crops import CropSpec, prepare_crops
from ...imaging.photos import PhotoFile
from ...inference.runtime import in_parallel
from ...workers.jobs import Latest, Relay
from ...workers.pictures import as_qimage

Key = tuple[Path, Box]

_KEPT_CROP_BYTES = 80 << 20
_KEPT_PHOTO_BYTES = 80 << 20
_PHOTOS_A_ROUND = 4
_MARGIN = 0.06


class CropLoader:
    def __init__(self, on_ready: Callable[[], object]) -> None:
        self._relay = Relay()
        self._worker = Latest(self._relay, _raise)
        self._on_ready = on_ready
        self._images: OrderedDict[Key, QImage] = OrderedDict()
        self._photos: OrderedDict[Path, tuple[np.ndarray, float]] = OrderedDict()
        self._photos_lock = threading.Lock()
        self._wanted: Sequence[Key] = ()
        self._side = 96

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def get(self, key: Key) -> QImage | None:
        """None until it is cut, and a null image if its photo can't be read."""
        if key in self._images:
            self._images.move_to_end(key)
        return self._images.get(key)

    def want(self, keys: Sequence[Key], side: int) -> None:
        """Cut these, in order, and forget what was wanted before."""
        self._wanted, self._side = keys, side
        if not self._worker.busy:
            self._cut_next()

    def clear(self) -> None:
        self._images.clear()
        with self._photos_lock:
            self._photos.clear()

    def close(self) -> None:
        self._relay.close()
        self._worker.close()

    def _cut_next(self) -> None:
        boxes: dict[Path, list[Box]] = defaultdict(list)
        for path, box in self._wanted:
            image = self._images.get((path, box))
            lacking = image is None or 0 < image.width() < self._side
            if lacking and (path in boxes or len(boxes) < _PHOTOS_A_ROUND):
                boxes[path].append(box)
        if boxes:
            cut = partial(self._cut, side=self._side)
            self._worker.submit(partial(in_parallel, cut, boxes.items()), self._store)

    def _cut(self, job: tuple[Path, list[Box]], side: int) -> dict[Key, QImage]:
        path, boxes = job
        longest = min(max(x1 - x0, y1 - y0, 1) for x0, y0, x1, y1 in boxes)
        try:
            # A little short of sharp, since the next size up decodes three times slower.
            rgb, scale = self._decoded(path, min(0.7 * side / longest, 1))
        except TrayLabError:
            return {(path, box): QImage() for box in boxes}
        spec = CropSpec(side, "keep", balance=False)
        crops = prepare_crops(rgb, [Piece(_roomier(box)) for box in boxes], spec, scale)
        return {(path, box): as_qimage(crop) for box, crop in zip(boxes, crops, strict=True)}

    def _decoded(self, path: Path, at_least: float) -> tuple[np.ndarray, float]:
        kept = self._photos.get(path)
        if kept is None or kept[1] < at_least:
            photo = PhotoFile(path)
            rgb = photo.decode(at_least)
            kept = rgb, rgb.shape[1] / photo.width
        with self._photos_lock:
            self._photos[path] = kept
            self._photos.move_to_end(path)
            while sum(rgb.nbytes for rgb, _scale in self._photos.values()) > _KEPT_PHOTO_BYTES:
                self._photos.popitem(last=False)
        return kept

    def _store(self, results: list[dict[Key, QImage]]) -> None:
        for images in results:
            self._images.update(images)
        room = max(math.ceil(_KEPT_CROP_BYTES / (4 * self._side**2)), 2 * len(self._wanted))
        while len(self._images) > room:
            self._images.popitem(last=False)
        self._on_ready()
        self._cut_next()


def _roomier(box: Box) -> Box:
    x0, y0, x1, y1 = box
    margin = _MARGIN * max(x1 - x0, y1 - y0)
    return x0 - margin, y0 - margin, x1 + margin, y1 + margin


def _raise(error: Exception) -> None:
    raise error

"""Thumbnails, made in the background for whichever rows were last painted."""

from collections import OrderedDict, deque
from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QImage

from ..imaging.photos import PhotoFile
from .jobs import Jobs
from .pictures import as_qimage

SIDE = 128
KEPT = 300
MOST_WAITING = 40


class Thumbnails:
    def __init__(self, jobs: Jobs, on_ready: Callable[[], object]) -> None:
        self._worker = jobs.latest()
        self._on_ready = on_ready
        self._images: OrderedDict[Path, QImage] = OrderedDict()
        self._waiting: deque[Path] = deque(maxlen=MOST_WAITING)

    def get(self, path: Path) -> QImage | None:
        """None until it is made, and a null image for a file that can't be read."""
        if path in self._images:
            self._images.move_to_end(path)
            return self._images[path]
        if path not in self._waiting:
            self._waiting.append(path)
        if not self._worker.busy:
            self._make_next()
        return None

    def forget(self, path: Path) -> None:
        self._images.pop(path, None)

    def _make_next(self) -> None:
        while self._waiting:
            if (path := self._waiting.popleft()) not in self._images:
                self._make(path)
                return

    def _make(self, path: Path) -> None:
        self._worker.submit(
            lambda: as_qimage(PhotoFile(path).fitted(SIDE)),
            lambda image: self._store(path, image),
            lambda error: self._store(path, QImage()),
        )

    def _store(self, path: Path, image: QImage) -> None:
        self._images[path] = image
        if len(self._images) > KEPT:
            self._images.popitem(last=False)
        self._on_ready()
        self._make_next()

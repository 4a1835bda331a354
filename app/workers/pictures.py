"""Photos made ready for the screen, off the window's thread."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PySide6.QtGui import QImage

from ..imaging.photos import PhotoFile, read_photo
from .jobs import Jobs

SMALLEST_LEVEL = 400
FIRST_LOOK = 1400
"""The longer side that a photo is first decoded to. More comes when the user zooms in."""


def as_qimage(rgb: np.ndarray) -> QImage:
    """A copy in the format that Qt paints fastest."""
    height, width = rgb.shape[:2]
    image = QImage(width, height, QImage.Format.Format_RGB32)
    cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA, _pixels(image))
    return image


@dataclass(frozen=True)
class Picture:
    """A photo of `width` × `height`, held at halving sizes so that any zoom paints quickly."""

    width: int
    height: int
    levels: list[QImage]

    @classmethod
    def of(cls, rgb: np.ndarray, size: tuple[int, int] | None = None) -> "Picture":
        """`size` is the photo's own width and height, where `rgb` is a smaller copy of it."""
        levels = [as_qimage(rgb)]
        while min(levels[-1].width(), levels[-1].height()) > SMALLEST_LEVEL:
            half = QImage(levels[-1].width() // 2, levels[-1].height() // 2, levels[-1].format())
            even = _pixels(levels[-1])[: half.height() * 2, : half.width() * 2]
            cv2.resize(even, half.size().toTuple(), _pixels(half), interpolation=cv2.INTER_AREA)
            levels.append(half)
        width, height = size or (rgb.shape[1], rgb.shape[0])
        return cls(width, height, levels)

    @classmethod
    def read(cls, path: Path) -> "Picture":
        photo = PhotoFile(path)
        rgb = photo.decode(FIRST_LOOK / max(photo.width, photo.height))
        return cls.of(rgb, (photo.width, photo.height))

    def with_every_pixel(self, path: Path) -> "Picture":
        """The smaller copies are shared, which saves a third of the memory."""
        return replace(self, levels=[as_qimage(read_photo(path)), *self.levels])

    @property
    def detail(self) -> float:
        """Pixels held for each pixel of the photo."""
        return self.levels[0].width() / self.width

    def level(self, scale: float) -> QImage:
        """The smallest copy that has a pixel for each screen pixel at this scale."""
        enough = [image for image in self.levels if image.width() >= scale * self.width]
        return enough[-1] if enough else self.levels[0]


class PictureLoader:
    """Loads the wanted photo first and its neighbours next, so that paging finds them ready."""

    def __init__(self, jobs: Jobs) -> None:
        self._wanted = jobs.latest()
        self._ahead = jobs.latest()
        self._ready: dict[Path, Picture] = {}

    def load(
        self,
        path: Path,
        neighbours: Sequence[Path],
        on_done: Callable[[Picture], object],
        on_error: Callable[[Exception], object],
    ) -> None:
        self._ready = {p: self._ready[p] for p in (path, *neighbours) if p in self._ready}
        self._ahead.discard()

        def arrived(picture: Picture) -> None:
            self._ready[path] = picture
            on_done(picture)
            self._read_ahead(neighbours)

        if path in self._ready:
            self._wanted.discard()
            arrived(self._ready[path])
        else:
            self._wanted.submit(partial(Picture.read, path), arrived, on_error)

    def load_detail(
        self, path: Path, coarse: Picture, on_done: Callable[[Picture], object]
    ) -> None:
        self._wanted.submit(partial(coarse.with_every_pixel, path), on_done)

    def forget(self) -> None:
        self._wanted.discard()
        self._ahead.discard()
        self._ready.clear()

    def _read_ahead(self, paths: Sequence[Path]) -> None:
        if waiting := [path for path in paths if path not in self._ready]:

            def arrived(picture: Picture) -> None:
                self._ready[waiting[0]] = picture
                self._read_ahead(waiting[1:])

            # A bad neighbour is reported when the user turns to it.
            self._ahead.submit(partial(Picture.read, waiting[0]), arrived, lambda error: None)


def _pixels(image: QImage) -> np.ndarray:
    return np.frombuffer(image.bits(), np.uint8).reshape(image.height(), image.width(), 4)

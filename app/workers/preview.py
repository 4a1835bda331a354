"""Enhancement previews, made off the window's thread."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from ..core.boxes import Box
from ..core.progress import Cancelled
from ..imaging.enhance_preview import Preview, Rendering, Shown
from ..imaging.photos import read_photo
from ..imaging.preset import Preset
from .jobs import Jobs
from .pictures import Picture, as_qimage
from .pump import Pump

LIVE_PIXELS = 500_000
"""As many as two cores enhance at a camera's pace, and about what a laptop's screen shows."""


@dataclass(frozen=True)
class Request:
    preset: Preset
    shown: Shown
    visible: Box | None = None
    """None for the whole photo."""


@dataclass(frozen=True)
class Answer:
    request: Request
    before: Picture
    after: Picture
    rendering: Rendering


class PreviewWorker(QObject):
    """Drafts and exact pictures have a thread each, so a slider never waits for an exact one."""

    loaded = Signal(object)
    """The photo's `Picture`."""
    unreadable = Signal(str)
    answered = Signal(object)

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.rgb: np.ndarray | None = None
        """The photo or frame on show."""
        self._loader, self._drafts, self._exact = jobs.latest(), Pump(jobs), jobs.latest()
        self._photo: tuple[Preview, Picture] | None = None
        self._wanted: Request | None = None

    def clear(self) -> None:
        self.rgb = self._photo = self._wanted = None
        for worker in (self._loader, self._drafts, self._exact):
            worker.discard()

    def load(self, path: Path) -> None:
        def read() -> tuple[Preview, Picture]:
            rgb = read_photo(path)
            return Preview(rgb), Picture.of(rgb)

        def arrived(photo: tuple[Preview, Picture]) -> None:
            self._photo, self.rgb = photo, photo[0].rgb
            self.loaded.emit(photo[1])

        self.clear()
        self._loader.submit(read, arrived, lambda error: self.unreadable.emit(str(error)))

    def draft(self, request: Request) -> None:
        self._wanted = None
        self._exact.discard()
        if self._photo:
            self._drafts.submit(partial(_drafted, *self._photo, request), self.answered.emit)

    def finish(self, request: Request) -> None:
        def check() -> None:
            if self._wanted is not request:
                raise Cancelled

        def arrived(answer: Answer) -> None:
            self._drafts.discard()
            self.answered.emit(answer)

        if self._photo:
            self._wanted = request
            self._exact.submit(partial(_finished, *self._photo, request, check), arrived)

    def show_frame(self, rgb: np.ndarray, request: Request) -> None:
        self.rgb = rgb
        self._drafts.submit(partial(_live, rgb, request), self.answered.emit)


def _flat_picture(rgb: np.ndarray) -> Picture:
    """Without the smaller copies, for a picture that is painted once."""
    return Picture(rgb.shape[1], rgb.shape[0], [as_qimage(rgb)])


def _drafted(preview: Preview, before: Picture, request: Request) -> Answer:
    rendering = preview.draft(request.preset, request.shown, request.visible)
    return Answer(request, before, _flat_picture(rendering.picture), rendering)


def _finished(
    preview: Preview, before: Picture, request: Request, check: Callable[[], None]
) -> Answer:
    rendering = preview.exact(request.preset, request.shown, check)
    check()
    return Answer(request, before, Picture.of(rendering.picture), rendering)


def _live(rgb: np.ndarray, request: Request) -> Answer:
    rendering = Preview(rgb, LIVE_PIXELS).draft(request.preset, request.shown, request.visible)
    return Answer(request, Picture.of(rgb), Picture.of(rendering.picture), rendering)

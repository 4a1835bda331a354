"""Enhancement previews, made off the window's thread."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from PySide6.QtCore import QObject, Signal

from ..core.boxes import Box
from ..core.progress import Cancelled
from ..imaging.enhance_preview import Preview, Rendering, Shown
from ..imaging.photos import read_photo
from ..imaging.preset import Preset
from .jobs import Jobs
from .pictures import Picture, as_qimage

T = TypeVar("T")

LIVE_PIXELS = 500_000
"""As many as two cores enhance at a camera's pace, and about what a laptop's screen shows."""


class Pump:
    """Finishes and shows the work in hand, then turns to the newest request and drops the rest.

    `Latest` would show nothing for as long as requests outran it, as sliders and cameras do.
    """

    def __init__(self, jobs: Jobs) -> None:
        self._worker = jobs.latest()
        self._failed = jobs.failed.emit
        self._next: tuple[Callable[[], Any], Callable[[Any], object]] | None = None

    def submit(self, work: Callable[[], T], on_done: Callable[[T], object]) -> None:
        self._next = work, on_done
        if not self._worker.busy:
            self._advance()

    def discard(self) -> None:
        self._next = None
        self._worker.discard()

    def _advance(self) -> None:
        if self._next:
            (work, on_done), self._next = self._next, None
            self._worker.submit(
                work, partial(self._done, on_done), partial(self._done, self._failed)
            )

    def _done(self, deliver: Callable[[Any], object], outcome: object) -> None:
        self._advance()
        deliver(outcome)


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

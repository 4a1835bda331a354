"""What the live view shows of each frame. Each kind of work drops the frames it is too slow for."""

import time
from enum import StrEnum
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from PySide6.QtCore import QObject, Signal

from ..core.errors import TrayLabError
from ..core.pieces import Piece
from ..imaging import quality
from ..imaging.enhance import Stage
from ..imaging.enhance_preview import Preview
from ..imaging.preset import PAPER, Preset
from .jobs import Jobs
from .pictures import Picture
from .preview import LIVE_PIXELS
from .pump import Pump

if TYPE_CHECKING:
    from ..inference.model import Model

_METER_SECONDS = 0.4
_SMALL_WIDTH = 480
_SMALL_PIXELS = 100_000


class Overlay(StrEnum):
    NONE = "none"
    ENHANCED = "enhanced"
    PIECES = "pieces"
    CLASSES = "classes"


class LiveOverlay(QObject):
    picture_ready = Signal(object)
    pieces_found = Signal(object)
    """A list of pieces, or the error that kept them from being found."""
    measured = Signal(float, float)
    """Sharpness, and the share of clipped pixels."""

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.overlay = Overlay.NONE
        self.preset = PAPER
        self.model: Path | None = None
        self._pictures, self._pieces, self._meters = Pump(jobs), Pump(jobs), Pump(jobs)
        self._measured_at = 0.0

    def discard(self) -> None:
        for pump in (self._pictures, self._pieces, self._meters):
            pump.discard()

    def take(self, rgb: np.ndarray, large: bool) -> None:
        preset = self.preset if self.overlay is Overlay.ENHANCED else None
        self._pictures.submit(partial(_picture, rgb, preset, large), self.picture_ready.emit)
        if self.overlay in (Overlay.PIECES, Overlay.CLASSES):
            model = self.model if self.overlay is Overlay.CLASSES else None
            self._pieces.submit(partial(_pieces, rgb, model), self.pieces_found.emit)
        if time.monotonic() - self._measured_at > _METER_SECONDS:
            self._measured_at = time.monotonic()
            self._meters.submit(partial(_meters, rgb), lambda pair: self.measured.emit(*pair))


def _picture(rgb: np.ndarray, preset: Preset | None, large: bool) -> Picture:
    height, width = rgb.shape[:2]
    if preset:
        rgb = (
            Preview(rgb, LIVE_PIXELS if large else _SMALL_PIXELS)
            .draft(preset, Stage.CONTRAST)
            .picture
        )
    elif not large and width > _SMALL_WIDTH:
        rgb = cv2.resize(rgb, (_SMALL_WIDTH, max(1, height * _SMALL_WIDTH // width)))
    return Picture.of(rgb, (width, height))


def _pieces(rgb: np.ndarray, model: Path | None) -> list[Piece] | Exception:
    from ..inference.finder import find

    try:
        if model is None:
            return find(rgb, outlines=False)
        return _model(model, model.stat().st_mtime_ns).predict(rgb)
    except (TrayLabError, OSError) as error:
        return error


@lru_cache(maxsize=1)
def _model(path: Path, _written_at: int) -> "Model":
    from ..inference.model import load_model

    return load_model(path)


def _meters(rgb: np.ndarray) -> tuple[float, float]:
    return quality.sharpness(rgb), sum(quality.clipping(rgb))

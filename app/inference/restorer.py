"""An SRGAN generator at work, and how it compares with bicubic enlargement."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..core.progress import Progress, silent, track
from ..imaging.degrade import FACTOR, blurred, enlarged, reduced
from ..imaging.denoise import psnr, ssim
from .model_file import read_info
from .onnx_schema import parse
from .runtime import Session, cores, in_parallel

TASK = "restore"
MODES = ("auto", "always", "never")
DEFAULT_MODE = "never"
"""When a new cascade restores. In `benchmarks/restoration.py` it loses more than it wins."""
GENERATOR = "traylab.generator"
"""The tensor in a cascade's file that holds its generator's file."""
MAX_LOW_PIXELS = 4_000_000
"""Of a picture that is to be enlarged sixteenfold in area."""
_TILE = 192
_CONTEXT = 12
"""Pixels that a tile sees beyond its edge. Those further off hardly change the result."""


class Restorer:
    """Safe to use from several threads."""

    def __init__(self, source: Path | bytes) -> None:
        self._session = Session(source)

    def enlarge(self, low: np.ndarray, progress: Progress = silent) -> np.ndarray:
        """Four times as wide and tall. Tiles bound the memory, and use all the cores."""
        height, width = low.shape[:2]
        if height * width > MAX_LOW_PIXELS:
            reason = _("Only pictures of up to {limit} megapixels can be enlarged.")
            raise TrayLabError(reason.format(limit=MAX_LOW_PIXELS // 10**6))
        high = np.empty((FACTOR * height, FACTOR * width, 3), np.uint8)

        def fill(tile: tuple[slice, slice]) -> None:
            wider = tuple(slice(max(s.start - _CONTEXT, 0), s.stop + _CONTEXT) for s in tile)
            (result,) = self._session.run(np.ascontiguousarray(low[wider])[None])[0]
            inner = (_times(own, seen.start) for own, seen in zip(tile, wider, strict=True))
            high[_times(tile[0]), _times(tile[1])] = np.rint(result[tuple(inner)])

        tiles = [(down, across) for down in _spans(height) for across in _spans(width)]
        for start in track(range(0, len(tiles), cores()), progress):
            in_parallel(fill, tiles[start : start + cores()])
        return high


def open_restorer(path: Path) -> Restorer:
    """From a generator's file or a cascade's."""
    info = read_info(path)
    if info.task == TASK:
        return Restorer(path)
    if info.restoration:
        for tensor in parse(path.read_bytes()).graph.initializer:
            if tensor.name == GENERATOR:
                return Restorer(tensor.raw_data)
    raise TrayLabError(_("This model restores no photos. Train srgan or sa-sryolov8."), path)


def checked_mode(mode: object) -> str:
    if mode not in MODES:
        raise TrayLabError(_("Restoration must be auto, always or never."))
    return str(mode)


@dataclass(frozen=True)
class Trial:
    """A picture, a small copy of it, and that copy enlarged again in both ways."""

    original: np.ndarray
    low: np.ndarray
    bicubic: np.ndarray
    restored: np.ndarray

    def scores(self) -> dict[str, float]:
        return {
            "psnr": psnr(self.original, self.restored),
            "ssim": ssim(self.original, self.restored),
            "bicubic_psnr": psnr(self.original, self.bicubic),
            "bicubic_ssim": ssim(self.original, self.bicubic),
        }

    def panels(self) -> list[tuple[str, np.ndarray]]:
        """The four pictures with their captions."""
        scores = self.scores()
        bicubic = _("Bicubic: PSNR {bicubic_psnr:.2f} dB, SSIM {bicubic_ssim:.3f}")
        restored = _("Restored: PSNR {psnr:.2f} dB, SSIM {ssim:.3f}")
        return [
            (_("Low resolution"), self.low),
            (bicubic.format(**scores), self.bicubic),
            (restored.format(**scores), self.restored),
            (_("Original"), self.original),
        ]


def trial(restorer: Restorer, rgb: np.ndarray, rng: np.random.Generator | None = None) -> Trial:
    """With `rng`, the picture is blurred at random before it is reduced."""
    height, width = (side - side % FACTOR for side in rgb.shape[:2])
    if not (height and width):
        raise TrayLabError(_("The picture is too small to be reduced fourfold."))
    original = np.ascontiguousarray(rgb[:height, :width])
    low = reduced(blurred(original, rng) if rng else original)
    return Trial(original, low, enlarged(low), restorer.enlarge(low))


def _spans(length: int) -> list[slice]:
    edges = np.linspace(0, length, -(-length // _TILE) + 1).round().astype(int).tolist()
    return list(map(slice, edges[:-1], edges[1:]))


def _times(span: slice, origin: int = 0) -> slice:
    return slice(FACTOR * (span.start - origin), FACTOR * (span.stop - origin))

"""Pictures for tuning a preset: a quick draft of what is on screen, then the exact result."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

import cv2
import numpy as np

from ..core.boxes import Box
from .enhance import Stage, colorfulness, run_stage
from .preset import LIMITS, Preset
from .quality import clipping

DRAFT_PIXELS = 200_000
_SAMPLE_PIXELS = 20_000
_MEASURED_PIXELS = 60_000
_SETTINGS = {
    Stage.DENOISE: ("denoise", "denoise_size"),
    Stage.WAVELET: ("use_wavelet", "wavelet", "wavelet_gain", "edge_thresholds"),
}


class Map(StrEnum):
    EDGES = "edges"
    GAIN = "gain"


Shown = Stage | Map
"""A stage's output, or a map of what a stage does."""


@dataclass(frozen=True)
class Levels:
    histograms: np.ndarray
    """3×256: the share of pixels at each level."""
    clipped: float
    """The share of pixels that are black or have a channel at its top."""


@dataclass(frozen=True)
class Rendering:
    picture: np.ndarray
    region: Box
    """The part of the photo that `picture` covers."""
    exact: bool
    before: Levels
    after: Levels
    colorfulness: float
    """As the cap finds it."""


class Preview:
    """Of one photo. `draft` and `exact` may each run on a thread of its own."""

    def __init__(self, rgb: np.ndarray, draft_pixels: int = DRAFT_PIXELS) -> None:
        self.rgb = rgb
        self._draft_pixels = draft_pixels
        self._sample = _sampled(rgb, _SAMPLE_PIXELS)
        self._before = _levels(rgb)
        self._window: tuple[tuple[int, int, int, int], np.ndarray] | None = None
        self._early: dict[Stage, tuple[list[object], np.ndarray]] = {}

    def draft(self, preset: Preset, shown: Shown, visible: Box | None = None) -> Rendering:
        """Only the visible part, and reduced if it is large, with statistics from a sample."""
        if self.rgb.size <= 3 * self._draft_pixels:
            return self._render(preset, shown, run_stage)
        (x0, y0, x1, y1), rgb = self._cut(visible or (0, 0, self.rgb.shape[1], len(self.rgb)))
        # Colours alone decide the statistics. In a sample, neighbours are not neighbours.
        outputs = _outputs(
            self._sample, replace(preset, denoise=None, use_wavelet=False), Stage.CAP
        )
        samples = {Stage.CAP: outputs[Stage.LUT], Stage.CONTRAST: outputs[Stage.CAP]}
        preset = _as_seen_at(preset, rgb.shape[1] / (x1 - x0))
        drafts = _outputs(rgb, preset, run=lambda s, part, p: run_stage(s, part, p, samples.get(s)))
        picture = _picture(drafts, preset, shown, samples[Stage.CONTRAST])
        after, found = _levels(drafts[Stage.CONTRAST]), colorfulness(samples[Stage.CAP])
        return Rendering(picture, (x0, y0, x1, y1), False, self._before, after, found)

    def exact(
        self, preset: Preset, shown: Shown, check: Callable[[], None] = lambda: None
    ) -> Rendering:
        """The pixels that `apply_preset` gives. `check` may raise between stages to give up."""
        settings: list[object] = []

        def run(stage: Stage, rgb: np.ndarray, preset: Preset) -> np.ndarray:
            check()
            if stage not in _SETTINGS:
                return run_stage(stage, rgb, preset)
            # The first two stages can be the slowest, and most sliders don't affect them.
            settings.extend(getattr(preset, key) for key in _SETTINGS[stage])
            if stage not in self._early or self._early[stage][0] != settings:
                self._early[stage] = list(settings), run_stage(stage, rgb, preset)
            return self._early[stage][1]

        return self._render(preset, shown, run)

    def _render(self, preset: Preset, shown: Shown, run: Callable[..., np.ndarray]) -> Rendering:
        outputs = _outputs(self.rgb, preset, run=run)
        picture = _picture(outputs, preset, shown, outputs[Stage.CAP])
        after, found = _levels(outputs[Stage.CONTRAST]), colorfulness(outputs[Stage.LUT])
        whole = 0, 0, self.rgb.shape[1], self.rgb.shape[0]
        return Rendering(picture, whole, True, self._before, after, found)

    def _cut(self, visible: Box) -> tuple[tuple[int, int, int, int], np.ndarray]:
        region = x0, y0, x1, y1 = pixel_region(visible, self.rgb)
        if self._window is None or self._window[0] != region:
            scale = min(1, math.sqrt(self._draft_pixels / ((x1 - x0) * (y1 - y0))))
            size = max(1, round((x1 - x0) * scale)), max(1, round((y1 - y0) * scale))
            self._window = region, _reduced(self.rgb[y0:y1, x0:x1], size)
        return self._window


def pixel_region(box: Box, rgb: np.ndarray) -> tuple[int, int, int, int]:
    """At least one pixel of the picture, starting on even numbers, as the wavelet's blocks do."""
    height, width = rgb.shape[:2]
    x0, y0 = (
        int(min(max(edge, 0), end - 1)) // 2 * 2
        for edge, end in zip(box[:2], (width, height), strict=True)
    )
    x1, y1 = min(max(math.ceil(box[2]), x0 + 1), width), min(max(math.ceil(box[3]), y0 + 1), height)
    return x0, y0, x1, y1


def _outputs(
    rgb: np.ndarray,
    preset: Preset,
    until: Stage = Stage.CONTRAST,
    run: Callable[..., np.ndarray] = run_stage,
) -> dict[Stage, np.ndarray]:
    outputs = {}
    for stage in Stage:
        rgb = outputs[stage] = run(stage, rgb, preset)
        if stage is until:
            break
    return outputs


def _picture(
    outputs: dict[Stage, np.ndarray], preset: Preset, shown: Shown, whole: np.ndarray
) -> np.ndarray:
    from . import enhance_stages as stages

    if isinstance(shown, Stage):
        return outputs[shown]
    if shown is Map.EDGES:
        grey = stages.edge_map(outputs[Stage.DENOISE], preset)
    else:
        spread = stages.measure(whole).spread
        gains = stages.stretch_contrast(outputs[Stage.CAP], preset, spread, gain_map=True)
        grey = cv2.transform(gains, np.full((1, 3), 1 / 3))
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)


def _as_seen_at(preset: Preset, scale: float) -> Preset:
    """Settings that do to a reduced copy about what `preset` does before the reduction."""
    if scale >= 1:
        return preset
    return replace(
        preset,
        denoise=preset.denoise if preset.denoise_size * scale >= 2 else None,
        wavelet_gain=preset.wavelet_gain * scale,
        contrast_sigma=max(preset.contrast_sigma * scale, LIMITS["contrast_sigma"][0]),
    )


def _reduced(rgb: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    # Four pixels' mean for each: nearly as smooth as the mean of all, at a tenth of the work.
    if rgb.shape[1] > 2 * size[0]:
        rgb = cv2.resize(rgb, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(rgb, size, interpolation=cv2.INTER_LINEAR)


def _sampled(rgb: np.ndarray, pixels: int) -> np.ndarray:
    height, width = rgb.shape[:2]
    scale = min(1, math.sqrt(pixels / (height * width)))
    size = math.ceil(width * scale), math.ceil(height * scale)
    return cv2.resize(rgb, size, interpolation=cv2.INTER_NEAREST)


def _levels(rgb: np.ndarray) -> Levels:
    sample = _sampled(rgb, _MEASURED_PIXELS)
    counts = np.stack(
        [cv2.calcHist([sample], [c], None, [256], [0, 256]).ravel() for c in range(3)]
    )
    return Levels(counts / counts[0].sum(), sum(clipping(sample)))

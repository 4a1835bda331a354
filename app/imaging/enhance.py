"""The goji paper's enhancement: Lab, wavelet chroma boost, 3D LUT, colorfulness cap, contrast.

The stages are imported on first use, because they bring Numba with them. That call may take
seconds on a new installation, so the window makes it from a worker.
"""

from enum import StrEnum
from typing import Any

import numpy as np

from ..core.errors import TrayLabError
from ..core.i18n import _
from .denoise import denoise
from .preset import PAPER, Preset


class Stage(StrEnum):
    """In the order they run. The paper's first stage, the turn to Lab, is part of `WAVELET`."""

    DENOISE = "denoise"
    WAVELET = "wavelet"
    LUT = "lut"
    CAP = "cap"
    CONTRAST = "contrast"


def enhance(rgb: np.ndarray, **settings: Any) -> np.ndarray:
    """An enhanced copy of an RGB `uint8` image.

    The settings are `wavelet_gain`, `saturation` (low, high), `colorfulness_cap`, `contrast_gain`
    (low, high), `seed`, and any other key of a preset file. The defaults are the paper's.
    """
    return apply_preset(rgb, Preset.from_dict(settings) if settings else PAPER)


def apply_preset(rgb: np.ndarray, preset: Preset) -> np.ndarray:
    result = rgb
    for stage in Stage:
        result = run_stage(stage, result, preset)
    return result.copy() if result is rgb else result


def run_stage(
    stage: Stage, rgb: np.ndarray, preset: Preset, whole: np.ndarray | None = None
) -> np.ndarray:
    """The stage's output, which is its input if it has nothing to do.

    Where `rgb` is a part of a picture, `whole` is a sample of all of it at the same stage, from
    which the whole-picture statistics are taken.
    """
    from . import enhance_stages as stages

    rgb = _checked(rgb)
    whole = rgb if whole is None else _checked(whole)
    if stage is Stage.DENOISE and preset.denoise:
        return denoise(rgb, preset.denoise, preset.denoise_size)
    if stage is Stage.WAVELET and preset.use_wavelet:
        return stages.boost_chroma(rgb, preset)
    if stage is Stage.LUT and preset.use_lut:
        return stages.map_saturation(rgb, preset)
    if stage is Stage.CAP and preset.use_cap:
        return stages.cap_colorfulness(rgb, preset.colorfulness_cap, colorfulness(whole))
    if stage is Stage.CONTRAST and preset.use_contrast:
        return stages.stretch_contrast(rgb, preset, stages.measure(whole).spread)
    return rgb


def colorfulness(rgb: np.ndarray) -> float:
    """Hasler and Süsstrunk's measure: 0 for any grey picture, about 100 for a very vivid one."""
    from .enhance_stages import measure

    return measure(_checked(rgb)).colorfulness


def _checked(rgb: np.ndarray) -> np.ndarray:
    is_array = isinstance(rgb, np.ndarray)
    if not (is_array and rgb.dtype == np.uint8 and rgb.shape[2:] == (3,) and rgb.size):
        raise TrayLabError(_("Enhancement takes a uint8 array of height × width × 3 (RGB)."))
    return rgb if rgb.flags.carray else rgb.copy()

"""Named enhancement settings. The defaults are the goji paper's."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from numbers import Real
from pathlib import Path
from typing import Any

from ..core.errors import TrayLabError
from ..core.files import read_text, write_bytes
from ..core.i18n import _

FORMAT = 1
MAX_FILE_BYTES = 1 << 20
FILTERS = ("mean", "gaussian", "median", "bilateral")
SWITCHES = ("use_wavelet", "use_lut", "use_cap", "use_contrast")
# Wider than the sliders, whose ends are only the useful range.
LIMITS: dict[str, tuple[float, float]] = {
    "wavelet_gain": (0, 100),
    "saturation": (-1, 10),
    "colorfulness_cap": (0, math.inf),
    "contrast_gain": (0, 100),
    "seed": (0, 2**31 - 1),
    "edge_thresholds": (0, 1000),
    "contrast_sigma": (0.1, 30),
    "denoise_size": (3, 15),
}
SLIDER_RANGES: dict[str, tuple[float, float]] = {
    "wavelet_gain": (0, 3),
    "saturation": (-1, 1),
    "colorfulness_cap": (10, 200),
    "contrast_gain": (0, 10),
    "edge_thresholds": (0, 255),
    "contrast_sigma": (0.5, 12),
}
_PAIRS = ("saturation", "contrast_gain", "edge_thresholds")
_WHOLE_NUMBERS = ("seed", "denoise_size")
_ABOVE_ANY_COLORFULNESS = 1000.0


@dataclass(frozen=True)
class Preset:
    """Two presets are equal when their settings are, whatever their names."""

    name: str = field(default="", compare=False)
    wavelet_gain: float = 0.5
    saturation: tuple[float, float] = (-0.1, 0.3)
    colorfulness_cap: float = 100.0
    contrast_gain: tuple[float, float] = (0.1, 5.0)
    seed: int = 42
    wavelet: str = "haar"
    edge_thresholds: tuple[float, float] = (20.0, 60.0)
    contrast_sigma: float = 3.0
    denoise: str | None = None
    denoise_size: int = 3
    use_wavelet: bool = True
    use_lut: bool = True
    use_cap: bool = True
    use_contrast: bool = True

    def __post_init__(self) -> None:
        for key in LIMITS:
            check = _pair if key in _PAIRS else _number
            object.__setattr__(self, key, check(key, getattr(self, key)))
        # JSON has no infinity, which is how a script says "no cap".
        cap = min(self.colorfulness_cap, _ABOVE_ANY_COLORFULNESS)
        object.__setattr__(self, "colorfulness_cap", cap)
        is_text = isinstance(self.name, str) and not re.search("[\ud800-\udfff]", self.name)
        _require(is_text, "name", _("text"))
        _require(self.denoise in (None, *FILTERS), "denoise", ", ".join(FILTERS))
        _require(self.denoise_size % 2 == 1, "denoise_size", _("an odd number"))
        known = self.wavelet == "haar" or self.wavelet in wavelets()
        _require(known, "wavelet", _("a discrete PyWavelets wavelet, such as haar, db2 or sym4"))
        for key in SWITCHES:
            _require(isinstance(getattr(self, key), bool), key, _("true or false"))

    def to_dict(self) -> dict[str, Any]:
        settings = {k: list(v) if k in _PAIRS else v for k, v in asdict(self).items()}
        return {"format": FORMAT, **settings}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Preset":
        """Settings that are left out keep the paper's values."""
        settings = dict(stored)
        if settings.pop("format", FORMAT) != FORMAT:
            raise TrayLabError(_("This preset is in a newer format. Update TrayLab to use it."))
        if unknown := sorted(settings.keys() - {known.name for known in fields(cls)}):
            raise TrayLabError(_("A preset has no setting “{key}”.").format(key=unknown[0]))
        return cls(**settings)

    @classmethod
    def load(cls, path: Path) -> "Preset":
        try:
            stored = json.loads(read_text(path, MAX_FILE_BYTES))
        except (ValueError, RecursionError) as error:
            reason = _("This is not a preset file: {cause}.").format(cause=error)
            raise TrayLabError(reason, path) from None
        if not isinstance(stored, dict):
            raise TrayLabError(_("This is not a preset file: it names no settings."), path)
        try:
            return cls.from_dict({**stored, "name": stored.get("name") or path.stem})
        except TrayLabError as error:
            raise TrayLabError(error.reason, path) from None

    def save(self, path: Path) -> None:
        write_bytes(
            path, (json.dumps(self.to_dict(), indent=2, ensure_ascii=False) + "\n").encode()
        )


def wavelets() -> list[str]:
    import pywt

    return pywt.wavelist(kind="discrete")


def _require(holds: bool, key: str, expected: str) -> None:
    if not holds:
        reason = _("The setting “{key}” must be {expected}.")
        raise TrayLabError(reason.format(key=key, expected=expected))


def _number(key: str, value: Any) -> float:
    low, high = LIMITS[key]
    is_number = isinstance(value, float | int | Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high):
        _require(False, key, _("a number from {low} to {high}").format(low=low, high=high))
    if key in _WHOLE_NUMBERS:
        _require(value == int(value), key, _("a whole number"))
        return int(value)
    return float(min(value, 1e30))


def _pair(key: str, value: Any) -> tuple[float, float]:
    expected = _("two numbers, the lower one first")
    _require(isinstance(value, list | tuple) and len(value) == 2, key, expected)
    low, high = (_number(key, bound) for bound in value)
    _require(low <= high, key, expected)
    return low, high


PAPER = Preset(name="Paper")

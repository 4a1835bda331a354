"""Plain numbers for a piece's colour, texture, shape and size, measured on its masked crop."""

from collections.abc import Sequence
from itertools import accumulate

import cv2
import numpy as np

from ..core.pieces import Piece
from .crops import CropSpec, Cut, Cutter
from .windows import stacked

FEATURES_VERSION = 1
"""Goes up whenever crops or features change, since caches and model files depend on them."""
FEATURE_CROP = CropSpec(size=32)

# Each feature's noise: roughly how far it moves when the same piece is photographed again.
_NOISES = {
    "lightness": [0.03] * 7, "redness": [0.003] * 3, "yellowness": [0.004] * 3, "hue": [0.02] * 3,
    "red": [0.01] * 3, "yellow": [0.015] * 3, "skew": [0.2] * 3, "tails": [0.03] * 4,
    "shading": [0.12] * 3, "grain": [0.12] * 3, "spots": [0.2, 0.02] * 3, "mottle": [0.12] * 2,
    "pits": [0.2] * 4, "direction": [0.25], "shape": [0.02, 0.1, 0.003],
    "taper": [0.015, 0.015, 0.02, 0.015], "size": [0.02],
}  # fmt: skip
NOISE = np.concatenate(list(_NOISES.values()))
FEATURE_COUNT = len(NOISE)
COLUMNS = {
    name: slice(end - len(own), end)
    for (name, own), end in zip(
        _NOISES.items(), accumulate(map(len, _NOISES.values())), strict=True
    )
}
SIZE = COLUMNS["size"].start
"""The last column: the log of the root of the piece's area, in photo pixels."""

_SIDE = FEATURE_CROP.size
_QUANTILES = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98])
_SCALES = (0.8, 1.6, 3.2)
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_LEAST_CORE = 20
_BLACK_FLOOR = 20
_GLARE_LEVEL = 230
_Y, _X = (np.indices((_SIDE, _SIDE), np.float32).reshape(2, -1) + 0.5) / (_SIDE / 2) - 1
_POWERS = np.stack([_X**2, _Y**2, _X * _Y**2, _X**2 * _Y, _X**4, _X**2 * _Y**2], axis=1)
_GAPS = np.subtract.outer(np.arange(_SIDE), np.arange(_SIDE))
_GAUSSIANS = {
    s: np.float32(np.exp(-((_GAPS / s) ** 2) / 2) * (abs(_GAPS) < 4 * s) / (s * np.sqrt(2 * np.pi)))
    for s in _SCALES
}


def describe(
    rgb: np.ndarray, pieces: Sequence[Piece], scale: float = 1.0, others: Sequence[Piece] = ()
) -> np.ndarray:
    """A row of features for each piece. The arguments are `Cutter`'s."""
    cutter = Cutter(rgb, pieces, scale, others)
    features = np.empty((len(pieces), FEATURE_COUNT), np.float32)
    for rows in cutter.batches:
        features[rows] = measure(cutter.cut(rows, FEATURE_CROP)[0], scale)
    return features


def measure(cut: Cut, scale: float = 1.0) -> np.ndarray:
    """Features of crops that were cut to `FEATURE_CROP`, with or without a preset."""
    assert cut.cover is not None
    cover = cut.cover.reshape(len(cut.cover), -1)
    core = _Core(cover)
    red, green, blue = (
        plane.reshape(cover.shape).astype(np.float32) for plane in cv2.split(stacked(cut.crops))
    )
    level = (red + green + blue) / 3 + _BLACK_FLOOR
    red, yellow = red - green, (red + green) / 2 - blue
    channels = [np.log(level), red / (3 * level), yellow / (3 * level)]
    found = {
        "lightness": core.quantiles(channels[0], _QUANTILES),
        "redness": core.quantiles(channels[1]),
        "yellowness": core.quantiles(channels[2]),
        "hue": np.arctan(core.quantiles(channels[1] / (abs(channels[2]) + 0.03))),
        "red": core.quantiles(red) / 100,
        "yellow": core.quantiles(yellow) / 100,
        **_texture([core.centred(channel) for channel in channels], core),
        **_patches(level, red, yellow, core),
        **_shape(cover.astype(np.float32) / 255, cut.widths / scale),
    }
    return np.column_stack([column for name in COLUMNS for column in found[name]]).astype("f4")


def haze_shift(features: np.ndarray, haze: float = 0.07) -> np.ndarray:
    """How features would move if glare in the lens veiled the pieces by that share, or less of it.

    A white ground can't reveal glare, and it is the main way in which days and phones differ.
    """
    level = np.exp(features[:, COLUMNS["lightness"]])
    veiled = np.maximum(level + (_GLARE_LEVEL - level) * haze, _BLACK_FLOOR)
    kept = np.median((1 - haze) * level / veiled, axis=1, keepdims=True)
    shift = np.zeros_like(features)
    shift[:, COLUMNS["lightness"]] = np.log(veiled / level)
    for name in ("redness", "yellowness"):
        shift[:, COLUMNS[name]] = features[:, COLUMNS[name]] * (kept - 1)
    for name in ("red", "yellow"):
        shift[:, COLUMNS[name]] = features[:, COLUMNS[name]] * -haze
    for name in ("grain", "mottle", "pits"):
        shift[:, COLUMNS[name]] = np.log(kept)
    return shift


def blur_shift() -> np.ndarray:
    """How features move, roughly, when the focus is a little softer."""
    shift = np.zeros(FEATURE_COUNT, np.float32)
    shift[COLUMNS["grain"]] = -0.35, -0.2, -0.08
    shift[COLUMNS["mottle"]], shift[COLUMNS["pits"]] = -0.25, -0.3
    return shift


class _Core:
    """The pixels that lie well inside each piece. Images are rows of N×(S·S)."""

    def __init__(self, cover: np.ndarray) -> None:
        inner = cv2.erode(cover.reshape(-1, _SIDE), _CROSS).reshape(cover.shape)
        cover = np.where((inner > 240).sum(axis=1, keepdims=True) > _LEAST_CORE, inner, cover)
        self.on = (cover >= cover.max(axis=1, keepdims=True) * 0.94).astype(np.float32)
        self._count = self.on.sum(axis=1)
        self._off = (1 - self.on) * 1e6
        self.nearness = {scale: _blur(self.on, scale) + 1e-4 for scale in _SCALES}

    def mean(self, values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        if weights is None:
            return np.vecdot(values, self.on) / self._count
        return np.vecdot(values, weights) / (weights.sum(axis=1) + 1e-3)

    def centred(self, values: np.ndarray) -> np.ndarray:
        return values - self.mean(values)[:, None]

    def standardised(self, values: np.ndarray) -> np.ndarray:
        centred = self.centred(values)
        return centred / np.sqrt(self.mean(centred * centred) + 0.25)[:, None]

    def quantiles(self, values: np.ndarray, shares: np.ndarray = _QUANTILES[1::2]) -> np.ndarray:
        ordered = values + self._off
        ordered.sort(axis=1)
        return np.take_along_axis(ordered, np.outer(self._count - 1, shares).astype(int), 1).T

    def smoothed(self, values: np.ndarray, scale: float) -> np.ndarray:
        """Blurred without mixing in what lies outside the piece."""
        return _blur(values * self.on, scale) / self.nearness[scale]


def _texture(channels: list[np.ndarray], core: _Core) -> dict[str, list[np.ndarray]]:
    found: dict[str, list[np.ndarray]] = {"grain": [], "spots": []}
    floors = zip(channels, (0.01, 0.002, 0.002), strict=True)
    found["skew"] = [_moments(channel, core, floor)[1] for channel, floor in floors]
    finer = channels[0]
    smooth = [core.smoothed(finer, scale) for scale in _SCALES]
    for coarser in smooth:
        band, finer = finer - coarser, coarser
        spread, skew = _moments(band, core, 0.003)
        found["grain"].append(np.log(spread))
        found["spots"] += [skew, core.mean(abs(band)) / spread]
    found["mottle"] = [
        np.log(core.mean(abs(tint - core.smoothed(tint, _SCALES[1]))) + 0.001)
        for tint in channels[1:]
    ]
    return found | _pits(smooth[0], core)


def _patches(
    level: np.ndarray, red: np.ndarray, yellow: np.ndarray, core: _Core
) -> dict[str, list[np.ndarray]]:
    """How much of a piece stands out, and how colour follows light. Neither changes with haze."""
    level, red, yellow = map(core.standardised, (level, red, yellow))
    outliers = (level < -2.5, level < -1.5, level > 1.5, level > 2.5)
    return {
        "tails": [np.sqrt(core.mean(pixels.astype(np.float32))) for pixels in outliers],
        "shading": [core.mean(level * red), core.mean(level * yellow), core.mean(red * yellow)],
    }


def _moments(values: np.ndarray, core: _Core, floor: float) -> tuple[np.ndarray, np.ndarray]:
    squares = values * values
    spread = np.sqrt(core.mean(squares)) + floor
    return spread, np.arcsinh(core.mean(squares * values) / spread**3)


def _pits(lightness: np.ndarray, core: _Core) -> dict[str, list[np.ndarray]]:
    """Holes are dark against both directions, and creases only across the piece."""
    tall, inner = lightness.reshape(-1, _SIDE), core.on * (core.nearness[_SCALES[1]] > 0.85)
    along, across = (
        cv2.morphologyEx(tall, cv2.MORPH_BLACKHAT, np.ones(shape, np.uint8)).reshape(inner.shape)
        for shape in ((1, 7), (7, 1))
    )
    depths = [np.minimum(along, across) * inner, across * inner]
    pits = [depth.max(axis=1) for depth in depths] + [core.mean(depth, inner) for depth in depths]
    slopes = [
        core.mean(np.square(cv2.Sobel(tall, -1, *order)).reshape(inner.shape), inner) + 1e-3
        for order in ((1, 0), (0, 1))
    ]
    return {
        "pits": [np.log(pit + 0.01) for pit in pits],
        "direction": [np.log(slopes[0] / slopes[1])],
    }


def _shape(cover: np.ndarray, widths: np.ndarray) -> dict[str, list[np.ndarray]]:
    area = cover.sum(axis=1) + 1
    xx, yy, xyy, xxy, xxxx, xxyy = (cover @ _POWERS).T / area
    xx, yy = xx + 1e-3, yy + 1e-3
    oval = np.outer(1 / xx, _X * _X) + np.outer(1 / yy, _Y * _Y) < 4
    return {
        "shape": [
            np.log(xx / yy) / 2,
            np.log(abs(cover - oval).sum(axis=1) / area + 0.02),
            np.log(area * (2 / _SIDE) ** 2 / np.sqrt(xx * yy)),
        ],
        "taper": [abs(xyy) / xx**0.5 / yy, abs(xxy) / xx / yy**0.5, xxxx / xx**2, xxyy / xx / yy],
        "size": [np.log(np.sqrt(area) * widths / _SIDE)],
    }


def _blur(values: np.ndarray, scale: float) -> np.ndarray:
    # At this size two matrix products beat a filter, and keep each crop apart from the next.
    weights = _GAUSSIANS[scale]
    return (weights @ values.reshape(-1, _SIDE, _SIDE) @ weights).reshape(values.shape)

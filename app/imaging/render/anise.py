"""Star anise: a whorl of 6 to 10 boat-shaped carpels, seen from its seeds' side or its stalk's."""

import math
from dataclasses import dataclass

import numpy as np

from .paint import Rng, axes, blur, clouds, noise, stain, stroked, thrice, tinted, wander
from .sprite import Sprite, make_sprite


@dataclass(frozen=True)
class _Type:
    colour: tuple[float, float, float]
    radius: float
    plumpness: float
    unevenness: float
    wrinkles: float
    opening: float


_TYPES = {
    "Dahong": _Type((0.56, 0.26, 0.14), 1.0, 0.205, 0.04, 0.7, 0.56),
    "Jiaohua": _Type((0.64, 0.40, 0.21), 0.88, 0.15, 0.08, 0.9, 0.42),
    "Ganzhi": _Type((0.25, 0.13, 0.11), 0.84, 0.135, 0.11, 1.3, 0.25),
    "Buhege": _Type((0.42, 0.28, 0.19), 0.92, 0.17, 0.1, 1.1, 0.42),
}
CLASSES = tuple(_TYPES)
_LINING = (0.80, 0.55, 0.31)
_SEED = (0.66, 0.36, 0.13)
_MOULD = (0.70, 0.74, 0.66)


@dataclass(frozen=True)
class _Carpels:
    """For each pixel, its place on the nearest carpel. Lengths are in pixels."""

    index: np.ndarray
    along: np.ndarray
    """From 0 at the hub to 1 at the beak."""
    across: np.ndarray
    half_width: np.ndarray
    distance: np.ndarray
    count: int


def star_anise(rng: Rng, length: float, class_name: str) -> Sprite:
    """Dahong is plump and brown-red, Jiaohua lean and paler, Ganzhi dark and shrivelled, and
    Buhege mouldy, broken or both."""
    kind = _TYPES[class_name]
    radius = length / 2 * kind.radius
    size = (int(length * 1.25) + 4,) * 2
    broken = class_name == "Buhege" and rng.random() < 0.55
    carpels = _carpels(rng, size[0], radius, kind, broken)
    rough = noise(rng, size, radius / 9)
    inside = np.minimum(
        carpels.half_width - np.abs(carpels.across) + 0.008 * radius * rough,
        (1 - carpels.along) * radius,
    )
    cover = (np.maximum(inside, 0.15 * radius - carpels.distance) + 0.5).clip(0, 1)
    hull = np.sqrt(np.maximum(carpels.half_width**2 - carpels.across**2, 0))
    creases = np.abs(clouds(rng, size, radius / 6))
    height = 1.1 * hull + 0.016 * kind.wrinkles * radius * creases
    tone = 1 + 0.07 * clouds(rng, size, radius / 2) + 0.13 * kind.wrinkles * (creases - 0.7)
    tone *= 0.62 + 0.42 * (hull / (kind.plumpness * radius)).clip(0, 1)
    tone *= rng.normal(1, 0.05, carpels.count).astype(np.float32)[carpels.index]
    colour = tinted(tone, kind.colour * rng.normal(1, 0.025, 3))
    gloss = np.full_like(cover, 0.07)
    if rng.random() < 0.68:
        _split_open(rng, carpels, kind, radius, colour, height, gloss)
    else:
        height += 0.35 * np.maximum(0.4 * carpels.half_width - np.abs(carpels.across), 0)
        if rng.random() < 0.6:
            cover = _add_stalk(rng, radius, kind, colour, cover, height)
    colour *= thrice(1 - 0.45 * np.exp(-((carpels.distance / (0.09 * radius)) ** 2)))
    if class_name == "Buhege" and (not broken or rng.random() < 0.4):
        growth = clouds(rng, size, radius / 2.2)
        growth += rng.uniform(0.1, 0.5) - np.median(growth[cover > 0.5])
        stain(colour, _MOULD, (1.5 * growth + 0.3 * rough).clip(0, 0.85))
    return make_sprite(
        colour, cover, blur(height, 0.6), gloss, length=length, polish=24, class_name=class_name
    )


def _carpels(rng: Rng, side: int, radius: float, kind: _Type, broken: bool) -> _Carpels:
    count = int(rng.choice([6, 7, 8, 9, 10], p=[0.06, 0.14, 0.62, 0.12, 0.06]))
    step = 2 * math.pi / count
    headings = (np.arange(count) + 0.5 + rng.normal(0, 0.06, count)) * step - math.pi
    lengths = radius * rng.normal(1, kind.unevenness, count).clip(0.6, 1.12)
    widths = kind.plumpness * lengths * rng.normal(1, 0.07, count) * (8 / count) ** 0.6
    hooks = rng.normal(0, 0.03 + kind.unevenness / 2, count) * radius
    if broken:
        lost = (rng.integers(count) + np.arange(rng.integers(count // 3 + 1, count - 1))) % count
        lengths[lost] *= rng.uniform(0.12, 0.3, len(lost))
        widths[lost] *= 0.5
    x, y = axes((side, side))
    index = ((np.arctan2(y, x) + math.pi) / step).astype(np.intp).clip(0, count - 1)
    table = np.stack([np.cos(headings), np.sin(headings), lengths, widths, hooks])
    cos, sin, length, width, hook = table.astype(np.float32)[:, index]
    along = (x * cos + y * sin) / length
    profile = np.interp(
        along,
        [0, 0.15, 0.3, 0.42, 0.54, 0.66, 0.77, 0.86, 0.93, 1, 1.05],
        [0.3, 0.6, 0.87, 0.98, 1, 0.92, 0.73, 0.47, 0.25, 0.09, 0],
    ).astype(np.float32)
    across = y * cos - x * sin - hook * along.clip(0, 1) ** 3
    return _Carpels(index, along, across, width * profile, np.hypot(x, y), count)


def _split_open(
    rng: Rng,
    carpels: _Carpels,
    kind: _Type,
    radius: float,
    colour: np.ndarray,
    height: np.ndarray,
    gloss: np.ndarray,
) -> None:
    """Part each carpel along its seam, showing the smooth lining and, in most, a glossy seed."""
    gapes = (kind.opening * rng.uniform(0.35, 1.3, carpels.count)).astype(np.float32)
    gape = gapes[carpels.index] * kind.plumpness * radius
    slit = gape * (1 - ((carpels.along - 0.53) / 0.42) ** 2) - np.abs(carpels.across)
    brightness = kind.colour[0] / 0.6
    lip = np.exp(-((slit / (0.022 * radius + 0.3)) ** 2)) * (carpels.along < 0.95)
    stain(colour, np.multiply(_LINING, brightness), 0.6 * lip)
    stain(colour, np.multiply(_LINING, 0.42 * brightness), slit - 0.012 * radius)
    height -= 1.5 * np.maximum(slit, 0)
    seeded = (rng.random(carpels.count) < 0.35 + kind.opening)[carpels.index]
    bulge = 1 - ((carpels.along - 0.5) / 0.21) ** 2 - (carpels.across / (0.8 * gape)) ** 2
    bulge = np.maximum(bulge, 0) * seeded * (slit > 0)
    height += 1.9 * gape * np.sqrt(bulge)
    stain(colour, np.multiply(_SEED, 0.3 + 0.8 * brightness), 4 * bulge)
    gloss += 0.55 * (4 * bulge).clip(0, 1)


def _add_stalk(
    rng: Rng, radius: float, kind: _Type, colour: np.ndarray, cover: np.ndarray, height: np.ndarray
) -> np.ndarray:
    side = len(cover)
    path = wander(rng, (side / 2, side / 2), radius * rng.uniform(0.5, 1.1), 0.07, rng.random() * 7)
    stalk = stroked((side, side), [path], 0.075 * radius)
    colour *= thrice(1 - 0.6 * blur(stalk, 0.04 * radius))
    stain(colour, np.multiply(kind.colour, (1.0, 1.2, 1.2)), stalk)
    height += stalk * (0.25 * radius * blur(stalk, 0.03 * radius) - height)
    return np.maximum(cover, stalk)

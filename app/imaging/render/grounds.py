"""What the pieces lie on."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from .paint import (
    Rng,
    Size,
    any_colour,
    axes,
    blur,
    clouds,
    grey,
    hsv,
    log_uniform,
    noise,
    pick,
    size_of,
    stain,
    thrice,
    tinted,
)  # fmt: skip
from .wear import furnish, weather


def _paper(rng: Rng, size: Size) -> np.ndarray:
    field = 1 + rng.uniform(0.002, 0.02) * clouds(rng, size, log_uniform(rng, 3, 60))
    return tinted(field, grey(rng, 0.7, 0.97))


def _card(rng: Rng, size: Size) -> np.ndarray:
    field = 1 + rng.uniform(0.002, 0.04) * clouds(rng, size, log_uniform(rng, 2, 60))
    return tinted(field, any_colour(rng))


def _cloth(rng: Rng, size: Size) -> np.ndarray:
    """Plain weave, ribs or the loops of a towel, with soft folds and perhaps a woven pattern."""
    pitch = log_uniform(rng, 2.2, 14)
    u, v = axes(size, _skew(rng))
    u += noise(rng, size, pitch * 6) * pitch * rng.uniform(0, 0.35)
    v += noise(rng, size, pitch * 6) * pitch * rng.uniform(0, 0.35)
    warp, weft = np.sin(u * (6.28 / pitch)), np.sin(v * (6.28 / pitch / rng.uniform(1, 1.8)))
    weave = pick(rng, [warp * weft, (warp + weft) / 2, warp, np.abs(warp * weft) * 2 - 1])
    weave = weave * rng.random() + noise(rng, size, pitch / 2) * rng.uniform(0.2, 0.8)
    field = 1 + log_uniform(rng, 0.04, 0.3) * weave + rng.uniform(0, 0.08) * clouds(rng, size, 120)
    picture = tinted(field, any_colour(rng))
    if rng.random() < 0.2:
        band, colour = log_uniform(rng, 3, 25), any_colour(rng)
        for axis in (u, v)[: rng.integers(1, 3)]:
            stain(picture, colour, 0.4 * (4 * np.sin(axis / band) - rng.uniform(0, 3)).clip(0, 1))
    return picture


def _wood(rng: Rng, size: Size) -> np.ndarray:
    across = axes(size, _skew(rng) / 4)[1]
    pitch = log_uniform(rng, 3, 30)
    rings = (across / pitch + rng.uniform(0.3, 2) * noise(rng, size, pitch * 5, 5)) % 1
    field = 1 + rng.uniform(0.03, 0.3) * (0.4 - rings**2)
    field += rng.uniform(0.02, 0.1) * clouds(rng, size, pitch, 14)
    if rng.random() < 0.4:
        field *= 1 - 0.6 * (across % rng.uniform(60, 400) < rng.uniform(1, 4))
    return tinted(
        field, hsv(rng.normal(0.08, 0.015), rng.uniform(0.2, 0.7), rng.uniform(0.25, 0.9))
    )


def _stone(rng: Rng, size: Size) -> np.ndarray:
    field = 1 + rng.uniform(0.02, 0.12) * clouds(rng, size, log_uniform(rng, 8, 120))
    picture = tinted(field, grey(rng, 0.2, 0.92) * rng.normal(1, 0.03, 3))
    if rng.random() < 0.5:
        veins = 1 - np.abs(clouds(rng, size, log_uniform(rng, 50, 200), 2)) * rng.uniform(4, 20)
        stain(picture, grey(rng, 0.1, 0.9), veins * rng.uniform(0.2, 0.7))
    else:
        for _ in range(2):
            flecks = 2 * (clouds(rng, size, log_uniform(rng, 2, 8)) - rng.uniform(0.3, 1.3))
            stain(picture, grey(rng, 0.05, 0.95), flecks.clip(0, rng.uniform(0.2, 0.7)))
    return picture


def _steel(rng: Rng, size: Size) -> np.ndarray:
    field = 1 + rng.uniform(0.01, 0.07) * noise(rng, size, 1.3, log_uniform(rng, 2, 80))
    field += rng.uniform(0.05, 0.22) * noise(rng, size, max(size) / 2, log_uniform(rng, 0.15, 2))
    return tinted(field, grey(rng, 0.4, 0.8))


def _black(rng: Rng, size: Size) -> np.ndarray:
    field = 1 + rng.uniform(0, 0.25) * clouds(rng, size, log_uniform(rng, 2, 80))
    return tinted(field, grey(rng, 0, 0.16) * (rng.random() < 0.75))


def _backlit(rng: Rng, size: Size) -> np.ndarray:
    return tinted(np.ones(size[::-1], np.float32), grey(rng, 0.9, 1) * rng.uniform(1, 1.15))


def _grid(rng: Rng, size: Size) -> np.ndarray:
    """Graph paper, ruled paper, a cutting mat or a sieve."""
    picture = pick(rng, [_paper, _paper, _card, _steel])(rng, size)
    pitch, ink, strength = log_uniform(rng, 5, 60), any_colour(rng), rng.uniform(0.2, 0.9)
    for axis in axes(size, _skew(rng))[: pick(rng, [1, 2, 2])]:
        for step, width in ((pitch, 0.9), (pitch * 5, 1.4)):
            stain(picture, ink, strength * (width - np.abs(axis % step - step / 2)).clip(0, 1))
    return picture


def _machine(rng: Rng, size: Size) -> np.ndarray:
    """Rollers, belts and guides, side by side."""
    picture = _surface(rng, size)
    along = axes(size, _skew(rng))[0]
    for _ in range(rng.integers(2, 6)):
        half = max(size) * log_uniform(rng, 0.02, 0.18)
        across = (along - rng.uniform(-0.5, 0.5) * max(size)) / half
        picture *= thrice(1 - 0.7 * np.exp(-(across**2) / 1.3))
        roller = pick(rng, [_steel, _card])(rng, size) * thrice(1.15 - 0.6 * across**2)
        _overlay(picture, roller, (1 - np.abs(across)) * half)
    return picture


_SURFACES: dict[str, Callable[[Rng, Size], np.ndarray]] = {
    "paper": _paper, "card": _card, "cloth": _cloth, "wood": _wood, "stone": _stone,
    "steel": _steel, "black": _black, "backlit": _backlit, "grid": _grid, "machine": _machine,
}  # fmt: skip
_HOLDERS = ("plastic", "box", "dish", "clear", "table")
GROUNDS = (*_SURFACES, *_HOLDERS)


def draw_ground(
    rng: Rng, size: Size, kind: str, zoom: float = 1, worn: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The picture, and where on it pieces may lie. Over 1, `zoom` shows only part of a holder."""
    if kind in _SURFACES:
        picture = _SURFACES[kind](rng, size)
        if worn:
            weather(rng, picture)
        return picture, np.ones(size[::-1], bool)
    picture = _surface(rng, size)
    if worn:
        pick(rng, [furnish, weather])(rng, picture)
    inside, u, v = _holder_shape(rng, size, kind, zoom)
    rim = 0 if kind == "table" else min(size) * log_uniform(rng, 0.015, 0.08) * zoom**0.5
    picture *= thrice(1 - rng.uniform(0.05, 0.5) * (1 + inside / (rim + 3)).clip(0, 1) ** 2)
    if kind == "clear" or (kind == "dish" and rng.random() < 0.5):
        floor = picture * rng.uniform(0.85, 1.3) + rng.uniform(0, 0.15)
    else:
        floor = pick(rng, [_paper, _paper, _paper, _card, _card, _black, _steel, _cloth])(rng, size)
    if worn and rng.random() < 0.3:
        weather(rng, floor)
    if rim:
        _raise_walls(rng, floor, inside / rim, u, v, kind)
    if kind == "clear" or (kind == "plastic" and rng.random() < 0.3):
        _mould_ribs(rng, floor, inside / rim, u, v)
    _overlay(picture, floor, inside + 0.5)
    return picture, inside > rim * rng.uniform(0.7, 1.1) + 1


def _surface(rng: Rng, size: Size) -> np.ndarray:
    return pick(rng, [_paper, _card, _cloth, _wood, _wood, _stone, _steel, _black])(rng, size)


def _skew(rng: Rng) -> float:
    return rng.normal(0, 0.04) if rng.random() < 0.7 else rng.uniform(0, math.pi)


def _overlay(picture: np.ndarray, top: np.ndarray, cover: np.ndarray) -> None:
    picture += (top - picture) * thrice(cover.clip(0, 1))


def _holder_shape(
    rng: Rng, size: Size, kind: str, zoom: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How far each pixel is inside the holder's edge, and beyond each pair of its sides."""
    u, v = axes(size, rng.normal(0, 0.025) if zoom == 1 else _skew(rng))
    half = np.multiply(size, zoom * rng.uniform(0.43, 0.52, 2))
    shift = np.multiply(size, rng.uniform(-0.5, 0.5, 2) * (abs(zoom - 1) + 0.03))
    corner = float(half.min()) * {"dish": 1, "box": 0, "table": 0}.get(
        kind, rng.uniform(0.03, 0.25)
    )
    if kind == "dish":
        half[:] = half.min()
    u, v = (
        np.abs(u - float(shift[0])) - float(half[0]),
        np.abs(v - float(shift[1])) - float(half[1]),
    )
    beyond = cv2.magnitude(np.maximum(u + corner, 0), np.maximum(v + corner, 0))
    return corner - beyond - np.minimum(np.maximum(u, v) + corner, 0), u, v


def _raise_walls(
    rng: Rng, floor: np.ndarray, inward: np.ndarray, u: np.ndarray, v: np.ndarray, kind: str
) -> None:
    size = size_of(floor)
    stops = [0, *np.sort(rng.uniform(0.05, 0.85, 4)), 0.92, 1, 1.12, 2.5]
    tones = [*rng.uniform(0.6, 1.25, 5), 0.9, rng.uniform(0.45, 0.95), 0.93, 1]
    profile = np.interp(inward, stops, tones).astype(np.float32)
    wall = inward < 1
    profile += wall * noise(rng, size, max(size) / 2) * 0.08
    if kind == "box":
        profile *= 1 - wall * (0.4 * np.exp(-np.abs(u - v) / 1.5) + 0.1 * (u > v))
    else:
        ridge = np.exp(-(((inward - rng.uniform(0.1, 0.9)) * 7) ** 2))
        glints = (2 * clouds(rng, size, log_uniform(rng, 6, 90)) - 0.6).clip(0, 1)
        floor += thrice(ridge * glints * rng.uniform(0, 0.8))
    floor *= thrice(profile)


def _mould_ribs(
    rng: Rng, floor: np.ndarray, inward: np.ndarray, u: np.ndarray, v: np.ndarray
) -> None:
    """The ribs pressed into thin plastic, which catch the light here and there."""
    size = size_of(floor)
    pitch = log_uniform(rng, 0.8, 5)
    turned = np.sin(u / pitch / 9) * np.sin(v / pitch / 9) > 0 if rng.random() < 0.5 else u > v
    ribs = np.sin(np.where(turned, v, u) / pitch) * (inward < pick(rng, [1, 3, 99]))
    floor *= thrice(1 + rng.uniform(0.02, 0.12) * ribs)
    sparkle = (ribs - 0.4).clip(0) * (clouds(rng, size, 40) + noise(rng, size, 5) / 2 - 0.8).clip(0)
    floor += thrice(blur(sparkle, 0.6) * rng.uniform(0.1, 1))

"""Draws one piece of a species: its silhouette, its relief and its skin."""

import math

import cv2
import numpy as np

from .paint import (
    Rng,
    axes,
    blur,
    clouds,
    filled,
    log_uniform,
    natural_colour,
    noise,
    stain,
    stroked,
    thrice,
    tinted,
    wander,
)
from .species import Species
from .sprite import Sprite, make_sprite

_TURN = np.linspace(0, 2 * math.pi, 96, endpoint=False)


def body(rng: Rng, length: float, species: Species) -> Sprite:
    radius = length / 2
    has_stalk = rng.random() < species.stalk
    size = (int(length * (2.3 if has_stalk else 1.4)) + 6,) * 2
    width = min(species.width * rng.normal(1, 0.07), 1) if species.lumps else species.width
    points = _silhouette(rng, species, width).clip(-1.35, 1.35) * radius + (size[0] - 1) / 2
    cover = filled(size, points)
    pitch = max(species.knobs * width * radius, 1)
    knobs = _knobs(rng, size, pitch) if species.knobs and width * radius > 4 else None
    if knobs is not None:
        cover = (blur(cover, pitch / 2) + 0.5 * knobs - 0.85).clip(0, 0.1) * 10
    depth = cv2.distanceTransform((cover > 0.5).view(np.uint8), cv2.DIST_L2, 5)
    thickness = max(float(depth.max()), 1)
    inward = blur(depth, thickness * (0.06 if species.corners else 0.2)) / thickness
    inward = (inward / max(float(inward.max()), 0.1)).clip(0, 1)
    height = species.dome * thickness * np.sqrt(inward * (2 - inward))
    tone = 1 + rng.uniform(0.02, 0.11) * clouds(rng, size, radius * 0.7, species.grain**0.5)
    if species.wrinkles:
        cell = species.wrinkle_size * radius
        folds = np.abs(noise(rng, size, cell, species.grain) + 0.5 * noise(rng, size, cell * 0.8))
        height += species.wrinkles * radius * blur(folds, cell / 9) * 1.5
        tone *= 1 + min(species.wrinkles * 7, 0.3) * (folds.clip(0, 1.2) - 0.7)
    if knobs is not None:
        height += 0.4 * pitch * knobs
        tone *= 0.55 + 0.55 * knobs
    x, y = (axis / radius for axis in axes(size))
    if rng.random() < species.crease:
        line = y - rng.normal(0, 0.12) * width - rng.normal(0, 0.06) * np.sin(x * rng.uniform(2, 5))
        groove = np.exp(-((line / rng.uniform(0.035, 0.09)) ** 2))
        height -= 0.1 * radius * groove
        tone *= 1 + rng.uniform(-0.7, 0.3) * groove
    colour = tinted(tone, species.colour)
    _mark_skin(rng, species, radius, width, inward, colour, height)
    if has_stalk:
        cover = _add_stalk(rng, radius, species, colour, cover, height)
    return make_sprite(
        colour, cover, height, species.gloss * tone, length=length, polish=species.polish,
        class_name=species.name, clearness=species.clearness,
    )  # fmt: skip


def _mark_skin(
    rng: Rng,
    species: Species,
    radius: float,
    width: float,
    inward: np.ndarray,
    colour: np.ndarray,
    height: np.ndarray,
) -> None:
    size = inward.shape[1], inward.shape[0]
    x, y = (axis / radius for axis in axes(size))
    for marking in species.markings:
        if marking == "mint":
            _mint(rng, np.hypot(x, y), radius, colour, height)
        elif rng.random() < 0.8:
            mark = _marking(rng, marking, x, y / width, inward, radius).clip(0, 1)
            stain(colour, species.second_colour, mark * rng.uniform(0.5, 1))
    if rng.random() < 0.15:  # a bruise, a rotten patch or insect holes
        blemish = 3 * (clouds(rng, size, radius * rng.uniform(0.2, 1)) - rng.uniform(0.4, 1.5))
        stain(colour, np.multiply(species.colour, 0.35), blemish)


def _add_stalk(
    rng: Rng,
    radius: float,
    species: Species,
    colour: np.ndarray,
    cover: np.ndarray,
    height: np.ndarray,
) -> np.ndarray:
    size = cover.shape[1], cover.shape[0]
    start = (size[0] / 2 - 0.7 * radius, size[0] / 2)
    path = wander(rng, start, radius * rng.uniform(0.4, 1.5), 0.04, math.pi + rng.normal(0, 0.25))
    thickness = radius * min(log_uniform(rng, 0.05, 0.26), species.width / 2)
    stalk = np.maximum(stroked(size, [path], thickness), stroked(size, [path[:6]], thickness * 1.5))
    bare = stalk * (1 - blur(cover, 0.08 * radius))
    height += thickness * blur(bare, thickness / 3)
    stain(colour, natural_colour(rng), bare * rng.random())
    return np.maximum(cover, stalk)


def _silhouette(rng: Rng, species: Species, width: float) -> np.ndarray:
    """Points round a piece that lies along x, from -1 to 1."""
    cos, sin = np.cos(_TURN), np.sin(_TURN)
    reach = (np.abs(cos) ** species.bluntness + np.abs(sin) ** 2.1) ** (-1 / species.bluntness)
    if species.corners:
        count = species.corners + rng.integers(-1, 2)
        facing = (np.arange(count) + rng.normal(0, 0.13, count)) * 2 * math.pi / count
        sides = np.cos(_TURN[:, None] - facing).clip(0) / rng.uniform(0.65, 0.95, count)
        reach = np.minimum((sides**10).sum(axis=1).clip(1e-6) ** -0.1, 1.15)
    elif not species.lumps:
        reach = np.ones_like(reach)
    waves = np.arange(2, 9)
    ripples = np.cos(_TURN[:, None] * waves + rng.uniform(0, 7, 7)) @ (rng.normal(size=7) / waves)
    reach = reach * (1 + 1.6 * species.lumps * ripples + species.raggedness * rng.normal(size=96))
    reach *= 1 + species.beak * np.exp(-np.abs(_TURN - math.pi - rng.normal(0, 0.1)) * 6)
    x, y = reach * cos, reach * sin * width
    y *= 1 + species.taper * rng.uniform(0.6, 1.3) * x
    if species.lobes:
        y *= 1 - rng.uniform(0.1, 0.3) * np.exp(-((x / 0.3) ** 2))
    y += species.bend * rng.uniform(0.3, 1.3) * (x**2 - 0.4)
    if rng.random() < species.broken:
        x = np.minimum(x, rng.uniform(0.1, 0.6) + rng.normal(0, 0.3) * y + rng.normal(0, 0.02, 96))
    return np.stack([x, y], axis=1)


def _knobs(rng: Rng, size: tuple[int, int], pitch: float) -> np.ndarray:
    """From 0 in the creases between knobs to 1 on their tops."""
    count = int(size[0] / pitch / 1.3) + 2
    tops = (
        (np.indices((count, count)).reshape(2, -1) + rng.random((2, count**2)) * 0.7) * pitch * 1.3
    )
    far = np.ones(size[::-1], np.uint8)
    far[tuple(tops.clip(0, size[0] - 1).astype(int))] = 0
    return (1 - (cv2.distanceTransform(far, cv2.DIST_L2, 5) / pitch) ** 2).clip(0, 1)


def _marking(
    rng: Rng, marking: str, x: np.ndarray, y: np.ndarray, inward: np.ndarray, radius: float
) -> np.ndarray:
    size = x.shape[1], x.shape[0]
    match marking:
        case "mottle":
            return 3 * (clouds(rng, size, radius * rng.uniform(0.15, 0.5), 2) - 0.3)
        case "speckle":
            return 2 * (noise(rng, size, radius * 0.09) - 0.7)
        case "stripes":
            return 2 * np.sin(y / np.sqrt((1.2 - x**2).clip(0.1)) * rng.uniform(7, 14)) - 0.5
        case "tip":
            return (-x - rng.uniform(0.35, 0.7)) * 4
        case "cap":
            return (0.7 - np.hypot(x - rng.uniform(0.2, 1.1), y - rng.normal(0, 0.2))) * 9
        case "patch":
            return (noise(rng, size, radius * rng.uniform(0.7, 1.6)) - 0.2) * log_uniform(
                rng, 1, 12
            )
        case "split":  # a shell that gapes round a kernel
            gap = rng.uniform(0.15, 0.5) * (0.8 - x) - np.abs(y - rng.normal(0, 0.2))
            return (gap * 20).clip(0, 1) * (1.1 - 2 * gap).clip(0.35, 1)
        case "peel":
            return 5 * (clouds(rng, size, radius * 0.8) + noise(rng, size, radius * 0.08) / 5 - 0.4)
        case "rim":
            return (0.3 - inward) * 8
        case "gape":
            return (rng.uniform(0.1, 0.3) * (0.6 - x) - np.abs(y - rng.normal(0, 0.2))) * 12
    return (0.25 - np.hypot(x - rng.normal(0, 0.15), 1.3 * (y - rng.uniform(-0.9, 0.9)))) * 14


def _mint(
    rng: Rng, distance: np.ndarray, radius: float, colour: np.ndarray, height: np.ndarray
) -> None:
    """A coin's raised rim, lettering and head, on one metal or two."""
    size = distance.shape[1], distance.shape[0]
    head = (clouds(rng, size, radius * 0.35) > 0.1) * (distance < 0.6)
    letters = (noise(rng, size, radius * 0.08) > 0.3) * (np.abs(distance - 0.75) < 0.08)
    raised = blur((head | letters | (distance > 0.91)).astype(np.float32), radius / 50)
    height += 0.04 * radius * raised
    colour *= thrice(1 + rng.normal(0, 0.15) * raised)
    if rng.random() < 0.2:
        stain(colour, (0.72, 0.6, 0.3), 0.8 * ((distance > 0.68) == (rng.random() < 0.5)))

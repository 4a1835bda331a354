"""Lighting the pieces, and what a camera then does to the picture."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from .layout import Placed
from .paint import Rng, axes, blur, log_uniform, noise, size_of, thrice, tinted


@dataclass(frozen=True)
class Lamp:
    heading: float
    slant: float = 0.6
    """The tangent of its angle from the vertical."""
    ambient: float = 0.45
    shadow: float = 0.3
    softness: float = 0.1
    contact: float = 0.35
    """How dark the ground is right beside a piece."""
    front: float = 1.0
    """Well below 1 on a light box, where pieces are silhouettes."""


def random_lamp(rng: Rng) -> Lamp:
    flat = rng.random() < 0.2  # a scanner, a ring light, or a ground that was masked out
    return Lamp(
        heading=rng.uniform(0, 2 * math.pi),
        slant=log_uniform(rng, 0.05, 0.5) if flat else log_uniform(rng, 0.2, 1.8),
        ambient=rng.uniform(0.55, 0.97) if flat else rng.uniform(0.15, 0.8),
        shadow=rng.uniform(0, 0.15) if flat else rng.uniform(0.05, 0.7),
        softness=log_uniform(rng, 0.015, 0.3),
        contact=rng.uniform(0, 0.25) if flat else rng.uniform(0.05, 0.7),
    )


def cast_shadows(
    rng: Rng, picture: np.ndarray, placed: Sequence[Placed], lamp: Lamp, girth: float
) -> None:
    """Darken the ground away from the lamp, and sometimes from a second, weaker one."""
    cover = _cover(size_of(picture), placed)
    light = np.ones_like(cover)
    lamps = [(lamp.heading, lamp.shadow)]
    if rng.random() < 0.25:
        lamps.append((rng.uniform(0, 7), lamp.shadow * rng.uniform(0.3, 0.8)))
    for heading, strength in lamps:
        reach = -0.4 * girth * lamp.slant * np.array([math.cos(heading), math.sin(heading)])
        shifts = [np.column_stack([np.eye(2), reach * share]) for share in (0.5, 1)]
        near, far = (cv2.warpAffine(cover, shift, size_of(cover)) for shift in shifts)
        light *= 1 - strength * blur(np.maximum(near, far), lamp.softness * girth)
    tint = 1 + rng.normal(0, 0.03 + 0.12 * lamp.shadow, 3)
    picture *= 1 - tinted(1 - light, tint)


def _cover(size: tuple[int, int], placed: Sequence[Placed]) -> np.ndarray:
    cover = np.zeros(size[::-1], np.float32)
    for piece in placed:
        cv2.fillPoly(cover, [piece.outline.astype(np.int32)], 1)
    return cover


def draw_piece(
    picture: np.ndarray,
    labels: np.ndarray,
    number: int,
    piece: Placed,
    lamp: Lamp,
    tint: np.ndarray,
) -> None:
    """Paint one piece over what is there, and mark the pixels that it covers."""
    outline = piece.outline
    girth = math.sqrt(cv2.contourArea(outline))
    low = np.maximum(outline.min(axis=0) - 0.2 * girth - 2, 0).astype(int)
    high = np.minimum(outline.max(axis=0) + 0.2 * girth + 3, size_of(picture)).astype(int)
    if (high <= low).any():
        return
    middle = (len(piece.sprite.paint) - 1) / 2
    offset = piece.centre - 0.5 - low - piece.matrix.sum(axis=1) * middle
    warp, size = np.column_stack([piece.matrix, offset]), (high - low).tolist()
    paint = cv2.warpAffine(piece.sprite.paint, warp, size)
    slope_x, slope_y, gloss, clear = cv2.split(cv2.warpAffine(piece.sprite.relief, warp, size))
    cover = cv2.extractChannel(paint, 3)
    # The lamp is turned into the sprite's frame, which is cheaper than turning every slope.
    toward = piece.matrix.T @ (math.cos(lamp.heading), math.sin(lamp.heading))
    toward_x, toward_y = (toward / math.hypot(*toward)).tolist()
    facing = -toward_x * slope_x - toward_y * slope_y
    upright = 1 / np.sqrt(1 + slope_x * slope_x + slope_y * slope_y)
    diffuse = np.maximum((1 + lamp.slant * facing) * upright, 0) / (1 + lamp.slant**2) ** 0.25
    shade = lamp.ambient * (0.72 + 0.33 * upright) + (1 - lamp.ambient) * 1.1 * diffuse
    half = math.atan(lamp.slant) / 2
    mirror = np.maximum((math.cos(half) + math.sin(half) * facing) * upright, 0.5)
    shine = gloss * mirror**piece.sprite.polish * (lamp.front * (1.2 - lamp.ambient))
    solid = cover * (1 - clear)
    window = slice(low[1], high[1]), slice(low[0], high[0])
    under = picture[window]
    under *= thrice((1 - lamp.contact * blur(cover, 0.07 * girth)) * (1 - solid))
    under += cv2.cvtColor(paint, cv2.COLOR_RGBA2RGB) * tinted(shade * solid, tint * lamp.front)
    under += thrice(shine * cover)
    labels[window][cover > 0.5] = number


def develop(rng: Rng, picture: np.ndarray, wear: float) -> np.ndarray:
    """The 8-bit photo. `wear` runs from 0, a good camera in even light, to 1, a poor snapshot."""
    size = size_of(picture)
    side = max(size)
    x, y = axes((48, 48))
    light = 1 + (0.012 + 0.1 * wear * rng.random()) * noise(rng, (48, 48), 24)
    light -= (0.04 + 0.5 * wear * rng.random() ** 2) * (x * x + y * y) / 1152
    if rng.random() < 0.25 * wear:  # the shadow of a hand or a phone
        edge = noise(rng, (48, 48), 30) * log_uniform(rng, 1.5, 12)
        light *= 1 - rng.uniform(0.15, 0.55) * edge.clip(0, 1)
    cast = rng.normal(1, 0.004 + 0.06 * wear, 3) * rng.normal(1, 0.01 + 0.13 * wear)
    picture *= cv2.resize(tinted(light, cast * 255), size)
    if rng.random() < 0.2 * wear:
        glare = (noise(rng, size, side / 3) - 0.6).clip(0, 1.5)
        picture += thrice(glare * rng.uniform(20, 80))
    picture = blur(picture, 0.4 + 1.1 * wear * rng.random() ** 3)
    picture += thrice(noise(rng, size, 1) * (1 + 7 * wear * rng.random() ** 2))
    rgb = picture.clip(0, 255, out=picture).astype(np.uint8)
    if rng.random() < 0.6 * wear:
        encoded = cv2.imencode(".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 95))])
        rgb = np.asarray(cv2.imdecode(encoded[1], cv2.IMREAD_COLOR))
    return rgb

"""What years of use, and a pattern maker, do to a ground; and what stands round a tray."""

import math

import cv2
import numpy as np

from .paint import (
    Rng,
    any_colour,
    axes,
    blur,
    clouds,
    grey,
    hsv,
    log_uniform,
    natural_colour,
    noise,
    pick,
    rotation,
    size_of,
    stain,
    thrice,
)


def weather(rng: Rng, picture: np.ndarray) -> None:
    for _ in range(rng.integers(1, 3)):
        pick(rng, [_grime, _grime, _crumple, _crumple, _glints, _ornament, _print])(rng, picture)


def furnish(rng: Rng, picture: np.ndarray) -> None:
    """Boards, cables, boxes and fittings, as on the bench round a tray."""
    size = size_of(picture)
    for _ in range(rng.integers(3, 14)):
        extent = max(size) * np.array([log_uniform(rng, 0.25, 1.5), log_uniform(rng, 0.008, 0.4)])
        u, v = axes(size, rng.integers(2) * math.pi / 2 + rng.normal(0, 0.15))
        x, y = rng.uniform(-0.55, 0.55, 2) * max(size)
        u, v = np.abs(u - float(x)), np.abs(v - float(y))
        inside = np.minimum(float(extent[0]) / 2 - u, float(extent[1]) / 2 - v)
        picture *= thrice(1 - rng.uniform(0, 0.6) * (1 + inside / 5).clip(0, 1))
        stain(picture, any_colour(rng), inside + 0.5)
    weather(rng, picture)


def _grime(rng: Rng, picture: np.ndarray) -> None:
    """Rust, scuffs and dried residue: ragged at every scale, and flat."""
    size = size_of(picture)
    patches = (clouds(rng, size, log_uniform(rng, 40, 200), log_uniform(rng, 0.2, 5)) + 0.3).clip(
        0, 1
    )
    for _ in range(rng.integers(1, 4)):
        cell, stretch = log_uniform(rng, 4, 30), log_uniform(rng, 0.3, 3)
        ragged = clouds(rng, size, cell, stretch) + 0.45 * noise(rng, size, cell / 4)
        cover = ((ragged - rng.uniform(-0.2, 1)) * log_uniform(rng, 0.5, 3)).clip(0, 1)
        colour = pick(rng, [grey(rng, 0, 0.25), grey(rng, 0.7, 1), natural_colour(rng) * 0.6])
        stain(picture, colour, cover * patches * rng.uniform(0.3, 0.95))


def _crumple(rng: Rng, picture: np.ndarray) -> None:
    """The folds of cloth, paper or a plastic bag."""
    size, cell = size_of(picture), log_uniform(rng, 12, 120)
    folds = clouds(rng, size, cell, log_uniform(rng, 0.25, 4))
    folds = blur(np.abs(folds) if rng.random() < 0.6 else folds, cell / rng.uniform(10, 60))
    slope = cv2.Sobel(folds, -1, *pick(rng, [(0, 1), (1, 0)]))
    picture *= thrice(1 + rng.uniform(0.03, 0.22) * np.tanh(slope / (slope.std() * 1.5 + 1e-6)))


def _glints(rng: Rng, picture: np.ndarray) -> None:
    """Lamps mirrored in a glossy ground."""
    size = size_of(picture)
    stretch = log_uniform(rng, 0.15, 6)
    lamps = noise(rng, size, log_uniform(rng, 20, 160), stretch) - rng.uniform(0.8, 1.7)
    lamps += rng.uniform(0, 0.25) * noise(rng, size, log_uniform(rng, 1.5, 5))
    stain(
        picture, grey(rng, 0.9, 1), (lamps * log_uniform(rng, 0.6, 3)).clip(0, rng.uniform(0.4, 1))
    )


def _ornament(rng: Rng, picture: np.ndarray) -> None:
    """A printed or woven motif, mirrored and repeated."""
    width, height = size_of(picture)
    side = int(log_uniform(rng, 8, 70))
    contrast = rng.uniform(0.15, 0.8)
    for _ in range(rng.integers(1, 4)):
        field = noise(rng, (side, side), side / rng.uniform(1.5, 4))
        motif = (0.45 - np.abs(field + field.T)) * side / 6
        repeated = np.pad(
            motif, ((0, max(height - side, 0)), (0, max(width - side, 0))), "symmetric"
        )
        stain(picture, any_colour(rng), contrast * repeated[:height, :width].clip(0, 1))


def _print(rng: Rng, picture: np.ndarray) -> None:
    """Tape, panels and large lettering."""
    size = size_of(picture)
    mask = np.zeros(size[::-1], np.uint8)
    for _ in range(rng.integers(1, 3)):
        extent = max(size) * np.array([rng.uniform(0.3, 1.2), log_uniform(rng, 0.02, 0.4)])
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * extent @ rotation(rng.random() * 7)
        cv2.fillPoly(mask, [(corners + rng.random(2) * size).astype(np.int32)], 255, cv2.LINE_AA)
    height = log_uniform(rng, 15, 90)
    text = "".join(map(chr, rng.integers(48, 91, 8)))
    at = (rng.random(2) * size).astype(int).tolist()
    tone = pick(rng, [0, 255])
    cv2.putText(mask, text, at, cv2.FONT_HERSHEY_DUPLEX, height / 22, tone, int(height / 6))
    colour = hsv(rng.random(), rng.random(), rng.uniform(0.1, 1))
    stain(picture, colour, mask * np.float32(rng.uniform(0.5, 1) / 255))

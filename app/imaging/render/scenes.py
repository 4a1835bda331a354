"""Random scenes of every kind, on which the finder learns."""

import math
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from .anise import CLASSES, star_anise
from .bodies import body
from .clutter import add_marks, add_things
from .grounds import GROUNDS, draw_ground
from .layout import LAYOUTS, Placed, lay_out
from .light import random_lamp
from .paint import Rng, Size, log_uniform, natural_colour, pick
from .species import FOREIGN, SPECIES, invent_species
from .sprite import Sprite
from .tray import RenderedTray, photograph, sprite_length

_GROUNDS = (*GROUNDS, "paper", "paper", "card", "card", "cloth", "cloth", "black", "dish")
_MOST_PIECES = 450


def random_scene(rng: Rng, size: Size, girth: float) -> RenderedTray:
    """A scene in which the square root of a typical piece's area is near `girth` pixels."""
    ground = pick(rng, _GROUNDS)
    picture, room = _ground(rng, size, ground, close_up=girth > min(size) / 5)
    empty = rng.random() < 0.1
    if rng.random() < 0.7:
        add_marks(rng, picture, min(girth, 28) if empty else girth)
    if rng.random() < 0.4 and girth < min(size) / 4:
        add_things(rng, picture, room, girth * 1.4)
    wanted = [] if empty else _wanted(rng, picture, room, girth)
    placed = lay_out(rng, room, wanted, pick(rng, (*LAYOUTS, "touching")), rng.random() < 0.5)
    lamp = random_lamp(rng)
    if ground == "backlit":
        lamp = replace(lamp, shadow=0, contact=0, front=rng.uniform(0.05, 0.9))
    return photograph(rng, picture, placed, lamp, rng.random(), _tinting(rng))


def _ground(rng: Rng, size: Size, kind: str, close_up: bool) -> tuple[np.ndarray, np.ndarray]:
    """Some are enlarged and some shrunk, as the finder's own resizing does to their textures."""
    zoom = pick(rng, [1, 1, rng.uniform(0.5, 1), rng.uniform(1, 3), rng.uniform(1, 3)]) + close_up
    detail = pick(rng, [1, 1, log_uniform(rng, 0.3, 1), 2.5 if max(size) < 200 else 1])
    drawn = max(round(size[0] * detail), 24), max(round(size[1] * detail), 24)
    worn = rng.random() < (0.7 if kind == "machine" else 0.3)
    picture, room = draw_ground(rng, drawn, kind, zoom, worn)
    picture = cv2.resize(
        picture, size, interpolation=cv2.INTER_AREA if detail > 1 else cv2.INTER_CUBIC
    )
    return picture, cv2.resize(room.view(np.uint8), size).astype(bool)


def _wanted(
    rng: Rng, picture: np.ndarray, room: np.ndarray, girth: float
) -> list[tuple[Sprite, float]]:
    fill = pick(rng, [log_uniform(rng, 0.01, 0.2), rng.uniform(0.1, 0.45), rng.uniform(0.2, 0.9)])
    count = int(np.clip(fill * room.sum() / girth**2, 1, _MOST_PIECES))
    mixed = min(pick(rng, [1, 1, 1, 1, 2, 3, 5]), count)
    girths = [girth, *(girth * log_uniform(rng, 0.55, 1.7) for _ in range(mixed - 1))]
    variety = math.ceil(min(count, 6) / mixed)
    stock = [each for size in girths for each in _stock(rng, picture, size, variety)]
    spread = log_uniform(rng, 0.03, 0.22)
    chosen = (pick(rng, stock) for _ in range(count))
    wanted = [(sprite, length * math.exp(rng.normal(0, spread))) for sprite, length in chosen]
    if count > 4 and rng.random() < 0.15:
        name = pick(rng, FOREIGN)
        length = min(girth * log_uniform(rng, 1.2, 5), min(room.shape) / 2)
        wanted.insert(0, (body(rng, sprite_length(length), SPECIES[name]), length))
    return wanted


def _stock(rng: Rng, picture: np.ndarray, girth: float, count: int) -> list[tuple[Sprite, float]]:
    """Sprites of one produce, each with the length at which it has about this girth."""
    if rng.random() < 0.13:
        length = min(girth / 0.55, max(picture.shape))
        stars = [star_anise(rng, sprite_length(length), pick(rng, CLASSES)) for _ in range(count)]
        return [(star, length) for star in stars]
    species = invent_species(rng)
    if rng.random() < 0.1:  # hardly different from the ground, as rice on paper is
        ground = picture[::16, ::16].mean(axis=(0, 1))
        near = ground * rng.normal(1, 0.04, 3) + pick(rng, [-1, 1]) * rng.uniform(0.05, 0.14)
        species = replace(species, colour=tuple(near.clip(0.07, 1)))
    length = min(girth / math.sqrt(0.8 * species.width), max(picture.shape))
    if rng.random() < 0.1:  # so bright that the camera loses its shading
        species = replace(species, colour=tuple(np.multiply(species.colour, 1.5)))
    stock = []
    for _ in range(count):
        shade = np.exp(rng.normal(0, species.colour_spread) + rng.normal(0, 0.03, 3))
        colour = natural_colour(rng) if rng.random() < 0.04 else species.colour * shade
        sprite = body(rng, sprite_length(length), replace(species, colour=tuple(colour)))
        stock.append((sprite, length))
    return stock


def _tinting(rng: Rng) -> Callable[[Placed], np.ndarray]:
    spread = log_uniform(rng, 0.01, 0.2)
    return lambda _piece: np.exp(rng.normal(0, spread) + rng.normal(0, spread / 4, 3))

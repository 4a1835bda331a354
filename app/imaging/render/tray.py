"""Puts a rendered tray together."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...core.boxes import bounds
from ...core.pieces import Piece
from .anise import CLASSES, star_anise
from .bodies import body
from .clutter import add_marks, add_things
from .grounds import draw_ground
from .layout import Placed, lay_out
from .light import Lamp, cast_shadows, develop, draw_piece
from .paint import Rng, Size, pick, size_of, tinted
from .species import SPECIES
from .sprite import Sprite

PRODUCE = ("star anise", *SPECIES)
_SHARES = dict(zip(CLASSES, (0.4, 0.25, 0.2, 0.15), strict=True))
_SPRITES_PER_CLASS = 24
_GROUND_SIDE = 1400  # textures are drawn no larger and then enlarged, as a closer look would be
_FILL = {"spread": 0.27, "rows": 0.3, "touching": 0.42, "packed": 0.55, "overlapping": 0.55}


@dataclass(frozen=True)
class RenderedTray:
    rgb: np.ndarray
    pieces: list[Piece]
    """Confirmed, classed and outlined."""
    labels: np.ndarray
    """For each pixel, the position from 1 in `pieces` of the piece seen there; 0 on the ground."""


def render_tray(
    seed: int,
    *,
    size: Size = (1024, 768),
    count: int = 40,
    produce: str = "star anise",
    shares: Mapping[str, float] | None = None,
    layout: str = "spread",
    ground: str | np.ndarray = "paper",
    length: float | None = None,
    clutter: bool = False,
    wear: float = 0.0,
    room: np.ndarray | None = None,
) -> RenderedTray:
    """The same tray for the same arguments.

    `shares` gives the make-up by class, met as nearly as `count` allows. Its keys are star anise
    classes or names in `PRODUCE`, so `{"Dahong": 0.9, "stone": 0.1}` adds foreign matter.
    `ground` is one of `GROUNDS` or an RGB picture, and `room` is true where pieces may lie.
    `length` is a whole piece's in pixels. By default it lets all fit; if it is given and too great,
    fewer are placed. `clutter` adds rulers, cards, writing and dust. `wear` runs from 0, a good
    camera in even light, to 1, a poor snapshot.
    """
    rng = np.random.default_rng(seed)
    picture, floor = _ground(rng, size, ground)
    floor = floor if room is None else floor & room.astype(bool)
    if clutter:
        add_marks(rng, picture, min(size) / 40)
        add_things(rng, picture, floor, min(size) / 14)
    if length is None:
        length = min(math.sqrt(_FILL[layout] * floor.sum() / max(count, 1)), min(size) * 0.55)
    names = _make_up(rng, count, shares or (_SHARES if produce == "star anise" else {produce: 1}))
    stock = {
        name: [
            _sprite(rng, name, length) for _ in range(min(names.count(name), _SPRITES_PER_CLASS))
        ]
        for name in dict.fromkeys(names)
    }
    wanted = [
        (stock[name][number % len(stock[name])], length * rng.uniform(0.9, 1.1))
        for number, name in enumerate(names)
    ]
    lamp = Lamp(heading=rng.normal(-2.2, 0.3))
    if isinstance(ground, str) and ground == "backlit":
        lamp = replace(lamp, shadow=0, contact=0, front=0.45)
    placed = lay_out(rng, floor, wanted, layout)
    return photograph(
        rng, picture, placed, lamp, wear, lambda _piece: rng.normal(1, 0.03) * np.ones(3)
    )


def photograph(
    rng: Rng,
    picture: np.ndarray,
    placed: Sequence[Placed],
    lamp: Lamp,
    wear: float,
    tint: Callable[[Placed], np.ndarray],
) -> RenderedTray:
    """Light the placed pieces on the ground `picture`, which is used up."""
    labels = np.zeros(picture.shape[:2], np.int32)
    if placed and lamp.shadow:
        girth = math.sqrt(np.median([cv2.contourArea(piece.outline) for piece in placed[:20]]))
        cast_shadows(rng, picture, placed, lamp, girth)
    pieces: list[Piece] = []
    for piece in placed:
        outline = piece.outline
        seen = outline[((outline >= -1) & (outline <= np.add(size_of(picture), 1))).all(axis=1)]
        if len(seen) >= 3:
            draw_piece(picture, labels, len(pieces) + 1, piece, lamp, tint(piece))
            seen = seen.clip(0, size_of(picture)).astype(np.float32)
            pieces.append(
                Piece(bounds(seen), piece.sprite.class_name, outline=seen, confirmed=True)
            )
    return RenderedTray(develop(rng, picture, wear), pieces, labels)


def sprite_length(length: float) -> float:
    """Sprites are drawn a little larger than they are shown, which keeps their edges clean."""
    return float(np.clip(length * 1.3, 16, max(length, 100)))


def _sprite(rng: Rng, name: str, length: float) -> Sprite:
    if name in CLASSES or name == "star anise":
        class_name = name if name in CLASSES else pick(rng, CLASSES)
        return star_anise(rng, sprite_length(length), class_name)
    return body(rng, sprite_length(length), SPECIES[name])


def _ground(rng: Rng, size: Size, ground: str | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if not isinstance(ground, str):
        return cv2.resize(ground, size) * np.float32(1 / 255), np.ones(size[::-1], bool)
    scale = min(_GROUND_SIDE / max(size), 1)
    picture, room = draw_ground(rng, (round(size[0] * scale), round(size[1] * scale)), ground)
    if ground == "paper":  # always the same white sheet, so that pieces compare across trays
        picture = tinted(picture[..., 1] / picture[..., 1].mean(), (0.9, 0.9, 0.89))
    return cv2.resize(picture, size), cv2.resize(room.view(np.uint8), size).astype(bool)


def _make_up(rng: Rng, count: int, shares: Mapping[str, float]) -> list[str]:
    ends = np.round(np.cumsum(list(shares.values())) / sum(shares.values()) * count).astype(int)
    return rng.permutation(np.repeat(list(shares), np.diff(ends, prepend=0))).tolist()

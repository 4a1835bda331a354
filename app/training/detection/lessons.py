"""Where a detector's training pictures come from, under each kind of recipe."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from ...core.progress import Progress
from ...imaging.box_augment import augment_at_random, balancing_weights
from ...inference.runtime import in_parallel
from ...runs.affording import by_turns
from ...runs.frozen import FrozenPhoto
from ...runs.recipes import Recipe
from ..classification import JOIN_AT
from .collage import Collage
from .mosaic import Mosaic
from .photos import Reader, unreadable
from .scenes import Scene
from .stock import Stock, take_apart

Rng = np.random.Generator

WINDOW_LENGTHS = 4.5
"""The side of a quick window, in pieces."""
MOSAIC_SHARE = 0.7
MAX_STOCK_PIXELS = 150_000_000
_PIECES_A_WINDOW = 12
_PHOTOS_AT_ONCE = 8


class Lessons(Protocol):
    epoch_size: int
    has_seen_validation: bool

    def draw(self, numbers: range) -> list[Scene]:
        """The same pictures for the same numbers, so a resumed run goes on as it would have."""

    def advance(self, share: float) -> None: ...


class WholePhotos:
    """The paper's way. Photos are read as they are needed, so memory does not grow with them."""

    has_seen_validation = False

    def __init__(
        self, reader: Reader, photos: Sequence[FrozenPhoto], recipe: Recipe, seed: int
    ) -> None:
        self._reader, self._photos, self._seed = reader, photos, seed
        self._operators, self._rounds = recipe.options["operators"], recipe.rounds
        counts = [Counter(map(str, photo.learnt()[1])) for photo in photos]
        weights = balancing_weights(counts) if recipe.options["balance"] else np.ones(len(photos))
        self._pool = np.repeat(np.arange(len(photos)), np.rint(weights).astype(int))
        self.epoch_size = len(self._pool)
        side = 32 * math.ceil(reader.spec.side / 32)
        self._mosaic, self._mosaics = Mosaic(side, recipe.options["hsv"], self._any), True

    def draw(self, numbers: range) -> list[Scene]:
        epochs = range(numbers[0] // self.epoch_size, numbers[-1] // self.epoch_size + 1)
        orders = {n: np.random.default_rng([self._seed, n]).permutation(self._pool) for n in epochs}

        def one(number: int) -> Scene:
            rng = np.random.default_rng([self._seed, number, 1])
            epoch, place = divmod(number, self.epoch_size)
            scene = self._read(orders[epoch][place], rng) or self._any(rng)
            return self._mosaic.draw(scene, rng, self._mosaics)

        return in_parallel(one, numbers)

    def advance(self, share: float) -> None:
        self._mosaics = share * self._rounds % 1 < MOSAIC_SHARE

    def _read(self, index: int, rng: Rng) -> Scene | None:
        scene = self._reader.read(self._photos[index])
        return scene and _augmented(scene, self._operators, rng)

    def _any(self, rng: Rng) -> Scene:
        for index in np.roll(self._pool, rng.integers(self.epoch_size)):
            if scene := self._read(int(index), rng):
                return scene
        raise unreadable(self._reader.problems)


class Windows:
    """The quick way. `later` are validation photos that join at `JOIN_AT`."""

    def __init__(
        self, reader: Reader, first: list[Stock], later: list[Stock], recipe: Recipe, seed: int
    ) -> None:
        spec, self._seed, self._operators = reader.spec, seed, recipe.options["operators"]
        side = 32 * max(2, round(WINDOW_LENGTHS * spec.length / 32))
        balance = 1.0 if recipe.options["balance"] else recipe.balance
        self._collage_of: Callable[[list[Stock]], Collage] = lambda stocks: Collage(
            stocks, side, spec.length, spec.balance, balance
        )
        self._collage, self._everything = self._collage_of(first), later and first + later
        pieces = sum(len(stock.hulls) for stock in first + later)
        self.epoch_size = max(recipe.batch, pieces // _PIECES_A_WINDOW)
        self.has_seen_validation = False

    def draw(self, numbers: range) -> list[Scene]:
        rng = np.random.default_rng([self._seed, numbers.start])
        return [_augmented(self._collage.draw(rng), self._operators, rng) for _ in numbers]

    def advance(self, share: float) -> None:
        if share >= JOIN_AT and self._everything and not self.has_seen_validation:
            self._collage, self.has_seen_validation = self._collage_of(self._everything), True


def read_stocks(
    reader: Reader, photos: Sequence[FrozenPhoto], seconds: float, progress: Progress
) -> list[tuple[FrozenPhoto, Stock]]:
    """All the photos if time and memory allow, else a spread of them that favours rare classes."""

    def read(photo: FrozenPhoto) -> Stock | None:
        scene = reader.read(photo)
        return take_apart(scene) if scene else None

    ordered, ends = by_turns(photos), time.monotonic() + seconds
    stocks: list[tuple[FrozenPhoto, Stock]] = []
    pixels = 0
    for start in range(0, len(ordered), _PHOTOS_AT_ONCE):
        progress(start, len(ordered))
        batch = ordered[start : start + _PHOTOS_AT_ONCE]
        fresh = [(p, s) for p, s in zip(batch, in_parallel(read, batch), strict=True) if s]
        stocks += fresh
        pixels += sum(stock.emptied.size // 3 for _photo, stock in fresh)
        if pixels > MAX_STOCK_PIXELS or (time.monotonic() > ends and len(stocks) > 64):
            break
    return stocks


def _augmented(scene: Scene, operators: Sequence[str], rng: Rng) -> Scene:
    return Scene(
        augment_at_random(scene.rgb, scene.boxes, rng, operators), scene.boxes, scene.labels
    )

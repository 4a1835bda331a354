"""The quick recipe's pictures: small windows on the photos, crowded with pasted pieces.

Pieces of all classes land on all grounds, so neither neighbours nor tray can give a class away.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from ...imaging.letterbox import GREY
from .scenes import Scene
from .stock import Cutting, Stock

Rng = np.random.Generator

_AS_PHOTOGRAPHED = 0.4
"""The share of windows that keep their own pieces, with their real shadows and contacts."""
_ZOOM, _PIECE_ZOOM = 0.25, 0.1
_LEAST_VISIBLE = 0.35
_LEVELS = np.arange(256, dtype=np.float32)[:, None] / 255


class Collage:
    def __init__(
        self, stocks: Sequence[Stock], side: int, length: float, on_paper: bool, balance: float
    ) -> None:
        """`length` is a usual piece's, and `on_paper` says that the ground shows how one is lit.

        A `balance` of 0 pastes pieces evenly, and 1 classes evenly.
        """
        self._stocks, self._side, self._length, self._on_paper = stocks, side, length, on_paper
        self._cuttings = [cutting for stock in stocks for cutting in stock.cuttings]
        labels = np.array([cutting.label for cutting in self._cuttings], int)
        self._chances = np.cumsum(np.bincount(labels)[labels] ** -float(balance))

    def draw(self, rng: Rng) -> Scene:
        stock = self._stocks[int(rng.integers(len(self._stocks)))]
        zoom = math.exp(rng.uniform(-_ZOOM, _ZOOM))
        keeps_pieces = rng.random() < _AS_PHOTOGRAPHED or not self._cuttings
        view = self._view(stock, zoom, rng, on_piece=keeps_pieces and rng.random() < 0.75)
        ground = self._look(stock.emptied, view)
        scene = Scene(ground, np.empty((0, 4)), np.empty(0, int))
        if keeps_pieces:
            boxes = _bounds(stock.hulls @ view[:, :2].T + view[:, 2])
            seen = ((boxes[:, 2:] > 0) & (boxes[:, :2] < self._side)).all(axis=1)
            scene = Scene(self._look(stock.scene.rgb, view), boxes[seen], stock.scene.labels[seen])
        if self._cuttings:
            scene = self._crowded(scene, ground, zoom, rng)
        return Scene(_rephotographed(scene.rgb, rng), scene.boxes, scene.labels).clipped(
            _LEAST_VISIBLE
        )

    def _view(self, stock: Stock, zoom: float, rng: Rng, on_piece: bool) -> np.ndarray:
        """From the photo to the window."""
        size = np.array(stock.emptied.shape[1::-1])
        margin = np.minimum(size / 2, self._side / 4)
        middle = rng.uniform(margin, size - margin)
        if on_piece and len(stock.hulls):
            piece = stock.hulls[rng.integers(len(stock.hulls))].mean(axis=0)
            middle = piece + rng.uniform(-0.3, 0.3, 2) * self._side
        turn = _turn(rng, zoom)
        return np.column_stack([turn, self._side / 2 - turn @ middle])

    def _look(self, rgb: np.ndarray, view: np.ndarray) -> np.ndarray:
        size = self._side, self._side
        return cv2.warpAffine(rgb, _by_centres(view), size, borderValue=(GREY,) * 3)

    def _crowded(self, scene: Scene, ground: np.ndarray, zoom: float, rng: Rng) -> Scene:
        tries = int(rng.uniform(0.2, 3.5) * (self._side / self._length / zoom) ** 2)
        picks = np.searchsorted(self._chances, rng.random(tries) * self._chances[-1])
        spots = rng.uniform(0.03, 0.97, (tries, 2)) * self._side
        # Pieces on the void beyond the photo would teach that anything at its edge is one.
        spots = spots[(ground[*spots.astype(int).T[::-1]] != GREY).any(axis=1)]
        picks = picks[: len(spots)]
        closeness, shadow = rng.uniform(0.8, 1.05), rng.normal(0, 0.08 * self._length, 2)
        taken = [_circle(box) for box in scene.boxes.tolist()]
        canvas = Canvas(scene.rgb, shadow, rng.uniform(0, 0.5))
        boxes, labels = scene.boxes.tolist(), scene.labels.tolist()
        for pick, (x, y) in zip(picks.tolist(), spots.tolist(), strict=True):
            cutting = self._cuttings[pick]
            radius = zoom * sum(cutting.rgba.shape[:2]) / 5.2
            if any(math.hypot(x - u, y - v) < closeness * (radius + r) for u, v, r in taken):
                continue
            gains = _gains(rng)
            if self._on_paper:
                gains *= np.clip(
                    ground[int(y), int(x)].mean() / (cutting.ground.mean() + 1), 0.7, 1.3
                )
            turn = _turn(rng, zoom * math.exp(rng.uniform(-_PIECE_ZOOM, _PIECE_ZOOM)))
            boxes.append(canvas.paste(cutting, turn, (x, y), gains))
            labels.append(cutting.label)
            taken.append(_circle(boxes[-1]))
        return Scene(canvas.rgb, np.reshape(boxes, (-1, 4)), np.array(labels, int))


class Canvas:
    def __init__(self, rgb: np.ndarray, shadow: np.ndarray, darkness: float) -> None:
        """`shadow` is how far, across and down, a piece's shadow lies from it."""
        self.rgb, self._darkness = rgb, darkness
        self._cast = np.column_stack([np.eye(2), shadow])
        self._margin = np.abs(shadow).max() + 4

    def paste(
        self, cutting: Cutting, turn: np.ndarray, at: tuple[float, float], gains: np.ndarray
    ) -> list[float]:
        """Returns the piece's box."""
        box = _bounds(cutting.hull @ turn.T + at)
        low = np.maximum(box[:2] - self._margin, 0).astype(int)
        high = (box[2:] + self._margin).astype(int)
        under = self.rgb[low[1] : high[1], low[0] : high[0]]
        size, middle = under.shape[1::-1], np.divide(cutting.rgba.shape[1::-1], 2)
        onto = np.column_stack([turn, at - low - turn @ middle])
        rgba = cv2.warpAffine(cutting.rgba, _by_centres(onto), size)
        alpha = rgba[..., 3] * np.float32(1 / 255)
        shade = cv2.blur(cv2.warpAffine(alpha, self._cast, size), (7, 7))
        rest = (1 - alpha) * (1 - self._darkness * shade)
        piece = rgba[..., :3] * (alpha[..., None] * gains.astype(np.float32))
        under[:] = cv2.convertScaleAbs(piece + under * rest[..., None])
        return box.tolist()


def _turn(rng: Rng, zoom: float) -> np.ndarray:
    """Any rotation, mirrored half the time."""
    angle, mirror = rng.uniform(0, 2 * math.pi), 1 if rng.random() < 0.5 else -1
    cos, sin = zoom * math.cos(angle), zoom * math.sin(angle)
    return np.array([[cos * mirror, -sin], [sin * mirror, cos]])


def _by_centres(affine: np.ndarray) -> np.ndarray:
    """A map between pixel edges as OpenCV wants it, between pixel centres."""
    moved = affine.copy()
    moved[:, 2] += (affine[:, 0] + affine[:, 1]) / 2 - 0.5
    return moved


def _bounds(points: np.ndarray) -> np.ndarray:
    return np.concatenate([points.min(axis=-2), points.max(axis=-2)], axis=-1)


def _circle(box: Sequence[float]) -> tuple[float, float, float]:
    x0, y0, x1, y1 = box
    return (x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0 + y1 - y0) / 4


def _gains(rng: Rng) -> np.ndarray:
    return np.exp(rng.normal(0, 0.08) + rng.normal(0, 0.015, 3))


def _rephotographed(rgb: np.ndarray, rng: Rng) -> np.ndarray:
    """Another day's exposure, haze and focus. Hue tells the classes apart, so it hardly moves."""
    softness = rng.uniform(-1.0, 0.6)
    rgb = cv2.addWeighted(rgb, 1 - softness, cv2.GaussianBlur(rgb, (3, 3), 0), softness, 0)
    gains = _gains(rng)
    haze = rng.uniform(-0.05, 0.06)
    levels = (haze + (1 - haze) * _LEVELS ** math.exp(rng.normal(0, 0.1))) * gains
    return cv2.LUT(rgb, (255 * levels).round().clip(0, 255).astype(np.uint8)[None])

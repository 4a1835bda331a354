"""Restoring the points that a traced outline rounds off: a star anise's length is all in them."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..imaging.photos import PhotoFile

_LEAST_SIDE = 48  # pixels across a piece
_MOST_SOLID = 0.85  # of its convex hull; a rounder outline is right as it is
_ANGLES = np.linspace(0, 2 * np.pi, 20, endpoint=False)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)], np.float32).T
# Along and across each probe, in shares of the distance from the piece's middle.
_ALONG = np.linspace(-0.04, 0.12, 17, dtype=np.float32)
_ACROSS = np.array([-0.015, 0, 0.015], np.float32)
_INNER_STEPS = 3
_LEAST_CONTRAST = 40
_EDGE_LEVEL = 0.5


def with_tips(photo: PhotoFile, outlines: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The outlines, with the points of starry ones moved out to where the piece's colour ends."""
    sharpened = list(outlines)
    starry = [
        number
        for number, outline in enumerate(outlines)
        if cv2.contourArea(outline) < _MOST_SOLID * cv2.contourArea(cv2.convexHull(outline))
    ]
    if not starry:
        return sharpened
    outermost = {n: (_DIRECTIONS @ outlines[n].T).argmax(axis=1) for n in starry}
    points = np.array([outlines[n][rows] for n, rows in outermost.items()])
    outward = points - points.mean(axis=1, keepdims=True)
    rgb = photo.decode(_LEAST_SIDE / max(float(np.median(np.ptp(points, axis=1))), 1))
    zoom = rgb.shape[1] / photo.width
    moved = points + outward * _reach(_probes(rgb, points * zoom, outward * zoom))[..., None]
    for (number, rows), tips in zip(outermost.items(), moved, strict=True):
        sharpened[number] = outlines[number].copy()
        sharpened[number][rows] = tips
    return sharpened


def _probes(rgb: np.ndarray, points: np.ndarray, outward: np.ndarray) -> np.ndarray:
    """Colours by piece, point, step across, step along and channel."""
    (x, y), (dx, dy) = (np.moveaxis(part, 2, 0)[..., None, None] for part in (points, outward))
    height, width = rgb.shape[:2]
    columns = (x + dx * _ALONG - dy * _ACROSS[:, None]).astype(np.int32).clip(0, width - 1)
    rows = (y + dy * _ALONG + dx * _ACROSS[:, None]).astype(np.int32).clip(0, height - 1)
    return rgb.reshape(-1, 3).take(rows * width + columns, axis=0).astype(np.float32)


def _reach(probes: np.ndarray) -> np.ndarray:
    """How far out each point belongs. It stays where no plain ground lies beyond it."""
    ground = probes[:, :, 1, -1]
    piece = probes[:, :, 1, :_INNER_STEPS].mean(axis=2) - ground
    contrast = np.square(piece).sum(axis=2)
    along = probes.reshape(*piece.shape[:2], -1, 3) @ piece[..., None]
    along = along.reshape(probes.shape[:4]).max(axis=2) - (ground * piece).sum(
        axis=2, keepdims=True
    )
    within = along > _EDGE_LEVEL * contrast[..., None]
    edge = _ALONG[(~within[..., _INNER_STEPS:]).argmax(axis=2) + _INNER_STEPS]
    edge -= (_ALONG[1] - _ALONG[0]) / 2
    return np.where(contrast > _LEAST_CONTRAST**2, edge.clip(0), 0)

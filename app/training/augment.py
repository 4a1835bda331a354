"""Augmenting a whole batch at once, on the device that trains.

Pictures are float N×3×S×S from 0 to 1. Nothing here waits for a GPU.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

from ..runs.recipes import Augmentation


def augment(pictures: Tensor, how: Augmentation, ground: float | None = None) -> Tensor:
    """`ground` is the level of a masked crop's blank ground, which changes of light leave alone."""
    level = ground or 0.0
    pictures = _warp(pictures.contiguous() - level, how)
    if ground is None:
        pictures = _relight(pictures, torch.ones_like(pictures[:, :1]), how)
    else:
        piece = (pictures.abs().amax(1, keepdim=True) * 128).clamp(max=1)
        pictures = torch.lerp(
            _stray_ground(piece, level, how.ground), _relight(pictures + level, piece, how), piece
        )
    if how.blur:
        softened = _smooth(pictures)
        pictures = torch.lerp(pictures, softened, _uniform(pictures, -how.blur / 2, how.blur))
    if how.erase:
        pictures = pictures * ~_rectangles(pictures, how.erase)
    return pictures.clamp(0, 1)


def _uniform(like: Tensor, low: float, high: float, channels: int = 1) -> Tensor:
    """One draw for each picture, shaped to broadcast over it."""
    return low + (high - low) * torch.rand(len(like), channels, 1, 1, device=like.device)


def _smooth(pictures: Tensor) -> Tensor:
    padded = functional.pad(pictures, (1, 1, 1, 1), mode="replicate")
    rows = padded[:, :, :-2] + 2 * padded[:, :, 1:-1] + padded[:, :, 2:]
    return (rows[..., :-2] + 2 * rows[..., 1:-1] + rows[..., 2:]) / 16


def _warp(pictures: Tensor, how: Augmentation) -> Tensor:
    def draw(low: float, high: float) -> Tensor:
        return _uniform(pictures, low, high).flatten()

    turn, mirror, scale, move = _chosen_operations(pictures, how.one_or_two)
    area, aspect = draw(*how.area), draw(*map(math.log, how.aspect)).exp()
    zoom = 1 + scale * (draw(*how.zoom) - 1)
    spans, centres = [], []
    for side in ((area * aspect).sqrt().clamp(max=1), (area / aspect).sqrt().clamp(max=1)):
        spans.append(side / zoom * (1 - 2 * mirror * (draw(0, 1) < 0.5)))
        centres.append((1 - side) * draw(-1, 1) + move * draw(-2 * how.shift, 2 * how.shift))
    angle = (turn * draw(-how.rotation, how.rotation)).deg2rad()
    lean = draw(-how.shear, how.shear).deg2rad().tan()
    cos, sin = angle.cos(), angle.sin()
    across = [spans[0] * cos, spans[0] * (cos * lean - sin), centres[0]]
    down = [spans[1] * sin, spans[1] * (sin * lean + cos), centres[1]]
    matrices = torch.stack([*across, *down], dim=1).view(-1, 2, 3)
    grid = functional.affine_grid(matrices, list(pictures.shape), align_corners=False)
    mode = "bicubic" if how.bicubic else "bilinear"
    return functional.grid_sample(pictures, grid, mode, align_corners=False)


def _chosen_operations(pictures: Tensor, one_or_two: bool) -> tuple[Tensor, ...]:
    """For rotation, mirroring, zoom and shift: 1 where a picture gets it, else 0."""
    ranks = torch.rand(4, len(pictures), device=pictures.device)
    if not one_or_two:
        return torch.ones_like(ranks).unbind()
    return (ranks.argsort(0) < _uniform(pictures, 0, 2).flatten()).float().unbind()


def _relight(pictures: Tensor, piece: Tensor, how: Augmentation) -> Tensor:
    def factor(limit: float, channels: int = 1) -> Tensor:
        return _uniform(pictures, 1 - limit, 1 + limit, channels)

    pictures = pictures * (factor(how.brightness) * factor(how.tint, 3))
    grey = pictures.mean(1, keepdim=True)
    mean = (grey * piece).sum((2, 3), keepdim=True) / (piece.sum((2, 3), keepdim=True) + 1e-6)
    pictures = torch.lerp(grey, pictures, factor(how.saturation))
    pictures = torch.lerp(mean, pictures, factor(how.contrast))
    if how.noise:
        pictures = pictures + torch.randn_like(grey) * _uniform(pictures, 0, how.noise)
    return pictures


def _stray_ground(piece: Tensor, level: float, chance: float) -> Tensor:
    """The blank ground, with a rim of some other colour round some of the pieces."""
    colour = _uniform(piece, 0, 1) + _uniform(piece, -0.2, 0.2, 3)
    rim = (_smooth(piece) * _uniform(piece, 0, 8)).clamp(max=1)
    return level + (colour - level) * rim * (_uniform(piece, 0, 1) < chance)


def _rectangles(pictures: Tensor, chance: float) -> Tensor:
    area, aspect = _uniform(pictures, 0.02, 0.2), _uniform(pictures, -1.2, 1.2).exp()
    along = torch.linspace(0, 1, pictures.shape[2], device=pictures.device)
    inside = _uniform(pictures, 0, 1) < chance
    for side, axis in (((area * aspect).sqrt(), along), ((area / aspect).sqrt(), along[:, None])):
        start = _uniform(pictures, 0, 1) * (1 - side)
        inside = inside & (axis >= start) & (axis < start + side)
    return inside

"""How a batch of lessons is varied, and how the finder's networks are marked on it."""

import random

import torch
from torch import Tensor
from torch.nn import functional

from ..inference.finder_maps import CENTRE, COVER, CROP_SIDE, EXTENT, GIRTH, OFFSET, VOID
from .finder_scenes import BOX_WEIGHT, OUTSIDE, SIDE, WEIGHT


def recolour(rgb: Tensor, labels: Tensor) -> Tensor:
    """8-bit NHWC scenes as float NCHW, each as another camera might have seen it."""
    count, device = len(rgb), rgb.device

    def draw(low: float, high: float, chance: float = 1, otherwise: float = 0) -> Tensor:
        value, luck = torch.rand(2, count, 1, 1, 1, device=device)
        return torch.where(luck < chance, low + (high - low) * value, otherwise)

    x = rgb.permute(0, 3, 1, 2).float() / 255
    x = torch.where(draw(1, 1, 0.2) > 0, x[:, random.sample(range(3), 3)], x)
    grey = x.mean(dim=1, keepdim=True)
    x = torch.lerp(grey, x, draw(0.5, 1.35) * draw(0, 0, 0.07, otherwise=1))
    x = x * (1 + 0.04 * torch.randn(count, 3, 1, 1, device=device))
    x = torch.lerp(
        x, functional.avg_pool2d(x, 3, 1, 1, count_include_pad=False), draw(-1.5, 1, 0.5)
    )
    # Phones raise local contrast, which leaves halos round pieces.
    surround = functional.interpolate(functional.avg_pool2d(x, 8), scale_factor=8, mode="bilinear")
    x = torch.lerp(x, surround, draw(-0.6, 0, 0.25))
    x = x.clamp(1e-4, 1) ** draw(-0.45, 0.45, 0.7).exp()
    haze = draw(-0.08, 0.25, 0.4)
    x = (haze + (1 - haze) * x) * draw(0.4, 1.25, 0.4, otherwise=1)
    x = x + torch.randn_like(x) * draw(0, 0.02, 0.3)
    return torch.where(labels[:, None] == OUTSIDE, VOID, (x * 255).clamp(0, 255))


def turn(pixels: Tensor, maps: Tensor) -> tuple[Tensor, Tensor]:
    """One of the square's eight symmetries. `maps` are the finder's targets, or masks."""
    has_boxes = maps.shape[1] > 1
    for axis, dimension in enumerate((3, 2)):
        if random.random() < 0.5:
            pixels, maps = pixels.flip(dimension), maps.flip(dimension)
            if has_boxes:
                maps[:, OFFSET.start + axis] *= -1
    if random.random() < 0.5:
        pixels, maps = pixels.transpose(2, 3), maps.transpose(2, 3).clone()
        for pair in (OFFSET, EXTENT) if has_boxes else ():
            maps[:, pair] = maps[:, pair].flip(1)
    return pixels.contiguous(memory_format=torch.channels_last), maps


def cut_crops(pixels: Tensor, labels: Tensor, crops: Tensor) -> tuple[Tensor, Tensor]:
    """Each window's pixels, and how much of each of them its piece covers."""

    def sample(source: Tensor, side: int, mode: str) -> Tensor:
        steps = (torch.arange(side, device=crops.device) + 0.5) / side
        x0, y0, x1, y1 = (crops[..., :4, None, None] * (2 / SIDE) - 1).unbind(2)
        x, y = torch.broadcast_tensors(x0 + (x1 - x0) * steps, y0 + (y1 - y0) * steps[:, None])
        grid = torch.stack([x, y], dim=-1).flatten(1, 2)
        strip = functional.grid_sample(source, grid, mode, "border", align_corners=False)
        return strip.unflatten(2, (-1, side)).transpose(1, 2).flatten(0, 1)

    owners = crops[..., 4].reshape(-1, 1, 1, 1)
    masks = (sample(labels[:, None].float(), 2 * CROP_SIDE, "nearest") == owners) & (owners > 0)
    return sample(pixels, CROP_SIDE, "bilinear"), functional.avg_pool2d(masks.float(), 2)


def finder_losses(given: Tensor, wanted: Tensor) -> dict[str, Tensor]:
    def entropy(channel: int) -> Tensor:
        return functional.binary_cross_entropy_with_logits(
            given[:, channel], wanted[:, channel], reduction="none"
        )

    # Quality focal loss (Li et al. 2020): cells that are already right fade out.
    centre = entropy(CENTRE) * (given[:, CENTRE].sigmoid() - wanted[:, CENTRE]) ** 2
    pieces = wanted[:, BOX_WEIGHT].sum() + 1
    error = (given - wanted[:, : given.shape[1]]).abs()
    box = 2 * error[:, OFFSET].sum(dim=1) + error[:, EXTENT].sum(dim=1)
    return {
        "centre": 2 * (centre * wanted[:, WEIGHT]).sum() / pieces,
        "box": (box * wanted[:, BOX_WEIGHT]).sum() / pieces,
        "cover": 2 * entropy(COVER).mean(),
        "girth": 0.7 * (error[:, GIRTH] * wanted[:, COVER]).sum() / (wanted[:, COVER].sum() + 1),
    }


def outline_loss(given: Tensor, masks: Tensor) -> Tensor:
    used = masks.amax(dim=(1, 2, 3)) > 0
    entropy = functional.binary_cross_entropy_with_logits(given, masks, reduction="none")
    # Tips, stalks and notches are few pixels, but lengths are measured between them.
    entropy = entropy * (1 + 8 * (masks - functional.avg_pool2d(masks, 7, 1, 3)) ** 2)
    return (entropy.mean(dim=(1, 2, 3)) * used).sum() / (used.sum() + 1)

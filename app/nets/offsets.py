"""Boxes as offsets from other boxes, which is how SSD and Faster R-CNN give them."""

from torch import Tensor
from torchvision.models.detection._utils import BoxCoder

_CODER = BoxCoder(weights=(10, 10, 5, 5))


def moved(boxes: Tensor, offsets: Tensor) -> Tensor:
    """`offsets` may have a batch axis that `boxes` lack."""
    starts = boxes.expand_as(offsets).reshape(-1, 4)
    return _CODER.decode_single(offsets.reshape(-1, 4), starts).reshape(offsets.shape)


def offsets_to(targets: Tensor, boxes: Tensor) -> Tensor:
    return _CODER.encode_single(targets, boxes)

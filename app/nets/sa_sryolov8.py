"""SA-SRYOLOv8's two networks. They are trained one after the other, and share no weights."""

from typing import Any

from torch import nn

from . import yolov8
from .srgan import Generator


def build(classes: int, size: int, **switches: Any) -> nn.ModuleDict:
    detector = yolov8.build(classes, size, **switches)
    return nn.ModuleDict({"detector": detector, "generator": Generator()})

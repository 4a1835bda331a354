"""YOLOX-s (Ge et al., 2021): YOLOv5s's body, with separate towers for boxes and classes."""

from torch import nn

from .anchored_yolo import AnchoredYolo, predictor
from .yolo_blocks import Branches, conv, full_conv
from .yolov5 import WIDTHS, body

_WIDTH = 128


def _towers(width_in: int, classes: int) -> nn.Module:
    towers = [
        nn.Sequential(full_conv(_WIDTH, _WIDTH), full_conv(_WIDTH, _WIDTH), last)
        for last in (predictor(_WIDTH, classes=0, anchors=1), nn.Conv2d(_WIDTH, classes, 1))
    ]
    return nn.Sequential(conv(width_in, _WIDTH), Branches(*towers))


def build(classes: int, size: int) -> AnchoredYolo:
    return AnchoredYolo("x", classes, *body(), [_towers(width, classes) for width in WIDTHS])

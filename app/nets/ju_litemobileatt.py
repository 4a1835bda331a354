"""Ju-LiteMobileAtt (PLoS One 20(12): e0337898, 2025): MobileNetV2 with attention."""

from typing import Literal

from torch import Tensor, nn

from .blocks import (
    Activation,
    Residual,
    SqueezeExcitation,
    conv_bn,
    depthwise_conv,
    global_average,
)

# Expansion, width, blocks and first stride of each stage.
STAGES = (
    (1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2),
    (6, 96, 3, 1), (6, 160, 3, 2), (6, 320, 1, 1),
)  # fmt: skip
STEM_WIDTH, LAST_WIDTH = 32, 1280

Position = Literal["none", "a", "b"]
Tail = Literal["plain", "efficient", "cascaded"]


class CoordAtt(nn.Module):
    """A channel gate, then a spatial gate. Not the Coordinate Attention of RJ-TinyViT."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.channel_gate = SqueezeExcitation(width, max(8, width // 16), bias=True)
        self.spatial = depthwise_conv(width)
        nn.init.zeros_(self.spatial.weight)

    def mask(self, gated: Tensor) -> Tensor:
        return self.spatial(gated).mean(1, keepdim=True).sigmoid()

    def forward(self, x: Tensor) -> Tensor:
        gated = self.channel_gate(x)
        return x + self.mask(gated) * gated


def efficient_rcam(width: int) -> nn.Sequential:
    squeezed = width // 4
    branch = Residual(
        conv_bn(width, width, 3, depthwise=True, activation=nn.Hardswish),
        conv_bn(width, squeezed, activation=nn.Hardswish),
        CoordAtt(squeezed),
        conv_bn(squeezed, width),
    )
    return nn.Sequential(branch, nn.Hardswish())


def cascaded_rcam(width: int) -> nn.Sequential:
    halve = conv_bn(width, width // 2, activation=nn.Hardswish)
    return nn.Sequential(Residual(efficient_rcam(width)), halve)


def _relu6() -> nn.Module:
    return nn.ReLU6(inplace=True)


def _inverted_residual(
    width_in: int, width_out: int, expansion: int, stride: int, attend: bool
) -> nn.Module:
    hidden = width_in * expansion
    layers: list[nn.Module] = []
    if expansion > 1:
        layers.append(conv_bn(width_in, hidden, activation=_relu6))
    layers.append(conv_bn(hidden, hidden, 3, stride=stride, depthwise=True, activation=_relu6))
    if attend:
        layers.append(CoordAtt(hidden))
    layers.append(conv_bn(hidden, width_out))
    return (Residual if stride == 1 and width_in == width_out else nn.Sequential)(*layers)


def _stages(position: Position) -> list[nn.Module]:
    layers, width_in = [], STEM_WIDTH
    for stage, (expansion, width, blocks, first_stride) in enumerate(STAGES):
        for stride in [first_stride] + [1] * (blocks - 1):
            layers.append(_inverted_residual(width_in, width, expansion, stride, position == "b"))
            width_in = width
        if position == "a" and stage > 0:
            layers.append(CoordAtt(width))
    return layers


def build(
    classes: int, size: int, *, position: Position = "a", tail: Tail = "cascaded"
) -> nn.Module:
    outer: Activation = nn.ReLU6 if tail == "plain" else nn.Hardswish
    layers: list[nn.Module] = [conv_bn(3, STEM_WIDTH, 3, stride=2, activation=outer)]
    if position == "b":
        layers.append(CoordAtt(STEM_WIDTH))
    layers += _stages(position)
    width = STAGES[-1][1]
    if tail == "efficient":
        layers.append(efficient_rcam(width))
    elif tail == "cascaded":
        layers.append(cascaded_rcam(width))
        width //= 2
    layers.append(conv_bn(width, LAST_WIDTH, activation=outer))
    if position == "b":
        layers.append(CoordAtt(LAST_WIDTH))
    return nn.Sequential(*layers, global_average(), nn.Dropout(0.2), nn.Linear(LAST_WIDTH, classes))

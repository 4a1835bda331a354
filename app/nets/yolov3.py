"""YOLOv3 (Redmon and Farhadi, 2018), on timm's Darknet-53."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from torch import nn

from .anchored_yolo import AnchoredYolo, predictor
from .backbones import darknet
from .blocks import Activation
from .yolo_blocks import conv, full_conv
from .yolo_neck import Neck

_LEAKY = partial(nn.LeakyReLU, 0.1, inplace=True)


@dataclass(frozen=True)
class Layers:
    """What the necks and heads of v3 and v4 are made of."""

    conv3: Callable[..., nn.Module] = full_conv
    activation: Activation = _LEAKY

    def narrow(self, width_in: int, width: int) -> nn.Module:
        return conv(width_in, width, activation=self.activation)

    def widen(self, width: int, stride: int = 1) -> nn.Module:
        return self.conv3(width, 2 * width, stride, self.activation)

    def stack(self, width_in: int, width: int, depth: int = 5) -> nn.Module:
        """1×1 at the width and 3×3 at twice the width, by turns."""
        layers = [self.narrow(width_in, width)]
        while len(layers) < depth:
            layers += [self.widen(width), self.narrow(2 * width, width)]
        return nn.Sequential(*layers)

    def halvers(self) -> list[nn.Module]:
        return [self.narrow(512, 256), self.narrow(256, 128)]

    def head(self, classes: int) -> list[nn.Module]:
        return [nn.Sequential(self.widen(w), predictor(2 * w, classes)) for w in (128, 256, 512)]


def build(classes: int, size: int) -> AnchoredYolo:
    layers = Layers()
    neck = Neck(
        laterals=[layers.stack(1024, 512), nn.Identity(), nn.Identity()],
        halvers=layers.halvers(),
        top_down=[layers.stack(256 + 512, 256), layers.stack(128 + 256, 128)],
    )
    return AnchoredYolo("v3", classes, darknet("darknet53"), neck, layers.head(classes))

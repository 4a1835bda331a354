"""YOLOv5s, in the form that begins with space-to-depth."""

from torch import nn

from .anchored_yolo import AnchoredYolo, predictor
from .blocks import Residual
from .detector import Taps
from .yolo_blocks import Branches, conv, full_conv, sppf
from .yolo_neck import Neck

WIDTHS = (128, 256, 512)


def c3(width_in: int, width: int, units: int = 1, *, residual: bool = False) -> nn.Module:
    """Two half-width branches, of which one runs through a chain of units."""
    half, unit = width // 2, Residual if residual else nn.Sequential
    chain = [unit(conv(half, half), full_conv(half, half)) for _ in range(units)]
    halves = Branches(nn.Sequential(conv(width_in, half), *chain), conv(width_in, half))
    return nn.Sequential(halves, conv(width, width))


def body() -> tuple[Taps, Neck]:
    stem = nn.Sequential(nn.PixelUnshuffle(2), full_conv(12, 32))
    stages = [
        nn.Sequential(full_conv(width // 2, width, 2), c3(width, width, units, residual=True))
        for width, units in ((64, 1), (128, 3), (256, 3))
    ]
    last = nn.Sequential(full_conv(256, 512, 2), sppf(512), c3(512, 512))
    return Taps([stem, *stages, last]), Neck(
        halvers=[conv(512, 256), conv(256, 128)],
        top_down=[c3(512, 256), c3(256, 128)],
        reducers=[full_conv(width, width, 2) for width in (128, 256)],
        bottom_up=[c3(256, 256), c3(512, 512)],
        joins_halved=True,
    )


def build(classes: int, size: int) -> AnchoredYolo:
    return AnchoredYolo("v5", classes, *body(), [predictor(width, classes) for width in WIDTHS])

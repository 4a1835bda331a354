"""YOLOv8, and the SA-SRYOLOv8 paper's Imp-YOLOv8, which makes backbone convolutions separable."""

from functools import partial
from typing import Any, Literal

from torch import Tensor, nn

from .detect_head import Cells, DistributionHead
from .detector import DetectorNetwork, Taps
from .yolo_blocks import C2f, full_conv, separable_conv, sppf
from .yolo_neck import STRIDES, Neck

# Widths of the stem and stages, units in each stage, units in each block of the neck.
SCALES = {
    "n": ((16, 32, 64, 128, 256), (1, 2, 2, 1), 1),
    "s": ((32, 64, 128, 256, 512), (1, 2, 2, 1), 1),
    "m": ((48, 96, 192, 384, 576), (2, 4, 4, 2), 2),
    "l": ((64, 128, 256, 512, 512), (3, 6, 6, 3), 3),
}


class YoloV8(DetectorNetwork):
    def __init__(
        self,
        classes: int,
        scale: str = "n",
        separable: Literal["none", "downsamplers", "backbone"] = "none",
    ) -> None:
        super().__init__(classes, len(STRIDES))
        widths, depths, neck_units = SCALES[scale]
        down = full_conv if separable == "none" else separable_conv
        inner = separable_conv if separable == "backbone" else full_conv
        stages = [
            nn.Sequential(down(before, width, 2), C2f(width, width, n, residual=True, conv3=inner))
            for before, width, n in zip(widths, widths[1:], depths, strict=False)
        ]
        stages[-1].append(sppf(widths[-1]))
        self.backbone = Taps([full_conv(3, widths[0], 2), *stages])
        (p3, p4, p5), block = widths[2:], partial(C2f, units=neck_units, residual=False)
        self.neck = Neck(
            top_down=[block(p5 + p4, p4), block(p4 + p3, p3)],
            reducers=[full_conv(width, width, 2) for width in (p3, p4)],
            bottom_up=[block(p3 + p4, p4), block(p4 + p5, p5)],
        )
        self.head = DistributionHead(widths[2:], STRIDES, classes)

    def forward(self, x: Tensor) -> Cells:
        return self.head(self.neck(self.backbone(x), self.levels))

    def expect(self, length: float, share: float) -> None:
        self.head.expect(length, share)


def build(classes: int, size: int, **switches: Any) -> YoloV8:
    return YoloV8(classes, **switches)

"""YOLOv8, and the SA-SRYOLOv8 paper's Imp-YOLOv8, which makes backbone convolutions separable."""

from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from .detect_head import Cells, DistributionHead
from .yolo_blocks import SPPF, C2f, full_conv, separable_conv

STRIDES = (8, 16, 32)
# Widths of the stem and stages, units in each stage, units in each block of the neck.
SCALES = {
    "n": ((16, 32, 64, 128, 256), (1, 2, 2, 1), 1),
    "s": ((32, 64, 128, 256, 512), (1, 2, 2, 1), 1),
    "m": ((48, 96, 192, 384, 576), (2, 4, 4, 2), 2),
    "l": ((64, 128, 256, 512, 512), (3, 6, 6, 3), 3),
}


class Pan(nn.Module):
    """Top-down, then bottom-up. Only the first `levels` outputs are worked out."""

    def __init__(self, p3: int, p4: int, p5: int, units: int) -> None:
        super().__init__()
        self.to_t4 = C2f(p5 + p4, p4, units, residual=False)
        self.to_o3 = C2f(p4 + p3, p3, units, residual=False)
        self.reducers = nn.ModuleList(full_conv(width, width, 2) for width in (p3, p4))
        self.joiners = nn.ModuleList(
            C2f(finer + width, width, units, residual=False)
            for finer, width in ((p3, p4), (p4, p5))
        )

    def forward(self, p3: Tensor, p4: Tensor, p5: Tensor, levels: int) -> list[Tensor]:
        t4 = self.to_t4(torch.cat([_doubled(p5), p4], dim=1))
        outputs = [self.to_o3(torch.cat([_doubled(t4), p3], dim=1))]
        for step, lateral in enumerate((t4, p5)[: levels - 1]):
            reduced = self.reducers[step](outputs[-1])
            outputs.append(self.joiners[step](torch.cat([reduced, lateral], dim=1)))
        return outputs


class YoloV8(nn.Module):
    """Takes RGB from 0 to 1, with sides that divide by 32."""

    def __init__(
        self,
        classes: int,
        scale: str = "n",
        separable: Literal["none", "downsamplers", "backbone"] = "none",
    ) -> None:
        super().__init__()
        widths, depths, neck_units = SCALES[scale]
        down = full_conv if separable == "none" else separable_conv
        inner = separable_conv if separable == "backbone" else full_conv
        stages = [
            nn.Sequential(down(before, width, 2), C2f(width, width, n, residual=True, conv3=inner))
            for before, width, n in zip(widths, widths[1:], depths, strict=False)
        ]
        stages[-1].append(SPPF(widths[-1]))
        self.backbone = nn.ModuleList([full_conv(3, widths[0], 2), *stages])
        self.neck = Pan(widths[2], widths[3], widths[4], neck_units)
        self.head = DistributionHead(widths[2:], STRIDES, classes)
        self.classes = classes
        self.levels = len(STRIDES)
        """How many outputs are in use, from the finest. Small pieces need only the first."""

    def forward(self, x: Tensor) -> Cells:
        maps = []
        for stage in self.backbone:
            x = stage(x)
            maps.append(x)
        return self.head(self.neck(*maps[2:], self.levels))


def build(classes: int, size: int, **switches: Any) -> YoloV8:
    return YoloV8(classes, **switches)


def _doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0, mode="nearest")

"""The neck of every YOLO: a pyramid from the top down, and in most a path back up."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

STRIDES = (8, 16, 32)


class Neck(nn.Module):
    def __init__(
        self,
        *,
        laterals: Sequence[nn.Module] = (nn.Identity(),) * 3,
        halvers: Sequence[nn.Module] = (nn.Identity(),) * 2,
        top_down: Sequence[nn.Module],
        reducers: Sequence[nn.Module] = (),
        bottom_up: Sequence[nn.Module] = (),
        joins_halved: bool = False,
    ) -> None:
        """Each list is in the order of its use, so `laterals` start with the coarsest map's.

        With `joins_halved`, the path back up meets each map after its halver, not before.
        """
        super().__init__()
        self.laterals, self.halvers = nn.ModuleList(laterals), nn.ModuleList(halvers)
        self.top_down = nn.ModuleList(top_down)
        self.reducers, self.bottom_up = nn.ModuleList(reducers), nn.ModuleList(bottom_up)
        self._joins_halved = joins_halved

    def forward(self, maps: Sequence[Tensor], levels: int) -> list[Tensor]:
        """Maps come and go finest first. Only the first `levels` outputs are worked out."""
        x, *finer = (layer(one) for layer, one in zip(self.laterals, maps[::-1], strict=True))
        passed: list[Tensor] = []
        for halver, block, lateral in zip(self.halvers, self.top_down, finer, strict=True):
            halved = halver(x)
            passed.insert(0, halved if self._joins_halved else x)
            doubled = functional.interpolate(halved, scale_factor=2.0, mode="nearest")
            x = block(torch.cat([doubled, lateral], dim=1))
        outputs = [x, *passed][:levels]
        for step, block in enumerate(self.bottom_up[: levels - 1]):
            reduced = self.reducers[step](outputs[step])
            outputs[step + 1] = block(torch.cat([reduced, passed[step]], dim=1))
        return outputs

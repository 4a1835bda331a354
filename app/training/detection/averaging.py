"""A network with the running average of its weights, which is what is validated and kept."""

import copy
import math
from typing import Generic, TypeVar

import torch
from torch import Tensor, nn

Network = TypeVar("Network", bound=nn.Module)


class Averaged(nn.Module, Generic[Network]):
    updates: Tensor

    def __init__(self, live: Network, decay: float, ramp: float) -> None:
        """The decay rises towards `decay`, most of the way within `ramp` updates."""
        super().__init__()
        self.live: Network = live
        self.average: Network = copy.deepcopy(live).requires_grad_(False)
        self.register_buffer("updates", torch.zeros((), dtype=torch.long))
        self._decay, self._ramp = decay, ramp

    @torch.no_grad()
    def update(self) -> None:
        self.updates += 1
        decay = self._decay * (1 - math.exp(-int(self.updates) / self._ramp))
        torch._foreach_lerp_(_floats(self.average), _floats(self.live), 1 - decay)


def _floats(network: nn.Module) -> list[Tensor]:
    """Weights and norm statistics."""
    return [*network.parameters(), *(b for b in network.buffers() if b.is_floating_point())]

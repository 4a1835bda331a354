"""TransNeXt-Micro (Shi, 2024), one of RJ-TinyViT's baselines. Maps are channels-last inside."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import Permute

from .blocks import Residual, depthwise_conv, global_average, with_quiet_linears

# Width, depth, the gate's ratio, and by how much the far view is pooled. Unpooled, it is the only.
STAGES = ((48, 2, 8, 8), (96, 2, 8, 4), (192, 15, 4, 2), (384, 2, 4, 1))
HEAD_SIZE, NEIGHBOURS = 24, 9
_FIRST_SHARPNESS = 1 / 0.24


class OnMap(nn.Sequential):
    """Layers that want channels first."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


class PositionBias(nn.Module):
    """From each cell to each pooled cell. The MLP sees each distinct offset once."""

    offsets: Tensor
    places: Tensor

    def __init__(self, heads: int, side: int, pooling: int) -> None:
        super().__init__()
        starts = np.arange(0, side, pooling)
        centres = (starts + np.minimum(starts + pooling, side) - 1) / 2
        apart, index = np.unique(np.arange(side)[:, None] - centres, return_inverse=True)
        apart = np.sign(apart) * np.log1p(np.abs(8 * apart / max(side - 1, 1))) / math.log(8)
        offsets = np.stack(np.meshgrid(apart, apart, indexing="ij"), axis=2).reshape(-1, 2)
        places = index[:, None, :, None] * len(apart) + index[None, :, None, :]
        self.register_buffer("offsets", torch.tensor(offsets).float(), persistent=False)
        self.register_buffer("places", torch.tensor(places).view(side**2, -1), persistent=False)
        self.mlp = nn.Sequential(nn.Linear(2, 512), nn.ReLU(), nn.Linear(512, heads))

    def forward(self) -> Tensor:
        return self.mlp(self.offsets)[self.places].permute(2, 0, 1)


class GlobalAttention(nn.Module):
    def __init__(self, width: int, side: int, pooling: int = 1) -> None:
        super().__init__()
        self.heads = heads = width // HEAD_SIZE
        self.query, self.key_value = nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.query_shift = nn.Parameter(0.02 * torch.randn(heads, 1, HEAD_SIZE))
        start = math.log(math.expm1(_FIRST_SHARPNESS))
        self.sharpness = nn.Parameter(torch.full((heads, 1, 1), start))
        self.bias = PositionBias(heads, side, pooling)
        self.project = nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        query = functional.normalize(self._by_head(self.query(x)), dim=3)
        return self.project(self._mix(x, query).transpose(1, 2).flatten(2)).reshape_as(x)

    def _mix(self, x: Tensor, query: Tensor) -> Tensor:
        keys, values = self._keys_and_values(x)
        sharp = self._sharpened(query) * math.log(int(keys.shape[2]))
        return (sharp @ keys.transpose(2, 3) + self.bias()).softmax(dim=3) @ values

    def _sharpened(self, query: Tensor) -> Tensor:
        return (query + self.query_shift) * functional.softplus(self.sharpness)

    def _keys_and_values(self, x: Tensor) -> tuple[Tensor, Tensor]:
        keys, values = self._by_head(self.key_value(x)).split(self.heads, dim=1)
        return functional.normalize(keys, dim=3), values

    def _by_head(self, x: Tensor) -> Tensor:
        rows, columns, width = map(int, x.shape[1:])
        return x.reshape(-1, rows * columns, width // HEAD_SIZE, HEAD_SIZE).transpose(1, 2)


class AggregatedAttention(GlobalAttention):
    """One softmax over a cell's 3×3 neighbourhood and a pooled view of the whole map."""

    neighbours: Tensor
    on_map: Tensor

    def __init__(self, width: int, side: int, pooling: int) -> None:
        super().__init__(width, side, pooling)
        average = nn.AvgPool2d(pooling, ceil_mode=True, count_include_pad=False)
        self.pool = nn.Sequential(
            nn.Linear(width, width), nn.GELU(), OnMap(average), nn.LayerNorm(width)
        )
        self.near_bias = nn.Parameter(torch.zeros(self.heads, 1, NEIGHBOURS))
        self.near_keys = nn.Parameter(0.02 * torch.randn(self.heads, HEAD_SIZE, NEIGHBOURS))
        self.near_weights = nn.Parameter(torch.zeros(self.heads, 1, NEIGHBOURS))
        numbered = np.pad(np.arange(side**2).reshape(side, side), 1, constant_values=-1)
        around = np.lib.stride_tricks.sliding_window_view(numbered, (3, 3)).reshape(-1, NEIGHBOURS)
        self.register_buffer("neighbours", torch.tensor(around.clip(0)), persistent=False)
        self.register_buffer("on_map", torch.tensor(around >= 0), persistent=False)

    def _mix(self, x: Tensor, query: Tensor) -> Tensor:
        near_keys, near_values = (one[:, :, self.neighbours] for one in self._keys_and_values(x))
        far_keys, far_values = self._keys_and_values(self.pool(x))
        visible = self.on_map.float().sum(dim=1, keepdim=True) + int(far_keys.shape[2])
        sharp = self._sharpened(query) * visible.log()
        near = (sharp[:, :, :, None] * near_keys).sum(dim=4) + self.near_bias
        far = sharp @ far_keys.transpose(2, 3) + self.bias()
        shares = torch.cat([near.masked_fill(~self.on_map, -math.inf), far], dim=3).softmax(dim=3)
        near = (shares[..., :NEIGHBOURS] + query @ self.near_keys + self.near_weights) * self.on_map
        return (near[..., None] * near_values).sum(dim=3) + shares[..., NEIGHBOURS:] @ far_values


class ConvolutionalGate(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self._hidden, self.expand = hidden, nn.Linear(width, 2 * hidden)
        self.gate = OnMap(depthwise_conv(hidden, bias=True), nn.GELU())
        self.project = nn.Linear(hidden, width)

    def forward(self, x: Tensor) -> Tensor:
        gating, values = self.expand(x).split(self._hidden, dim=3)
        return self.project(self.gate(gating) * values)


def _block(width: int, side: int, ratio: int, pooling: int) -> nn.Module:
    attention = AggregatedAttention if pooling > 1 else GlobalAttention
    return nn.Sequential(
        Residual(nn.LayerNorm(width), attention(width, side, pooling)),
        Residual(nn.LayerNorm(width), ConvolutionalGate(width, 2 * ratio * width // 3)),
    )


def build(classes: int, size: int) -> nn.Module:
    stages: list[nn.Module] = []
    width_in, side = 3, size
    for width, depth, ratio, pooling in STAGES:
        kernel, stride = (3, 2) if stages else (7, 4)
        side = -(-side // stride)
        blocks = [_block(width, side, ratio, pooling) for _ in range(depth)]
        stages += [
            nn.Conv2d(width_in, width, kernel, stride, kernel // 2),
            Permute([0, 2, 3, 1]),
            nn.Sequential(nn.LayerNorm(width), *blocks, nn.LayerNorm(width)),
            Permute([0, 3, 1, 2]),
        ]
        width_in = width
    return with_quiet_linears(
        nn.Sequential(*stages, global_average(), nn.Linear(width_in, classes))
    )

"""LSH-CoAtNet, which names the cultivar of a dried goji berry, and its CoAtNet baseline."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .blocks import (
    Residual,
    SqueezeExcitation,
    biased_attention,
    conv_bn,
    depthwise_conv,
    global_average,
    mlp,
    split_heads,
)

WIDTHS = (64, 96, 192, 384, 768)
DEPTHS, LIGHT_DEPTHS = (2, 2, 3, 5, 2), (2, 2, 2, 3, 1)
PAPER_SIZE = 224


def _max_pool() -> nn.Module:
    return nn.MaxPool2d(3, 2, 1)


def _shortcut(width_in: int, width_out: int, strided: bool) -> nn.Module:
    if not strided:
        return nn.Identity()
    return nn.Sequential(_max_pool(), nn.Conv2d(width_in, width_out, 1, bias=False))


class MBConv(nn.Module):
    """It halves the map when it changes the width. `squeezed` of 0 leaves the gate out."""

    def __init__(self, width_in: int, width_out: int, hidden: int, squeezed: int) -> None:
        super().__init__()
        strided = width_in != width_out
        self.shortcut = _shortcut(width_in, width_out, strided)
        self.branch = nn.Sequential(
            nn.BatchNorm2d(width_in),
            conv_bn(width_in, hidden, stride=2 if strided else 1, activation=nn.GELU),
            conv_bn(hidden, hidden, 3, depthwise=True, activation=nn.GELU),
            SqueezeExcitation(hidden, squeezed, nn.GELU) if squeezed else nn.Identity(),
            conv_bn(hidden, width_out),
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.shortcut(x) + self.branch(x)


class ShuffleMBConv(nn.Module):
    def __init__(self, width: int, hidden: int, squeezed: int) -> None:
        super().__init__()
        self.half_width = half = width // 2
        self.plain = conv_bn(half, half, activation=nn.GELU)
        self.deep = MBConv(half, half, hidden, squeezed)

    def forward(self, x: Tensor) -> Tensor:
        first, second = x.split(self.half_width, dim=1)
        return shuffle(self.plain(first), self.deep(second))


def shuffle(first: Tensor, second: Tensor) -> Tensor:
    """Concatenate and shuffle with two groups, which interleaves the channels."""
    width, rows, columns = map(int, first.shape[1:])
    return torch.stack([first, second], dim=2).reshape(-1, 2 * width, rows, columns)


class Haar(nn.Module):
    """One orthonormal level: each channel becomes its low band and three detail bands."""

    bands: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        signs = torch.tensor([[1, 1, 1, 1], [1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]])
        self.register_buffer("bands", (signs / 2).view(4, 1, 2, 2).repeat(width, 1, 1, 1), False)

    def forward(self, x: Tensor) -> Tensor:
        width, rows, columns = map(int, x.shape[1:])
        even = functional.pad(x, (0, columns % 2, 0, rows % 2))
        return functional.conv2d(even, self.bands, stride=2, groups=width)


class HwdADown(nn.Module):
    def __init__(self, width_in: int, width_out: int) -> None:
        super().__init__()
        self.half_width = half = width_in // 2
        self.smooth = nn.AvgPool2d(2, stride=1)
        self.wavelet = nn.Sequential(Haar(half), self._separable(4 * half, width_out // 2))
        self.pooled = nn.Sequential(_max_pool(), self._separable(half, width_out // 2))

    @staticmethod
    def _separable(width_in: int, width_out: int) -> nn.Module:
        project = conv_bn(width_in, width_out, activation=nn.SiLU)
        return nn.Sequential(depthwise_conv(width_in), project)

    def forward(self, x: Tensor) -> Tensor:
        first, second = self.smooth(x).split(self.half_width, dim=1)
        return torch.cat([self.wavelet(first), self.pooled(second)], dim=1)


class SoftmaxAttention(nn.Module):
    heads, inner = 8, 256
    offsets: Tensor

    def __init__(self, side: int, table_side: int) -> None:
        super().__init__()
        span = 2 * table_side - 1
        self.table = nn.Parameter(torch.zeros(self.heads, span**2))
        cells = torch.cartesian_prod(torch.arange(side), torch.arange(side))
        apart = cells[:, None] - cells[None] + table_side - 1
        self.register_buffer("offsets", apart[..., 0] * span + apart[..., 1], persistent=False)

    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        return biased_attention(query, key, value, self.table[:, self.offsets])


class LinearAttention(nn.Module):
    heads, inner = 4, 64

    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        # The divisor's 1e-6 and its sums are beyond half precision.
        with torch.autocast("cuda", enabled=False):
            query, key = query.float().relu(), key.float().relu().transpose(2, 3)
            return query @ (key @ value.float()) / (query @ key.sum(3, keepdim=True) + 1e-6)


class AttentionBlock(nn.Module):
    def __init__(
        self, width_in: int, width_out: int, attention: SoftmaxAttention | LinearAttention
    ) -> None:
        super().__init__()
        strided = width_in != width_out
        self.pool = _max_pool() if strided else nn.Identity()
        self.widen = nn.Linear(width_in, width_out, bias=False) if strided else nn.Identity()
        self.norm = nn.LayerNorm(width_in)
        self.qkv = nn.Linear(width_in, 3 * attention.inner, bias=False)
        self.attention = attention
        self.project = nn.Linear(attention.inner, width_out)
        self.mlp = Residual(mlp(width_out, 4 * width_in, width_out))

    def forward(self, x: Tensor) -> Tensor:
        x = self.pool(x)
        side = int(x.shape[2])
        tokens = x.flatten(2).transpose(1, 2)
        mixed = self.attention(*split_heads(self.qkv(self.norm(tokens)), self.attention.heads))
        tokens = self.mlp(self.widen(tokens) + self.project(mixed.transpose(1, 2).flatten(2)))
        return tokens.reshape(-1, side, side, int(tokens.shape[2])).permute(0, 3, 1, 2)


def _convolution_stage(
    width_in: int, width: int, depth: int, *, smb: bool, had: bool, slim: bool, inserted: bool
) -> nn.Sequential:
    expansion = 2 if slim else 4

    def squeezed(width: int) -> int:
        return 0 if slim else width // 4

    def level() -> nn.Module:
        if smb:
            return ShuffleMBConv(width, expansion * width, squeezed(width // 2))
        return MBConv(width, width, expansion * width, squeezed(width))

    if had:
        first: nn.Module = HwdADown(width_in, width)
    else:
        first = MBConv(width_in, width, expansion * width_in, squeezed(width_in))
    return nn.Sequential(first, *(level() for _ in range(depth if had and inserted else depth - 1)))


def build(
    classes: int,
    size: int,
    *,
    lr: bool = True,
    smb: bool = True,
    had: bool = True,
    slim: bool = False,
    inserted: bool = False,
) -> nn.Module:
    depths = LIGHT_DEPTHS if lr else DEPTHS
    layers: list[nn.Module] = [
        conv_bn(3, WIDTHS[0], 3, stride=2, activation=nn.GELU),
        conv_bn(WIDTHS[0], WIDTHS[0], 3, activation=nn.GELU),
    ]
    switches = {"smb": smb, "had": had, "slim": slim, "inserted": inserted}
    for stage in (1, 2):
        widths = WIDTHS[stage - 1], WIDTHS[stage]
        layers.append(_convolution_stage(*widths, depths[stage], **switches))
    for stage in (3, 4):
        side = -(-size // (2 << stage))
        # A small input uses part of the paper's table, so the parameter count stays the same.
        table_side = max(side, PAPER_SIZE // (2 << stage))
        for width_in in [WIDTHS[stage - 1]] + [WIDTHS[stage]] * (depths[stage] - 1):
            attention = LinearAttention() if lr else SoftmaxAttention(side, table_side)
            layers.append(AttentionBlock(width_in, WIDTHS[stage], attention))
    return nn.Sequential(*layers, global_average(), nn.Linear(WIDTHS[-1], classes, bias=False))

"""RJ-TinyViT (Scientific Reports 14: 27776, 2024) and the TinyViT-5m that it starts from."""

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
    with_quiet_linears,
)

# Width and depth of each stage.
FULL = ((64, 2), (128, 2), (160, 6), (320, 2))
SIMPLIFIED = ((48, 1), (96, 2), (120, 4), (260, 1))
# Heads and window of each transformer stage.
ATTENTION = ((4, 7), (5, 14), (10, 7))


class CoordinateAttention(nn.Module):
    """Hou et al.'s: one gate along the rows and one along the columns."""

    def __init__(self, width: int) -> None:
        super().__init__()
        hidden = max(8, width // 32)
        self.shared = nn.Sequential(
            nn.Conv2d(width, hidden, 1), nn.BatchNorm2d(hidden), nn.Hardswish()
        )
        self.row_gate = nn.Conv2d(hidden, width, 1)
        self.column_gate = nn.Conv2d(hidden, width, 1)

    def forward(self, x: Tensor) -> Tensor:
        strips = torch.cat([x.mean(3), x.mean(2)], dim=2).unsqueeze(3)
        rows, columns = self.shared(strips).split([int(x.shape[2]), int(x.shape[3])], dim=2)
        return (
            x * self.row_gate(rows).sigmoid() * self.column_gate(columns.transpose(2, 3)).sigmoid()
        )


def _separable(width_in: int, kernel: int, width_out: int) -> nn.Module:
    return nn.Sequential(
        depthwise_conv(width_in, kernel, bias=True), nn.Conv2d(width_in, width_out, 1), nn.ReLU()
    )


class MultiKernel(nn.Module):
    """LR-Net's multi-kernel wiring, in depthwise separable convolutions."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.p, self.q, self.r = (_separable(width, *to) for to in ((3, 48), (5, 24), (7, 12)))
        a, b, c, d, e, f = 48, width + 72, width + 84, width + 120, width + 54, 72
        self.norms = nn.ModuleList(nn.BatchNorm2d(node) for node in (a, b, c, d, e, f))
        self.a3, self.a5 = _separable(a, 3, 48), _separable(a, 5, 24)
        self.b5, self.c7, self.e3 = _separable(b, 5, 36), _separable(c, 7, 18), _separable(e, 3, f)
        self.fuse = nn.Sequential(
            nn.Conv2d(width + a + b + c + d + e + f, 24, 1),
            nn.ReLU(),
            nn.BatchNorm2d(24),
            conv_bn(24, width),
        )

    def forward(self, x: Tensor) -> Tensor:
        def node(index: int, *parts: Tensor) -> Tensor:
            return self.norms[index](torch.cat(parts, dim=1) if len(parts) > 1 else parts[0])

        p, q, r = self.p(x), self.q(x), self.r(x)
        a, b, c = node(0, p), node(1, x, p, q), node(2, x, p, q, r)
        d = node(3, x, self.a3(a), self.a5(a), a)
        e = node(4, x, self.b5(b), self.c7(c))
        f = node(5, self.e3(e))
        return self.fuse(torch.cat([x, d, a, b, c, e, f], dim=1))


class PartialDepthwise(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.half_width = half = width // 2
        self.depthwise = conv_bn(half, half, 3, depthwise=True, activation=nn.GELU)

    def forward(self, x: Tensor) -> Tensor:
        first, second = x.split(self.half_width, dim=1)
        return torch.cat([self.depthwise(first), second], dim=1)


def mbconv(width: int, improved: bool, attend: bool = False) -> nn.Sequential:
    hidden = 4 * width
    middle: list[nn.Module]
    if improved:
        middle = [PartialDepthwise(hidden), SqueezeExcitation(hidden, hidden // 16)]
    else:
        middle = [conv_bn(hidden, hidden, 3, depthwise=True, activation=nn.GELU)]
    project = conv_bn(hidden, width)
    nn.init.zeros_(project.get_parameter("1.weight"))
    branch = Residual(conv_bn(width, hidden, activation=nn.GELU), *middle, project)
    return nn.Sequential(branch, CoordinateAttention(width) if attend else nn.Identity(), nn.GELU())


class WindowAttention(nn.Module):
    """Takes and gives channels-last maps. A map smaller than the window is one window."""

    offsets: Tensor

    def __init__(self, width: int, heads: int, window: int, side: int) -> None:
        super().__init__()
        self.heads, self.side, self.window = heads, side, min(window, side)
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.project = nn.Linear(width, width)
        self.table = nn.Parameter(torch.zeros(heads, window**2))
        cells = torch.cartesian_prod(torch.arange(self.window), torch.arange(self.window))
        apart = (cells[:, None] - cells[None]).abs()
        self.register_buffer("offsets", apart[..., 0] * window + apart[..., 1], persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        side, window, width = self.side, self.window, int(x.shape[3])
        if side == window:
            return self._attend(x.reshape(-1, side**2, width)).reshape(-1, side, side, width)
        count = -(-side // window)
        padded = count * window
        if padded > side:
            x = functional.pad(x, (0, 0, 0, padded - side, 0, padded - side))
        windows = x.reshape(-1, count, window, count, window, width).transpose(2, 3)
        mixed = self._attend(windows.reshape(-1, window**2, width))
        mixed = mixed.reshape(-1, count, count, window, window, width).transpose(2, 3)
        return mixed.reshape(-1, padded, padded, width)[:, :side, :side]

    def _attend(self, tokens: Tensor) -> Tensor:
        query, key, value = split_heads(self.qkv(self.norm(tokens)), self.heads)
        mixed = biased_attention(query, key, value, self.table[:, self.offsets])
        return self.project(mixed.transpose(1, 2).flatten(2))


class TransformerBlock(nn.Module):
    def __init__(self, width: int, heads: int, window: int, side: int, attend: bool) -> None:
        super().__init__()
        self.attention = Residual(WindowAttention(width, heads, window, side))
        self.local = conv_bn(width, width, 3, depthwise=True)
        self.mlp = Residual(mlp(width, 4 * width, width))
        self.gate = CoordinateAttention(width) if attend else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        x = self.attention(x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)
        return self.gate(self.mlp(self.local(x).permute(0, 2, 3, 1)).permute(0, 3, 1, 2))


def _patch_merging(width_in: int, width: int) -> nn.Module:
    return nn.Sequential(
        conv_bn(width_in, width, activation=nn.GELU),
        conv_bn(width, width, 3, stride=2, depthwise=True, activation=nn.GELU),
        conv_bn(width, width),
    )


def _first_stage(width: int, depth: int, ca: str, mk: str, improved: bool) -> list[nn.Module]:
    layers: list[nn.Module] = [
        conv_bn(3, width // 2, 3, stride=2, activation=nn.GELU),
        conv_bn(width // 2, width, 3, stride=2),
    ]
    if "a" in mk:
        layers.append(MultiKernel(width))
    if "a" in ca:
        layers.append(CoordinateAttention(width))
    if "b" in mk:
        layers.append(MultiKernel(width))
    for _ in range(depth):
        layers.append(mbconv(width, improved, attend="b" in ca))
        if "c" in mk:
            layers.append(MultiKernel(width))
    return layers


def build(
    classes: int,
    size: int,
    *,
    simplified: bool = True,
    ca: str = "ac",
    mk: str = "c",
    improved_mbconv: bool = True,
) -> nn.Module:
    """`ca` and `mk` list the positions of Coordinate Attention and the multi-kernel block."""
    (width_in, depth), *stages = SIMPLIFIED if simplified else FULL
    layers = _first_stage(width_in, depth, ca, mk, improved_mbconv)
    side = -(-size // 4)
    for (width, depth), (heads, window) in zip(stages, ATTENTION, strict=True):
        side = -(-side // 2)
        layers.append(_patch_merging(width_in, width))
        layers += [TransformerBlock(width, heads, window, side, "c" in ca) for _ in range(depth)]
        width_in = width
    head = nn.LayerNorm(width_in), nn.Linear(width_in, classes)
    return with_quiet_linears(nn.Sequential(*layers, global_average(), *head))

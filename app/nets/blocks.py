"""Layers that several networks share."""

from collections.abc import Callable

from torch import Tensor, nn

Activation = Callable[[], nn.Module]


def conv_bn(
    width_in: int,
    width_out: int,
    kernel: int = 1,
    *,
    stride: int = 1,
    depthwise: bool = False,
    activation: Activation = nn.Identity,
) -> nn.Sequential:
    """A bias-free convolution with "same" padding, batch norm and an activation."""
    groups = width_in if depthwise else 1
    return nn.Sequential(
        nn.Conv2d(width_in, width_out, kernel, stride, kernel // 2, groups=groups, bias=False),
        nn.BatchNorm2d(width_out),
        activation(),
    )


def depthwise_conv(width: int, kernel: int = 3, *, bias: bool = False) -> nn.Conv2d:
    return nn.Conv2d(width, width, kernel, padding=kernel // 2, groups=width, bias=bias)


def global_average() -> nn.Sequential:
    return nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten())


def mlp(width_in: int, hidden: int, width_out: int) -> nn.Sequential:
    return nn.Sequential(
        nn.LayerNorm(width_in), nn.Linear(width_in, hidden), nn.GELU(), nn.Linear(hidden, width_out)
    )


def split_heads(qkv: Tensor, heads: int) -> tuple[Tensor, ...]:
    """[batch, tokens, 3·heads·size] to queries, keys and values of [batch, heads, tokens, size]."""
    tokens, size = int(qkv.shape[1]), int(qkv.shape[2]) // (3 * heads)
    return qkv.reshape(-1, tokens, 3 * heads, size).transpose(1, 2).split(heads, dim=1)


def biased_attention(query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
    logits = (query * int(query.shape[-1]) ** -0.5) @ key.transpose(2, 3) + bias
    return logits.softmax(-1) @ value


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


class SqueezeExcitation(nn.Module):
    def __init__(
        self, width: int, hidden: int, activation: Activation = nn.ReLU, *, bias: bool = False
    ) -> None:
        super().__init__()
        self.pool = nn.AdaptiveAvgPool2d(1)
        # 1×1 convolutions stand for the linears: ONNX Runtime then keeps one memory layout.
        self.gate = nn.Sequential(
            nn.Conv2d(width, hidden, 1, bias=bias),
            activation(),
            nn.Conv2d(hidden, width, 1, bias=bias),
            nn.Sigmoid(),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x * self.gate(self.pool(x))


def with_quiet_linears(network: nn.Module) -> nn.Module:
    """Start every linear layer small, as transformers do."""
    for layer in network.modules():
        if isinstance(layer, nn.Linear):
            nn.init.normal_(layer.weight, std=0.02)
            nn.init.zeros_(layer.bias)
    return network

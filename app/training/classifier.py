"""A catalogue network wrapped as the graph that a model file holds."""

from importlib import import_module

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..nets.blocks import Residual
from ..runs.catalogue import Entry
from .devices import layout

# Mean and standard deviation of each channel.
STATISTICS = {
    "imagenet": ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
    "unit": ((0.0, 0.0, 0.0), (1.0, 1.0, 1.0)),
}


def build_network(entry: Entry, classes: int, size: int) -> nn.Module:
    builder = import_module(f"..nets.{entry.builder}", __package__)
    return builder.build(classes, size, **entry.switches)


def as_pictures(crops: Tensor) -> Tensor:
    """`uint8` N×S×S×3 to float N×3×S×S from 0 to 1."""
    return crops.permute(0, 3, 1, 2).float() / 255


class Classifier(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, network: nn.Module, normalise: str = "imagenet") -> None:
        super().__init__()
        self.network = network
        for name, values in zip(("mean", "deviation"), STATISTICS[normalise], strict=True):
            self.register_buffer(name, torch.tensor(values).view(1, 3, 1, 1), persistent=False)
        for layer in network.modules():
            if type(layer) is nn.Conv2d and layer.padding_mode == "zeros":
                layer.__class__ = SmallMapConv

    def logits(self, pictures: Tensor) -> Tensor:
        normalised = (pictures - self.mean) / self.deviation
        if not torch.onnx.is_in_onnx_export():
            normalised = normalised.contiguous(memory_format=layout(pictures.device))
        return self.network(normalised)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and the features that the last linear layer made them from."""
        head = [layer for layer in self.network.modules() if isinstance(layer, nn.Linear)][-1]
        seen: list[Tensor] = []
        with head.register_forward_pre_hook(lambda layer, inputs: seen.append(inputs[0])):
            return self.logits(as_pictures(crops)), seen[-1].flatten(1)


class SmallMapConv(nn.Conv2d):
    """The same convolution, by routes that train faster on the tiny maps of a small input.

    oneDNN has no fast depthwise gradient for a map smaller than its kernel, so pad that map first.
    """

    def forward(self, x: Tensor) -> Tensor:
        if self.training and x.is_cpu and x.shape[2] <= 4 and isinstance(self.padding, tuple):
            rows, columns = self.padding
            if self.groups > 1 and x.shape[2] < self.kernel_size[0]:
                x = functional.pad(x, (columns, columns, rows, rows))
                return functional.conv2d(
                    x, self.weight, self.bias, self.stride, 0, self.dilation, self.groups
                )
            if self.kernel_size == self.stride == (1, 1) and self.groups == 1 and not rows:
                mixed = functional.linear(x.permute(0, 2, 3, 1), self.weight.flatten(1), self.bias)
                return mixed.permute(0, 3, 1, 2)
        return super().forward(x)


def start_as_identity(network: nn.Module) -> None:
    """Zero the batch norm that ends each residual branch."""
    for block in network.modules():
        branch = block if isinstance(block, Residual) else getattr(block, "branch", None)
        if isinstance(branch, nn.Sequential):
            *_, last = (m for m in branch.modules() if not isinstance(m, nn.Identity))
            if isinstance(last, nn.BatchNorm2d):
                nn.init.zeros_(last.weight)

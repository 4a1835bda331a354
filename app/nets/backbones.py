"""The libraries' backbones, as detectors take them.

Detectors start from scratch, so every layer that can starts as the identity: a deep network then
learns like a shallow one at first.
"""

from torch import Tensor, nn
from torchvision.models import mobilenet_v2
from torchvision.models.vgg import cfgs, make_layers


def darknet(name: str) -> nn.Module:
    import timm

    return timm.create_model(name, features_only=True, out_indices=(3, 4, 5))


def mobilenet_layers() -> nn.Sequential:
    layers = mobilenet_v2().features
    for block in layers[1:-1]:
        if block.use_res_connect:
            nn.init.zeros_(block.conv[-1].weight)
    return layers


def vgg_layers() -> nn.Sequential:
    layers = make_layers(cfgs["D"])
    for layer in layers:
        if isinstance(layer, nn.Conv2d):
            same = layer.in_channels == layer.out_channels
            (nn.init.dirac_ if same else nn.init.kaiming_normal_)(layer.weight)
            nn.init.zeros_(layer.get_parameter("bias"))
    return layers


def centred(pictures: Tensor) -> Tensor:
    """For VGG, which has no norm layers to do it."""
    return (pictures - 0.5) * 4

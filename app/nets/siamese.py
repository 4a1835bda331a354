"""One arm of the Siamese filter: VGG16 and a fully connected embedding. Both arms are this one."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.vgg import cfgs, make_layers

EMBEDDING = 512
_POOLED = 4 * 512
_IMAGENET_MEAN, _IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class VggFeatures(nn.Module):
    """VGG's convolutions up to its last ReLU, frozen, for pictures from 0 to 1."""

    mean: Tensor
    spread: Tensor

    def __init__(self, depth: int = 16) -> None:
        super().__init__()
        self.features = make_layers(cfgs[{16: "D", 19: "E"}[depth]])[:-1].requires_grad_(False)
        self.register_buffer("mean", torch.tensor(_IMAGENET_MEAN).view(3, 1, 1), persistent=False)
        spread = torch.tensor(_IMAGENET_SPREAD).view(3, 1, 1)
        self.register_buffer("spread", spread, persistent=False)

    def forward(self, pictures: Tensor) -> Tensor:
        return self.features((pictures - self.mean) / self.spread)

    def start_untrained(self) -> None:
        """Thirteen random layers make all pictures alike, so only the first of each stage mixes.

        Its filters come in opposite pairs, of which one always gets through the ReLU. The other
        layers smooth, so that a small shift changes little.
        """
        smoothing = torch.tensor([[1.0, 2, 1], [2, 4, 2], [1, 2, 1]]) / 16
        for conv in self.features:
            if isinstance(conv, nn.Conv2d) and conv.bias is not None:
                conv.bias.zero_()
                if conv.in_channels == conv.out_channels:
                    conv.weight.copy_(torch.eye(conv.in_channels)[..., None, None] * smoothing)
                else:
                    half = nn.init.kaiming_normal_(conv.weight[::2].clone())
                    conv.weight.copy_(torch.cat([half, -half]))


class Siamese(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.vgg = VggFeatures()
        self.vgg.start_untrained()
        # Taking off what all of a project's photos share keeps it out of their similarity.
        centring = nn.BatchNorm1d(_POOLED, affine=False)
        self.projection = nn.Sequential(centring, nn.Linear(_POOLED, EMBEDDING))

    def pooled(self, pictures: Tensor) -> Tensor:
        """Each feature's mean in each quarter of the picture, so that a piece's pose counts."""
        halves = self.vgg(pictures).chunk(2, dim=2)
        quarters = [quarter for half in halves for quarter in half.chunk(2, dim=3)]
        return torch.cat([quarter.mean(dim=(2, 3)) for quarter in quarters], dim=1)

    def embed(self, pooled: Tensor) -> Tensor:
        return functional.normalize(self.projection(pooled))

    def forward(self, crops: Tensor) -> tuple[Tensor]:
        """Unit vectors from `uint8` crops, N×S×S×3."""
        return (self.embed(self.pooled(crops.permute(0, 3, 1, 2) / 255)),)


def build(classes: int, size: int) -> Siamese:
    return Siamese()

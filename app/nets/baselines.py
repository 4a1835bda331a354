"""The papers' comparison networks, as torchvision and timm build them."""

from typing import Any

from torch import nn


def build(classes: int, size: int, *, library: str, name: str, **options: Any) -> nn.Module:
    if library == "torchvision":
        import torchvision

        return torchvision.models.get_model(name, num_classes=classes, **options)
    import timm

    if name == "repvit_m0_6":  # timm has the class, but no name for this size
        from timm.models.repvit import RepVit

        widths, depths = (40, 80, 160, 320), (1, 1, 8, 1)
        return RepVit(embed_dim=widths, depth=depths, distillation=False, num_classes=classes)
    return timm.create_model(name, num_classes=classes, **options)

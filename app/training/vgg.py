"""Pretrained VGG convolutions, for the perceptual loss and the Siamese filter."""

from pathlib import Path

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..nets.siamese import VggFeatures
from ..runs.catalogue import Entry
from .weights import pretrained_weights


def pretrained_vgg(source: str, entry: Entry, depths: tuple[int, ...] = (19, 16)) -> VggFeatures:
    """timm and torchvision name these layers alike, so a file from either will do."""
    weights = pretrained_weights(source, entry)
    for depth in depths:
        vgg = VggFeatures(depth)
        own = vgg.state_dict()
        if all(name in weights and weights[name].shape == own[name].shape for name in own):
            vgg.load_state_dict({name: weights[name] for name in own})
            return vgg
    raise TrayLabError(_("These weights are not {model}'s.").format(model="VGG16"), Path(source))

"""The task of restoring: pixel loss at first, then perceptual and adversarial losses as well."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize
from torch.optim.swa_utils import update_bn

from ..imaging.degrade import BLUR_REACH, FACTOR, blurred, reduced
from ..nets.siamese import VggFeatures
from ..nets.srgan import Discriminator, Generator
from .checkpoints import Tensors
from .classifier import as_pictures

PERCEPTUAL_WEIGHT, ADVERSARIAL_WEIGHT = 0.006, 0.001
UNBLURRED_SHARE = 0.3
"""Without these it would sharpen what needs no sharpening."""
MARGIN = BLUR_REACH
"""What a patch has round the crop, so that blur and reduction see real neighbours."""
_SETTLING_CROPS = 48


class _Paced(nn.Module):
    """Holds a weight divided by `pace`, so that each of Adam's steps moves it `pace` as far."""

    def __init__(self, pace: float) -> None:
        super().__init__()
        self.pace = pace

    def forward(self, held: Tensor) -> Tensor:
        return held * self.pace

    def right_inverse(self, weight: Tensor) -> Tensor:
        return weight / self.pace


class Rivals(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.generator, self.discriminator = Generator(), Discriminator()
        # One full step on the layers that interpolate would undo the generator's start.
        paces = {"head": 0.1, "first_doubling": 0.1, "second_doubling": 0.01, "tail": 0.01}
        for part, pace in paces.items():
            for layer in list(self.generator.get_submodule(part).modules()):
                for name in list(dict(layer.named_parameters(recurse=False))):
                    parametrize.register_parametrization(layer, name, _Paced(pace))

    def plain_generator(self) -> Generator:
        for layer in list(self.generator.modules()):
            for name in list(getattr(layer, "parametrizations", ())):
                parametrize.remove_parametrizations(layer, name)
        return self.generator


class Restoration:
    """Its "accuracy" is PSNR in decibels. Patches are `MARGIN` larger than a crop on each side."""

    def __init__(
        self,
        network: Rivals,
        patches: tuple[np.ndarray, np.ndarray],
        epoch_size: int,
        *,
        adversarial_from: float,
        vgg: VggFeatures | None,
        seed: int,
    ) -> None:
        self.network, self.epoch_size = network, epoch_size
        self._train, self._val = patches
        self._adversarial_from, self._vgg, self._seed = adversarial_from, vgg, seed
        self._device = next(network.parameters()).device
        self._adversarial, self._batch = False, 4

    def advance(self, share: float) -> None:
        self._adversarial = share >= self._adversarial_from

    def loss(self, seen: int, count: int) -> tuple[Tensor, Tensor]:
        self._batch = count
        low, real = self._draw(seen, count)
        made = self.network.generator(low)
        loss = functional.mse_loss(made, real)
        psnr = _psnr(made.detach(), real)
        if self._adversarial:
            # Each rival's loss reaches only its own weights, so one step serves both. The
            # discriminator's is given no value, which keeps the curve the generator's.
            rival = self._discriminator_loss(made.detach(), real)
            loss = loss + self._realism_loss(made, real) + (rival - rival.detach())
        return loss, psnr

    @torch.no_grad()
    def validate(self) -> tuple[float, float] | None:
        if not len(self._val):
            return None
        self.network.eval()
        low, real = self._pairs(self._val, np.random.default_rng(0))
        made = torch.cat([self.network.generator(batch) for batch in low.split(self._batch)])
        return functional.mse_loss(made, real).item(), _psnr(made, real).item()

    def settle(self) -> None:
        """Running statistics of a few small batches are noisy, so measure them afresh."""
        starts = range(0, _SETTLING_CROPS, self._batch)
        update_bn((self._draw(seen, self._batch)[0] for seen in starts), self.network.generator)

    def state(self) -> Tensors:
        return {}

    def restore(self, state: Tensors) -> None:
        """Its place in the schedule is all that it needs."""

    def _discriminator_loss(self, made: Tensor, real: Tensor) -> Tensor:
        on_made, on_real = self.network.discriminator(torch.cat([made, real])).chunk(2)
        return functional.softplus(on_made).mean() + functional.softplus(-on_real).mean()

    def _realism_loss(self, made: Tensor, real: Tensor) -> Tensor:
        judge, both = self.network.discriminator, torch.cat([made, real])
        judge.requires_grad_(False)
        features = judge.features(both)
        on_made = judge.verdict(features).chunk(2)[0]
        judge.requires_grad_(True)
        ours, theirs = (self._vgg((both + 1) / 2) if self._vgg else features).chunk(2)
        perceptual = functional.mse_loss(ours, theirs.detach())
        adversarial = functional.softplus(-on_made).mean()
        return PERCEPTUAL_WEIGHT * perceptual + ADVERSARIAL_WEIGHT * adversarial

    def _draw(self, seen: int, count: int) -> tuple[Tensor, Tensor]:
        rng = np.random.default_rng([self._seed, seen])
        return self._pairs(self._train[rng.integers(len(self._train), size=count)], rng)

    def _pairs(self, patches: np.ndarray, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        lows, reals, rim = [], [], MARGIN // FACTOR
        for patch in patches:
            mirrored = patch[:, ::-1] if rng.random() < 0.5 else patch
            real = np.ascontiguousarray(np.rot90(mirrored, int(rng.integers(4))))
            soft = real if rng.random() < UNBLURRED_SHARE else blurred(real, rng)
            lows.append(reduced(soft)[rim:-rim, rim:-rim])
            reals.append(real[MARGIN:-MARGIN, MARGIN:-MARGIN])
        low, real_batch = (
            torch.from_numpy(np.stack(own)).to(self._device) for own in (lows, reals)
        )
        return as_pictures(low) * 2 - 1, as_pictures(real_batch) * 2 - 1


def _psnr(made: Tensor, real: Tensor) -> Tensor:
    errors = (made - real).square().mean(dim=(1, 2, 3)).clamp(min=1e-9)
    return (10 * torch.log10(4 / errors)).mean()

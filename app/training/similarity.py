"""The Siamese filter's run: two views of a photo are drawn together, and other photos apart."""

from collections import deque
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor
from torch.nn import functional

from ..core.errors import Problem, TrayLabError
from ..core.i18n import _
from ..core.photos import Split
from ..imaging.crops import CropSpec
from ..imaging.patches import retaken
from ..imaging.photos import PhotoFile
from ..inference.model_file import ModelInfo, write_model
from ..inference.similarity import TASK, crop_spec, subject_crop
from ..nets.siamese import Siamese
from ..runs.frozen import FrozenPhoto
from ..runs.unlabelled import read_each, some_photos
from .checkpoints import Tensors
from .classifier import as_pictures
from .export import export
from .session import Session
from .vgg import pretrained_vgg

TEMPERATURE = 0.2
# Telling photos apart does not need two views to be as close as the threshold asks.
CLOSENESS_WEIGHT = 4.0
REMEMBERED_STEPS = 64
MOST_PHOTOS, VALIDATION_PHOTOS = 4000, 16
CLOSING_SECONDS = 6


class Similarity:
    """VGG is frozen, so the features of earlier steps stay true and make the batch a large one."""

    def __init__(self, network: Siamese, train: np.ndarray, val: np.ndarray, seed: int) -> None:
        self.network, self.epoch_size = network, len(train)
        self._train, self._val, self._seed = train, val, seed
        self._device = next(network.parameters()).device
        self._recent: deque[tuple[Tensor, Tensor]] = deque(maxlen=REMEMBERED_STEPS)
        self._val_pairs: Tensor | None = None

    def loss(self, seen: int, count: int) -> tuple[Tensor, Tensor]:
        rng = np.random.default_rng([self._seed, seen])
        drawn = rng.choice(len(self._train), count, replace=count > len(self._train))
        self._recent.append((torch.from_numpy(drawn), self._pooled(self._train[drawn], rng)))
        photos, pairs = map(torch.cat, zip(*self._recent, strict=True))
        return self._judge(pairs, photos.to(self._device))

    @torch.no_grad()
    def validate(self) -> tuple[float, float] | None:
        if len(self._val) < 2:
            return None
        if self._val_pairs is None:
            self._val_pairs = self._pooled(self._val, np.random.default_rng(0))
        self.network.eval()
        photos = torch.arange(len(self._val), device=self._device)
        loss, accuracy = self._judge(self._val_pairs, photos)
        return loss.item(), accuracy.item()

    def advance(self, share: float) -> None:
        """Every step is alike."""

    def settle(self) -> None:
        """Its batches are large, so their running statistics are sound."""

    def state(self) -> Tensors:
        return {}

    def restore(self, state: Tensors) -> None:
        """The remembered features fill up again within seconds."""

    @torch.no_grad()
    def _pooled(self, crops: np.ndarray, rng: np.random.Generator) -> Tensor:
        """N×2×D: the features of two views of each crop."""
        views = np.stack([retaken(crop, rng) for crop in crops for _view in range(2)])
        pooled = self.network.pooled(as_pictures(torch.from_numpy(views).to(self._device)))
        return pooled.unflatten(0, (-1, 2))

    def _judge(self, pairs: Tensor, photos: Tensor) -> tuple[Tensor, Tensor]:
        """The loss, and the share of views whose nearest other view is of the same photo."""
        first, second = self.network.embed(pairs.flatten(0, 1)).unflatten(0, (-1, 2)).unbind(1)
        cosines, own = first @ second.T, torch.arange(len(photos), device=self._device)
        drawn_again = (photos[:, None] == photos) & (own[:, None] != own)
        logits = (cosines / TEMPERATURE).masked_fill(drawn_again, -torch.inf)
        apart = functional.cross_entropy(logits, own)
        together = 1 - cosines.diagonal().mean()
        return apart + CLOSENESS_WEIGHT * together, (logits.argmax(1) == own).float().mean()


def train(session: Session) -> dict[str, Any]:
    settings, network = session.settings, Siamese()
    spec = crop_spec(session.decide("size", session.recipe.size or 48))
    if session.saved_weights:
        network.load_state_dict(session.saved_weights)
    elif settings.pretrained:
        network.vgg = pretrained_vgg(settings.pretrained, settings.entry, depths=(16,))
    crops = _crops(session, "train", spec, int(min(MOST_PHOTOS, max(100, 3 * settings.seconds))))
    val = _crops(session, "val", spec, VALIDATION_PHOTOS)
    if len(crops) < 2:
        raise TrayLabError(_("Too few photos could be read. If their folder has moved, relink it."))
    task = Similarity(session.on_device(network), crops, val, settings.seed)
    session.learn(task, CLOSING_SECONDS)
    graph = onnx.load_model_from_string(export(network, crops, "crops", ["embedding"]))
    write_model(session.files.draft, graph, ModelInfo(settings.model, (), spec, TASK))
    return {}


def _crops(session: Session, split: Split, spec: CropSpec, most: int) -> np.ndarray:
    def cut(photo: FrozenPhoto, file: PhotoFile) -> np.ndarray:
        return subject_crop(file, np.array(photo.boxes), spec)

    photos, problems = some_photos(session.frozen, split, most), list[Problem]()
    crops = read_each(session.files.project_folder, photos, cut, problems, session.reading)
    session.skipped(problems)
    return np.array(crops)

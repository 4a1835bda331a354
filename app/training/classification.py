"""The task of classifying crops: which to draw, their loss, and validation."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..imaging.crops import GROUND_LEVELS
from ..runs.frozen import LEFT_OUT
from ..runs.recipes import Recipe
from .augment import augment
from .checkpoints import Tensors
from .classifier import Classifier, as_pictures
from .crop_store import CropStore
from .devices import mixed_precision

# The share of the schedule after which validation groups join the training, where they do.
JOIN_AT = 0.5
QUICK_VALIDATION_PIECES = 1000
_CURVE_MOMENTUM = 0.5
_NORM = nn.BatchNorm1d | nn.BatchNorm2d
SETTLING_CROPS = 512


def draw_weights(rows: np.ndarray, balance: float) -> np.ndarray:
    """Each piece's chance of being drawn. Within a class, singles and trays get equal shares."""
    labels, cells = rows["label"], rows["label"] * 2 + rows["single"]
    in_class, in_cell = np.bincount(labels)[labels], np.bincount(cells)[cells]
    # A handful of one kind is not worth half of the class.
    lift = np.minimum(in_class / in_cell, 20)
    weights = lift / np.bincount(labels, lift)[labels] * in_class ** (1.0 - balance)
    return weights / weights.sum()


class Classification:
    network: Classifier

    def __init__(
        self, network: Classifier, store: CropStore, recipe: Recipe, seed: int, joins: bool
    ) -> None:
        """With `joins`, validation groups are learnt from too, once their logits are noted."""
        self.network, self._store, self._recipe, self._seed = network, store, recipe, seed
        self._device = network.mean.device
        usable = store.rows["label"] != LEFT_OUT
        self.val = np.flatnonzero(usable & store.rows["val"])
        self.train = np.flatnonzero(usable & ~store.rows["val"])
        self.epoch_size = len(self.train)
        self.val_logits: Tensor | None = None
        """From just before the validation groups joined."""
        self._seen, self._batch = 0, recipe.batch  # the loop may shrink the batch to fit memory
        self._joins = joins and len(self.val) > 0
        self._order = (-1, self.train)
        level = GROUND_LEVELS.get(store.spec.ground)
        self._ground = None if level is None else level / 255
        # Statistics that are measured afresh at the end serve only the curve, and must keep up.
        self._norms = [
            m for m in network.modules() if isinstance(m, _NORM) and recipe.keep == "last"
        ]
        for norm in self._norms:
            norm.momentum = _CURVE_MOMENTUM

    def loss(self, seen: int, count: int) -> tuple[Tensor, Tensor]:
        indices = self._draw(seen, count)
        self._seen, self._batch = max(self._seen, seen), count
        pictures = augment(self._pictures(indices), self._recipe.augmentation, self._ground)
        with mixed_precision(self._device):
            logits = self.network.logits(pictures)
        return self._judge(logits.float(), indices)

    def advance(self, share: float) -> None:
        if self._joins and self.val_logits is None and share >= JOIN_AT:
            self.settle()
            self.restore({"val_logits": self._logits(self.val).cpu()})

    def validate(self) -> tuple[float, float] | None:
        if self.val_logits is not None or not len(self.val):
            return None
        indices = self.val
        if self._recipe.keep == "last":  # only the curve needs it, so a sample will do
            indices = indices[:: -(-len(indices) // QUICK_VALIDATION_PIECES)]
        loss, accuracy = self._judge(self._logits(indices), indices)
        return loss.item(), accuracy.item()

    def settle(self) -> None:
        """Measure batch-norm statistics afresh: running ones lag behind a short, fast run."""
        if not self._norms:
            return
        for norm in self._norms:
            norm.reset_running_stats()
            norm.momentum = None
        self.network.train()
        with torch.no_grad():
            for seen in range(0, min(SETTLING_CROPS, self._seen // 4 + 1), self._batch):
                self.loss(seen, self._batch)
        for norm in self._norms:
            norm.momentum = _CURVE_MOMENTUM

    def state(self) -> Tensors:
        return {} if self.val_logits is None else {"val_logits": self.val_logits}

    def restore(self, state: Tensors) -> None:
        if len(state.get("val_logits", ())) == len(self.val) > 0:
            self.val_logits = state["val_logits"]
            self.train = np.union1d(self.train, self.val)
            self._order = (-1, self.train)

    def _draw(self, seen: int, count: int) -> np.ndarray:
        """The same for a given seed and place, so a resumed run goes on as it would have."""
        drawn: list[int] = []
        while len(drawn) < count:
            epoch, start = divmod(seen + len(drawn), len(self.train))
            if self._order[0] != epoch:
                self._order = epoch, self._shuffled(epoch)
            drawn += self._order[1][start : start + count - len(drawn)].tolist()
        return np.array(drawn)

    def _shuffled(self, epoch: int) -> np.ndarray:
        """Evenly spaced draws, so that with equal weights each piece comes exactly once."""
        rng = np.random.default_rng([self._seed, epoch])
        pool = rng.permutation(self.train)
        reach = draw_weights(self._store.rows[pool], self._recipe.balance).cumsum()
        marks = (np.arange(len(pool)) + rng.uniform(0.01, 0.99)) / len(pool)
        return rng.permutation(pool[np.searchsorted(reach, marks)])

    def _pictures(self, indices: np.ndarray) -> Tensor:
        return as_pictures(torch.from_numpy(self._store.read(indices)).to(self._device))

    @torch.no_grad()
    def _logits(self, indices: np.ndarray) -> Tensor:
        self.network.eval()
        batches = np.array_split(indices, -(-len(indices) // self._batch))
        return torch.cat([self.network.logits(self._pictures(batch)) for batch in batches])

    def _judge(self, logits: Tensor, indices: np.ndarray) -> tuple[Tensor, Tensor]:
        truth = torch.from_numpy(self._store.rows["label"][indices]).to(self._device)
        loss = functional.cross_entropy(logits, truth, label_smoothing=self._recipe.label_smoothing)
        return loss, (logits.argmax(1) == truth).float().mean()

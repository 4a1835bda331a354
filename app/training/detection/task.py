"""The task of detecting, as the loop sees it."""

from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor

from ...core.average_precision import Ranking
from ...imaging.letterbox import letterbox
from ...inference.sight import Sight
from ...nets.detector import DetectorNetwork, Guesses
from ...runs.recipes import Recipe
from ..checkpoints import Tensors
from ..classifier import as_pictures
from ..devices import mixed_precision
from .averaging import Averaged
from .lessons import Lessons
from .losses import detection_losses
from .scenes import Scene, truth_rows

_VALIDATED_FROM = 0.01


class Detection:
    def __init__(
        self,
        network: Averaged[DetectorNetwork],
        lessons: Lessons,
        validation: Callable[[], Iterable[Scene]],
        recipe: Recipe,
        frozen_share: float = 0,
    ) -> None:
        """The backbone stays as it is for the first `frozen_share` of the schedule."""
        self.network, self.epoch_size = network, lessons.epoch_size
        self._lessons, self._validation, self._recipe = lessons, validation, recipe
        self._device, self._frozen_share = network.updates.device, frozen_share
        self._frozen = False
        self._round, self._best_score = 0, -1.0
        self._best: Tensors = {}

    def loss(self, seen: int, count: int) -> tuple[Tensor, Tensor]:
        scenes = self._lessons.draw(range(seen, seen + count))
        with mixed_precision(self._device):
            guesses = self.network.live(self._pictures(np.stack([scene.rgb for scene in scenes])))
        return self._judge(guesses, scenes)

    def advance(self, share: float) -> None:
        self._lessons.advance(share)
        if self._frozen != (share < self._frozen_share):
            self._frozen = not self._frozen
            self.network.live.backbone.requires_grad_(not self._frozen)
        if int(share * self._recipe.rounds) > self._round:
            self._round += 1
            best = self._best or self.network.average.state_dict()
            self.network.live.load_state_dict(best)
            self.network.updates.zero_()
        self.network.update()

    @torch.no_grad()
    def validate(self) -> tuple[float, float] | None:
        """Loss and mAP50."""
        if self._lessons.has_seen_validation:
            return None
        network, losses = self.network.average.eval(), []
        ranking = Ranking([str(label) for label in range(network.classes)])
        for scene in self._validation():
            guesses = network(self._pictures(letterbox(scene.rgb)[None]))
            sight = Sight(guesses.boxes()[0].cpu().numpy(), guesses.scores()[0].cpu().numpy())
            ranking.add(sight.ranked(_VALIDATED_FROM), scene.boxes, scene.labels)
            if len(scene.boxes):
                losses.append(self._judge(guesses, [scene])[0].item())
        self.network.train()
        if not losses:
            return None
        score = ranking.scores()["map50"]
        if score > self._best_score and self._round + 1 < self._recipe.rounds:
            self._best_score = score
            self._best = {name: value.cpu().clone() for name, value in network.state_dict().items()}
        return float(np.mean(losses)), score

    def settle(self) -> None:
        self.network.update()

    def state(self) -> Tensors:
        return {**self._best, "place": torch.tensor([self._round, self._best_score])}

    def restore(self, state: Tensors) -> None:
        self._best = dict(state)
        round, self._best_score = self._best.pop("place").tolist()
        self._round = int(round)

    def _pictures(self, rgb: np.ndarray) -> Tensor:
        return as_pictures(torch.from_numpy(rgb).to(self._device))

    def _judge(self, guesses: Guesses, scenes: list[Scene]) -> tuple[Tensor, Tensor]:
        terms = detection_losses(guesses, torch.from_numpy(truth_rows(scenes)).to(self._device))
        right, gains = terms.pop("right"), self._recipe.options["gains"]
        return torch.stack([gains.get(name, 1) * term for name, term in terms.items()]).sum(), right

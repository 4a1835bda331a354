"""The one training loop. What it learns, and from what, is the task's business."""

import math
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import Tensor, nn

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..core.progress import Cancelled
from ..runs.recipes import Recipe
from . import checkpoints, devices
from .checkpoints import Tensors
from .optimisers import learning_rate, make_optimisers

CURVE_POINTS = 60
CHECKPOINT_SECONDS = 15
# Validating against the clock, and saving, each take at most this share of the time.
OVERHEAD = 0.04
MIN_STEPS = 4


class Task(Protocol):
    epoch_size: int

    @property
    def network(self) -> nn.Module: ...

    def loss(self, seen: int, count: int) -> tuple[Tensor, Tensor]:
        """Loss and accuracy on the `count` examples that follow the first `seen`."""

    def advance(self, share: float) -> None:
        """Called before each step with the share of the schedule that has passed."""

    def validate(self) -> tuple[float, float] | None:
        """Loss and accuracy on held-out examples, if there are any."""

    def settle(self) -> None:
        """Make the network as it stands ready for use."""

    def state(self) -> Tensors:
        """What a resumed task needs besides the network."""

    def restore(self, state: Tensors) -> None: ...


class Supervisor(Protocol):
    stopping: bool
    cancelled: bool

    def send(self, kind: str, **values: Any) -> None: ...


@dataclass
class Place:
    """How far a run has come."""

    batch: int
    seen: int = 0
    steps: int = 0
    seconds: float = 0
    share: float = 0
    best: list[float] = field(default_factory=lambda: [-math.inf])
    """Validation accuracy, and minus the loss, of the best weights."""
    curve: list[dict[str, float]] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)


class Loop:
    def __init__(
        self, task: Task, recipe: Recipe, place: Place, supervisor: Supervisor, checkpoint: Path
    ) -> None:
        self.task, self.recipe, self.place = task, recipe, place
        self._supervisor, self._checkpoint = supervisor, checkpoint
        self._device = next(task.network.parameters()).device
        self._optimisers = make_optimisers(task.network, recipe)
        self._scaler = torch.GradScaler("cuda", enabled=devices.needs_loss_scaling(self._device))
        self._best: Tensors = {}
        self._recent: list[Tensor] = []
        self._validate_at = self._save_at = self._report_at = 0.0

    def restore(self, parts: dict[str, Tensors]) -> None:
        """Take up a checkpoint, whose weights the network holds already."""
        self._best = parts.get("best", {})
        self.task.restore(parts.get("task", {}))
        torch.set_rng_state(parts["random"]["cpu"])
        for index, optimiser in enumerate(self._optimisers):
            weights = [weight for group in optimiser.param_groups for weight in group["params"]]
            state: dict[int, Tensors] = {}
            for key, tensor in parts.get(f"optimiser{index}", {}).items():
                number, name = key.split(".")
                weight = weights[int(number)]
                # Fused Adam takes for granted that moments are laid out like their weights.
                laid_out = torch.empty_like(weight).copy_(tensor) if tensor.ndim else tensor
                state.setdefault(int(number), {})[name] = laid_out
            optimiser.load_state_dict({**optimiser.state_dict(), "state": state})

    def run(self, seconds: float = math.inf, *, fit_to_clock: bool = False) -> None:
        """Train for the recipe's epochs or until `seconds` in all, and leave the weights to keep.

        With `fit_to_clock` the schedule is squeezed into the time; without, it is cut off.
        """
        place, total = self.place, self.recipe.epochs * self.task.epoch_size
        began = time.monotonic() - place.seconds
        while place.share < 1 and not self._supervisor.stopping:
            if self._supervisor.cancelled:
                self._save()
                raise Cancelled
            before = place.share, place.seen
            self.task.advance(place.share)
            self._step_within_memory(place.share if fit_to_clock else place.seen / total)
            place.seconds = time.monotonic() - began
            by_clock = min(place.seconds / seconds, place.steps / MIN_STEPS)
            place.share = min(max(place.share, place.seen / total, by_clock), 1)
            self._look_up(*before, timed=fit_to_clock)
        self._keep()

    def _step_within_memory(self, share: float) -> None:
        while True:
            try:
                return self._step(share)
            except (RuntimeError, MemoryError) as error:
                if not devices.is_out_of_memory(error):
                    raise
            if self.place.batch <= 2:
                reason = _("There is not enough memory. Choose a smaller model or input size.")
                raise TrayLabError(reason)
            self.place.batch = max(2, self.place.batch // 2)
            notice = _("Memory ran out, so training goes on with batches of {batch}.")
            self._supervisor.send("notice", text=notice.format(batch=self.place.batch))

    def _step(self, share: float) -> None:
        place = self.place
        rate = learning_rate(self.recipe, share, place.seen / self.task.epoch_size)
        if not self.task.network.training:
            self.task.network.train()
        for optimiser in self._optimisers:
            optimiser.zero_grad()
            for group in optimiser.param_groups:
                group["lr"] = rate
        loss, accuracy = self.task.loss(place.seen, place.batch)
        self._scaler.scale(loss).backward()
        if self.recipe.clip_norm:
            for optimiser in self._optimisers:
                self._scaler.unscale_(optimiser)
            nn.utils.clip_grad_norm_(self.task.network.parameters(), self.recipe.clip_norm)
        for optimiser in self._optimisers:
            self._scaler.step(optimiser)
        self._scaler.update()
        self._recent.append(torch.stack([loss.detach(), accuracy]))
        place.seen += place.batch
        place.steps += 1

    def _look_up(self, share: float, seen: int, timed: bool) -> None:
        """Between steps: validate, extend the curve, report and save, each when it is due."""
        place, size = self.place, self.task.epoch_size
        new_point = int(place.share * CURVE_POINTS) > int(share * CURVE_POINTS)
        if timed:
            validating = new_point and place.seconds >= self._validate_at
        else:
            validating = place.seen // size > seen // size
        if place.share < 1 and (new_point or validating):
            self._add_point(validating)
        if place.seconds >= self._report_at:
            self._report_at = place.seconds + 0.2
            self._supervisor.send("progress", share=place.share)
        if place.share < 1 and place.seconds >= self._save_at:
            began = time.monotonic()
            self._save()
            pause = max(CHECKPOINT_SECONDS, (time.monotonic() - began) / OVERHEAD)
            self._save_at = place.seconds + pause

    def _add_point(self, validating: bool) -> bool:
        """Returns whether these weights were validated."""
        place, began = self.place, time.monotonic()
        point = {"epoch": place.seen / self.task.epoch_size, "seconds": place.seconds}
        if self._recent:
            point["loss"], point["accuracy"] = torch.stack(self._recent).nanmean(0).tolist()
            self._recent.clear()
        result = self.task.validate() if validating else None
        if result:
            point["val_loss"], point["val_accuracy"] = result
            self._validate_at = place.seconds + (time.monotonic() - began) / OVERHEAD
        if not all(map(math.isfinite, point.values())):
            reason = _("Training became unstable. Start a new run with a lower learning rate.")
            raise TrayLabError(reason)
        if result and [result[1], -result[0]] > place.best:
            place.best = [result[1], -result[0]]
            self._best = {k: v.cpu().clone() for k, v in self.task.network.state_dict().items()}
        place.curve.append(point)
        self._supervisor.send("point", point=point)
        return result is not None

    def _keep(self) -> None:
        """A schedule that ends at rest needs no choosing, which a few groups would do badly."""
        self.task.settle()
        validated = self._add_point(validating=True)
        if validated and (self.recipe.keep == "best" or self.place.share < 1):
            self.task.network.load_state_dict(self._best)

    def _save(self) -> None:
        parts = {
            "network": self.task.network.state_dict(),
            "best": self._best,
            "task": self.task.state(),
            "random": {"cpu": torch.get_rng_state()},
        }
        for index, optimiser in enumerate(self._optimisers):
            state = optimiser.state_dict()["state"]
            parts[f"optimiser{index}"] = {
                f"{number}.{name}": tensor
                for number, own in state.items()
                for name, tensor in own.items()
            }
        checkpoints.save(self._checkpoint, parts, asdict(self.place))

"""What every run shares in the training process: its place, its clock and its messages."""

import math
import time
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from typing import Any, TypeVar

import torch
from torch import nn

from ..core.errors import Problem
from ..core.progress import Cancelled
from ..runs.frozen import Frozen, RunFiles
from ..runs.tasks import TASKS
from . import checkpoints, devices
from .channel import Channel
from .checkpoints import Tensors
from .loop import Loop, Place, Task

T = TypeVar("T")
Network = TypeVar("Network", bound=nn.Module)

# However long the photos take to read, training keeps this share of the time.
MIN_TRAINING_SHARE = 0.4
# A tiny project's epochs are a step or less each, too few for a schedule that is left to us.
MIN_QUICK_STEPS = 600


def train(files: RunFiles, channel: Channel) -> None:
    orders = channel.requests.get()
    if orders is None:
        raise Cancelled
    session = Session(files, channel, orders)
    trainer = import_module(f".{TASKS[session.settings.entry.task].trainer}", __package__)
    outcome = trainer.train(session)
    channel.send("trained", facts=session.place.facts, outcome=outcome)


class Session:
    def __init__(self, files: RunFiles, channel: Channel, orders: dict[str, Any]) -> None:
        self.files, self.channel, self.orders = files, channel, orders
        self.frozen = Frozen.load(files.frozen)
        self.settings = self.frozen.settings
        self.device = devices.choose_device(self.settings.device)
        recipe, resuming = self.settings.full_recipe(), files.checkpoint.exists()
        self._saved, stored = checkpoints.load(files.checkpoint) if resuming else ({}, {})
        self.place = place = Place(**stored) if stored else Place(recipe.batch)
        place.batch = min(place.batch, orders["batch"] or place.batch)
        place.facts |= {"device": self.device.type, "batch": place.batch}
        self.recipe = replace(recipe, batch=place.batch)
        self._read_share = -1.0
        torch.manual_seed(self.settings.seed)

    @property
    def saved_weights(self) -> Tensors | None:
        """The network's, when the run is being resumed."""
        return self._saved.get("network")

    def decide(self, name: str, value: T) -> T:
        """Record a fact of the run. A resumed run gets back what it decided the first time."""
        return self.place.facts.setdefault(name, value)

    def on_device(self, network: Network) -> Network:
        return network.to(self.device, memory_format=devices.layout(self.device))  # type: ignore[call-overload]

    def reading(self, done: float, total: float) -> None:
        """The `Progress` of reading the photos."""
        if self.channel.cancelled:
            raise Cancelled
        if (share := round(done / total, 2)) != self._read_share:
            self._read_share = share
            self.channel.send("reading", share=share)

    def skipped(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self.channel.send("problem", file=str(problem.file), reason=problem.reason)

    def learn(self, task: Task, closing_seconds: float) -> None:
        """Run the loop, leaving `closing_seconds` of the run's time for export and scoring."""
        place, whole = self.place, self.settings.seconds
        self.channel.send("started", facts=place.facts, curve=place.curve)
        recipe = self.recipe
        if self.settings.recipe == "quick" and not self.settings.epochs:
            least = MIN_QUICK_STEPS * recipe.batch / task.epoch_size
            recipe = replace(recipe, epochs=max(recipe.epochs, least))
        loop = Loop(task, recipe, place, self.channel, self.files.checkpoint)
        if self._saved:
            loop.restore(self._saved)
            self._saved = {}
        seconds = whole - (time.time() - self.orders["began"]) - closing_seconds
        fit_to_clock = self.settings.recipe == "quick" and math.isfinite(whole)
        loop.run(max(seconds, whole * MIN_TRAINING_SHARE), fit_to_clock=fit_to_clock)
        place.facts |= {
            "batch": place.batch,
            "examples_seen": place.seen,
            "examples_per_second": place.seen / max(place.seconds, 1e-3),
            "stopped_early": place.share < 1,
        }
        self.channel.send("exporting")

"""Counting and timing networks in torch, for studies."""

from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from ..inference.runtime import cores
from ..runs.catalogue import entry_named
from ..runs.timing import seconds_a_call
from . import checkpoints, devices
from .channel import Channel
from .classifier import Classifier, build_network
from .detection.graph import Decoded


def answer(channel: Channel) -> None:
    """Until the parent leaves, so that torch loads once for a whole study."""
    torch.set_num_threads(cores())
    while request := channel.requests.get():
        channel.send("measured", **_measure(request))


def _measure(request: dict[str, Any]) -> dict[str, Any]:
    entry, side = entry_named(request["model"]), request["side"]
    network = build_network(entry, request["classes"], side)
    module = Classifier(network) if entry.task == "classify" else _detector(network, request)
    module.eval()
    picture = torch.randint(256, (1, side, side, 3), dtype=torch.uint8)
    with FlopCounterMode(display=False) as counter:
        module(picture)
    device = devices.choose_device(request["device"] if request["batches"] else "cpu")
    module.to(device, memory_format=devices.layout(device))  # type: ignore[call-overload]

    def timed(size: int) -> float:
        batch = picture.repeat(size, 1, 1, 1)
        with torch.inference_mode():  # fetching the answer waits for a GPU to finish
            return seconds_a_call(lambda: module(batch.to(device))[0].cpu(), request["seconds"])

    return {
        "parameters": sum(p.numel() for p in network.parameters()),
        "gmacs": counter.get_total_flops() / 2e9,
        "device": device.type,
        "seconds": [timed(size) for size in request["batches"]],
    }


def _detector(network: Any, request: dict[str, Any]) -> nn.Module:
    """With the outputs that were exported. A sharp photo passes a cascade's generator by."""
    detector = network["detector"] if isinstance(network, nn.ModuleDict) else network
    weights = Path(request["weights"])
    if levels := weights.exists() and checkpoints.load(weights)[1].get("levels"):
        detector.levels = levels
    return Decoded(detector)

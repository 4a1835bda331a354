"""Trains the finder on rendered scenes alone: `python -m traylab.training.finder --help`."""

import os
import random
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import click
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.utils.data import DataLoader

from ..nets.finder import finder_net, outline_net
from .finder_losses import cut_crops, finder_losses, outline_loss, recolour, turn
from .finder_scenes import Lessons

_PEAK_RATE = 4e-3
_REPORT_SECONDS = 20


class _Pool:
    """The newest lessons, kept on the device. Rendering is slower than learning, so each lesson is
    seen several times, in other colours and turned another way."""

    def __init__(self, seed: int, capacity: int, workers: int, device: torch.device) -> None:
        self._stream = iter(DataLoader(Lessons(seed), batch_size=4, num_workers=workers))
        first = next(self._stream)
        self._capacity, self.rendered = capacity // 4 * 4, 0
        self._stores = {
            name: torch.empty((capacity, *item.shape[1:]), dtype=item.dtype, device=device)
            for name, item in first.items()
        }
        self._add(first)
        self._closed = threading.Event()
        self._feeder = threading.Thread(target=self._feed, daemon=True)
        self._feeder.start()

    def _add(self, lessons: dict[str, Tensor]) -> None:
        start = self.rendered % self._capacity
        for name, store in self._stores.items():
            store[start : start + 4] = lessons[name]
        self.rendered += 4

    def _feed(self) -> None:
        while not self._closed.is_set():
            self._add(next(self._stream))

    def sample(self, count: int) -> dict[str, Tensor]:
        if not self._feeder.is_alive():
            raise RuntimeError("rendering has stopped")
        device = self._stores["rgb"].device
        chosen = torch.randint(min(self.rendered, self._capacity), (count,), device=device)
        return {name: store[chosen] for name, store in self._stores.items()}

    def close(self) -> None:
        self._closed.set()
        self._feeder.join()


def networks(checkpoint: Path | None = None) -> nn.ModuleDict:
    nets = nn.ModuleDict({"finder": finder_net(), "outline": outline_net()})
    if checkpoint:
        nets.load_state_dict(load_file(checkpoint))
    return nets


def train(
    nets: nn.ModuleDict, minutes: float, seed: int, batch: int, pool_size: int, workers: int
) -> None:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.backends.cudnn.benchmark = True
    pool = _Pool(seed, pool_size, workers, device)
    nets.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    groups = [
        {"params": [p for p in nets.parameters() if p.ndim > 1], "weight_decay": 0.05},
        {"params": [p for p in nets.parameters() if p.ndim == 1], "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=device.type == "cuda")
    reported = time.monotonic()
    for step, share in enumerate(_clock(minutes), 1):
        for group in optimiser.param_groups:
            group["lr"] = _PEAK_RATE * min(step / 200, 1, (1 - share) / 0.7)
        losses = _losses(nets, pool.sample(batch))
        optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        nn.utils.clip_grad_norm_(nets.parameters(), 3)
        optimiser.step()
        if time.monotonic() - reported > _REPORT_SECONDS:
            reported = time.monotonic()
            figures = "  ".join(f"{name} {loss.item():.3f}" for name, loss in losses.items())
            click.echo(f"{share:4.0%}  step {step}  scenes {pool.rendered}  {figures}", err=True)
    pool.close()
    nets.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]


def _clock(minutes: float) -> Iterator[float]:
    start = time.monotonic()
    while (share := (time.monotonic() - start) / (minutes * 60)) < 1:
        yield share


def _losses(nets: nn.ModuleDict, lessons: dict[str, Tensor]) -> dict[str, Tensor]:
    pixels = recolour(lessons["rgb"], lessons["labels"])
    crops, masks = turn(*cut_crops(pixels, lessons["labels"], lessons["crops"]))
    pixels, maps = turn(pixels, lessons["maps"].float())
    with torch.autocast("cuda", torch.bfloat16, enabled=pixels.is_cuda):
        given_maps, given_masks = nets["finder"](pixels), nets["outline"](crops)
    losses = finder_losses(given_maps.float(), maps)
    return {**losses, "outline": outline_loss(given_masks.float(), masks)}


@click.command()
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--minutes", default=19.0, show_default=True, help="0 only exports.")
@click.option("--seed", default=1, show_default=True)
@click.option("--batch", default=96, show_default=True)
@click.option("--pool", default=30_000, show_default=True, help="Scenes kept, at 0.9 MB each.")
@click.option("--workers", default=max((os.cpu_count() or 1) - 2, 0), help="Rendering processes.")
@click.option("--start-from", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--export/--no-export", default=True, show_default=True)
def main(
    out: Path,
    minutes: float,
    seed: int,
    batch: int,
    pool: int,
    workers: int,
    start_from: Path | None,
    export: bool,
) -> None:
    """Write finder.safetensors, finder.onnx and finder-outline.onnx into OUT."""
    torch.manual_seed(seed)
    random.seed(seed)
    nets = networks(start_from)
    out.mkdir(parents=True, exist_ok=True)
    if minutes:
        train(nets, minutes, seed, batch, pool, workers)
        save_file(nets.state_dict(), out / "finder.safetensors")
    if export:
        from .finder_export import export_finder

        export_finder(nets.eval(), out)


if __name__ == "__main__":
    main()

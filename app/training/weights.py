"""Pretrained weights, from the hub or from the user's files."""

import pickle
import socket
from collections.abc import Iterator
from http.client import HTTPException
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..runs.catalogue import Entry
from ..runs.settings import HUB
from .checkpoints import Tensors
from .classifier import build_network

SUFFIXES = (".safetensors", ".pth", ".pt", ".bin")
HUB_FILE = "model.safetensors"
PATIENCE_SECONDS = 8.0
_HEAD_TENSORS = 4  # weight and bias of a head, and of a distillation head


def network_with(weights: Tensors, entry: Entry, classes: int, size: int) -> nn.Module | None:
    """The network that `weights` fit in all but its head, loaded with them."""
    for network in _spellings(entry, classes, size):
        own = network.state_dict()
        fitting = {k: v for k, v in weights.items() if k in own and own[k].shape == v.shape}
        missing = [name for name in own.keys() - fitting if "num_batches" not in name]
        if len(missing) <= _HEAD_TENSORS:
            network.load_state_dict(fitting, strict=False)
            for name in sorted(missing):
                if own[name].ndim == 2:  # timm starts a head of few classes far too loud
                    nn.init.normal_(own[name], std=0.01)
            return network
    return None


def pretrained_weights(source: str, entry: Entry) -> Tensors:
    if source != HUB:
        return _read(_weights_file(Path(source), entry))
    return _from_hub(entry.weights) if entry.weights else _from_torchvision(entry.switches["name"])


def pretrained_network(source: str, entry: Entry, classes: int, size: int) -> nn.Module:
    network = network_with(pretrained_weights(source, entry), entry, classes, size)
    if network is None:
        path = None if source == HUB else Path(source)
        raise TrayLabError(_("These weights are not {model}'s.").format(model=entry.title), path)
    return network


def _spellings(entry: Entry, classes: int, size: int) -> Iterator[nn.Module]:
    """torchvision and timm give the same network's layers different names."""
    yield build_network(entry, classes, size)
    if entry.weights:
        import timm

        yield timm.create_model(_timm_name(entry), num_classes=classes)


def _timm_name(entry: Entry) -> str:
    return (entry.weights or entry.name).removeprefix("timm/").partition(".")[0]


def _from_hub(repository: str) -> Tensors:
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(repository, HUB_FILE)
    if isinstance(cached, str):
        return _read(Path(cached))
    url = hub.hf_hub_url(repository, HUB_FILE)
    try:
        # Left to itself, the download retries a silent server for minutes.
        hub.get_hf_file_metadata(url, timeout=PATIENCE_SECONDS)
        downloaded = hub.hf_hub_download(repository, HUB_FILE)
    except Exception as error:  # the hub's errors and its HTTP client's share no narrower base
        mirror = _(
            "To use a mirror of Hugging Face, set the environment variable HF_ENDPOINT to its "
            "address and start TrayLab again."
        )
        raise TrayLabError(f"{_out_of_reach(url)} {mirror}") from error
    return _read(Path(downloaded))


def _from_torchvision(name: str) -> Tensors:
    import torchvision

    published = torchvision.models.get_model_weights(name)["DEFAULT"]
    usual = socket.getdefaulttimeout()
    socket.setdefaulttimeout(PATIENCE_SECONDS)  # torch's download has no time limit of its own
    try:
        return dict(published.get_state_dict(progress=False, check_hash=True, weights_only=True))
    except (OSError, HTTPException, RuntimeError) as error:
        raise TrayLabError(_out_of_reach(published.url)) from error
    finally:
        socket.setdefaulttimeout(usual)


def _out_of_reach(url: str) -> str:
    return _(
        "The pretrained weights could not be downloaded ({url}). Fetch that file on another "
        "computer, put it in a folder, and choose the folder under More settings › Start from, or "
        "with --weights. Or train from scratch."
    ).format(url=url)


def _weights_file(source: Path, entry: Entry) -> Path:
    if source.is_file():
        return source
    found = [
        p for depth in ("*", "*/*") for p in sorted(source.glob(depth)) if p.suffix in SUFFIXES
    ]
    names = entry.name, _timm_name(entry)
    named = [p for p in found if p.name.startswith(names) or p.parent.name.startswith(names)]
    if not named and len(found) != 1:
        reason = _("No weights for {name} are here. Choose their .safetensors or .pth file.")
        raise TrayLabError(reason.format(name=entry.name), source)
    return min(named or found, key=lambda path: SUFFIXES.index(path.suffix))


def _read(path: Path) -> Tensors:
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        stored = torch.load(path, map_location="cpu", weights_only=True)
        return {name: value for name, value in stored.items() if torch.is_tensor(value)}
    except (
        SafetensorError,
        pickle.UnpicklingError,
        RuntimeError,
        EOFError,
        AttributeError,
    ) as error:
        raise TrayLabError(_("This is not a file of weights, or it is damaged."), path) from error

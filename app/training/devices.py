"""Where training runs."""

from contextlib import AbstractContextManager, nullcontext

import torch

from ..core.errors import TrayLabError
from ..core.i18n import _


def choose_device(wanted: str = "auto") -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    name = next(name for name in present if present[name]) if wanted == "auto" else wanted
    if not present.get(name):
        reason = _("This computer has no {device} device. Leave the choice to TrayLab.")
        raise TrayLabError(reason.format(device=name.upper()))
    return torch.device(name)


def gmacs_per_second(device: torch.device) -> float:
    """A rough training speed, in forward multiply-accumulates. A timing would not repeat."""
    if device.type == "cpu":
        return 4.5 * min(torch.get_num_threads(), 8)
    return 300 if device.type == "cuda" else 60


def layout(device: torch.device) -> torch.memory_format:
    # Apple's backend is slower with channels last, and some of its gradients refuse it.
    return torch.contiguous_format if device.type == "mps" else torch.channels_last


def needs_loss_scaling(device: torch.device) -> bool:
    return device.type == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False)


def mixed_precision(device: torch.device) -> AbstractContextManager[object]:
    if device.type != "cuda":
        return nullcontext()
    return torch.autocast("cuda", torch.float16 if needs_loss_scaling(device) else torch.bfloat16)


def is_out_of_memory(error: BaseException) -> bool:
    signs = ("out of memory", "can't allocate memory", "not enough memory", "bad_alloc")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)

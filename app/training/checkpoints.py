"""Saving a run's place. Tensors and JSON only, so loading one never runs code."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from ..core.errors import TrayLabError
from ..core.files import replacing
from ..core.i18n import _

Tensors = dict[str, Tensor]


def save(path: Path, parts: dict[str, Tensors], notes: dict[str, Any]) -> None:
    flat = {
        f"{part}/{name}": tensor.detach().cpu().contiguous()
        for part, tensors in parts.items()
        for name, tensor in tensors.items()
    }
    with replacing(path) as draft:
        try:
            save_file(flat, draft, {"notes": json.dumps(notes)})
        except SafetensorError as error:
            reason = _("The run could not be saved. Free some disk space, then resume it.")
            raise TrayLabError(reason, path) from error


def load(path: Path) -> tuple[dict[str, Tensors], dict[str, Any]]:
    parts: dict[str, Tensors] = {}
    try:
        with safe_open(path, "pt") as stored:
            for key in stored.keys():  # noqa: SIM118 (it is no dict)
                part, name = key.split("/", 1)
                # A copy, since Windows can't replace a file that is still mapped.
                parts.setdefault(part, {})[name] = stored.get_tensor(key).clone()
            return parts, json.loads(stored.metadata()["notes"])
    except SafetensorError as error:
        raise TrayLabError(_("The run's saved weights are damaged. Train again."), path) from error

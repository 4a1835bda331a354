"""TrayLab for notebooks. Images are RGB `uint8` arrays; neither Qt nor torch is imported."""

import os
from importlib import import_module
from typing import Any

# ONNX Runtime reports its use to its maker unless told, before it loads, not to.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Loaded on first use, so that the window and each command pay only for what they need.
_HOMES = {
    "Project": "project.project",
    "enhance": "imaging.enhance",
    "find": "inference.finder",
    "load_model": "inference.model",
    "read_photo": "imaging.photos",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)

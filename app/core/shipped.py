"""Where the files that come with TrayLab lie."""

from importlib import import_module
from pathlib import Path
from typing import Literal


def shipped(package: Literal["models", "resources"], *parts: str) -> Path:
    return Path(import_module(f"traylab.{package}").__path__[0], *parts)

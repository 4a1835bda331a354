"""Who is at this computer, and where their own files go."""

import getpass
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs


def home() -> Path:
    """Holds preferences and the log. `TRAYLAB_HOME` moves it, and `projects_folder` with it."""
    return Path(os.environ.get("TRAYLAB_HOME") or platformdirs.user_data_dir("TrayLab", False))


def log_file() -> Path:
    return home() / "traylab.log"


def projects_folder() -> Path:
    if os.environ.get("TRAYLAB_HOME"):
        return home() / "projects"
    return platformdirs.user_documents_path() / "TrayLab"


def preference(key: str, default: Any = None) -> Any:
    return _preferences().get(key, default)


def set_preference(key: str, value: Any) -> None:
    from .files import write_bytes  # its messages need the language, which is a preference

    write_bytes(home() / "preferences.json", json.dumps(_preferences() | {key: value}).encode())


def user_name() -> str:
    """The name recorded on the pieces that this person confirms."""
    with suppress(OSError, KeyError):  # an account may have no name
        return preference("name") or getpass.getuser()
    return ""


def _preferences() -> dict[str, Any]:
    with suppress(OSError, TypeError, ValueError):  # losing them must not keep the window shut
        return dict(json.loads((home() / "preferences.json").read_bytes()))
    return {}

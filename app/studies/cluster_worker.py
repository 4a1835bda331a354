"""What a Ray worker does with a run. It sees neither the project's folder nor its database."""

import tempfile
import time
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..core.errors import TrayLabError
from ..core.files import safe_name, write_bytes
from ..core.i18n import _
from ..runs.child import Child, ChildDied
from ..runs.frozen import Frozen, RunFiles

RETURNED = ("draft", "weights", "log")
"""Of `RunFiles`."""
Message = dict[str, Any]


def release() -> str:
    return version("traylab")


def train(
    wanted_release: str, examples: bytes, parcels: list[Any], orders: dict[str, Any]
) -> tuple[list[Message], dict[str, bytes]]:
    """All that the training process said, and the files that it made."""
    if wanted_release != release():
        reason = _("A worker has TrayLab {found}. Install {wanted} there.")
        return [_error(TrayLabError(reason.format(found=release(), wanted=wanted_release)))], {}
    with tempfile.TemporaryDirectory(prefix="traylab-") as folder:
        files = RunFiles(Path(folder), 1)
        write_bytes(files.frozen, examples)
        said = _supervise(files, orders, _unpack(files, parcels))
        paths: dict[str, Path] = {name: getattr(files, name) for name in RETURNED}
        return said, {name: path.read_bytes() for name, path in paths.items() if path.exists()}


def _unpack(files: RunFiles, parcels: list[Any]) -> dict[str, str]:
    """Write the photos, point the run at them, and give each one's path in the project."""
    import ray

    for parcel in parcels:
        for digest, data in ray.get(parcel).items():
            (files.project_folder / safe_name(digest)).write_bytes(data)
    frozen = Frozen.load(files.frozen)
    photos = [replace(photo, path=safe_name(photo.digest)) for photo in frozen.photos]
    replace(frozen, photos=photos).save(files.frozen)
    return {safe_name(photo.digest): photo.path for photo in frozen.photos}


def _supervise(files: RunFiles, orders: dict[str, Any], origins: dict[str, str]) -> list[Message]:
    said: list[Message] = []
    try:
        with Child("train", files) as child:
            child.send("orders", **orders | {"began": time.time()})
            while not said or said[-1]["kind"] != "trained":
                message = child.receive()
                if message and message["kind"] == "problem":
                    message["file"] = origins.get(Path(message["file"]).name, message["file"])
                if message and message["kind"] not in ("reading", "progress"):
                    said.append(message)
    except TrayLabError as error:
        said.append(_error(error))
    return said


def _error(error: TrayLabError) -> Message:
    return {"kind": "error", "reason": error.reason, "logged": isinstance(error, ChildDied)}

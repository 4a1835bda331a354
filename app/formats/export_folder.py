"""Putting an export in place without touching any file that it did not write."""

import json
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from ..core.errors import TrayLabError
from ..core.files import write_bytes
from ..core.i18n import _
from ..sources.folder import PROJECT_FILE, walk


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """A hidden folder in `out` to write into, so that a cancelled export leaves nothing."""
    if out.is_file():
        raise TrayLabError(_("This is a file. Choose a folder to export into."), out)
    out.mkdir(parents=True, exist_ok=True)
    stage = Path(tempfile.mkdtemp(prefix=".traylab-", dir=out))
    try:
        yield stage
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def publish(stage: Path, out: Path, kind: str, in_use: Collection[Path]) -> Path:
    """Move the staged files into `out`, or into a folder in it if other files are in the way.

    An earlier export of the same `kind` is replaced, unless one of its files has since been
    changed or is among the photos `in_use`. Returns the folder that got the files.
    """
    staged = _stamps(stage)
    for attempt in count():
        folder = out / ("", f"traylab-{kind}", f"traylab-{kind}-{attempt}")[min(attempt, 2)]
        record = folder / f".traylab-{kind}.json"
        earlier = _earlier_export(record)
        needed = any(folder / name in in_use for name in earlier)
        if not needed and _is_free(folder, [*staged, *earlier], earlier):
            break
    for name in earlier:
        (folder / name).unlink(missing_ok=True)
    for emptied in sorted({p for name in earlier for p in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (folder / emptied).rmdir()
    write_bytes(record, json.dumps({"format": 1, "files": staged}).encode())
    for name in staged:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (stage / name).rename(folder / name)
    return folder


def _stamp(file: Path) -> list[int]:
    status = file.stat()
    return [status.st_size, status.st_mtime_ns]


def _stamps(root: Path, base: Path | None = None) -> dict[str, list[int]]:
    files = (folder / name for folder, names in walk(root, []) for name in names)
    return {file.relative_to(base or root).as_posix(): _stamp(file) for file in files}


def _earlier_export(record: Path) -> dict[str, list[int]]:
    """The recorded files that still lie in the folder. Nothing outside it can be named so."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        recorded = dict(json.loads(record.read_bytes())["files"])
        return {name: recorded[name] for name in _stamps(record.parent) if name in recorded}
    return {}


def _is_free(folder: Path, names: list[str], earlier: dict[str, list[int]]) -> bool:
    if folder.is_file() or (folder / PROJECT_FILE).exists():
        return False
    for path in {folder / name.partition("/")[0] for name in names}:
        if path.is_file():
            present = {path.name: _stamp(path)}
        else:
            present = _stamps(path, folder) if path.is_dir() else {}
        # Ultralytics leaves a .cache file beside the labels that it has read.
        if any(earlier.get(n) != stamp for n, stamp in present.items() if not n.endswith(".cache")):
            return False
    return True

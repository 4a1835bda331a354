"""Enhancing photos into a folder of PNG files."""

import os
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import cv2

from ..core.errors import Problem, TrayLabError, noting
from ..core.files import read_bytes, write_bytes
from ..core.i18n import _
from ..core.progress import Progress, silent, track
from .enhance import apply_preset
from .photos import digest, read_photo
from .preset import Preset

# A text chunk after the PNG header tells our own results, which may be replaced, from other files.
_HEADER_BYTES = 33
_LABEL = b"tEXtTrayLab enhancement\0"
_MARK_BYTES = 4 + len(_LABEL) + 32 + 4
_PHOTOS_AT_ONCE = 2


@dataclass
class Enhanced:
    written: dict[Path, Path] = field(default_factory=dict)
    """Each photo's result."""
    problems: list[Problem] = field(default_factory=list)


def enhance_files(
    photos: Sequence[Path], out: Path, preset: Preset, progress: Progress = silent
) -> Enhanced:
    """Write `out/<stem>.png`, or `<stem>-2.png` if another file has that name."""
    if out.is_file():
        raise TrayLabError(_("This is a file. Choose a folder to write into."), out)
    out.mkdir(parents=True, exist_ok=True)
    result = Enhanced()
    targets = _targets(photos, out, result.problems)
    # Decoding and encoding use one core each, so the next photo is begun meanwhile.
    pool = ThreadPoolExecutor(_PHOTOS_AT_ONCE, "enhance files")
    try:
        jobs = {photo: pool.submit(_write, photo, targets[photo], preset) for photo in targets}
        for photo in track(jobs, progress):
            with noting(result.problems, photo):
                jobs[photo].result()
                result.written[photo] = targets[photo]
    finally:
        pool.shutdown(cancel_futures=True)
    return result


def _targets(photos: Sequence[Path], out: Path, problems: list[Problem]) -> dict[Path, Path]:
    targets = {}
    taken = set()
    for photo in photos:
        with noting(problems, photo):
            if photo.parent == out and _is_marked(photo):
                continue  # the result of an earlier run into the photos' own folder
            for number in count(1):
                target = out / (
                    f"{photo.stem}.png" if number == 1 else f"{photo.stem}-{number}.png"
                )
                if target.name.casefold() not in taken and _may_replace(target, photo):
                    break
            taken.add(target.name.casefold())
            targets[photo] = target
    return targets


def _write(photo: Path, target: Path, preset: Preset) -> None:
    rgb = apply_preset(read_photo(photo), preset)
    png = cv2.imencode(".png", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR, dst=rgb))[1].tobytes()
    body = png[_HEADER_BYTES:]
    write_bytes(target, png[:_HEADER_BYTES] + _mark(photo, body) + body)


def _mark(photo: Path, body: bytes) -> bytes:
    """It covers the pixels too, so a result that someone has retouched is no longer ours."""
    chunk = _LABEL + digest(os.fsencode(photo) + body).encode()
    return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)


def _is_marked(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as opened:
        return _LABEL in opened.read(_HEADER_BYTES + _MARK_BYTES)


def _may_replace(target: Path, photo: Path) -> bool:
    if not _is_marked(target):
        return not target.exists()
    rest = read_bytes(target)[_HEADER_BYTES:]
    return rest[:_MARK_BYTES] == _mark(photo, rest[_MARK_BYTES:])

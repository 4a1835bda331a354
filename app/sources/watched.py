"""A folder into which a phone, scanner or vendor program drops photos."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..core.errors import Problem, TrayLabError, as_error
from ..core.i18n import _
from ..imaging.photos import PhotoFile, digest
from .folder import is_photo, natural_key, walk

POLL_SECONDS = 0.5
SETTLE_SECONDS = 1.0
GIVE_UP_SECONDS = 30.0
_Stamp = tuple[int, int]


class WatchedFolder:
    """It is polled, because change notifications don't cross network shares.

    Photos that are there at the start are left alone, unless they change.
    """

    def __init__(self, folder: Path, ignoring: Path | None = None) -> None:
        if not folder.is_dir():
            raise TrayLabError(_("There is no such folder."), folder)
        self.folder = folder
        self._ignoring = ignoring
        self._handled = self._stamps()
        self._waiting: dict[Path, tuple[_Stamp, float]] = {}
        self._digests: dict[Path, str] = {}

    def arrivals(self, problems: list[Problem], now: float | None = None) -> Iterator[PhotoFile]:
        """The photos that have become whole since the last call, oldest first."""
        now = time.monotonic() if now is None else now
        self._waiting = {
            path: known
            if (known := self._waiting.get(path)) and known[0] == stamp
            else (stamp, now)
            for path, stamp in self._stamps().items()
            if self._handled.get(path) != stamp
        }
        for path in sorted(self._waiting, key=lambda p: (self._waiting[p][0], natural_key(p.name))):
            stamp, since = self._waiting[path]
            if now - since < SETTLE_SECONDS:
                continue
            try:
                photo = _whole_photo(path)
            except (TrayLabError, OSError) as error:
                # A copy can stall for a long time. If it goes on even later, its stamp changes.
                if now - since >= GIVE_UP_SECONDS:
                    self._handled[path] = stamp
                    problems.append(Problem(path, as_error(error).reason))
                continue
            self._handled[path] = stamp
            before, self._digests[path] = self._digests.get(path), digest(photo.data)
            if before != self._digests[path]:  # sync programs set the date after the content
                yield photo

    def _stamps(self) -> dict[Path, _Stamp]:
        stamps = {}
        for folder, names in walk(self.folder, []):
            if self._ignoring and folder.is_relative_to(self._ignoring):
                continue
            for path in (folder / name for name in names if is_photo(name)):
                with suppress(OSError):  # renamed or moved on since it was listed
                    found = path.stat()
                    stamps[path] = found.st_mtime_ns, found.st_size
        return stamps


def _whole_photo(path: Path) -> PhotoFile:
    photo = PhotoFile(path)
    # Some programs reserve a file's full size first, and a JPEG decodes even with a tail of zeros.
    if (
        photo.data.startswith(b"\xff\xd8")
        and photo.data.rfind(b"\xff\xd9") < photo.data.rfind(b"\xff\xda")
        and photo.data.endswith(bytes(64))
    ):
        raise TrayLabError(_("The photo is damaged or cut short. Copy it again from the camera."))
    photo.decode(at_least=0)
    return photo

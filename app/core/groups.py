"""Groups: photos that may show the same pieces, and so stay on one side of every split."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from typing import Literal

import numpy as np

from .errors import TrayLabError
from .i18n import _
from .photos import Photo

BURST_GAP_S = 5.0
NEAR_IDENTICAL = 0.98
"""The correlation between the fine detail of two fingerprints."""
_TIME_IN_NAME = re.compile(r"(?<!\d)(20\d\d)-?(\d\d)-?(\d\d)(?:[_ T-]?(\d\d)\D?(\d\d)\D?(\d\d))?")

GroupBy = Literal["auto", "photo", "folder", "date", "name"]


@dataclass(frozen=True)
class Grouping:
    by: GroupBy = "auto"
    pattern: str = ""
    """For `name`: a regular expression. Names whose first bracket (or match) agrees are a group."""

    def __post_init__(self) -> None:
        try:
            re.compile(self.pattern)
        except re.error as error:
            raise TrayLabError(_("The name pattern is wrong: {why}.").format(why=error)) from None


def group_photos(photos: Sequence[Photo], grouping: Grouping) -> dict[int, int]:
    """Each photo's group, named by the lowest photo id in it."""
    leader = {photo.id: photo.id for photo in photos}

    def root(id: int) -> int:
        while leader[id] != id:
            leader[id] = leader[leader[id]]
            id = leader[id]
        return id

    for first, second in _links(photos, grouping):
        low, high = sorted((root(first.id), root(second.id)))
        leader[high] = low
    return {id: root(id) for id in leader}


def _links(photos: Sequence[Photo], grouping: Grouping) -> Iterator[tuple[Photo, Photo]]:
    yield from _sharing(photos, lambda photo: photo.digest)
    match grouping.by:
        case "folder":
            yield from _sharing(photos, lambda photo: photo.path.parent)
        case "date":
            yield from _sharing(photos, _day)
        case "name":
            yield from _sharing(photos, lambda photo: _name_key(photo, grouping.pattern))
        case "auto":
            yield from _bursts(photos)
            yield from _near_identical(photos)


def _sharing(
    photos: Sequence[Photo], key: Callable[[Photo], Hashable]
) -> Iterator[tuple[Photo, Photo]]:
    """Neighbours among the photos with the same key; a key of None joins nothing."""
    sharing = defaultdict(list)
    for photo in photos:
        sharing[key(photo)].append(photo)
    sharing.pop(None, None)
    for members in sharing.values():
        yield from pairwise(members)


def _bursts(photos: Sequence[Photo]) -> Iterator[tuple[Photo, Photo]]:
    times = {p.id: t for p in photos if (t := p.taken_at or _time_in_name(p, 6)) is not None}
    timed = sorted((photo for photo in photos if photo.id in times), key=lambda p: times[p.id])
    for first, second in _sharing(timed, lambda photo: photo.path.parent):
        if times[second.id] - times[first.id] <= BURST_GAP_S:
            yield first, second


def _near_identical(photos: Sequence[Photo]) -> Iterator[tuple[Photo, Photo]]:
    grey = np.frombuffer(b"".join(p.fingerprint for p in photos), np.uint8).reshape(-1, 16, 16)
    # Second differences drop the lighting, which all photos from one rig share.
    detail = np.concatenate(
        [np.diff(grey.astype(np.float32), 2, axis).reshape(-1, 14 * 16) for axis in (1, 2)], axis=1
    )
    detail /= np.linalg.norm(detail, axis=1, keepdims=True) + 1e-6
    row = {photo.id: index for index, photo in enumerate(photos)}
    for first, second in _sharing(photos, lambda photo: photo.path.parent):
        if detail[row[first.id]] @ detail[row[second.id]] >= NEAR_IDENTICAL:
            yield first, second


def _time_in_name(photo: Photo, fields: int) -> float | None:
    found = _TIME_IN_NAME.search(photo.path.stem)
    if found and found[fields]:
        with suppress(ValueError):
            year, month, day, hour, minute, second = (int(part or 0) for part in found.groups())
            return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    return None


def _day(photo: Photo) -> int:
    return int((photo.taken_at or _time_in_name(photo, 3) or photo.modified_ns / 1e9) // 86_400)


def _name_key(photo: Photo, pattern: str) -> str | None:
    found = re.search(pattern, photo.path.stem)
    return found[1 if found.groups() else 0] if found else None

"""The photos that a quick run has time for, when a project holds more."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.i18n import _
from ..core.photos import Photo
from ..inference.runtime import cores
from .catalogue import INSTANT
from .frozen import Frozen, FrozenPhoto
from .unlabelled import some_photos

LEAST_PHOTOS = 100
"""Of each split, however short the run."""
_READING_SHARE = 0.3
# One core's time to read a photo and cut its pieces out.
_SECONDS_A_PHOTO, _SECONDS_A_MEGAPIXEL, _SECONDS_A_PIECE = 0.002, 0.003, 0.0003
_SECONDS_A_DETECTION = 0.1


def affordable(frozen: Frozen, known: Sequence[Photo]) -> tuple[Frozen, list[str]]:
    """With the same share of each split, and a notice if that is not all of it."""
    settings = frozen.settings
    if settings.recipe != "quick" or settings.model == INSTANT:
        return frozen, []
    share = _READING_SHARE * settings.seconds * cores() / _reading_seconds(frozen, known)
    kept: set[str] = set()
    for split in ("train", "val", "test"):
        own = [photo for photo in frozen.photos if photo.split == split]
        most = max(LEAST_PHOTOS, int(min(share, 1) * len(own)))
        # Scores must come from a fair sample, and only learning may favour rare classes.
        chosen = by_turns(own)[:most] if split == "train" else some_photos(frozen, split, most)
        kept.update(photo.path for photo in chosen)
    if len(kept) == len(frozen.photos):
        return frozen, []
    notice = _("There is time for {used:,} of the {all:,} photos. More minutes would use more.")
    photos = [photo for photo in frozen.photos if photo.path in kept]
    return replace(frozen, photos=photos), [notice.format(used=len(kept), all=len(frozen.photos))]


def by_turns(photos: Sequence[FrozenPhoto]) -> list[FrozenPhoto]:
    """Shuffled, and then with the classes taking turns, each photo under its rarest."""
    totals = Counter(label for photo in photos for label in photo.labels)
    turns: Counter[int | None] = Counter()

    def turn(photo: FrozenPhoto) -> int:
        rarest = min(photo.labels, key=totals.__getitem__, default=None)
        turns[rarest] += 1
        return turns[rarest]

    return sorted((photos[n] for n in np.random.default_rng(0).permutation(len(photos))), key=turn)


def _reading_seconds(frozen: Frozen, known: Sequence[Photo]) -> float:
    megapixels = {photo.digest: photo.width * photo.height / 1e6 for photo in known}
    detects = frozen.settings.entry.task != "classify"
    return sum(
        _SECONDS_A_PHOTO
        + _SECONDS_A_MEGAPIXEL * megapixels[photo.digest]
        + _SECONDS_A_PIECE * len(photo.ids)
        + _SECONDS_A_DETECTION * (detects and photo.split == "test")
        for photo in frozen.photos
    )

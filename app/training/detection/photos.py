"""A run's photos, read at the scale at which its detector will see them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...core.errors import Problem, TrayLabError, noting
from ...core.i18n import _
from ...imaging.balance import ground_colour
from ...imaging.letterbox import light_ground, prepared
from ...imaging.preset import Preset
from ...inference.detector_spec import MAX_SIDE, DetectorSpec, usual_length
from ...inference.runtime import in_parallel
from ...runs.frozen import FrozenPhoto
from .scenes import Scene

QUICK_LENGTH = 28.0
"""Pieces this long show their marks, and cost a CPU little."""
_QUICK_SLACK, _PAPER_SLACK = 1.3, 2.0
_SURVEYED = 32
_GROUND_AGREEMENT = 0.12


class Reader:
    def __init__(self, folder: Path, spec: DetectorSpec, preset: Preset | None) -> None:
        self.spec, self._folder, self._preset = spec, folder, preset
        self.problems: list[Problem] = []

    def read(self, photo: FrozenPhoto) -> Scene | None:
        """None, and a problem, if the file is no longer the picture that was labelled."""
        with noting(self.problems, self._folder / photo.path):
            file, (boxes, labels) = photo.open(self._folder), photo.learnt()
            scale = self.spec.scale_for(file.width, file.height, boxes)
            size = file.width * scale, file.height * scale
            rgb = prepared(file.decode(scale), *size, self.spec.balance, self._preset)
            stretch = [rgb.shape[1] / file.width, rgb.shape[0] / file.height] * 2
            return Scene(rgb, boxes * stretch, labels).clipped()
        return None


def fit_spec(
    folder: Path, photos: Sequence[FrozenPhoto], side: int | None, quick: bool
) -> DetectorSpec:
    """Without a `side`, one is chosen that makes the usual piece `QUICK_LENGTH` long."""
    filled = [photo for photo in photos if len(photo.learnt()[1])]
    # A model is for trays, however many photos of single pieces it also learns from.
    filled = [photo for photo in filled if quick and not photo.single] or filled
    surveyed = filled[:: -(-len(filled) // _SURVEYED)]
    shares: list[float] = []
    problems: list[Problem] = []
    for photo in surveyed:
        with noting(problems, folder / photo.path):
            file = photo.open(folder)
            shares.append(usual_length(photo.learnt()[0]) / max(file.width, file.height))
    if not shares:
        raise unreadable(problems)
    side = side or min(round(QUICK_LENGTH / float(np.median(shares))), MAX_SIDE)
    least, usual, most = (side * np.quantile(shares, [0, 0.5, 1])).tolist()
    if not quick:
        return DetectorSpec(side, usual, least / _PAPER_SLACK, most * _PAPER_SLACK)
    spec = DetectorSpec(side, usual, usual / _QUICK_SLACK, usual * _QUICK_SLACK)
    return replace(spec, balance=_ground_shows(Reader(folder, spec, None), surveyed))


def unreadable(problems: Sequence[Problem]) -> TrayLabError:
    reason = _("Too few photos could be read. If their folder has moved, relink it.")
    return TrayLabError(reason, problems[0].file if problems else None)


def _ground_shows(reader: Reader, photos: Sequence[FrozenPhoto]) -> bool:
    """Whether the ground is a light one that can be told from the pieces before they are found."""
    agreed = []
    for scene in filter(None, in_parallel(reader.read, photos)):
        known, guessed = ground_colour(scene.rgb, scene.boxes), light_ground(scene.rgb)
        agreed.append(np.abs(guessed - known).max() <= _GROUND_AGREEMENT * guessed.max())
    return bool(4 * sum(agreed) >= 3 * len(agreed))

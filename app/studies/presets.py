"""Whether a preset helps the `instant` classifier, and the search for one that does."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ..core.errors import Problem, TrayLabError
from ..core.i18n import _
from ..core.pieces import Piece
from ..core.progress import Progress, part, silent, track
from ..core.splits import folds
from ..imaging.crops import Cut, Cutter, decode_for
from ..imaging.enhance import apply_preset
from ..imaging.features import FEATURE_CROP, measure
from ..imaging.preset import PAPER, SLIDER_RANGES, Preset
from ..inference.instant import learn
from ..inference.samples import Samples, rows_by
from ..project.examples import PhotoExamples, enough_photos, examples, samples_of, scattered
from ..project.features import open_photo, over_photos
from ..project.project import Project
from ..project.splits import assign_splits, groups

PER_CLASS = 300
TRIALS = 24
_LEAST_GROUPS = 3
# The sliders that are searched, each at the value that changes least.
_NEUTRAL: dict[str, Any] = {
    "wavelet_gain": 0,
    "saturation": (0, 0),
    "colorfulness_cap": 200,
    "contrast_gain": (1, 1),
}
_BATCH = 256


@dataclass(frozen=True)
class Comparison:
    """Accuracies on the same held-out pieces."""

    preset: Preset
    raw: float
    enhanced: float
    margin: float
    """Half the 95% interval of the difference, from how it varies between groups."""
    pieces: int
    groups: int
    problems: list[Problem]

    @property
    def difference(self) -> float:
        return self.enhanced - self.raw

    @property
    def verdict(self) -> Literal["helps", "hurts", "unclear"]:
        if abs(self.difference) <= self.margin:
            return "unclear"
        return "helps" if self.difference > 0 else "hurts"

    def headline(self) -> str:
        words = {
            "helps": _("It helps"),
            "hurts": _("It hurts"),
            "unclear": _("No clear difference"),
        }
        return _("{verdict}: {difference:+.1f} ± {margin:.1f} points").format(
            verdict=words[self.verdict], difference=self.difference * 100, margin=self.margin * 100
        )

    def explanation(self) -> str:
        return _(
            "Raw {raw:.1%}, enhanced {enhanced:.1%}, on {pieces} held-out pieces in {groups} groups"
            " (95% interval). This speaks for the instant classifier only."
        ).format(**vars(self))


def check_preset(project: Project, preset: Preset, progress: Progress = silent) -> Comparison:
    """Cross-validate by group, raw against the preset, leaving the test groups out."""
    pieces = _Pieces(project, part(progress, 0, 0.7))
    raw = _cross_validated(pieces.samples, pieces.classes)
    enhanced = _cross_validated(pieces.through(preset, part(progress, 0.7, 1)), pieces.classes)
    return _compare(preset, pieces.samples, raw, enhanced, pieces.problems)


def search_presets(
    project: Project,
    start: Preset = PAPER,
    trials: int = TRIALS,
    seed: int = 0,
    progress: Progress = silent,
) -> Comparison:
    """Try settings of the four sliders on two thirds of the groups; score the best on the rest.

    The first half of the trials is scattered over the ranges, and the second stays near the best.
    """
    pieces = _Pieces(project, part(progress, 0, 0.15))
    judging = folds(pieces.samples.groups, pieces.samples.labels, 3, seed=seed) == 2
    random = np.random.default_rng(seed)
    firsts = start, replace(start, name="", **_NEUTRAL)
    best, best_hits = start, -1
    for number in track(range(trials), part(progress, 0.15, 0.95)):
        reach = 1 if number < trials / 2 else 0.25
        preset = firsts[number] if number < len(firsts) else _varied(best, random, reach)
        samples = pieces.through(preset, rows=~judging)
        hits = int(
            (_cross_validated(samples, pieces.classes) == samples.labels)[~samples.bulk].sum()
        )
        if hits > best_hits:
            best, best_hits = preset, hits
    raw = _judged(pieces.samples, judging, pieces.classes)
    enhanced = _judged(pieces.through(best), judging, pieces.classes)
    return _compare(best, pieces.samples, raw, enhanced, pieces.problems)


class _Pieces:
    """Crops of labelled pieces outside the test groups, cut once and enhanced as often as asked."""

    def __init__(self, project: Project, progress: Progress) -> None:
        self.problems: list[Problem] = []
        found = _outside_test_groups(project)
        counts = Counter(piece.class_name or "" for one in found for piece in one.labelled)
        self.classes = len(counts)

        def cut(example: PhotoExamples) -> tuple[list[Piece], Cut]:
            return _cut(example, {name: PER_CLASS / count for name, count in counts.items()})

        cuts = list(over_photos(cut, found, lambda one: one.photo, self.problems, progress))
        if len({piece.class_name for _one, (own, _c) in cuts for piece in own}) < 2:
            reason = _("This needs confirmed pieces of at least two classes. Label some first.")
            cause = self.problems[0] if self.problems else Problem(project.folder, reason)
            raise TrayLabError(cause.reason, cause.file if self.problems else None)
        columns = zip(*(vars(made).values() for _one, (_own, made) in cuts), strict=True)
        self._crops, self._cover, self._widths = map(np.concatenate, columns)
        parts = [(one, own, measure(made)) for one, (own, made) in cuts]
        self.samples = samples_of(parts, {name: index for index, name in enumerate(sorted(counts))})

    def through(
        self, preset: Preset, progress: Progress = silent, rows: np.ndarray | None = None
    ) -> Samples:
        wanted = np.arange(len(self.samples)) if rows is None else np.flatnonzero(rows)
        features = []
        for batch in track(np.array_split(wanted, len(wanted) // _BATCH + 1), progress):
            crops = np.stack([apply_preset(crop, preset) for crop in self._crops[batch]])
            features.append(measure(Cut(crops, self._cover[batch], self._widths[batch])))
        return replace(self.samples[wanted], features=np.concatenate(features))


def _outside_test_groups(project: Project) -> list[PhotoExamples]:
    # The split is settled now, or groups that helped to choose a preset could become test groups.
    splits, group_of = assign_splits(project), groups(project)
    tested = {group for photo_id, group in group_of.items() if splits.get(photo_id) == "test"}
    left_out = {photo_id for photo_id, group in group_of.items() if group in tested}
    return examples(project, enough_photos(project, PER_CLASS, left_out))


def _cut(example: PhotoExamples, shares: dict[str, float]) -> tuple[list[Piece], Cut]:
    """About each class's share of the photo's labelled pieces, and at least one."""
    ranked = sorted(example.labelled, key=lambda piece: scattered(piece.id))
    chosen = [p for p in ranked if scattered(p.id) / 2**32 < shares[p.class_name or ""]] or ranked[
        :1
    ]
    rgb, scale = decode_for(open_photo(example.photo), example.pieces, FEATURE_CROP.size)
    (cut,) = Cutter(rgb, chosen, scale, example.pieces).cut(slice(None), FEATURE_CROP)
    return chosen, replace(cut, widths=cut.widths / scale)


def _cross_validated(samples: Samples, classes: int) -> np.ndarray:
    """Each piece's class as named by a fit to other groups, or -1 where there is no such fit."""
    instant = learn(samples, classes)
    if not instant.by_group:
        raise _too_few_groups()
    return np.where(np.isfinite(instant.held_out[:, 0]), instant.held_out.argmax(axis=1), -1)


def _judged(samples: Samples, judging: np.ndarray, classes: int) -> np.ndarray:
    """The class of each `judging` piece as named by a fit to the others, and -1 for those."""
    instant = learn(samples[~judging], classes)
    named = np.full(len(samples), -1)
    for rows in rows_by(samples.photo_ids):
        if judging[rows[0]]:
            chances = instant.probabilities(samples.features[rows], samples.diagonals[rows[0]])
            named[rows] = chances.argmax(axis=1)
    return np.where(np.isin(samples.labels, samples.labels[~judging]), named, -1)


def _compare(
    preset: Preset, samples: Samples, raw: np.ndarray, enhanced: np.ndarray, problems: list[Problem]
) -> Comparison:
    from scipy.special import stdtrit

    scored = (raw >= 0) & ~samples.bulk
    raw_hits, hits = (raw == samples.labels)[scored], (enhanced == samples.labels)[scored]
    # Pieces of one group succeed and fail together, so groups, not pieces, are the evidence.
    members = rows_by(samples.groups[scored])
    if (count := len(members)) < _LEAST_GROUPS:
        raise _too_few_groups()
    gains = hits.astype(float) - raw_hits
    surprises = np.array([(gains[rows] - gains.mean()).sum() for rows in members])
    error = np.sqrt(count / (count - 1) * np.square(surprises).sum()) / len(gains)
    # A few groups can agree by chance, which must not make a handful of pieces look certain.
    error = max(error, gains.std() / np.sqrt(len(gains)))
    margin = float(stdtrit(count - 1, 0.975) * error)
    accuracies = float(raw_hits.mean()), float(hits.mean())
    return Comparison(preset, *accuracies, margin, len(gains), count, problems)


def _varied(preset: Preset, random: np.random.Generator, reach: float) -> Preset:
    """Each slider moved the share `reach` of the way to a random place in its range."""
    settings = {}
    for key in _NEUTRAL:
        low, high = SLIDER_RANGES[key]
        now = np.clip(getattr(preset, key), low, high)
        draws = random.random(now.shape)
        # Gains are ratios, so their low ends deserve most of the trials.
        place = low + (high - low) * (draws**2 if key.endswith("gain") else draws)
        place = np.sort(place) if place.ndim else place
        digits = 0 if key == "colorfulness_cap" else 2
        settings[key] = np.round(now + reach * (place - now), digits).tolist()
    return replace(preset, name="", **settings)


def _too_few_groups() -> TrayLabError:
    return TrayLabError(
        _(
            "Too few groups to tell. Label more trays, so that each class is on several separate"
            " ones outside the test groups. Pieces accepted in bulk count once they are reviewed."
        )
    )

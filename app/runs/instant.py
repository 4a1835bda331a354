"""Saving the `instant` classifier as a model file."""

from collections.abc import Collection, Mapping
from datetime import datetime
from pathlib import Path

import numpy as np

from ..core.errors import Problem, TrayLabError
from ..core.files import unused_path
from ..core.i18n import _
from ..core.metrics import softmax
from ..core.progress import Progress, silent
from ..grading.drift import measure_drift
from ..imaging.features import FEATURE_CROP
from ..inference.instant import PER_CLASS, Instant, learn
from ..inference.model_file import ModelInfo, write_model
from ..inference.novelty import fit_novelty
from ..inference.samples import Samples
from ..project.examples import enough_photos, examples
from ..project.features import gather_samples
from ..project.project import Project
from .finishing import Finished, predictions_of


def train_instant(
    project: Project,
    target: Path | None = None,
    *,
    class_map: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> Path:
    """Write the model, by default into the project's `models/`, and return its path."""
    path = target or unused_path(project.folder / "models" / "instant.onnx")
    save_instant(project, path, class_map=class_map, progress=progress)
    return path


def save_instant(
    project: Project,
    path: Path,
    *,
    class_map: Mapping[str, str] | None = None,
    test_photos: Collection[int] | None = None,
    progress: Progress = silent,
) -> Finished:
    """`class_map` gives the project classes to train on, each with the name to train it under.

    Scores come from cross-validation by group, and from the test photos, which are never learned.
    """
    names = class_map or {known.name: known.name for known in project.classes()}
    problems: list[Problem] = []
    found = examples(project, enough_photos(project, PER_CLASS))
    present = {piece.class_name for example in found for piece in example.labelled}
    classes = tuple(dict.fromkeys(new for old, new in names.items() if old in present))
    index = {old: classes.index(new) for old, new in names.items() if new in classes}
    samples = gather_samples(project, found, index, problems, progress)
    if samples is None or len(np.unique(samples.labels)) < 2:
        reason = _("Training needs confirmed pieces of at least two classes. Label some first.")
        cause = problems[0] if problems else Problem(project.folder, reason)
        raise TrayLabError(cause.reason, cause.file)
    samples = samples.thinned(PER_CLASS)
    if test_photos is None:
        test_photos = [e.photo.id for e in found if e.photo.split == "test"]
    tested = np.isin(samples.photo_ids, list(test_photos))
    tested &= set(samples.labels[~tested]) == set(samples.labels)
    taught = samples[~tested]
    instant = learn(taught, len(classes))
    scored, chances = _held_out(instant, samples, tested)
    learned_from = set(taught.photo_ids.tolist())
    info = ModelInfo(
        "instant",
        classes,
        FEATURE_CROP,
        takes="features",
        temperature=instant.temperature,
        held_out=scored.confusions(chances.argmax(axis=1), len(classes)),
        drift=measure_drift(scored.labels, chances.argmax(axis=1), scored.photo_ids),
        class_map={old: new for old, new in names.items() if old != new},
        trained_on=tuple(sorted({e.photo.digest for e in found if e.photo.id in learned_from})),
        size_cue=instant.size_cue,
        novelty=fit_novelty(taught.features, taught.labels),
        notes={"project": project.name, "date": f"{datetime.now():%Y-%m-%d}"},
    )
    write_model(path, instant.discriminant.graph(), info)
    return Finished(info, predictions_of(scored, chances), problems)


def _held_out(instant: Instant, samples: Samples, tested: np.ndarray) -> tuple[Samples, np.ndarray]:
    """The pieces that were judged by a model that had not seen their group, and its verdicts."""
    chances = np.full((len(samples), instant.held_out.shape[1]), np.nan)
    if instant.by_group:
        chances[~tested] = instant.held_out
    test = samples[tested]
    logits = instant.discriminant.logits(test.features) / instant.temperature
    chances[tested] = softmax(test.with_sizes(instant.size_cue, logits))
    rows = np.isfinite(chances[:, 0]) & ~samples.bulk
    return samples[rows], chances[rows]

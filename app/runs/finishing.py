"""Turning an exported network into a model: calibrated, scored, and aware of what it has seen."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..core.errors import Problem
from ..core.metrics import softmax
from ..core.progress import Progress, part, silent
from ..grading.drift import measure_drift
from ..inference.model import load_model
from ..inference.model_file import ModelInfo, write_info
from ..inference.novelty import fit_novelty
from ..inference.samples import Samples, calibrate
from ..project.examples import PhotoExamples, enough_photos, examples
from ..project.features import gather_samples
from ..project.project import Project
from .blending import fit_blend, with_best_share
from .evaluate import class_index, look_at

_KNOWN_PER_CLASS = 150
_BLENDED_PER_CLASS = 600


@dataclass(frozen=True)
class Finished:
    info: ModelInfo
    predictions: dict[int, tuple[int, int, float]] = field(default_factory=dict)
    """For each scored piece's id: its true class, the predicted class and the confidence."""
    problems: list[Problem] = field(default_factory=list)
    network_alone: float | None = None
    """Of a blend: the accuracy of the network's own logits on the same pieces."""


def finish_model(
    project: Project,
    path: Path,
    train: Collection[int],
    val: Collection[int],
    test: Collection[int],
    progress: Progress = silent,
    *,
    val_logits: np.ndarray | None = None,
    blend: bool = False,
) -> Finished:
    """Complete the file at `path`, given each part's piece ids. With no test part, `val` scores.

    A network that went on to learn from `val` gives its logits from before that, in `val`'s order.
    """
    model, found = load_model(path), examples(project)
    problems: list[Problem] = []
    shaped_by = {*train, *val}
    digests = {e.photo.digest for e in found if any(p.id in shaped_by for p in e.pieces)}
    info = replace(model.info, trained_on=tuple(sorted(digests)))
    info = knowing(info, project, found, set(train), problems, part(progress, 0, 0.2))
    taught = blend_samples(info, project, found, set(train), problems) if blend else None
    finished = Finished(info, problems=problems)
    if seen := look_at(model, found, {*val, *test}, problems, part(progress, 0.2, 1)):
        samples, logits = seen
        in_val = np.isin(samples.ids, list(val))
        if val_logits is not None:
            row_of = {id: row for row, id in enumerate(val)}
            logits[in_val] = val_logits[[row_of[id] for id in samples.ids[in_val].tolist()]]
        scored = ~in_val & ~samples.bulk
        scored = scored if scored.any() else ~samples.bulk
        alone = logits[scored].argmax(axis=1) == samples.labels[scored]
        if taught:
            info, logits = _blended(info, taught, samples, logits, in_val, val_logits is not None)
        info = _calibrated_on(info, samples[in_val], logits[in_val])
        finished = _scored(info, samples[scored], logits[scored], problems)
        if info.blend and len(alone):
            finished = replace(finished, network_alone=float(alone.mean()))
    write_info(path, finished.info)
    return finished


def blend_samples(
    info: ModelInfo,
    project: Project,
    found: list[PhotoExamples],
    learnt: set[int],
    problems: list[Problem],
) -> Samples | None:
    """What a blend learns from. None unless there are several classes, all with examples."""
    samples = _spread(info, project, found, learnt, _BLENDED_PER_CLASS, problems)
    return samples if samples and len(np.unique(samples.labels)) == len(info.classes) > 1 else None


def _blended(
    info: ModelInfo,
    taught: Samples,
    samples: Samples,
    logits: np.ndarray,
    in_val: np.ndarray,
    val_joins: bool,
) -> tuple[ModelInfo, np.ndarray]:
    """The validation pieces keep their logits from a blend that has not learnt them."""
    classes, held_out = len(info.classes), samples[in_val]
    unseen = with_best_share(fit_blend(taught, classes), held_out, logits[in_val])
    final = fit_blend(taught + held_out, classes, unseen.share) if val_joins else unseen
    both = (blend.applied(logits, samples.features) for blend in (unseen, final))
    return replace(info, blend=final), np.where(in_val[:, None], *both)


def _scored(
    info: ModelInfo, samples: Samples, logits: np.ndarray, problems: list[Problem]
) -> Finished:
    chances = softmax(samples.with_sizes(info.size_cue, logits / info.temperature))
    held_out = samples.confusions(chances.argmax(axis=1), len(info.classes))
    drift = measure_drift(samples.labels, chances.argmax(axis=1), samples.photo_ids)
    info = replace(info, held_out=held_out, drift=drift)
    return Finished(info, predictions_of(samples, chances), problems)


def predictions_of(samples: Samples, chances: np.ndarray) -> dict[int, tuple[int, int, float]]:
    columns = samples.ids, samples.labels, chances.argmax(axis=1), chances.max(axis=1)
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return {id: (true, predicted, score) for id, true, predicted, score in rows}


def knowing(
    info: ModelInfo,
    project: Project,
    found: list[PhotoExamples],
    train: set[int],
    problems: list[Problem],
    progress: Progress,
) -> ModelInfo:
    """With the looks and sizes of a spread of the training pieces."""
    samples = _spread(info, project, found, train, _KNOWN_PER_CLASS, problems, progress)
    if samples is None:
        return info
    novelty = fit_novelty(samples.features, samples.labels)
    return replace(info, novelty=novelty, size_cue=samples.size_cue(len(info.classes)))


def _spread(
    info: ModelInfo,
    project: Project,
    found: list[PhotoExamples],
    train: set[int],
    per_class: int,
    problems: list[Problem],
    progress: Progress = silent,
) -> Samples | None:
    others = {e.photo.id for e in found if not any(piece.id in train for piece in e.pieces)}
    chosen = enough_photos(project, per_class, leave_out=others)
    own = [example for example in found if example.photo.id in chosen]
    return gather_samples(project, own, class_index(info), problems, progress)


def _calibrated_on(info: ModelInfo, samples: Samples, logits: np.ndarray) -> ModelInfo:
    evidence = samples.size_evidence(info.size_cue, logits)
    temperature, cue = calibrate(logits, evidence, samples, info.size_cue, info.temperature)
    return replace(info, temperature=temperature, size_cue=cue)

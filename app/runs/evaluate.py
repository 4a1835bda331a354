"""Scoring a model on a project's confirmed pieces."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..core.errors import Problem, TrayLabError
from ..core.i18n import _
from ..core.pieces import Piece
from ..core.progress import Progress, silent
from ..imaging.crops import decode_for
from ..inference.model import Model
from ..inference.model_file import ModelInfo
from ..inference.samples import Samples
from ..project.examples import PhotoExamples, examples, samples_of
from ..project.features import open_photo, over_photos
from ..project.project import Project


@dataclass
class Evaluation:
    scores: dict[str, Any] = field(default_factory=dict)
    """As `ModelInfo.scores`."""
    trained_on: int = 0
    """Pieces left out since the model learned from their photo, or from one of its group."""
    bulk: int = 0
    """Pieces left out since they were accepted in bulk."""
    other_classes: dict[str, int] = field(default_factory=dict)
    """Pieces left out since the model lacks their class."""
    problems: list[Problem] = field(default_factory=list)


def evaluate(model: Model, project: Project, progress: Progress = silent) -> Evaluation:
    result, index = Evaluation(), class_index(model.info)
    found = examples(project)
    digests = set(model.info.trained_on)
    seen_groups = {example.group for example in found if example.photo.digest in digests}
    wanted = set()
    for example in found:
        for piece in example.labelled:
            if (name := piece.class_name or "") not in index:
                result.other_classes[name] = result.other_classes.get(name, 0) + 1
            elif example.group in seen_groups:
                result.trained_on += 1
            elif piece.bulk:
                result.bulk += 1
            else:
                wanted.add(piece.id)
    seen = look_at(model, found, wanted, result.problems, progress)
    if seen is None:
        raise nothing_to_score(result, model, project)
    samples, logits = seen
    predicted = samples.with_sizes(model.info.size_cue, logits / model.info.temperature).argmax(1)
    confusions = samples.confusions(predicted, len(model.info.classes))
    result.scores = replace(model.info, held_out=confusions).scores()
    return result


def class_index(info: ModelInfo) -> dict[str, int]:
    """The model's number for each project class that it knows, by its own name or another."""
    index = {name: number for number, name in enumerate(info.classes)}
    return index | {old: index[new] for old, new in info.class_map.items() if new in index}


def look_at(
    model: Model,
    found: Sequence[PhotoExamples],
    piece_ids: Collection[int],
    problems: list[Problem],
    progress: Progress,
) -> tuple[Samples, np.ndarray] | None:
    """Those pieces with the model's raw logits, seen as grading sees them; None if none can be."""

    def look(example: PhotoExamples) -> tuple[list[Piece], np.ndarray, np.ndarray]:
        rgb, scale = decode_for(open_photo(example.photo), example.pieces, model.info.crop.size)
        logits, features = model.look(rgb, example.pieces, scale)
        rows = [row for row, piece in enumerate(example.pieces) if wanted(piece)]
        return [example.pieces[row] for row in rows], features[rows], logits[rows]

    def wanted(piece: Piece) -> bool:
        return piece.id in piece_ids and piece.confirmed and piece.class_name in index

    index = class_index(model.info)
    chosen = [example for example in found if any(map(wanted, example.pieces))]
    seen = list(over_photos(look, chosen, lambda example: example.photo, problems, progress))
    if not seen:
        return None
    samples = samples_of([(example, own, features) for example, (own, features, _l) in seen], index)
    return samples, np.concatenate([logits for _example, (_own, _features, logits) in seen])


def nothing_to_score(result: Evaluation, model: Model, project: Project) -> TrayLabError:
    if result.problems:
        return TrayLabError(result.problems[0].reason, result.problems[0].file)
    if result.trained_on:
        reason = _(
            "The model was trained on these photos, so a score on them would flatter it. "
            "Evaluate it on other photos."
        )
    elif result.bulk:
        reason = _("Every piece was accepted in bulk. Check some in Review, so that they count.")
    elif result.other_classes:
        reason = _("No confirmed piece is of one of the model's classes: {classes}.")
        reason = reason.format(classes=", ".join(model.info.classes))
    else:
        reason = _("The project has no confirmed pieces to score. Label some first.")
    return TrayLabError(reason, project.folder)

"""Scoring a detector on done photos."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from ..core.average_precision import Detections, Ranking, precision_recall_f1
from ..core.boxes import Box, as_box, match
from ..core.errors import Problem, TrayLabError
from ..core.i18n import _
from ..core.metrics import confusion_matrix
from ..core.photos import Photo, PhotoState
from ..core.pieces import boxes_of
from ..core.progress import Progress, silent
from ..imaging.viewable import Viewable
from ..inference.detector import Detector, pieces_in
from ..inference.model_file import SINGLES, TRAYS
from ..project.examples import PhotoExamples, steady_pieces
from ..project.features import open_photo, over_photos
from ..project.project import Project
from ..project.splits import groups
from .evaluate import Evaluation, class_index, nothing_to_score


class Truth(NamedTuple):
    photo: Photo
    boxes: np.ndarray
    labels: np.ndarray


class Mistake(NamedTuple):
    kind: Literal["missed", "false", "misnamed"]
    photo_id: int
    box: Box
    true: str | None
    found: str | None
    score: float | None


class Tally:
    """Average precision, and how well the pieces that `predict` shows match the true ones."""

    def __init__(self, classes: Sequence[str]) -> None:
        self._classes, self._ranking = classes, Ranking(classes)
        self._counts: Counter[str] = Counter()
        self.confusion = np.zeros((len(classes),) * 2, int)
        """Of the pieces that were found."""

    def add(
        self, truth: Truth, ranked: Detections, shown: Detections, pairs: dict[int, int]
    ) -> None:
        self._ranking.add(ranked, truth.boxes, truth.labels)
        named, true = shown.labels[list(pairs)], truth.labels[list(pairs.values())]
        self.confusion += confusion_matrix(true, named, len(self._classes))
        miscount = abs(len(shown) - len(truth.boxes))
        self._counts.update(photos=1, pieces=len(truth.boxes), found=len(shown), miscount=miscount)

    def scores(self) -> dict[str, Any]:
        counts, pieces = self._counts, max(self._counts["pieces"], 1)
        boxes = precision_recall_f1(int(self.confusion.sum()), counts["found"], counts["pieces"])
        return {
            **{name: counts[name] for name in ("photos", "pieces", "found")},
            **self._ranking.scores(),
            **{f"box_{name}": value for name, value in boxes.items()},
            "count_error": counts["miscount"] / pieces,
            "found_with_right_class": int(self.confusion.trace()) / pieces,
            "confusion": self.confusion.tolist(),
        }


@dataclass(frozen=True)
class Scored:
    scores: dict[str, Any]
    """Of all photos, with those of each kind under its name."""
    held_out: dict[str, list[list[int]]]
    mistakes: list[Mistake]
    namings: np.ndarray
    """A row for each true piece that was found: its class, the class given, and its photo."""


def done_photos(project: Project) -> list[PhotoExamples]:
    """Only on these is it known that whatever has no box is no piece."""
    listed = project.photos()
    group_of = groups(project, listed)
    done = [photo for photo in listed if photo.state == PhotoState.DONE and not photo.aside]
    _classes, read = steady_pieces(project, done)
    return [PhotoExamples(photo, group_of[photo.id], own) for photo, own in read]


def detect(model: Detector, photo: Viewable) -> tuple[Detections, Detections]:
    """Every guess of the network, and the pieces that `predict` shows."""
    sight = model.sight(photo)
    pieces = pieces_in(sight)
    chances = model.read(photo, sight, pieces, wary=False).probabilities
    return sight.ranked(), Detections(boxes_of(pieces), chances.argmax(axis=1), chances.max(axis=1))


def score_detector(
    model: Detector, truths: Sequence[Truth], problems: list[Problem], progress: Progress = silent
) -> Scored:
    def look(truth: Truth) -> tuple[Detections, Detections]:
        return detect(model, open_photo(truth.photo))

    classes, mistakes = model.info.classes, []
    namings = []
    whole, kinds = Tally(classes), dict[str, Tally]()
    for truth, (ranked, shown) in over_photos(look, truths, lambda t: t.photo, problems, progress):
        pairs = match(shown.boxes, truth.boxes)
        kind = kinds.setdefault(SINGLES if truth.photo.single else TRAYS, Tally(classes))
        for tally in (whole, kind):
            tally.add(truth, ranked, shown, pairs)
        mistakes += _mistakes(truth, shown, pairs, classes)
        namings += [(truth.labels[j], shown.labels[i], truth.photo.id) for i, j in pairs.items()]
    scores = whole.scores() | {name: tally.scores() for name, tally in kinds.items()}
    held_out = {name: kind.confusion.tolist() for name, kind in kinds.items()}
    return Scored(scores, held_out, mistakes, np.array(namings, int).reshape(-1, 3))


def evaluate_detector(model: Detector, project: Project, progress: Progress = silent) -> Evaluation:
    result, index, truths = Evaluation(), class_index(model.info), []
    found, digests = done_photos(project), set(model.info.trained_on)
    seen_groups = {example.group for example in found if example.photo.digest in digests}
    for example in found:
        known = [piece for piece in example.pieces if piece.class_name in index]
        if example.group in seen_groups:
            result.trained_on += len(example.pieces)
        elif any(piece.bulk for piece in example.pieces):
            result.bulk += len(example.pieces)
        else:
            others = Counter(
                p.class_name or "" for p in example.pieces if p.class_name not in index
            )
            result.other_classes = dict(others + Counter(result.other_classes))
            labels = np.array([index[piece.class_name or ""] for piece in known], int)
            truths.append(Truth(example.photo, boxes_of(known), labels))
    result.scores = score_detector(model, truths, result.problems, progress).scores
    if not found:
        reason = _("A detector is scored on done photos only. Finish some in Label first.")
        raise TrayLabError(reason, project.folder)
    if not result.scores["pieces"]:
        raise nothing_to_score(result, model, project)
    return result


def _mistakes(
    truth: Truth, shown: Detections, pairs: dict[int, int], classes: Sequence[str]
) -> list[Mistake]:
    photo_id, true = truth.photo.id, [classes[label] for label in truth.labels]
    missed = sorted(set(range(len(true))).difference(pairs.values()))
    made = [
        Mistake("missed", photo_id, as_box(truth.boxes[n]), true[n], None, None) for n in missed
    ]
    for row, (box, label) in enumerate(zip(shown.boxes, shown.labels, strict=True)):
        name = true[pairs[row]] if row in pairs else None
        if name != classes[label]:
            about = photo_id, as_box(box), name, classes[label], float(shown.scores[row])
            made.append(Mistake("false" if name is None else "misnamed", *about))
    return made

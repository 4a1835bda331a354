"""Scoring a model on a run's frozen test photos, as they are or spoilt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core import metrics
from ..core.boxes import match
from ..core.errors import Problem, TrayLabError
from ..core.i18n import _
from ..core.progress import Progress
from ..imaging.photos import PhotoFile
from ..imaging.spoiling import SPOILS
from ..imaging.viewable import Pixels
from ..inference.detector import Detector
from ..inference.model import Model
from ..inference.model_file import SINGLES, TRAYS
from ..project.project import Project
from ..runs.detection_scoring import Tally, Truth, detect
from ..runs.frozen import LEFT_OUT, Frozen, FrozenPhoto
from ..runs.unlabelled import read_each
from .study import Row

Condition = tuple[str, float]
"""One of `SPOILS` and its strength."""
CLEAN: Condition = ("clean", 0)
_DETECTION_SCORES = ("pieces", "map50", "map50_95", "precision", "recall", "f1", "count_error")


@dataclass(frozen=True)
class Tested:
    row: Row
    details: dict[str, Any]
    right: dict[int, bool]
    """By piece id. A detector must find the piece as well as name it."""


def score_on_test(
    project: Project,
    model: Model,
    frozen: Frozen,
    conditions: Sequence[Condition],
    problems: list[Problem],
    progress: Progress,
) -> list[Tested]:
    """One for each condition. Pieces accepted in bulk are no truth."""
    bulk = {p.id for p in project.pieces_by_id(frozen.piece_ids("test")) if p.bulk}
    judge = (_Detecting if isinstance(model, Detector) else _Classifying)(model, frozen, bulk)

    def look(photo: FrozenPhoto, file: PhotoFile) -> tuple[FrozenPhoto, list[Any]]:
        rgb = None if set(conditions) == {CLEAN} else file.decode()
        return photo, [judge.look(photo, _under(c, photo, file, rgb)) for c in conditions]

    photos = [p for p in frozen.photos if p.split == "test" and judge.counts(p)]
    seen = read_each(project.folder, photos, look, problems, progress)
    if not seen and photos:
        raise TrayLabError(problems[-1].reason, problems[-1].file)
    if not seen:
        raise TrayLabError(
            _("Every piece was accepted in bulk. Check some in Review, so that they count.")
        )
    by_condition = [[(photo, own[n]) for photo, own in seen] for n in range(len(conditions))]
    return [_with_kinds_apart(judge, looks) for looks in by_condition]


def _under(condition: Condition, photo: FrozenPhoto, file: PhotoFile, rgb: Any) -> Any:
    """Every model meets the same spoilt photo."""
    if condition == CLEAN:
        return file
    rng, (name, strength) = np.random.default_rng(int(photo.digest, 16)), condition
    return Pixels(SPOILS[name](rgb, np.reshape(photo.boxes, (-1, 4)), strength, rng))


Looks = list[tuple[FrozenPhoto, Any]]


def _with_kinds_apart(judge: "_Classifying | _Detecting", looks: Looks) -> Tested:
    whole = judge.tested(looks)
    if len({photo.single for photo, _seen in looks}) > 1:
        for kind, single in ((SINGLES, True), (TRAYS, False)):
            own = judge.tested([look for look in looks if look[0].single == single]).row
            whole.row[kind] = own.get("map50", own["accuracy"])
    return whole


class _Classifying:
    def __init__(self, model: Model, frozen: Frozen, bulk: set[int]) -> None:
        self._model, self._classes, self._bulk = model, frozen.classes, bulk
        if unlearnt := [name for name in frozen.classes if name not in model.info.classes]:
            reason = _("The model does not know {classes}. Start the study again.")
            raise TrayLabError(reason.format(classes=", ".join(unlearnt)))
        self._columns = [model.info.classes.index(name) for name in frozen.classes]

    def counts(self, photo: FrozenPhoto) -> bool:
        return bool(self._scored(photo))

    def look(self, photo: FrozenPhoto, view: PhotoFile) -> np.ndarray:
        readings = self._model.classify_file(view, photo.pieces())
        return readings.probabilities[:, self._columns].argmax(axis=1)

    def tested(self, looks: Looks) -> Tested:
        answers = [
            (photo.ids[row], photo.labels[row], int(named[row]))
            for photo, named in looks
            for row in self._scored(photo)
        ]
        _ids, true, named = zip(*answers, strict=True)
        confusion = metrics.confusion_matrix(true, named, len(self._classes))
        scores = metrics.scores(confusion, self._classes)
        row = {name: scores[name] for name in ("pieces", "accuracy", "accuracy_interval")}
        row |= {name: scores["macro"][name] for name in metrics.MEASURES}
        row["weighted_f1"] = scores["weighted"]["f1"]
        right = {id: truth == answer for id, truth, answer in answers}
        return Tested(row, _details(scores), right)

    def _scored(self, photo: FrozenPhoto) -> list[int]:
        pairs = enumerate(zip(photo.ids, photo.labels, strict=True))
        return [row for row, (id, label) in pairs if label != LEFT_OUT and id not in self._bulk]


class _Detecting:
    def __init__(self, model: Any, frozen: Frozen, bulk: set[int]) -> None:
        self._model, self._classes, self._bulk = model, frozen.classes, bulk

    def counts(self, photo: FrozenPhoto) -> bool:
        return self._bulk.isdisjoint(photo.ids)

    def look(self, photo: FrozenPhoto, view: PhotoFile) -> Any:
        return detect(self._model, view)

    def tested(self, looks: Looks) -> Tested:
        tally, right = Tally(self._classes), dict[int, bool]()
        for photo, (ranked, shown) in looks:
            boxes, labels = photo.learnt()
            pairs = match(shown.boxes, boxes)
            tally.add(Truth(photo, boxes, labels), ranked, shown, pairs)  # type: ignore[arg-type]
            hits = {true for found, true in pairs.items() if shown.labels[found] == labels[true]}
            ids = np.array(photo.ids, int)[np.array(photo.labels, int) != LEFT_OUT]
            right |= {id: row in hits for row, id in enumerate(ids.tolist())}
        scores = tally.scores()
        row = {name: scores[name] for name in _DETECTION_SCORES}
        return Tested(row | {"accuracy": scores["found_with_right_class"]}, _details(scores), right)


def _details(scores: dict[str, Any]) -> dict[str, Any]:
    kept = ("support", "ap50", *metrics.MEASURES)
    per_class = {
        name: {key: own[key] for key in kept if key in own}
        for name, own in scores["per_class"].items()
    }
    return {"classes": list(per_class), "confusion": scores["confusion"], "per_class": per_class}

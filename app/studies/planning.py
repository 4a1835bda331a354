"""From a request to a study: its one frozen split, its folds and its estimated time."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..core.splits import deal
from ..project.examples import labels_checksum
from ..project.project import Project
from ..project.runs import stored_run
from ..runs.frozen import LEFT_OUT, Frozen, RunFiles
from ..runs.manage import model_of, supervisor_of
from ..runs.settings import ALL_PHOTOS, RunSettings
from ..runs.splitting import with_validation
from ..runs.wording import run_title
from .arms import arms_of, check_models, completed
from .estimate import Estimator
from .request import Request
from .study import Arm, Study, list_studies, new_folder


@dataclass(frozen=True)
class Plan:
    request: Request
    arms: list[Arm]
    notices: list[str]
    examples: Frozen | None = None
    """None when the study examines runs that have their own."""

    @property
    def seconds(self) -> float:
        return sum(arm.seconds for arm in self.arms)


def plan_study(project: Project, request: Request) -> Plan:
    """Nothing is trained, and no study is recorded."""
    estimator = Estimator(project, request.kind)
    if request.runs:
        return _of_finished_runs(project, request, estimator)
    request = completed(request)
    arms = arms_of(request)
    examples, notices = _freeze(project, request, arms[-1].settings)
    if request.good and request.good not in examples.classes:
        reason = _("The good class must be one of: {classes}.")
        raise TrayLabError(reason.format(classes=", ".join(examples.classes)))
    folds = {n: in_fold(examples, request, n) for n in {arm.fold for arm in arms}}
    _check_tested(folds, request)
    for number, arm in enumerate(arms, 1):
        if request.kind != "strategies":  # they are themselves ways of augmenting
            options = examples.settings.options | arm.settings.options
            arm.settings = replace(arm.settings, options=options)
        arm.number, arm.seconds = number, estimator.whole(arm.settings, folds[arm.fold])
    return Plan(request, arms, notices + _never_tested(examples, folds), examples)


def start_study(project: Project, plan: Plan) -> Study:
    """Record the study, or take up an unfinished one that asked the same of the same labels."""
    labels = list(labels_checksum(project))
    for study in reversed(list_studies(project)):
        if study.waiting and (study.request, study.labels) == (plan.request, labels):
            return study
    study = Study(new_folder(project), plan.request, plan.arms, plan.notices, labels)
    if plan.examples:
        plan.examples.save(study.examples(plan.arms[-1]))
    for arm in plan.arms:
        if arm.helps:
            frozen, _notices = supervisor_of(arm.settings).freeze(project, arm.settings)
            frozen.save(study.examples(arm))
    study.save()
    return study


def frozen_for(study: Study, arm: Arm) -> Frozen:
    frozen = in_fold(Frozen.load(study.examples(arm)), study.request, arm.fold)
    return replace(frozen, settings=arm.settings)


def in_fold(frozen: Frozen, request: Request, fold: int | None) -> Frozen:
    """With that fold's groups as the test part, unless they hold the only pieces of a class."""
    if fold is None or not request.folds:
        return frozen
    classes, counts = len(frozen.classes), dict[int, np.ndarray]()
    for photo in frozen.photos:
        own = np.bincount(photo.learnt()[1], minlength=classes)
        counts[photo.group] = own + counts.get(photo.group, 0)
    parts = deal(counts, [1] * request.folds, seed=request.seed)
    tested = {group for group, part in parts.items() if part == fold - 1}
    learnt = sum((counts[group] for group in counts.keys() - tested), np.zeros(classes))
    for group in sorted(tested):
        if counts[group][learnt == 0].any():
            tested.remove(group)
            learnt += counts[group]
    photos = [replace(p, split="test" if p.group in tested else "train") for p in frozen.photos]
    return replace(frozen, photos=with_validation(photos, classes, frozen.settings))


def _freeze(project: Project, request: Request, settings: RunSettings) -> tuple[Frozen, list[str]]:
    if settings.entry.task == "classify":
        # The same split whichever models take part, and a test part for `instant` too.
        settings = RunSettings(epochs=request.epochs, classes=settings.classes, seed=request.seed)
    if request.folds:
        settings = replace(settings, split=ALL_PHOTOS)
    frozen, notices = supervisor_of(settings).freeze(project, settings)
    return frozen, [] if request.folds else notices


def _check_tested(folds: dict[int | None, Frozen], request: Request) -> None:
    if request.kind == "latency" or all(frozen.piece_ids("test") for frozen in folds.values()):
        return
    groups = len({photo.group for frozen in folds.values() for photo in frozen.photos})
    if request.folds:
        reason = _(
            "{groups} groups of photos are too few for {folds} folds. "
            "Use fewer folds, label more photos, or change how photos are grouped."
        )
    else:
        reason = _(
            "No photos can be spared for testing from {groups} groups. "
            "Label more photos, or change how photos are grouped."
        )
    raise TrayLabError(reason.format(groups=groups, folds=request.folds))


def _never_tested(examples: Frozen, folds: dict[int | None, Frozen]) -> list[str]:
    if None in folds:
        return []
    photos = (p for frozen in folds.values() for p in frozen.photos if p.split == "test")
    tested = {label for photo in photos for label in photo.labels} - {LEFT_OUT}
    names = [name for index, name in enumerate(examples.classes) if index not in tested]
    notice = _("Too few separate photos to score {classes}. Label another photo of each.")
    return [notice.format(classes=", ".join(names))] if names else []


def _of_finished_runs(project: Project, request: Request, estimator: Estimator) -> Plan:
    arms: list[Arm] = []
    tests: set[tuple[frozenset[int], tuple[str, ...]]] = set()
    for number, run_id in enumerate(dict.fromkeys(request.runs), 1):
        run = stored_run(project, run_id)
        model_of(run)
        frozen = Frozen.load(RunFiles(project.folder, run_id).frozen)
        check_models(request.kind, [frozen.settings.entry, *(a.settings.entry for a in arms)])
        if request.kind != "latency" and not frozen.piece_ids("test"):
            reason = _("Run {run} held no photos out for testing. Let the study train the model.")
            raise TrayLabError(reason.format(run=run_id))
        tests.add((frozenset(frozen.piece_ids("test")), tuple(frozen.classes)))
        if request.kind == "compare" and len(tests) > 1:
            reason = _(
                "Runs {first} and {run} have different test pieces or classes, so their scores "
                "can't be compared. Let the study train the models."
            )
            raise TrayLabError(reason.format(first=arms[0].run, run=run_id))
        seconds = estimator.examining(frozen.settings, frozen)
        arms.append(
            Arm(run_title(run), frozen.settings, number=number, seconds=seconds, run=run_id)
        )
    return Plan(request, arms, [])

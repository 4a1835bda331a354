"""The two ends of a classifier's run: freezing its examples, and finishing its model."""

import json
from typing import Any

import numpy as np

from ..core.errors import Problem, TrayLabError
from ..core.files import write_bytes
from ..core.i18n import _
from ..core.photos import Split
from ..core.progress import Progress
from ..project.examples import PhotoExamples, examples
from ..project.project import Project
from .affording import affordable
from .catalogue import INSTANT
from .finishing import Finished, finish_model
from .frozen import LEFT_OUT, Frozen, FrozenPhoto, RunFiles
from .instant import save_instant
from .settings import RunSettings
from .splitting import given_splits, with_validation


def freeze(project: Project, settings: RunSettings) -> tuple[Frozen, list[str]]:
    found = examples(project)
    if not found:
        reason = _("There are no confirmed pieces to learn from. Label some photos first.")
        raise TrayLabError(reason, project.folder)
    learnt_as = class_names(project, settings)
    splits = given_splits(project, settings, [example.photo for example in found])
    present = {
        learnt_as.get(piece.class_name or "")
        for example in found
        if splits.get(example.photo.id) != "test"
        for piece in example.labelled
    }
    wanted = list(dict.fromkeys(learnt_as.values()))
    classes = [name for name in wanted if name in present]
    if len(classes) < 2:
        reason = _("Training needs pieces of at least two classes. Label some of another class.")
        raise TrayLabError(reason, project.folder)
    index = {own: classes.index(name) for own, name in learnt_as.items() if name in present}
    photos = [frozen_photo(project, e, splits.get(e.photo.id, "train"), index) for e in found]
    photos = [photo for photo in photos if max(photo.labels) != LEFT_OUT]
    if settings.model != INSTANT:
        photos = with_validation(photos, len(classes), settings)
    frozen, notices = affordable(Frozen(settings, classes, photos), [e.photo for e in found])
    return frozen, notices + notices_about(frozen, [name for name in wanted if name not in present])


def class_names(project: Project, settings: RunSettings) -> dict[str, str]:
    """Each chosen class of the project, in its order, with the name that it is learnt under."""
    names = [piece_class.name for piece_class in project.classes()]
    for name in settings.classes.keys() - names:
        reason = _("The project has no class “{name}”. Its classes are: {known}.")
        raise TrayLabError(reason.format(name=name, known=", ".join(names)), project.folder)
    chosen = [name for name in names if name in settings.classes or not settings.classes]
    return {name: settings.classes.get(name, name) for name in chosen}


def finish(
    project: Project, files: RunFiles, frozen: Frozen, outcome: dict[str, Any], progress: Progress
) -> tuple[dict[str, Any], list[Problem]]:
    logits = outcome["val_logits"]
    finished = finish_model(
        project,
        files.draft,
        frozen.piece_ids("train"),
        outcome["val_ids"],
        frozen.piece_ids("test"),
        progress,
        val_logits=None if logits is None else np.array(logits),
        blend=frozen.settings.blends,
    )
    return _scores(files, finished)


def learn_instantly(
    project: Project, files: RunFiles, frozen: Frozen, progress: Progress
) -> tuple[dict[str, Any], list[Problem]]:
    """The `instant` model needs no training process, and scores itself by cross-validation."""
    tested = {p.photo_id for p in project.pieces_by_id(frozen.piece_ids("test"))}
    class_map = frozen.settings.classes or None
    finished = save_instant(
        project, files.draft, class_map=class_map, test_photos=tested, progress=progress
    )
    return _scores(files, finished)


def _scores(files: RunFiles, finished: Finished) -> tuple[dict[str, Any], list[Problem]]:
    write_bytes(files.predictions, json.dumps(finished.predictions).encode())
    alone = {} if finished.network_alone is None else {"network_alone": finished.network_alone}
    return finished.info.scores() | alone, finished.problems


def frozen_photo(
    project: Project, example: PhotoExamples, split: Split, index: dict[str, int]
) -> FrozenPhoto:
    photo, pieces = example.photo, example.pieces
    return FrozenPhoto(
        path=project.stored_path(photo.path),
        digest=photo.digest,
        single=photo.single,
        group=int(example.group),
        split=split,
        ids=[piece.id for piece in pieces],
        boxes=[list(piece.box) for piece in pieces],
        labels=[
            index.get(p.class_name or "", LEFT_OUT) if p.labelled else LEFT_OUT for p in pieces
        ],
    )


def notices_about(frozen: Frozen, absent: list[str]) -> list[str]:
    notices = []
    if absent:
        notice = _("Left out, having no pieces to learn from: {classes}.")
        notices.append(notice.format(classes=", ".join(absent)))
    part: Split = "test" if frozen.piece_ids("test") else "val"
    scored = {n for photo in frozen.photos if photo.split == part for n in photo.labels}
    unscored = [name for index, name in enumerate(frozen.classes) if index not in scored]
    if unscored and frozen.settings.model != INSTANT:
        notice = _("Too few separate photos to score {classes}. Label another photo of each.")
        notices.append(notice.format(classes=", ".join(unscored)))
    return notices

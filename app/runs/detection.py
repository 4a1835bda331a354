"""The two ends of a detector's run: freezing its photos, and finishing its model."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.boxes import as_box
from ..core.errors import Problem, TrayLabError
from ..core.files import write_bytes
from ..core.i18n import _
from ..core.photos import Split
from ..core.progress import Progress, part
from ..grading.drift import measure_drift
from ..imaging.box_augment import checked_operators
from ..inference.detector import Detector
from ..inference.model import load_model
from ..inference.model_file import write_info
from ..project.augmenting import training_augmenting
from ..project.examples import PhotoExamples
from ..project.project import Project
from ..project.runs import Run
from .affording import affordable
from .blending import fit_blend
from .classifiers import class_names, frozen_photo, notices_about
from .detection_scoring import Mistake, Truth, done_photos, score_detector
from .detection_wording import headline
from .finishing import blend_samples, knowing
from .frozen import Frozen, FrozenPhoto, RunFiles
from .settings import RunSettings
from .splitting import given_splits, with_validation


def freeze(project: Project, settings: RunSettings) -> tuple[Frozen, list[str]]:
    settings, found = _with_augmenting(project, settings), done_photos(project)
    learnt_as = class_names(project, settings)
    splits = given_splits(project, settings, [example.photo for example in found]) if found else {}
    learnt = [example for example in found if splits.get(example.photo.id) != "test"]
    present = {learnt_as.get(piece.class_name or "") for e in learnt for piece in e.pieces}
    wanted = list(dict.fromkeys(learnt_as.values()))
    classes = [name for name in wanted if name in present]
    if not classes:
        reason = _(
            "A detector learns from done photos only, and none has pieces to learn from. "
            "Label every piece on some photos and mark them done."
        )
        raise TrayLabError(reason, project.folder)
    index = {own: classes.index(name) for own, name in learnt_as.items() if name in present}
    photos = [frozen_photo(project, e, splits.get(e.photo.id, "train"), index) for e in found]
    frozen = Frozen(settings, classes, with_validation(photos, len(classes), settings))
    frozen, notices = affordable(frozen, [example.photo for example in found])
    notices += notices_about(frozen, [name for name in wanted if name not in present])
    if unfinished := sum(photo.state == "in progress" for photo in project.photos()):
        notices.append(_("Left out, not being done: {count} photos.").format(count=unfinished))
    return frozen, notices


def finish(
    project: Project, files: RunFiles, frozen: Frozen, outcome: dict[str, Any], progress: Progress
) -> tuple[dict[str, Any], list[Problem]]:
    model, found = load_model(files.draft), done_photos(project)
    assert isinstance(model, Detector)
    problems: list[Problem] = []
    split: Split = "test" if frozen.piece_ids("test") else "val"
    unscored = {*frozen.piece_ids("train"), *frozen.piece_ids("val")} - {*frozen.piece_ids(split)}
    if frozen.settings.blends and (
        taught := blend_samples(model.info, project, found, unscored, problems)
    ):
        model.info = replace(model.info, blend=fit_blend(taught, len(frozen.classes)))
    truths = _truths(project, [photo for photo in frozen.photos if photo.split == split], found)
    scored = score_detector(model, truths, problems, part(progress, 0, 0.8))
    drift = measure_drift(*scored.namings.T)
    shaped_by = sorted({photo.digest for photo in frozen.photos if photo.split != "test"})
    info = replace(model.info, trained_on=tuple(shaped_by), held_out=scored.held_out, drift=drift)
    learnt = set(frozen.piece_ids("train"))
    write_info(files.draft, knowing(info, project, found, learnt, problems, part(progress, 0.8, 1)))
    write_bytes(files.predictions, json.dumps(scored.mistakes).encode())
    brief = f"mAP {scored.scores['map50']:.1%}" if scored.scores["pieces"] else ""
    return scored.scores | {"headline": headline(scored.scores, split), "brief": brief}, problems


def mistakes_of(project: Project, run: Run) -> list[tuple[Path, Mistake]]:
    """On the photos that scored the run and are still in the project, the surest first."""
    if "map50" not in (run.scores or {}):
        raise TrayLabError(_("Run {run} is not a finished detector.").format(run=run.id))
    stored = json.loads(RunFiles(project.folder, run.id).predictions.read_bytes())
    made = [Mistake(kind, id, as_box(box), *rest) for kind, id, box, *rest in stored]
    paths = {photo.id: photo.path for photo in project.photos({m.photo_id for m in made})}
    made.sort(key=lambda mistake: -(mistake.score or 0))
    return [(paths[mistake.photo_id], mistake) for mistake in made if mistake.photo_id in paths]


def _with_augmenting(project: Project, settings: RunSettings) -> RunSettings:
    """What the user chose for the project's training, unless this run says otherwise."""
    if chosen := training_augmenting(project):
        wishes = {"operators": list(chosen.operators), "balance": chosen.balance}
        settings = replace(settings, options=wishes | settings.options)
    checked_operators(settings.full_recipe().options["operators"])
    return settings


def _truths(project: Project, photos: list[FrozenPhoto], found: list[PhotoExamples]) -> list[Truth]:
    """As they were frozen. A photo with pieces accepted in bulk is no truth."""
    reviewed = {
        project.stored_path(example.photo.path): example.photo
        for example in found
        if not any(piece.bulk for piece in example.pieces)
    }
    return [Truth(reviewed[p.path], *p.learnt()) for p in photos if p.path in reviewed]

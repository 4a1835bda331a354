"""A project's runs: making, listing and deleting them, and putting their models to use."""

import json
import shutil
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Literal

from filelock import FileLock, Timeout

from ..core.errors import TrayLabError
from ..core.files import replacing
from ..core.i18n import _
from ..core.pieces import Piece
from ..project import runs as records
from ..project.project import Project
from ..project.runs import Run, RunState
from .frozen import Frozen, RunFiles
from .settings import RunSettings
from .tasks import TASKS

Purpose = Literal["grading", "suggestion"]


class Claim:
    """Held by whichever process has a run queued or running. The system drops it on a crash."""

    def __init__(self, project: Project, run_id: int, wait: float = 1) -> None:
        self.run_id = run_id
        self.files = RunFiles(project.folder, run_id)
        self._lock = FileLock(self.files.lock, timeout=wait, thread_local=False)
        try:
            self._lock.acquire()
        except Timeout:
            reason = _("Run {run} is in progress, perhaps in another window. Stop it there first.")
            raise RunBusy(reason.format(run=run_id), project.folder) from None

    def release(self) -> None:
        self._lock.release()


class RunBusy(TrayLabError):
    pass


def supervisor_of(settings: RunSettings) -> ModuleType:
    return import_module(f".{TASKS[settings.entry.task].supervisor}", __package__)


def queue_run(project: Project, settings: RunSettings) -> Claim:
    """Freeze the examples and record the run. Hand the claim to `execute`."""
    return queue_frozen(project, *supervisor_of(settings).freeze(project, settings))


def queue_frozen(project: Project, frozen: Frozen, notices: list[str]) -> Claim:
    facts = {f"{split}_pieces": len(frozen.piece_ids(split)) for split in ("train", "val", "test")}
    run_id = records.add_run(project, frozen.settings.to_dict(), facts=facts, notices=notices)
    claim = Claim(project, run_id)
    frozen.save(claim.files.frozen)
    return claim


def queue_again(project: Project, run_id: int) -> Claim:
    """Queue a run that did not finish, to go on from its checkpoint."""
    if records.stored_run(project, run_id).state == RunState.DONE:
        raise TrayLabError(_("Run {run} has finished already.").format(run=run_id), project.folder)
    claim = Claim(project, run_id)
    _follow_moved_photos(project, claim.files.frozen)
    records.update_run(project, run_id, state=RunState.QUEUED)
    return claim


def _follow_moved_photos(project: Project, path: Path) -> None:
    frozen = Frozen.load(path)
    now = {photo.digest: project.stored_path(photo.path) for photo in project.photos()}
    photos = [
        p if project.resolve(p.path).exists() else replace(p, path=now.get(p.digest, p.path))
        for p in frozen.photos
    ]
    if photos != frozen.photos:
        replace(frozen, photos=photos).save(path)


def withdraw(project: Project, claim: Claim) -> None:
    """Cancel a run that has not started."""
    try:
        records.update_run(project, claim.run_id, state=RunState.CANCELLED)
    finally:
        claim.release()


def list_runs(project: Project) -> list[Run]:
    return [
        replace(run, state=RunState.INTERRUPTED) if run.active and _abandoned(project, run) else run
        for run in records.stored_runs(project)
    ]


def delete_run(project: Project, run_id: int) -> None:
    """Its model file goes with it, unless the project uses that for grading or suggestions."""
    run, claim = records.stored_run(project, run_id), Claim(project, run_id)
    records.remove_run(project, run_id)
    claim.release()
    shutil.rmtree(claim.files.folder, ignore_errors=True)
    if run.model and not uses_of(project, run):
        run.model.unlink(missing_ok=True)


def uses_of(project: Project, run: Run) -> list[Purpose]:
    purposes: tuple[Purpose, ...] = ("grading", "suggestion")
    stored = run.model and project.stored_path(run.model)
    return [p for p in purposes if stored and project.setting(f"{p}_model") == stored]


def use_model(project: Project, run: Run, purpose: Purpose) -> None:
    project.set_setting(f"{purpose}_model", project.stored_path(model_of(run)))


def save_model(run: Run, target: Path) -> None:
    with replacing(target) as draft:
        shutil.copyfile(model_of(run), draft)


def model_of(run: Run) -> Path:
    if run.model is None or not run.model.is_file():
        reason = _("Run {run} has no model file. Resume it, or train again.")
        raise TrayLabError(reason.format(run=run.id), run.model)
    return run.model


def class_index(run: Run, name: str) -> int:
    names = list((run.scores or {}).get("per_class", ()))
    if name not in names:
        reason = _("Run {run} has no class “{name}”.")
        raise TrayLabError(reason.format(run=run.id, name=name))
    return names.index(name)


def cell_pieces(project: Project, run: Run, true: int, predicted: int) -> list[tuple[Path, Piece]]:
    """The pieces in one cell of the confusion matrix, surest first, each with the model's score."""
    stored = json.loads(RunFiles(project.folder, run.id).predictions.read_bytes())
    scores = {int(id): row[2] for id, row in stored.items() if row[:2] == [true, predicted]}
    pieces = sorted(project.pieces_by_id(scores), key=lambda piece: -scores[piece.id])
    paths = {photo.id: photo.path for photo in project.photos({p.photo_id for p in pieces})}
    return [(paths[piece.photo_id], replace(piece, score=scores[piece.id])) for piece in pieces]


def _abandoned(project: Project, run: Run) -> bool:
    try:
        Claim(project, run.id, wait=0).release()
    except RunBusy:
        return False
    # It may have ended properly since it was read.
    return records.stored_run(project, run.id).active

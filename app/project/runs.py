"""The record of each training run."""

import time
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ..core.errors import TrayLabError
from ..core.i18n import _
from .project import Project
from .schema.runs import runs as table


class RunState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    CANCELLED = "cancelled"
    INTERRUPTED = "interrupted"
    FAILED = "failed"


@dataclass(frozen=True)
class Run:
    id: int
    created_at: float
    state: RunState
    settings: dict[str, Any]
    seconds: float
    curve: list[dict[str, float]]
    """Points with `epoch`, `seconds`, `loss`, `accuracy` and perhaps their `val_` twins."""
    facts: dict[str, Any]
    """What the run found out or chose: pieces per split, input size, device, speed."""
    notices: list[str]
    model: Path | None
    scores: dict[str, Any] | None

    @property
    def active(self) -> bool:
        return self.state in (RunState.QUEUED, RunState.RUNNING)

    @property
    def resumable(self) -> bool:
        return not self.active and self.state != RunState.DONE


def add_run(project: Project, settings: dict[str, Any], **values: Any) -> int:
    row = {"created_at": time.time(), "state": RunState.QUEUED, "settings": settings, **values}
    with project.writing() as connection:
        return connection.execute(table.insert().values(row)).lastrowid


def update_run(project: Project, run_id: int, **values: Any) -> None:
    with project.writing() as connection:
        connection.execute(table.update().where(table.c.id == run_id).values(values))


def remove_run(project: Project, run_id: int) -> None:
    with project.writing() as connection:
        connection.execute(table.delete().where(table.c.id == run_id))


def stored_runs(project: Project, *conditions: sa.ColumnElement[bool]) -> list[Run]:
    with project.reading() as connection:
        rows = connection.execute(table.select().where(*conditions).order_by(table.c.id)).all()
    runs = [Run(**row._asdict()) for row in rows]
    return [
        replace(run, state=RunState(run.state), model=run.model and project.resolve(str(run.model)))
        for run in runs
    ]


def stored_run(project: Project, run_id: int) -> Run:
    for run in stored_runs(project, table.c.id == run_id):
        return run
    raise TrayLabError(_("This project has no run {run}.").format(run=run_id), project.folder)

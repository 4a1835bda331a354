"""Seeing one run through: wait for its turn, supervise the training process, keep the model."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..core.errors import Problem, TrayLabError, as_error
from ..core.files import unused_path
from ..core.i18n import _
from ..core.progress import Cancelled, Progress, part, silent
from ..project import runs as records
from ..project.project import Project
from ..project.runs import Run, RunState
from .catalogue import INSTANT
from .child import Child, ChildDied
from .frozen import Frozen, RunFiles
from .manage import Claim, queue_run, supervisor_of, use_model
from .settings import RunSettings
from .tasks import TASKS

_READING_SHARE, _TRAINING_SHARE = 0.03, 0.94


@dataclass(frozen=True)
class Status:
    run: Run
    stage: str


@dataclass
class Controls:
    progress: Progress = silent
    """Raising `Cancelled` from it ends the run with no model; it can be resumed."""
    on_status: Callable[[Status], None] = lambda status: None
    stop: threading.Event = field(default_factory=threading.Event)
    """Set it to end early and keep the best model so far."""
    began: float | None = None
    """When the user asked, by `time.time`, if the clock is to count from then."""
    elsewhere: Callable[[RunFiles], Any] | None = None
    """Makes what stands in for the `Child`, when another machine does the training."""
    adopt: bool = True
    """Whether the model becomes the grading model of a project that has none."""


def train(
    project: Project, settings: RunSettings, controls: Controls | None = None
) -> tuple[Run, list[Problem]]:
    return execute(project, queue_run(project, settings), controls)


def execute(
    project: Project, claim: Claim, controls: Controls | None = None
) -> tuple[Run, list[Problem]]:
    try:
        execution = _Execution(project, claim, controls or Controls())
        execution.carry_out()
        return execution.run, execution.problems
    finally:
        claim.release()


class _Execution:
    def __init__(self, project: Project, claim: Claim, controls: Controls) -> None:
        self.run = records.stored_run(project, claim.run_id)
        self.problems: list[Problem] = []
        self._project, self._files, self._controls = project, claim.files, controls
        self._settings = RunSettings(**self.run.settings)
        self._began, self._earlier = controls.began or time.time(), self.run.seconds
        self._done = 0.0

    def carry_out(self) -> None:
        try:
            with self._turn():
                notices = [n for n in self.run.notices if n != self.run.facts.get("failure")]
                self._record(state=RunState.RUNNING, notices=notices)
                self._keep(*self._learn())
        except (Cancelled, KeyboardInterrupt):
            self._record(state=RunState.CANCELLED)
            raise
        except (TrayLabError, OSError) as failure:
            self._fail(as_error(failure))
            raise

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """One run at a time in a project, whichever window or terminal started it."""
        lock = FileLock(self._files.folder.with_name(".training.lock"), timeout=0.2)
        while self._settings.model != INSTANT and not self._controls.elsewhere:
            self._controls.progress(0, 1)
            with suppress(Timeout):
                lock.acquire()
                break
            self._tell(_("Waiting for another run"))
            self._began = time.time()
        try:
            yield
        finally:
            lock.release()

    def _learn(self) -> tuple[dict[str, Any], list[Problem]]:
        frozen, progress = Frozen.load(self._files.frozen), self._controls.progress
        supervisor = supervisor_of(self._settings)
        self._tell(_("Starting"))
        if self._settings.model == INSTANT:
            return supervisor.learn_instantly(self._project, self._files, frozen, progress)
        outcome = self._supervise()
        self._tell(_("Scoring"))
        closing = part(progress, _READING_SHARE + _TRAINING_SHARE, 1)
        return supervisor.finish(self._project, self._files, frozen, outcome, closing)

    def _supervise(self) -> dict[str, Any]:
        start = self._controls.elsewhere or partial(Child, "train")
        with start(self._files) as child:
            child.send("orders", began=self._began, batch=self.run.facts.get("batch"))
            told_to_stop = False
            while True:
                self._controls.progress(self._done, 1)
                if self._controls.stop.is_set() and not told_to_stop:
                    child.send("stop")
                    told_to_stop = True
                if message := child.receive():
                    self._hear(message)
                    if message["kind"] == "trained":
                        return message["outcome"]

    def _hear(self, message: dict[str, Any]) -> None:
        match message:
            case {"kind": "reading", "share": share}:
                self._done = _READING_SHARE * share
                self._tell(_("Reading photos"))
            case {"kind": "problem", "file": file, "reason": reason}:
                self.problems.append(Problem(Path(file), reason))
            case {"kind": "started", "facts": facts, "curve": curve}:
                self._record(facts=self.run.facts | facts, curve=curve)
            case {"kind": "progress", "share": share}:
                self._done = _READING_SHARE + _TRAINING_SHARE * share
                self._tell(_("Training"))
            case {"kind": "point", "point": point}:
                self._record(curve=[*self.run.curve, point])
            case {"kind": "notice", "text": text}:
                self._record(notices=[*self.run.notices, text])
            case {"kind": "exporting"}:
                self._tell(_("Exporting"))
            case {"kind": "trained", "facts": facts}:
                self._record(facts=self.run.facts | facts)

    def _keep(self, scores: dict[str, Any], problems: list[Problem]) -> None:
        self.problems = list({p.file: p for p in (*problems, *self.problems)}.values())
        name = f"run-{self.run.id}-{self._settings.model}.onnx"
        model = self._files.draft.replace(unused_path(self._files.folder.with_name(name)))
        self._record(state=RunState.DONE, scores=scores, model=self._project.stored_path(model))
        self.run = replace(self.run, model=model)
        half_written = self._files.folder.glob(".*.safetensors")  # left by a crash
        for spent in (self._files.checkpoint, *half_written):
            spent.unlink(missing_ok=True)
        grades = self._controls.adopt and TASKS[self._settings.entry.task].grades
        if grades and not self._project.setting("grading_model"):
            use_model(self._project, self.run, "grading")

    def _fail(self, error: TrayLabError) -> None:
        state, facts = RunState.FAILED, self.run.facts | {"failure": str(error)}
        if isinstance(error, ChildDied) and error.killed:
            batch = self.run.facts.get("batch") or self._settings.full_recipe().batch
            state, facts = RunState.INTERRUPTED, facts | {"batch": max(2, batch // 2)}
        self._record(state=state, facts=facts, notices=[*self.run.notices, str(error)])

    def _record(self, **values: Any) -> None:
        if RunState.RUNNING in (self.run.state, values.get("state")):
            values["seconds"] = self._earlier + time.time() - self._began
        records.update_run(self._project, self.run.id, **values)
        self.run = replace(self.run, **values)

    def _tell(self, stage: str) -> None:
        self._controls.on_status(Status(self.run, stage))

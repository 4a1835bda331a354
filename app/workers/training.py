"""The window's queue of runs. A thread supervises each one's training process."""

from collections import deque
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from ..core.errors import Problem
from ..core.i18n import _
from ..core.progress import Progress
from ..project.project import Project
from ..project.runs import Run
from ..runs import manage
from ..runs.catalogue import INSTANT
from ..runs.execute import Controls, Status, execute
from ..runs.manage import Claim
from ..runs.settings import RunSettings
from .jobs import Job, Jobs


class Trainer(QObject):
    queued = Signal(int)
    status = Signal(object)
    ended = Signal(int)
    """However the run with this id ended."""
    finished = Signal(object, object)
    """The `Run` that made a model, and its problems."""

    def __init__(self, project: Project, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._project, self._jobs = project, jobs
        self._waiting: deque[Claim] = deque()
        self._running: dict[int, tuple[Job, Controls]] = {}

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def owns(self, run_id: int) -> bool:
        return run_id in self._running or any(claim.run_id == run_id for claim in self._waiting)

    def start(self, settings: RunSettings) -> None:
        self._queue(partial(manage.queue_run, self._project, settings), settings.model != INSTANT)

    def resume(self, run_id: int) -> None:
        self._queue(partial(manage.queue_again, self._project, run_id), waits=True)

    def stop(self, run_id: int) -> None:
        """End it early, keeping the best model so far."""
        if run_id in self._running:
            self._running[run_id][1].stop.set()

    def cancel(self, run_id: int) -> None:
        if run_id in self._running:
            self._running[run_id][0].cancel()
        for claim in [claim for claim in self._waiting if claim.run_id == run_id]:
            self._waiting.remove(claim)
            manage.withdraw(self._project, claim)
            self.ended.emit(run_id)

    def shutdown(self) -> None:
        """Runs that still wait are left to be resumed."""
        self._running.clear()  # so that their last messages reach no widget
        while self._waiting:
            self._waiting.pop().release()

    def _queue(self, claim_run: Callable[[], Claim], waits: bool) -> None:
        def claimed(claim: Claim) -> None:
            if waits and self._running:
                self._waiting.append(claim)
            else:
                self._execute(claim)
            self.queued.emit(claim.run_id)

        self._jobs.start(_("Gathering the examples"), lambda progress: claim_run(), claimed)

    def _execute(self, claim: Claim) -> None:
        def tell(status: Status) -> None:
            self._jobs.relay.post(partial(self._announce, status))

        def work(progress: Progress) -> tuple[Run, list[Problem]]:
            controls.progress = progress
            return execute(self._project, claim, controls)

        controls = Controls(on_status=tell)
        job = self._jobs.start(
            _("Training run {run}").format(run=claim.run_id),
            work,
            lambda outcome: self.finished.emit(*outcome),
            on_end=partial(self._end, claim.run_id),
        )
        self._running[claim.run_id] = job, controls

    def _announce(self, status: Status) -> None:
        if status.run.id in self._running:
            self.status.emit(status)

    def _end(self, run_id: int) -> None:
        del self._running[run_id]
        if self._waiting and not self._running:
            self._execute(self._waiting.popleft())
        self.ended.emit(run_id)

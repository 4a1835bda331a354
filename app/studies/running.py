"""Carrying a study out. Each run is an ordinary one, and is examined as soon as it ends."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from ..core.errors import Problem, TrayLabError, as_error
from ..core.i18n import _
from ..core.progress import Cancelled, Progress, part, silent
from ..project.project import Project
from ..project.runs import RunState, stored_runs
from ..runs.catalogue import INSTANT
from ..runs.execute import Controls, execute
from ..runs.manage import Claim, queue_again, queue_frozen
from .examining import Examination
from .measuring import Meter
from .planning import frozen_for
from .study import Arm, Study, claimed, load_study

if TYPE_CHECKING:
    from .cluster import Cluster

_TRAINING_SHARE = 0.9
_POLL_SECONDS = 0.2


def run_study(
    project: Project,
    study_id: int,
    progress: Progress = silent,
    on_arm: Callable[[Study, Arm], None] = lambda study, arm: None,
    ray: str | None = None,
) -> tuple[Study, list[Problem]]:
    """Whatever of it is not done yet. `on_arm` follows each run that ends, well or not."""
    with claimed(load_study(project, study_id)), ExitStack() as stack:
        runner = _Runner(project, load_study(project, study_id), progress, on_arm)
        stack.callback(runner.meter.close)
        if ray and runner.study.waiting and not runner.study.request.runs:
            from .cluster import joined

            runner.cluster = stack.enter_context(joined(ray))
        runner.carry_out()
    return runner.study, list(dict.fromkeys(runner.problems))


class _Runner:
    def __init__(
        self,
        project: Project,
        study: Study,
        progress: Progress,
        on_arm: Callable[[Study, Arm], None],
    ) -> None:
        self.study, self.meter = study, Meter()
        self.problems: list[Problem] = []
        self.cluster: Cluster | None = None
        self._project, self._progress, self._on_arm = project, progress, on_arm
        self._arms = study.waiting
        self._shares = dict.fromkeys((arm.number for arm in self._arms), 0.0)
        self._leaving = threading.Event()

    def carry_out(self) -> None:
        for arm in self._arms:
            arm.error = None
        self.study.save()
        trained: list[Arm] = []
        helpers = [arm for arm in self._arms if arm.helps]
        with closing(self._spread() if self.cluster else self._in_turn()) as ended:  # type: ignore[type-var]
            for arm in ended:
                trained.insert(0 if arm.helps else len(trained), arm)
                helpers = [other for other in helpers if other is not arm]
                while trained and not helpers:
                    self._examine(trained.pop(0))

    def _in_turn(self) -> Iterator[Arm]:
        yield from map(self._train, self._arms)

    def _spread(self) -> Iterator[Arm]:
        assert self.cluster
        with ThreadPoolExecutor(self.cluster.places, "study") as pool:
            pending = {pool.submit(self._train, arm) for arm in self._arms}
            try:
                while pending:
                    self._report()
                    done, pending = wait(pending, _POLL_SECONDS, FIRST_COMPLETED)
                    yield from (future.result() for future in done)
            finally:
                self._leaving.set()
                pool.shutdown(cancel_futures=True)

    def _train(self, arm: Arm) -> Arm:
        progress = part(self._progress_of(arm), 0, _TRAINING_SHARE)
        progress(0, 1)
        with self._surviving(arm):
            if claim := self._claim(arm):
                remote = self.cluster if arm.settings.model != INSTANT else None
                controls = Controls(progress, elsewhere=remote and remote.child, adopt=False)  # type: ignore[arg-type]
                self.problems += execute(self._project, claim, controls)[1]
        return arm

    def _claim(self, arm: Arm) -> Claim | None:
        """None if its run has finished already. A run that was deleted is trained anew."""
        run = next((run for run in stored_runs(self._project) if run.id == arm.run), None)
        if self.study.request.runs or (run and run.state == RunState.DONE):
            return None
        if run:
            return queue_again(self._project, run.id)
        notice = _("Part of study {id}.").format(id=self.study.id)
        claim = queue_frozen(self._project, frozen_for(self.study, arm), [notice])
        arm.run = claim.run_id
        self.study.save()
        return claim

    def _examine(self, arm: Arm) -> None:
        progress = part(self._progress_of(arm), _TRAINING_SHARE, 1)
        if arm.helps and not arm.error:
            arm.rows = []
        elif not arm.error:
            with self._surviving(arm):
                examination = Examination(self._project, self.study, arm, self.meter, progress)
                arm.rows = examination.rows()
                self.problems += examination.problems
        self._shares[arm.number] = 1
        self.study.save()
        self._on_arm(self.study, arm)

    @contextmanager
    def _surviving(self, arm: Arm) -> Iterator[None]:
        try:
            yield
        except (TrayLabError, OSError) as failure:
            error = as_error(failure)
            arm.error = str(error)
            reason = f"{arm.label}: {error.reason}"
            self.problems.append(Problem(error.file or self.study.folder, reason))

    def _progress_of(self, arm: Arm) -> Progress:
        def report(done: float, total: float) -> None:
            if self._leaving.is_set():
                raise Cancelled
            self._shares[arm.number] = max(self._shares[arm.number], done / (total or 1))
            self._report()

        return report

    def _report(self) -> None:
        done = sum(arm.seconds * self._shares[arm.number] for arm in self._arms)
        self._progress(done, sum(arm.seconds for arm in self._arms))

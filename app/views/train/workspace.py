"""The Train workspace: set up a run, watch it, compare it, and put its model to use."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QFileDialog,
    QPushButton,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from ...core.errors import Problem, TrayLabError
from ...core.i18n import _
from ...project.journal import Change
from ...project.runs import Run, RunState
from ...runs import manage, wording
from ...runs.execute import Status
from ...runs.explain import can_explain
from ...runs.tasks import TASKS
from ...workers.training import Trainer
from ..commands import Command
from ..studies.panel import StudiesPanel
from ..widgets.basics import EmptyPanel, button, row, text_label
from ..widgets.form_dialog import FormDialog
from ..workbench import Workbench
from ..workspace import Workspace
from .details import RunDetails, task_of
from .gradcam import GradCamDialog
from .setup import Setup
from .tables import RunsTable

SETUP_WIDTH = 290
# A terminal, another window or a study may be training in this project too.
POLL_MS = 2000


class TrainWorkspace(Workspace):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.trainer = Trainer(bench.project, bench.jobs, self)
        self._lister = bench.jobs.latest()
        self._statuses: dict[int, Status] = {}
        self._to_choose: int | None = None
        self.setup, self.table = Setup(bench), RunsTable()
        self._run_commands = self._make_run_commands()
        self.buttons = {name: self._button_for(c) for name, c in self._run_commands.items()}
        self._lay_out()
        self._poll = QTimer(self, interval=POLL_MS)
        self._poll.timeout.connect(self.refresh)
        self.setup.start_requested.connect(self.start)
        self.table.chosen.connect(self._show_chosen)
        self.trainer.queued.connect(self._queued)
        self.trainer.status.connect(self._heard)
        self.trainer.ended.connect(self._ended)
        self.trainer.finished.connect(self._finished)
        bench.changed.connect(self._project_changed)
        self.main_part = self.setup.cards.list

    @property
    def run(self) -> Run | None:
        return next(iter(self.table.selected), None)

    def commands(self) -> list[Command]:
        explains = partial(can_explain, self.bench.project)
        return [
            Command(_("Train"), self.start, ["Ctrl+Return"], icon="play"),
            *self._run_commands.values(),
            self._command(_("Grad-CAM on this photo"), self._explain, explains),
            Command(_("New study…"), lambda: self._studies().ask()),
        ]

    def activate(self) -> None:
        self.setup.refresh()
        self.refresh()
        self._poll.start()

    def deactivate(self) -> None:
        self._poll.stop()

    def shutdown(self) -> None:
        self._poll.stop()
        self.trainer.shutdown()

    def start(self) -> None:
        with self.bench.guarded():
            self.trainer.start(self.setup.settings())

    def refresh(self) -> None:
        self._lister.submit(partial(manage.list_runs, self.bench.project), self._listed)

    def _make_run_commands(self) -> dict[str, Command]:
        trainer, make = self.trainer, self._command

        def training(run: Run) -> bool:
            return trainer.owns(run.id) and run.state == RunState.RUNNING and bool(run.curve)

        def usable(run: Run) -> bool:
            return bool(run.model) and task_of(run) in TASKS and TASKS[task_of(run)].grades

        def several(_run: Run) -> bool:
            return len(self.table.selected) > 1 and all(map(usable, self.table.selected))

        def alone(run: Run) -> bool:
            return usable(run) and not several(run)

        return {
            "compare": make(_("Compare the selected runs"), self._compare, several),
            "stop": make(_("Stop and keep the best"), lambda r: trainer.stop(r.id), training),
            "cancel": make(
                _("Cancel"), lambda r: trainer.cancel(r.id), lambda r: trainer.owns(r.id)
            ),
            "resume": make(_("Resume"), lambda r: trainer.resume(r.id), lambda r: r.resumable),
            "grading": make(_("Use for grading"), partial(self._use, "grading"), alone),
            "suggestion": make(_("Use for suggestions"), partial(self._use, "suggestion"), alone),
            "save": make(_("Save model…"), self._save, lambda run: bool(run.model)),
            "copy": make(_("Reuse settings"), self.setup.copy_from, lambda run: not run.active),
            "delete": make(_("Delete…"), self._ask_to_delete, lambda run: not run.active),
        }

    def _command(
        self, title: str, act: Callable[[Run], object], applies: Callable[[Run], bool]
    ) -> Command:
        return Command(
            title,
            lambda: self.run and act(self.run),
            enabled=lambda: self.run is not None and applies(self.run),
        )

    def _button_for(self, command: Command) -> QPushButton:
        def act() -> None:
            with self.bench.guarded():
                command.run()

        made = button(command.title, act)
        made.hide()  # all of them at once would widen the window
        return made

    def _lay_out(self) -> None:
        bar, page, results = QWidget(), QWidget(), QSplitter(Qt.Orientation.Vertical)
        *main, copy, delete = self.buttons.values()
        bar.setLayout(row(*main, None, copy, delete))
        self.details = RunDetails(self.bench, bar)
        results.addWidget(self.table)
        results.addWidget(self.details)
        results.setChildrenCollapsible(False)
        results.setStretchFactor(1, 1)
        results.setSizes([130, 500])
        advice = _(
            "Label pieces of at least two classes, then press Train. A few minutes give a model "
            "that can suggest labels and grade lots."
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(EmptyPanel(_("No runs yet"), advice))
        self._pages.addWidget(results)
        self.setup.setFixedWidth(SETUP_WIDTH)
        page.setLayout(row(self.setup, self._pages, margin=8))
        self.tabs = QTabWidget(documentMode=True, tabBarAutoHide=True)
        self.tabs.addTab(page, _("Runs"))
        self.tabs.addTab(QWidget(), _("Studies"))
        self.tabs.currentChanged.connect(self._open_studies)
        self.setLayout(row(self.tabs))

    def _open_studies(self) -> None:
        page = self.tabs.currentWidget()
        if page.layout() is None:
            self.studies = StudiesPanel(self.bench)
            page.setLayout(row(self.studies))
        if self.tabs.currentIndex():
            self.studies.refresh()

    def _studies(self) -> StudiesPanel:
        self.tabs.setCurrentIndex(1)
        return self.studies

    def _compare(self, _run: Run) -> None:
        self._studies().compare(sorted(run.id for run in self.table.selected))

    def _listed(self, runs: list[Run]) -> None:
        self._pages.setCurrentIndex(bool(runs))
        if runs != self.table.runs[::-1] or self._to_choose:
            choose, self._to_choose = self._to_choose, None
            self.table.show_runs(runs, choose)

    def _show_chosen(self) -> None:
        if run := self.run:
            self.details.show_runs(self.table.selected, self._statuses.get(run.id))
            for name, command in self._run_commands.items():
                self.buttons[name].setVisible(command.enabled())
            uses = manage.uses_of(self.bench.project, run)
            marks = {"grading": _("✓ Grades lots"), "suggestion": _("✓ Suggests labels")}
            for purpose, mark in marks.items():
                title = mark if purpose in uses else self._run_commands[purpose].title
                self.buttons[purpose].setText(title)

    def _queued(self, run_id: int) -> None:
        if run_id in self._statuses or len(self._statuses) == 0:  # keep a live curve in view
            self._to_choose = run_id
        self.setup.set_busy(self.trainer.busy)
        self.refresh()

    def _heard(self, status: Status) -> None:
        before, self._statuses[status.run.id] = self._statuses.get(status.run.id), status
        if before is None or before.run != status.run:
            self.table.update_run(status.run)
            if status.run.id in [run.id for run in self.table.selected]:
                self._show_chosen()
        elif self.run and self.run.id == status.run.id:
            self.details.show_status(status.run, status)

    def _ended(self, run_id: int) -> None:
        self._statuses.pop(run_id, None)
        self.setup.set_busy(self.trainer.busy)
        self.refresh()

    def _finished(self, run: Run, problems: list[Problem]) -> None:
        self.bench.notify(f"{wording.run_title(run)} · {wording.headline(run)}")
        self.bench.show_problems(problems)

    def _project_changed(self, change: Change) -> None:
        if self.isVisible() and (change.classes or change.settings):
            self.setup.refresh()
            self._show_chosen()

    def _use(self, purpose: manage.Purpose, run: Run) -> None:
        manage.use_model(self.bench.project, run, purpose)

    def _save(self, run: Run) -> None:
        name = f"{self.bench.project.name}-{manage.model_of(run).name}"
        kinds = _("Models (*.onnx)")
        if path := QFileDialog.getSaveFileName(self, _("Save model"), name, kinds)[0]:
            saved = _("Saved {path}. Copy it to any PC with TrayLab.").format(path=path)
            self.bench.jobs.start(
                _("Saving the model"),
                lambda progress: manage.save_model(run, Path(path)),
                lambda done: self.bench.notify(saved),
            )

    def _explain(self, run: Run) -> None:
        pieces = self.bench.project.pieces(self.bench.photo.id) if self.bench.photo else []
        if not pieces:
            raise TrayLabError(_("Choose a photo that has pieces in the list on the left."))
        GradCamDialog(self.bench, run, pieces).open()

    def _ask_to_delete(self, run: Run) -> None:
        _DeleteDialog(self, run).open()


class _DeleteDialog(FormDialog):
    def __init__(self, workspace: TrainWorkspace, run: Run) -> None:
        super().__init__(workspace, wording.run_title(run), _("Delete"))
        self._workspace, self._run = workspace, run
        if manage.uses_of(workspace.bench.project, run):
            text = _(
                "Delete this run's curves and scores for good? Its model is in use, and stays."
            )
        else:
            text = _("Delete this run and its model file? This can't be undone.")
        self.form.addRow(text_label(text, wrap=True))

    def apply(self) -> None:
        manage.delete_run(self._workspace.bench.project, self._run.id)
        self._workspace.refresh()

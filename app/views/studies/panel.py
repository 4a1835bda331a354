"""The project's studies: starting, watching, resuming, exporting and deleting them."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QStackedWidget, QWidget

from ...core.errors import Problem
from ...core.i18n import _
from ...core.progress import Progress
from ...core.user import preference
from ...studies.estimate import estimate_text
from ...studies.exporting import export_study
from ...studies.planning import Plan, plan_study, start_study
from ...studies.request import Request
from ...studies.running import run_study
from ...studies.study import Study, delete_study, list_studies
from ...studies.tables import state_text
from ...workers.jobs import Job
from ..widgets.basics import EmptyPanel, button, column, row, text_label
from ..widgets.form_dialog import FormDialog
from ..workbench import Workbench
from .form import RAY_PREFERENCE, StudyForm
from .results import Shown, StudyResults, fitted_choice


class StudiesPanel(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self._jobs = bench, dict[int, Job]()
        self._reader, self._planner = bench.jobs.latest(), bench.jobs.latest()
        self._wanted: int | None = None
        self.results = StudyResults(bench.jobs.latest())
        self.studies = fitted_choice()
        self.studies.activated.connect(self._chosen)
        self.state = text_label(wrap=True, muted=True)
        self.new = button(_("New study…"), self.ask, primary=True)
        self.stop = button(_("Stop"), self._stop)
        self.resume = button(_("Resume"), self._resume)
        self.export = button(_("Export…"), self._ask_where)
        self.delete = button(_("Delete…"), self._ask_to_delete)
        advice = _(
            "A study repeats one of the papers' experiments on your own pieces, and gives its "
            "tables and figures: comparisons, ablations, cross-validation, robustness and more."
        )
        self.first = button(_("New study…"), self.ask, primary=True)
        self._pages, page = QStackedWidget(self), QWidget(self)
        buttons = self.stop, self.resume, self.export, self.delete
        bar = row(self.new, self.studies, None, *buttons)
        page.setLayout(column(bar, self.state, self.results))
        self._pages.addWidget(EmptyPanel(_("No studies yet"), advice, self.first))
        self._pages.addWidget(page)
        self.setLayout(column(self._pages, margin=8))
        self.refresh()

    @property
    def study(self) -> Study | None:
        return self.results.shown and self.results.shown.study  # type: ignore[return-value]

    def ask(self) -> None:
        StudyForm(self._bench, self._planner, self.start).open()

    def compare(self, runs: list[int]) -> None:
        plan = partial(plan_study, self._bench.project, Request("compare", runs=runs))
        self._planner.submit(plan, partial(self.start, ray=""), self._bench.show_error)

    def refresh(self) -> None:
        project, wanted = self._bench.project, self._wanted

        def read() -> tuple[list[Study], Shown | None]:
            found = list_studies(project)[::-1]
            shown = [study for study in found if study.id == wanted] or found
            return found, Shown.of(shown[0]) if shown else None

        self._reader.submit(read, lambda read: self._show(*read))

    def export_to(self, folder: Path) -> None:
        def told(files: list[Path]) -> None:
            text = _("Tables and figures are in {folder}.")
            self._bench.notify(text.format(folder=files[0].parent))

        if self.study:
            self._bench.jobs.start(_("Exporting"), partial(export_study, self.study, folder), told)

    def _show(self, studies: list[Study], shown: Shown | None) -> None:
        self._pages.setCurrentIndex(int(bool(shown)))
        self.studies.clear()
        for study in studies:
            self.studies.addItem(f"{study.title} · {state_text(study)}", study.id)
        if shown:
            self.studies.setCurrentIndex(self.studies.findData(shown.study.id))
            self.results.show_study(shown)
            running, waiting = shown.study.id in self._jobs, shown.study.waiting
            left = estimate_text(len(waiting), sum(arm.seconds for arm in waiting))
            self.state.setText(_("To do: {left}").format(left=left) if waiting else "")
            self.state.setVisible(bool(waiting))
            self.stop.setVisible(running)
            self.resume.setVisible(bool(waiting) and not running)
            self.export.setEnabled(bool(shown.tables))
            self.delete.setEnabled(not running)

    def _chosen(self) -> None:
        self._wanted = self.studies.currentData()
        self.refresh()

    def start(self, plan: Plan, ray: str) -> None:
        project = self._bench.project
        self._bench.jobs.start(
            _("Freezing the split"),
            lambda progress: start_study(project, plan),
            lambda study: self._carry_out(study, ray),
        )

    def _resume(self) -> None:
        if self.study:
            self._carry_out(self.study, preference(RAY_PREFERENCE, ""))

    def _carry_out(self, study: Study, ray: str) -> None:
        bench, project = self._bench, self._bench.project

        def work(progress: Progress) -> list[Problem]:
            def ended(*study_and_arm: object) -> None:
                bench.jobs.relay.post(refresh_if_open)

            return run_study(project, study.id, progress, ended, ray or None)[1]

        def refresh_if_open() -> None:
            if bench.has_project and bench.project is project:
                self.refresh()

        def over() -> None:
            del self._jobs[study.id]
            self.refresh()

        if study.id not in self._jobs:
            job = bench.jobs.start(study.title, work, bench.show_problems, on_end=over)
            self._jobs[study.id] = job
        self._wanted = study.id
        self.refresh()

    def _stop(self) -> None:
        if self.study and self.study.id in self._jobs:
            self._jobs[self.study.id].cancel()

    def _ask_where(self) -> None:
        start = str(self._bench.project.folder)
        if folder := QFileDialog.getExistingDirectory(self, _("Export the study into"), start):
            self.export_to(Path(folder))

    def _ask_to_delete(self) -> None:
        study, project = self.study, self._bench.project
        if study:
            dialog = FormDialog(self, _("Delete study"), _("Delete"))
            text = _("Delete “{study}” and the runs that it trained? This can't be undone.")
            dialog.form.addRow(text_label(text.format(study=study.title), wrap=True))
            title, jobs = _("Deleting"), self._bench.jobs
            dialog.accepted.connect(
                lambda: jobs.start(
                    title, lambda _p: delete_study(project, study), on_end=self.refresh
                )
            )
            dialog.open()

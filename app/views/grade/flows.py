"""What Grade's buttons do, from the question asked to the job started."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from ...core.errors import Problem
from ...core.i18n import _
from ...core.progress import Progress
from ...grading.batch import Per, grade_batch
from ...grading.grader import Grader, choose_model, grading_model
from ...grading.reports import exporting
from ...grading.reports.issuing import issue, report_file
from ...grading.rule_files import load_rules, project_rules, set_project_rules
from ...grading.rules import UNKNOWN, Rules
from ...grading.teaching import send_to_training
from ...inference.model_file import read_info
from .choosers import ask_model, ask_photo_folder, ask_target
from .dialogs import AmendmentDialog, BatchDialog, LaboratoryDialog, UngradedDialog
from .rules_dialog import RulesDialog
from .session import Session


class Flows:
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._parent, self._session = parent, session
        self._bench, self._project = session.bench, session.project

    def choose_model(self, path: Path | None = None) -> None:
        def done(_nothing: None) -> None:
            self._bench.notify(_("New lots are graded with this model."))

        if chosen := path or ask_model(self._parent):
            work = partial(choose_model, self._project, chosen)
            self._session.run(_("Loading the model"), lambda _progress: work(), done)

    def edit_rules(self) -> None:
        def classes(_progress: Progress) -> list[str]:
            model = grading_model(self._project)
            known = read_info(model).classes if model and model.is_file() else ()
            return [*(known or (c.name for c in self._project.classes())), UNKNOWN]

        def show(names: list[str]) -> None:
            dialog = RulesDialog(self._parent, project_rules(self._project), names, self.use_rules)
            self._session.after_edits(dialog.open)  # making it is a long enough pause

        self._session.run(_("Rules"), classes, show)

    def name_laboratory(self) -> None:
        LaboratoryDialog(self._parent, self._project).open()

    def use_rule_file(self, path: Path) -> None:
        self.use_rules(load_rules(path))

    def use_rules(self, rules: Rules) -> None:
        set_project_rules(self._project, rules)
        if self._session.state.report:
            self._bench.notify(_("This lot has a report, so it keeps the rules it was graded by."))
        elif self._session.lot.trays:
            self.apply_rules()

    def apply_rules(self) -> None:
        self._session.edit(lambda lot: replace(lot, rules=project_rules(self._project)))

    def print_report(self) -> None:
        self._with_reason(partial(self._issue, None))

    def amend_report(self) -> None:
        if report := self._session.state.report:
            AmendmentDialog(self._parent, report.number, partial(self._issue, None)).open()

    def save_report(self) -> None:
        kinds = {".pdf": _("PDF report"), ".xlsx": _("Excel workbook"), ".csv": _("CSV table")}
        name = self._session.lot.details.name
        if target := ask_target(self._parent, _("Save the report"), name, kinds):
            exporting.check_target(self._project, target, list(kinds), confirmed=True)
            if target.suffix.lower() == ".pdf":
                self._with_reason(partial(self._issue, target))
            else:
                self._issue(target, "")

    def show_report_folder(self) -> None:
        if report := self._session.state.report:
            self._show_file(report.folder(self._project))

    def print_marker_sheet(self, paper: str) -> None:
        def write(_progress: Progress) -> Path:
            from ...grading.reports.sheet_pdf import write_marker_sheet

            write_marker_sheet(
                target := self._project.folder / "cache" / f"sheet-{paper}.pdf", paper
            )
            return target

        self._bench.jobs.start(_("Making the marker sheet"), write, self._show_file)

    def teach(self) -> None:
        def done(count: int) -> None:
            text = _("Checked pieces added to the training data: {count}.")
            self._bench.notify(text.format(count=count))

        session, title = self._session, _("Sending to training")
        session.run(title, lambda _progress: send_to_training(self._project, session.lot), done)

    def grade_folder(self, show: Callable[[list[int]], object]) -> None:
        if folder := ask_photo_folder(self._parent):
            BatchDialog(self._parent, folder, partial(self._batch, [folder], show)).open()

    def _batch(self, paths: Sequence[Path], show: Callable[[list[int]], object], per: Per) -> None:
        """It has a grader of its own, so that other lots can be graded meanwhile."""
        problems: list[Problem] = []
        ids: list[int] = []

        def work(progress: Progress) -> None:
            for result in grade_batch(Grader(self._project), paths, per, problems, progress):
                ids.append(result.lot.id)

        def ended() -> None:
            if ids:
                show(ids)
            self._bench.show_problems(problems)

        self._bench.jobs.start(_("Grading the folder"), work, on_end=ended)

    def _with_reason(self, go_on: Callable[[str], object]) -> None:
        """Asks first if, with pending edits in, the lot has no grade or differs from its report."""

        def ask() -> None:
            state = self._session.state
            if state.report and not state.as_reported:
                AmendmentDialog(self._parent, state.report.number, go_on).open()
            elif state.result.verdict.reasons and not state.report:
                UngradedDialog(self._parent, state.result.verdict, partial(go_on, "")).open()
            else:
                go_on("")

        self._session.after_edits(ask)

    def _issue(self, target: Path | None, reason: str) -> None:
        def work(_progress: Progress) -> Path:
            result = self._session.state.result
            if target is None:
                return report_file(self._project, issue(self._project, result, reason))
            exporting.export_report(self._project, result, target, reason)
            return target

        def done(path: Path) -> None:
            self._session.reload()
            if target is None:
                self._show_file(path)
            else:
                self._bench.notify(_("Saved {file}.").format(file=path))

        self._session.run(_("Writing the report"), work, done)

    def _show_file(self, path: Path) -> None:
        if QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self._bench.notify(_("Opened {file}.").format(file=path))
        else:
            self._bench.warn(_("No program here opens {file}. It is saved.").format(file=path))

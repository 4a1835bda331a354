"""The open lot: its details, then its verdict and trays, or what to do to get them."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from ...core.i18n import _, ngettext
from ...core.user import preference
from ...grading import edits
from ...grading.grader import grading_model
from ...grading.reports.issuing import LABORATORY_SETTING
from ...grading.rule_files import project_rules, rules_title
from ..widgets.basics import EmptyPanel, button, column, row, text_label
from ..widgets.focus_passer import FocusPasser
from .checking import CheckingPanel
from .choosers import ask_photos
from .details_bar import DetailsBar
from .flows import Flows
from .result_panel import ResultPanel
from .session import LotState, Session
from .verdict_banner import VerdictBanner

ONE_PHOTO_A_LOT = "one_photo_a_lot"


class LotPage(FocusPasser):
    def __init__(self, session: Session, flows: Flows) -> None:
        super().__init__()
        self._session, self._flows, self._bench = session, flows, session.bench
        self._retaking: str | None = None
        self.details = DetailsBar(session)
        self.results = ResultPanel()
        self.checking = CheckingPanel(session, self.results)
        self.accept_button = button(_("Use it anyway"), lambda: session.edit(edits.accept_photos))
        self.add_button = QPushButton(_("Add a tray"))
        self.next_button = button(_("Next lot"), self.next_lot)
        self.print_button = button(_("Print report"), self.print_report, primary=True)
        self.banner = VerdictBanner(
            self.accept_button, self.add_button, self.print_button, self.next_button
        )
        self._graded = QWidget()
        self._graded.setLayout(layout := column(self.banner, self.checking))
        layout.setStretch(1, 1)
        self.stack = QStackedWidget()
        for page in (*self._empty_panels(), self._graded):
            self.stack.addWidget(page)
        self.setLayout(column(self.details, self.stack, margin=6))
        session.changed.connect(self.refresh)
        session.opened.connect(self._forget_retake)
        self.details.entered.connect(self.setFocus)
        self._bench.photos_selected.connect(self._show_selection)
        self._bench.photo_changed.connect(self._show_selection)
        self.refresh()

    def refresh(self) -> None:
        state, before = self._session.state, self.stack.currentWidget()
        focus: QWidget
        if state.lot.trays:
            self.banner.show_state(state)
            self.results.show_state(state)
            self.accept_button.setVisible(any(t.flaws and not t.accepted for t in state.lot.trays))
            amends = state.report and not state.as_reported
            self.print_button.setText(_("Print amendment…") if amends else _("Print report"))
            page, focus = self._graded, self.checking
        else:
            self._show_selection()
            rules = project_rules(self._session.project)
            text = _("Rules: {rules}.") if rules else _("With no rules, a lot is only counted.")
            text = text.format(rules=rules_title(rules))
            self.no_photo.advice.setText(f"{self._photo_advice}\n{text}")
            self._queued.setVisible(bool(state.lot.id))
            self._unnamed.setVisible(not self._session.project.setting(LABORATORY_SETTING))
            page, focus = self._waiting_page()
        self.stack.setCurrentWidget(page)
        self.main_part = focus
        # A digit that is meant for a field must never class a piece.
        if page is not before and self.isVisible() and not self.details.has_focus:
            self.setFocus()

    def selected_photo_ids(self) -> list[int]:
        bench = self._bench
        return bench.selected_photo_ids or ([bench.photo.id] if bench.photo else [])

    def add_selected(self) -> None:
        photos = self._session.project.photos(self.selected_photo_ids())
        self.setFocus()
        self.add_photos([photo.path for photo in photos])

    def add_files(self) -> None:
        self.setFocus()
        self.add_photos(ask_photos(self))

    def add_photos(self, paths: Sequence[Path], *, unasked: bool = False) -> None:
        """Photos that come `unasked`, by a drop or the camera, never reopen a finished lot."""
        one_each = preference(ONE_PHOTO_A_LOT, False)

        def finished(state: LotState) -> bool:
            return unasked and bool(state.report or (one_each and state.lot.trays))

        self.commit()
        for group in [[path] for path in paths] if unasked and one_each else [paths]:
            if group:
                self._session.add_photos(group, finished)

    def capture(self, *, retake: bool = False) -> None:
        tray = self.checking.tray
        self._retaking = tray.digest if retake and tray else None
        self._bench.capture_requested.emit()
        if self._retaking:
            self._bench.notify(_("The next photo to arrive replaces this tray's."))

    def photo_arrived(self, path: Path) -> None:
        digest, self._retaking = self._retaking, None
        if digest and self._session.lot.tray(digest):
            self._retake(digest, path)
        else:
            self.add_photos([path], unasked=True)

    def retake_from_file(self) -> None:
        if (tray := self.checking.tray) and (paths := ask_photos(self)):
            self._retake(tray.digest, paths[0])

    def remove_tray(self) -> None:
        if tray := self.checking.tray:
            self._session.edit(lambda lot: edits.remove_tray(lot, tray.digest))

    def next_lot(self) -> None:
        self.commit()
        self.setFocus()
        self._session.next_lot()

    def new_lot(self) -> None:
        self.commit()
        self._session.new_lot()

    def print_report(self) -> None:
        self.commit()
        self._flows.print_report()

    def commit(self) -> None:
        self.details.commit_all()
        self.checking.commit_mass()

    def _retake(self, digest: str, path: Path) -> None:
        grader = self._session.grader
        self._session.edit(lambda lot: grader.retake(lot, digest, path), _("Grading photos"))

    def _forget_retake(self) -> None:
        self._retaking = None

    def _empty_panels(self) -> list[EmptyPanel]:
        self.selected_button = button("", self.add_selected, primary=True)
        self.files_button = button(_("Choose photos…"), self.add_files)
        self._photo_advice = _(
            "Spread the sample on a tray, photograph it, and drop the photos here."
        )
        self.no_photo = EmptyPanel(
            _("Grade a lot"),
            "",
            self.selected_button,
            self.files_button,
            button(_("Capture"), self.capture),
        )
        self._queued = self._footnote(
            _("This lot is from the queue."),
            button(_("Skip to the next"), self.next_lot),
            button(_("Start another lot"), self.new_lot),
        )
        self._unnamed = self._footnote(
            _("Reports do not name your laboratory yet."),
            button(_("Name the laboratory…"), self._flows.name_laboratory),
        )
        self.model_button = button(
            _("Choose a model file…"), self._flows.choose_model, primary=True
        )
        self.no_model = EmptyPanel(
            _("Grading needs a model"),
            _("If you were given a model file (.onnx) and a rule file (.toml), drop them here."),
            self.model_button,
            button(_("Train a model"), lambda: self._bench.go_to("train")),
        )
        return [self.no_model, self.no_photo]

    def _footnote(self, text: str, *buttons: QPushButton) -> QWidget:
        note = QWidget()
        note.setLayout(row(None, text_label(text, muted=True), *buttons, None))
        self.no_photo.layout().addWidget(note)  # type: ignore[union-attr]
        return note

    def _waiting_page(self) -> tuple[QWidget, QWidget]:
        if grading_model(self._session.project) is None:
            return self.no_model, self.model_button
        return (
            self.no_photo,
            self.selected_button if self.selected_photo_ids() else self.files_button,
        )

    def _show_selection(self) -> None:
        count = len(self.selected_photo_ids())
        text = ngettext("Grade the selected photo", "Grade the {count} selected photos", count)
        self.selected_button.setText(text.format(count=count))
        self.selected_button.setVisible(count > 0)

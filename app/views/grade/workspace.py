"""Grade: the open lot, the queue and past lots, and the commands that work on them."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton, QTabWidget, QWidget

from ...core.i18n import _
from ...core.user import preference, set_preference
from ...grading.marker_sheet import SHEETS
from ..commands import Command, CommandAction
from ..widgets.basics import button, column, row
from ..workbench import Workbench
from ..workspace import Workspace
from .flows import Flows
from .history_page import HistoryPage
from .lot_page import ONE_PHOTO_A_LOT, LotPage
from .queue_page import QueuePage
from .session import Session

if TYPE_CHECKING:
    from ...project.journal import Change


class GradeWorkspace(Workspace):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._active = False
        self.session = Session(bench, self)
        self.flows = Flows(self, self.session)
        self.page = LotPage(self.session, self.flows)
        self.queue = QueuePage(self.session, self.open_lot)
        self.history = HistoryPage(self.session, self.open_lot)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.page, _("This lot"))
        self.tabs.addTab(self.queue, _("Queue"))
        self.tabs.addTab(self.history, _("Past lots"))
        self.more_button, corner = QPushButton(_("More")), QWidget()
        corner.setLayout(row(button(_("Rules…"), self.flows.edit_rules), self.more_button))
        corner.setContentsMargins(0, 0, 6, 0)
        self.tabs.setCornerWidget(corner)
        self.setLayout(column(self.tabs))
        self.setFocusProxy(self.page)
        self._menus = {
            self.page.add_button: self._photo_commands(),
            self.page.checking.tray_button: self._tray_commands(),
            self.page.checking.scale_button: self._scale_commands(),
            self.more_button: [*self._report_commands(), *self._setup_commands()],
        }
        for owner, commands in self._menus.items():
            self._fill_menu(owner, commands)
        self.tabs.currentChanged.connect(self._tab_shown)
        self.queue.counted.connect(self._count_queue)
        self.session.idle.connect(self.queue.refresh)
        self.session.opened.connect(self.page.details.list_types)
        bench.changed.connect(self._project_changed)
        bench.photo_arrived.connect(self._photo_arrived)
        self.session.next_lot()

    def commands(self) -> list[Command]:
        return [
            Command(
                _("Print the report"), self.page.print_report, ["Ctrl+P"], enabled=self._has_trays
            ),
            Command(_("Next lot"), self.next_lot, ["Ctrl+Return", "Ctrl+Enter"]),
            Command(_("Type the lot's details"), self._type_details, ["Ctrl+L"]),
            Command(_("New lot, outside the queue"), self.page.new_lot),
            Command(_("Next tab"), self._next_tab, ["Ctrl+Tab"], "view"),
            Command(_("Rules…"), self.flows.edit_rules),
            *(command for commands in self._menus.values() for command in commands),
        ]

    def activate(self) -> None:
        self._active = True
        self._tab_shown()

    def deactivate(self) -> None:
        self._active = False
        self.page.commit()

    def shutdown(self) -> None:
        self.page.commit()
        self.session.shutdown()

    def travel(self, back: bool) -> bool:
        self.session.travel(back)
        return True

    def take_files(self, paths: list[Path]) -> bool:
        queue = self.queue.add_file
        takers = {
            ".onnx": self.flows.choose_model,
            ".toml": self.flows.use_rule_file,
            ".csv": queue,
            ".xlsx": queue,
        }
        photos = [path for path in paths if path.suffix.lower() not in takers]
        for path in paths:
            if taker := takers.get(path.suffix.lower()):
                self.tabs.setCurrentWidget(self.queue if taker is queue else self.page)
                with self.bench.guarded():
                    taker(path)
        if photos:
            self.tabs.setCurrentWidget(self.page)
            self.page.setFocus()
            self.page.add_photos(photos, unasked=True)
        return True

    def open_lot(self, lot_id: int) -> None:
        self.session.open(lot_id)
        self.tabs.setCurrentWidget(self.page)

    def next_lot(self) -> None:
        self.tabs.setCurrentWidget(self.page)
        self.page.next_lot()

    def _next_tab(self) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + 1) % self.tabs.count())
        self.setFocus()

    def _type_details(self) -> None:
        self.tabs.setCurrentWidget(self.page)
        self.page.details.fields["name"].setFocus(Qt.FocusReason.TabFocusReason)

    def _photo_commands(self) -> list[Command]:
        page = self.page
        return [
            Command(
                _("Add the selected photos"), page.add_selected, ["Ctrl+G"],
                enabled=lambda: bool(page.selected_photo_ids()), separated=True,
            ),
            Command(_("Add photos from files…"), page.add_files, ["Ctrl+T"]),
            Command(_("Capture"), page.capture),
            Command(
                _("Start a new lot for each capture or dropped photo"),
                lambda: set_preference(ONE_PHOTO_A_LOT, not preference(ONE_PHOTO_A_LOT, False)),
                checked=lambda: preference(ONE_PHOTO_A_LOT, False),
            ),
        ]  # fmt: skip

    def _tray_commands(self) -> list[Command]:
        page, on_tray = self.page, partial(Command, enabled=self._has_trays)
        return [
            on_tray(
                _("Retake with the camera"), partial(page.capture, retake=True), separated=True
            ),
            on_tray(_("Retake from a file…"), page.retake_from_file),
            on_tray(_("Remove the tray"), page.remove_tray),
            *page.checking.commands(),
        ]

    def _scale_commands(self) -> list[Command]:
        use, on_tray = self.page.checking.use, partial(Command, enabled=self._has_trays)
        title = _("Print a marker sheet ({paper})")
        return [
            on_tray(_("Set the scale by a line"), partial(use, "line"), separated=True),
            on_tray(_("Set the scale by a coin"), partial(use, "coin")),
            *(
                Command(title.format(paper=paper), partial(self.flows.print_marker_sheet, paper))
                for paper in SHEETS
            ),
        ]

    def _report_commands(self) -> list[Command]:
        flows, session = self.flows, self.session
        on_lot = partial(Command, enabled=self._has_trays)
        on_report = partial(Command, enabled=lambda: session.state.report is not None)
        return [
            on_lot(_("Save the report as PDF, XLSX or CSV…"), flows.save_report, separated=True),
            on_report(_("Amend the report…"), flows.amend_report),
            on_report(_("Show the report's frozen files"), flows.show_report_folder),
            Command(
                _("Send checked pieces to the training data"), flows.teach,
                enabled=lambda: session.state.result.checked > 0,
            ),
            on_lot(_("Judge the lot by today's rules"), flows.apply_rules),
            on_lot(
                _("Read the lot afresh with today's model"),
                partial(session.edit, session.grader.regrade),
            ),
        ]  # fmt: skip

    def _setup_commands(self) -> list[Command]:
        flows = self.flows
        return [
            Command(
                _("Grade a folder…"), partial(flows.grade_folder, self._show_batch), separated=True
            ),
            Command(_("Choose a model file…"), flows.choose_model),
            Command(_("Laboratory…"), flows.name_laboratory),
        ]

    def _fill_menu(self, owner: QPushButton, commands: list[Command]) -> None:
        owner.setMenu(menu := QMenu(owner))
        for action in self.command_actions:
            if action.command.menu == "workspace" and any(action.command is c for c in commands):
                if action.command.separated:
                    menu.addSeparator()
                menu.addAction(action)
        menu.aboutToShow.connect(partial(_grey_out, menu, True))
        menu.aboutToHide.connect(partial(_grey_out, menu, False))

    def _has_trays(self) -> bool:
        return bool(self.session.lot.trays)

    def _show_batch(self, lot_ids: list[int]) -> None:
        self.tabs.setCurrentWidget(self.history)
        self.history.show_batch(lot_ids)
        self.queue.refresh()

    def _tab_shown(self) -> None:
        shown = self.tabs.currentWidget()
        self.setFocusProxy(shown)
        if isinstance(shown, LotPage | QueuePage | HistoryPage):
            shown.refresh()

    def _count_queue(self, count: int) -> None:
        title = _("Queue ({count})").format(count=count) if count else _("Queue")
        self.tabs.setTabText(self.tabs.indexOf(self.queue), title)

    def _project_changed(self, change: "Change") -> None:
        if change.settings:
            self.page.details.list_types()
            self.page.refresh()
        if change.classes:
            self.session.reload()

    def _photo_arrived(self, path: Path) -> None:
        if self._active:
            self.page.photo_arrived(path)
            if not self.isVisible():  # the large live view hides it
                self.bench.go_to("grade")


def _grey_out(menu: QMenu, showing: bool) -> None:
    """Only while the menu shows, so that a key is never left dead."""
    for action in menu.actions():
        if isinstance(action, CommandAction):
            action.refresh()
            action.setEnabled(not showing or action.command.enabled())

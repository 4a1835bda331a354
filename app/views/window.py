"""The main window: the welcome page or a project's desk, under the menus."""

from pathlib import Path
from typing import TYPE_CHECKING

import shiboken6
from PySide6.QtCore import QByteArray
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from ..core.i18n import _
from ..core.user import preference, set_preference
from .commands import Command, CommandAction
from .menus import Menus
from .opening import Opener, remember
from .status import Banner, StatusBar
from .welcome import Welcome
from .widgets.basics import column
from .window_commands import travel, window_commands
from .workbench import Workbench

if TYPE_CHECKING:
    from .desk import Desk


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.bench = Workbench(self)
        self.opener = Opener(self.bench)
        self.desk: Desk | None = None
        self.banner = Banner(self.bench)
        self.welcome = Welcome(self.opener)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        centre = QWidget()
        layout = column(self.banner, self._pages)
        layout.setSpacing(0)
        layout.setStretch(1, 1)
        centre.setLayout(layout)
        self.setCentralWidget(centre)
        self.status = StatusBar(self.bench)
        self.setStatusBar(self.status)
        self.menus = Menus(self.menuBar(), self.opener)
        commands = window_commands(self.bench, self.opener, self.menus, self._travel)
        commands += [
            Command(
                _("Dismiss the message"), self.banner.hide, ["Shift+Esc"], "view", separated=True
            ),
            Command(_("Stop the running jobs"), self.bench.jobs.cancel_all, ["Ctrl+."], "view"),
        ]
        self._own_actions = [CommandAction(command, self.bench, self) for command in commands]
        self.bench.project_closing.connect(self._stop_desk)
        self.bench.project_changed.connect(self._show_project)
        self.setAcceptDrops(True)
        self.resize(1340, 700)
        self.restoreGeometry(QByteArray.fromHex(preference("geometry", "").encode()))
        self._show_project()

    def _travel(self, back: bool) -> None:
        if self.desk and not self.desk.workspace.travel(back):
            travel(self.bench, back=back)

    def _stop_desk(self) -> None:
        if self.desk:
            self.desk.shutdown()

    def _show_project(self) -> None:
        if self.desk:
            desk, self.desk = self.desk, None
            self._fill_menus()
            # Now, not later, or it would still hear the workbench speak of another project.
            shiboken6.delete(desk)
        if self.bench.has_project:
            from .desk import Desk

            self.desk = Desk(self.bench)
            self.desk.workspace_changed.connect(self._fill_menus)
            self._pages.addWidget(self.desk)
            self._pages.setCurrentWidget(self.desk)
            self.desk.workspace.setFocus()
            self.setWindowTitle(f"{self.bench.project.name} – TrayLab")
            with self.bench.guarded():
                remember(self.bench.project.folder)
        else:
            self.welcome.refresh()
            self.setWindowTitle("TrayLab")
        self._fill_menus()

    def _fill_menus(self) -> None:
        self.menus.gestures = self.desk.workspace.gestures if self.desk else ()
        if desk := self.desk:
            others = [
                *desk.workspace.command_actions,
                *desk.source.photos_tab.command_actions,
                *desk.command_actions,
            ]
            self.menus.fill([*self._own_actions, *others], desk.title)
        else:
            self.menus.fill(self._own_actions, "")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        with self.bench.guarded():
            if not (self.desk and self.desk.workspace.take_files(paths)):
                self.opener.open_paths(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()  # at once, though a job may take a moment to stop
        with self.bench.guarded():
            set_preference("geometry", bytes(self.saveGeometry().toHex().data()).decode())
        self.bench.set_project(None)
        self.bench.jobs.stop_all()
        self.bench.jobs.relay.close()

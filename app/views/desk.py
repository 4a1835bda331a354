"""The window's content while a project is open: rail, source panel and workspaces."""

import sys
from functools import partial
from importlib import import_module

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QToolBar, QWidget

from ..core.i18n import _
from .commands import Command, CommandAction
from .source.panel import SourcePanel
from .widgets.basics import row
from .workbench import Workbench
from .workspace import Workspace

WORKSPACES = {
    "label": (_("Label"), "vector-rectangle"),
    "review": (_("Review"), "view-grid-outline"),
    "enhance": (_("Enhance"), "tune-variant"),
    "train": (_("Train"), "chart-bell-curve-cumulative"),
    "grade": (_("Grade"), "clipboard-check-outline"),
}
SOURCE_WIDTH = 240


class Desk(QWidget):
    workspace_changed = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._importer = bench.jobs.latest()
        self.name = "label"
        self.workspaces: dict[str, Workspace] = {}
        self.source = SourcePanel(bench)
        self.stack = QStackedWidget()
        self.rail_actions = {
            name: CommandAction(self._rail_command(number, name), bench, self)
            for number, name in enumerate(WORKSPACES, 1)
        }
        self.rail = QToolBar(orientation=Qt.Orientation.Vertical, iconSize=QSize(26, 26))
        self.rail.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        self.rail.setStyleSheet("QToolButton { min-width: 58px; padding: 6px 0; }")
        self.rail.addActions(list(self.rail_actions.values()))
        self.splitter = QSplitter()
        self.splitter.addWidget(self.source)
        self.splitter.addWidget(self.stack)
        self.splitter.setStretchFactor(1, 1)
        self.splitter.setSizes([SOURCE_WIDTH, 1000])
        layout = row(self.rail, self.splitter)
        layout.setSpacing(0)
        self.setLayout(layout)
        bench.workspace_requested.connect(self.show_workspace)
        self.source.photo_clicked.connect(self._focus_workspace)
        self.show_workspace("label")

    @property
    def workspace(self) -> Workspace:
        return self.workspaces[self.name]

    @property
    def title(self) -> str:
        return WORKSPACES[self.name][0]

    def show_workspace(self, name: str) -> None:
        if name not in self.workspaces:
            self.workspaces[name] = _workspace_type(name)(self._bench)
            self.stack.addWidget(self.workspaces[name])
        if name != self.name:
            self.workspace.deactivate()
        self.name = name
        self.stack.setCurrentWidget(self.workspace)
        self.workspace.activate()
        self._focus_workspace()
        for action in self.rail_actions.values():
            action.refresh()
        self.workspace_changed.emit()

    def shutdown(self) -> None:
        self.source.shutdown()
        for workspace in self.workspaces.values():
            workspace.shutdown()

    def _load_and_show(self, name: str) -> None:
        if f"{__package__}.{name}.workspace" in sys.modules:
            self._importer.discard()
            self.show_workspace(name)
        else:
            self._importer.submit(
                partial(_workspace_type, name), lambda _type: self.show_workspace(name)
            )

    def _focus_workspace(self) -> None:
        if self.workspace.focusProxy():
            self.workspace.setFocus()

    def _rail_command(self, number: int, name: str) -> Command:
        title, icon = WORKSPACES[name]
        return Command(
            title,
            partial(self._load_and_show, name),
            [f"Ctrl+{number}"],
            "view",
            icon,
            checked=lambda: self.name == name,
            separated=number == 1,
        )


def _workspace_type(name: str) -> type[Workspace]:
    """Imported on first use, so that labelling never waits for plots or models."""
    return getattr(import_module(f".{name}.workspace", __package__), f"{name.title()}Workspace")

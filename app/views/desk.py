"""The window's content while a project is open: rail, source panel and workspaces."""

from functools import partial
from importlib import import_module

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QApplication, QSplitter, QStackedWidget, QToolBar, QWidget

from ..core.i18n import _, pgettext
from ..core.user import preference, set_preference
from ..workers.loader import load_then
from .commands import Command, CommandAction
from .layout_memory import LayoutMemory
from .source.panel import SourcePanel
from .widgets.basics import row
from .workbench import Workbench
from .workspace import Workspace

WORKSPACES = {
    "label": (_("Label"), "vector-rectangle"),
    "review": (_("Review"), "view-grid-outline"),
    "enhance": (_("Enhance"), "tune-variant"),
    "train": (_("Train"), "chart-bell-curve-cumulative"),
    "grade": (pgettext("action", "Grade"), "clipboard-check-outline"),
}
SOURCE_WIDTH = 240
PLACES_KEPT = 50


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
        self.layout_memory = LayoutMemory(bench, self)
        self.command_actions = [CommandAction(c, bench, self) for c in self._commands()]
        self.rail_actions = dict(zip(WORKSPACES, self.command_actions, strict=False))
        self._lay_out()
        bench.workspace_requested.connect(self.show_workspace)
        self.source.finished.connect(self._focus_workspace)
        self._resume()

    @property
    def workspace(self) -> Workspace:
        return self.workspaces[self.name]

    @property
    def title(self) -> str:
        return WORKSPACES[self.name][0]

    def show_workspace(self, name: str) -> None:
        self._importer.discard()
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
        self.layout_memory.flush()
        self._remember_place()

    def _lay_out(self) -> None:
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

    def _resume(self) -> None:
        """Go back to the workspace and photo that this project was left on."""
        name, photo_id = preference("places", {}).get(str(self._bench.project.folder), ("", None))
        self._bench.show_photo(photo_id)
        self.show_workspace("label")
        if name != "label" and name in WORKSPACES:
            self._load_and_show(name)

    def _remember_place(self) -> None:
        folder, photo = str(self._bench.project.folder), self._bench.photo
        others = [place for place in preference("places", {}).items() if place[0] != folder]
        here = folder, (self.name, photo.id if photo else None)
        with self._bench.guarded():
            set_preference("places", dict([here, *others][:PLACES_KEPT]))

    def _load_and_show(self, name: str) -> None:
        module = f"{__package__}.{name}.workspace"
        load_then(self._importer, [module], partial(self.show_workspace, name))

    def _focus_workspace(self) -> None:
        self.workspace.setFocus()

    def _switch_focus(self) -> None:
        if self.source.isAncestorOf(QApplication.focusWidget() or self):
            self.workspace.setFocus()
        else:
            self.source.currentWidget().setFocus()

    def _commands(self) -> list[Command]:
        return [
            *(self._rail_command(number, name) for number, name in enumerate(WORKSPACES, 1)),
            Command(_("Go to the photo list and back"), self._switch_focus, ["F6"], "view"),
            Command(_("Reset the panel sizes"), self.layout_memory.reset, menu="view"),
        ]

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

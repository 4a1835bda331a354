"""Each action is declared once; menus, toolbars and the shortcut sheet are made from that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from .icons import icon
from .workbench import Workbench

Menu = Literal["file", "edit", "view", "workspace", "help"]


@dataclass(frozen=True)
class Command:
    title: str
    run: Callable[[], object]
    keys: Sequence[str] = ()
    menu: Menu | None = "workspace"
    """`workspace` is the menu named after the workspace; with None it is only on the sheet."""
    icon: str = ""
    """A Material Design Icons name."""
    enabled: Callable[[], bool] = lambda: True
    checked: Callable[[], bool] | None = None
    focus: QWidget | None = None
    """For keys that lists and buttons need too: they work only while this widget has the focus."""
    separated: bool = False
    """Starts a new section of its menu."""


class CommandAction(QAction):
    def __init__(self, command: Command, bench: Workbench, parent: QWidget) -> None:
        super().__init__(command.title.replace("&", "&&"), parent)
        self.command = command
        self._bench = bench
        self.setShortcuts([QKeySequence(key) for key in command.keys])
        self.setCheckable(command.checked is not None)
        self.setToolTip(f"{command.title} ({self.keys_text()})" if command.keys else command.title)
        if command.icon:
            self.setIcon(icon(command.icon))
        if command.focus:
            self.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        (command.focus or parent).addAction(self)
        self.triggered.connect(self._run)

    def keys_text(self) -> str:
        native = QKeySequence.SequenceFormat.NativeText
        keys = (key for key in self.shortcuts() if key != QKeySequence("Return"))
        return ", ".join(key.toString(native) for key in keys) or self.shortcut().toString(native)

    def refresh(self) -> None:
        """Bring the look up to date. Only menus grey out, so a key is never left dead."""
        if self.command.checked:
            self.setChecked(self.command.checked())

    def _run(self) -> None:
        if self.command.enabled():
            with self._bench.guarded():
                self.command.run()
        self.refresh()

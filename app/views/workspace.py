"""What the window expects of each workspace."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from .commands import Command, CommandAction
from .widgets.focus_passer import FocusPasser
from .workbench import Workbench


class Workspace(FocusPasser):
    """Made when first shown in a project, and destroyed when that project closes."""

    gestures: Sequence[tuple[str, str]] = ()
    """Lines for the shortcut sheet about what no command covers: the effect, then how."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench = bench

    def commands(self) -> list[Command]:
        """Asked once. Their keys work while the workspace shows."""
        return []

    @cached_property
    def command_actions(self) -> list[CommandAction]:
        return [CommandAction(command, self.bench, self) for command in self.commands()]

    def activate(self) -> None:
        """It has come to the front."""

    def deactivate(self) -> None:
        """Another workspace has."""

    def shutdown(self) -> None:
        """The project is closing: stop any thread or process not started through `bench.jobs`."""

    def travel(self, back: bool) -> bool:
        """Undo or redo in a history of its own. Return False to leave it to the project's."""
        return False

    def take_files(self, paths: list[Path]) -> bool:
        """Files were dropped on the window. Return False to have them imported as photos."""
        return False

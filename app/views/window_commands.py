"""The commands that belong to no one workspace."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtWidgets import QInputDialog, QMessageBox

from ..core.i18n import _
from ..core.user import preference, set_preference, user_name
from .commands import Command
from .language import language_commands
from .menus import Menus
from .opening import Opener
from .theme import apply_theme
from .workbench import Workbench


def window_commands(
    bench: Workbench, opener: Opener, menus: Menus, on_travel: Callable[[bool], None]
) -> list[Command]:
    themes = {
        "system": _("Theme as the system"),
        "light": _("Light theme"),
        "dark": _("Dark theme"),
    }
    edit = partial(Command, menu="edit", enabled=lambda: bench.has_project)
    return [
        *_file_commands(bench, opener),
        edit(_("Undo"), partial(on_travel, True), ["Ctrl+Z"]),
        edit(_("Redo"), partial(on_travel, False), ["Ctrl+Shift+Z", "Ctrl+Y"]),
        *(_theme_command(name, title) for name, title in themes.items()),
        *language_commands(bench),
        Command(_("Shortcuts"), menus.show_sheet, ["F1"], "help"),
        _launcher_command(bench),
        Command(_("About TrayLab"), partial(_about, bench), menu="help"),
    ]


def _file_commands(bench: Workbench, opener: Opener) -> list[Command]:
    def later(module: str, name: str) -> Callable[..., object]:
        return lambda *more: getattr(import_module(module, __package__), name)(bench, *more)

    hand_over = later(".exchange.flows", "hand_over")
    always = partial(Command, menu="file")
    opened = partial(always, enabled=lambda: bench.has_project)
    return [
        always(_("New project…"), opener.new_project, ["Ctrl+N"]),
        always(_("Open a project…"), opener.choose_project, ["Ctrl+O"]),
        always(_("Open the sample project"), opener.open_sample),
        always(_("Open a folder of photos…"), opener.choose_folder, ["Ctrl+U"], separated=True),
        opened(_("Capture"), bench.capture_requested.emit, ["F9"]),
        opened(_("Import…"), later(".exchange.flows", "import_labels"), ["Ctrl+I"]),
        opened(_("Export…"), later(".exchange.flows", "export_dataset"), ["Ctrl+E"]),
        opened(_("Hand photos to a colleague…"), lambda: hand_over(bench.selected_photo_ids)),
        opened(_("Relink a moved folder…"), partial(_relink, bench, opener), separated=True),
        opened(_("Group photos…"), later(".project_dialogs", "choose_grouping")),
        opened(_("Thin photos…"), later(".datasets.thinning", "thin_photos")),
        opened(_("Augment…"), later(".datasets.augmenting", "augment_photos")),
        opened(_("Fuse data sets…"), later(".datasets.fusing", "fuse_sources")),
        always(_("Your name…"), partial(_ask_name, bench)),
        opened(_("Close the project"), lambda: bench.set_project(None), separated=True),
        always(_("Quit"), bench.window.close, ["Ctrl+Q"]),
    ]


def travel(bench: Workbench, *, back: bool) -> None:
    project = bench.project
    entries = project.history.done if back else project.history.undone
    if not entries:
        bench.notify(_("Nothing to undo.") if back else _("Nothing to redo."))
        return
    entry, travel = entries[-1], project.undo if back else project.redo

    def show(photo_ids: set[int]) -> None:
        if len(photo_ids) == 1:  # never change a photo out of sight
            bench.show_photo(*photo_ids)
        bench.notify(
            (_("Undone: {edit}") if back else _("Redone: {edit}")).format(edit=entry.title)
        )

    rows = sum(len(step.rows) for step in entry.steps)
    bench.edit(entry.title, rows, lambda: travel().photo_ids, show)


def _relink(bench: Workbench, opener: Opener) -> None:
    from ..core.errors import Problem
    from ..project.photo_edits import relink

    def report(outcome: tuple[int, list[Problem]]) -> None:
        bench.notify(_("Photos relinked: {count}.").format(count=outcome[0]))
        bench.show_problems(outcome[1])

    if folder := opener.ask_folder(_("Where are the photos now?"), Path.home()):
        bench.jobs.start(_("Relinking"), partial(relink, bench.project, folder.resolve()), report)


def _ask_name(bench: Workbench) -> None:
    question = _("The name recorded on the pieces that you confirm:")
    name, accepted = QInputDialog.getText(bench.window, _("Your name"), question, text=user_name())
    if accepted:
        set_preference("name", name.strip())


def _theme_command(name: str, title: str) -> Command:
    def choose() -> None:
        set_preference("theme", name)
        apply_theme()

    return Command(
        title, choose, menu="view", checked=lambda: preference("theme", "system") == name
    )


def _launcher_command(bench: Workbench) -> Command:
    def is_there() -> bool:
        from .launcher import launcher_path

        return launcher_path().exists()

    def toggle() -> None:
        from .launcher import add_launcher, remove_launcher

        change = remove_launcher if is_there() else add_launcher
        bench.jobs.start(title, lambda progress: change())

    title = _("Show TrayLab in the applications menu")
    return Command(title, toggle, menu="help", checked=is_there)


def _about(bench: Workbench) -> None:
    from importlib.metadata import version

    text = _("TrayLab {version}\n\nLabel, train and grade trays of dried produce. MIT licence.")
    QMessageBox.about(bench.window, _("About TrayLab"), text.format(version=version("traylab")))

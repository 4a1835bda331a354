"""Choosing the window's language, and putting Qt's own buttons and dialogs into it."""

import sys
from functools import partial

from PySide6.QtCore import QLibraryInfo, QLocale, QProcess, QTranslator
from PySide6.QtWidgets import QApplication

from ..core.i18n import LANGUAGE, LANGUAGES, _, catalogue, chosen_language
from ..core.user import preference, set_preference
from .commands import Command
from .widgets.basics import text_label
from .widgets.form_dialog import FormDialog
from .workbench import Workbench


def translate_qt(application: QApplication) -> None:
    if LANGUAGE == "en":
        return
    # Qt picks fallback fonts by the locale, and would otherwise draw Japanese forms of characters.
    QLocale.setDefault(QLocale(LANGUAGE))
    translator = QTranslator(application)
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if translator.load(f"qtbase_{LANGUAGE}", folder):
        application.installTranslator(translator)


def language_commands(bench: Workbench) -> list[Command]:
    """Each language is named in itself, so it can be found from any other."""
    titles = {"system": _("Language as the system"), **LANGUAGES}
    return [
        Command(
            title,
            partial(_choose, bench, code),
            menu="view",
            checked=partial(_is_chosen, code),
            separated=code == "system",
        )
        for code, title in titles.items()
    ]


class RestartDialog(FormDialog):
    def __init__(self, bench: Workbench) -> None:
        _ = catalogue(chosen_language()).gettext  # the one that this person can read
        super().__init__(bench.window, _("Language"), _("Restart now"))
        self._bench = bench
        text = _("The language changes when TrayLab next starts. Your edits are saved.")
        self.form.addRow(text_label(text, wrap=True))
        if bench.jobs.running:
            self.form.addRow(text_label(_("Restarting now stops the jobs that are running.")))
        self.accepted.connect(self._restart)

    def _restart(self) -> None:
        bench = self._bench
        project = [str(bench.project.folder)] if bench.has_project else []
        if bench.window.close():
            QProcess.startDetached(sys.executable, ["-P", "-m", "traylab", "open", *project])


def _is_chosen(code: str) -> bool:
    return bool(preference("language", "system") == code)


def _choose(bench: Workbench, code: str) -> None:
    set_preference("language", code)
    if chosen_language() != LANGUAGE:
        RestartDialog(bench).open()

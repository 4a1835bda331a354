"""Enhancing a folder in the background."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from ...core.errors import Problem, TrayLabError
from ...core.i18n import _
from ...core.progress import Progress
from ...imaging.enhance_files import Enhanced, enhance_files
from ...imaging.preset import Preset
from ...sources.folder import photo_paths
from ..widgets.basics import button, row, text_label
from ..widgets.form_dialog import FormDialog
from ..workbench import Workbench


class FolderDialog(FormDialog):
    def __init__(self, parent: QWidget, bench: Workbench, preset: Preset) -> None:
        super().__init__(parent, _("Enhance a folder"), _("Enhance"))
        self._bench, self._preset = bench, preset
        self.source, self.target = self._folder_row(_("Photos in")), self._folder_row(_("Write to"))
        note = _(
            "Each photo is written as a PNG file, and the originals stay as they are. Training"
            " doesn't need this: choose the preset in Train, and the model applies it itself."
        )
        self.form.addRow(text_label(note, wrap=True, muted=True))
        self.source.textChanged.connect(self._propose_target)
        self.source.setText(str(bench.photo.path.parent) if bench.photo else "")

    def apply(self) -> None:
        if not (self.source.text().strip() and self.target.text().strip()):
            raise TrayLabError(_("Choose both folders."))
        source, target = (Path(f.text()).expanduser().resolve() for f in (self.source, self.target))
        if not source.exists():
            raise TrayLabError(_("There is no such folder."), source)
        bench, preset = self._bench, self._preset

        def work(progress: Progress) -> Enhanced:
            problems: list[Problem] = []
            result = enhance_files(photo_paths([source], problems), target, preset, progress)
            result.problems += problems
            return result

        def done(result: Enhanced) -> None:
            text = _("Photos enhanced into {folder}: {count}.")
            bench.notify(text.format(folder=target, count=len(result.written)))
            bench.show_problems(result.problems)

        bench.jobs.start(_("Enhancing photos"), work, done)

    def _folder_row(self, title: str) -> QLineEdit:
        field = QLineEdit()

        def browse() -> None:
            field.setText(
                QFileDialog.getExistingDirectory(self, title, field.text()) or field.text()
            )

        self.form.addRow(title, row(field, button(_("Choose…"), browse)))
        return field

    def _propose_target(self, source: str) -> None:
        if not self.target.isModified():
            self.target.setText(source and source.rstrip("/\\") + "-enhanced")

"""Choosing, naming, and exchanging presets."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QLineEdit, QWidget

from ...core.files import safe_name
from ...core.i18n import _, title_of
from ...imaging.preset import PAPER, Preset
from ...project import presets as store
from ...project.journal import Change
from ..widgets.basics import button, row
from ..widgets.form_dialog import FormDialog
from ..workbench import Workbench


class NameDialog(FormDialog):
    def __init__(self, parent: "PresetBar", name: str, save: Callable[[str], None]) -> None:
        super().__init__(parent, _("Save preset"), _("Save"))
        self._save, self._taken = save, parent.known
        self.name = QLineEdit(name, maxLength=80)
        self.name.selectAll()
        self.name.textChanged.connect(self._name_verb)
        self.form.addRow(_("Name"), self.name)
        self._name_verb(name)
        self.name.setFocus()

    def apply(self) -> None:
        self._save(self.name.text())

    def _name_verb(self, name: str) -> None:
        self.accept_button.setText(_("Replace") if name.strip() in self._taken else _("Save"))


class PresetBar(QWidget):
    """The working preset keeps the name of the stored one that it started from."""

    chosen = Signal(object)

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._preset = PAPER
        self.known = store.presets(bench.project)
        self.names = QComboBox(minimumContentsLength=8)
        self.names.setAccessibleName(_("Preset"))
        self.names.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.names.activated.connect(self._choose)
        self.save_button = button(_("Save…"), self.ask_name)
        self.save_button.setToolTip(_("Name these settings, so that Train can use them."))
        layout = row(self.names, self.save_button)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self._listed: tuple[object, ...] = ()
        bench.changed.connect(self._project_changed)

    @property
    def can_delete(self) -> bool:
        return self._preset.name in self.known and self._preset.name != PAPER.name

    def show_preset(self, preset: Preset) -> None:
        self._preset = preset
        stored = self.known.get(preset.name)
        listed = (*self.known, preset.name, stored == preset)
        if listed == self._listed:
            return
        self._listed = listed
        self.names.clear()
        for name in self.known:
            self.names.addItem(title_of(name), name)
        if stored == preset:
            self.names.setCurrentIndex(self.names.findData(preset.name))
        else:
            changed = _("{name} (changed)").format(name=title_of(preset.name))
            self.names.insertItem(0, changed if stored else _("Not saved"))
            self.names.setCurrentIndex(0)

    def ask_name(self) -> None:
        name = "" if self._preset.name == PAPER.name else self._preset.name
        NameDialog(self, name, self._save).open()

    def delete(self) -> None:
        store.delete_preset(self._bench.project, self._preset.name)
        self._bench.notify(_("The preset is deleted. Its settings stay on the sliders."))

    def ask_to_load(self) -> None:
        title, kinds = _("Load preset"), _("Presets (*.json)")
        if name := QFileDialog.getOpenFileName(self, title, "", kinds)[0]:
            self.load(Path(name))

    def load(self, path: Path) -> None:
        """Under a new name, if its own belongs to other settings."""
        preset = Preset.load(path)
        name, number = preset.name, 1
        while self.known.get(name, preset) != preset:
            number += 1
            name = f"{preset.name} {number}"
        preset = replace(preset, name=name)
        self.chosen.emit(self.known.get(name) or store.store_preset(self._bench.project, preset))

    def ask_to_export(self) -> None:
        proposal = f"{safe_name(self._preset.name or 'preset')}.json"
        title, kinds = _("Save preset as a file"), _("Presets (*.json)")
        if name := QFileDialog.getSaveFileName(self, title, proposal, kinds)[0]:
            unchanged = self.known.get(self._preset.name) == self._preset
            replace(self._preset, name=self._preset.name if unchanged else "").save(Path(name))
            self._bench.notify(_("Wrote {file}.").format(file=name))

    def _save(self, name: str) -> None:
        self.chosen.emit(store.store_preset(self._bench.project, replace(self._preset, name=name)))
        self._bench.notify(_("The preset is saved. Choose it in Train to train with it."))

    def _choose(self, index: int) -> None:
        if preset := self.known.get(self.names.itemData(index)):
            self.chosen.emit(preset)

    def _project_changed(self, change: Change) -> None:
        if store.SETTING in change.settings:
            self.known = store.presets(self._bench.project)
            self.show_preset(self._preset)

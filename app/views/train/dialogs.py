"""The settings that most runs leave alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QFileDialog,
    QHeaderView,
    QLineEdit,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from ...core.errors import TrayLabError
from ...core.i18n import _, title_of
from ...runs.settings import ALL_PHOTOS, DEVICES, HUB, LIMITS, PROJECT_SPLIT, RunSettings
from ..widgets.basics import text_label
from ..widgets.form_dialog import FormDialog


class ClassesDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        names: Sequence[str],
        chosen: dict[str, str],
        on_done: Callable[[dict[str, str]], None],
    ) -> None:
        super().__init__(parent, _("Classes to learn"), _("Use these"))
        self._names, self._on_done = names, on_done
        self.table = QTableWidget(len(names), 2)
        self.table.setHorizontalHeaderLabels([_("Class"), _("Learn it as")])
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().hide()
        self.table.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        for row, name in enumerate(names):
            item = QTableWidgetItem(title_of(name))
            item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
            wanted = name in chosen or not chosen
            item.setCheckState(Qt.CheckState.Checked if wanted else Qt.CheckState.Unchecked)
            self.table.setItem(row, 0, item)
            self.table.setItem(row, 1, QTableWidgetItem(chosen.get(name, name)))
        advice = _(
            "Untick a class to leave it out. Give several classes one name, such as “bad”, "
            "to learn them as one. Your labels do not change."
        )
        self.form.addRow(text_label(advice, wrap=True))
        self.form.addRow(self.table)

    def apply(self) -> None:
        self.accept_button.setFocus()  # commits a name that is still being typed
        chosen = {}
        for row, name in enumerate(self._names):
            tick, learnt_as = self.table.item(row, 0), self.table.item(row, 1)
            if tick and learnt_as and tick.checkState() == Qt.CheckState.Checked:
                chosen[name] = learnt_as.text().strip() or name
        if len(set(chosen.values())) < 2:
            raise TrayLabError(_("A model needs at least two classes to tell apart."))
        self._on_done({} if chosen == {name: name for name in self._names} else chosen)


class _ChoiceOrPath(QComboBox):
    """Fixed choices, and a last one that asks for a path."""

    def __init__(
        self,
        choices: dict[str | None, str],
        ask_title: str,
        ask: Callable[[], str],
        now: str | None,
    ) -> None:
        super().__init__(minimumContentsLength=24)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._ask = ask
        if now and now not in choices:
            self.addItem(now, now)
        for value, title in choices.items():
            self.addItem(title, value)
        self.setCurrentIndex(list(choices).index(now) if now in choices else 0)
        self.addItem(ask_title)
        self.activated.connect(self._picked)

    def _picked(self, index: int) -> None:
        if index == self.count() - 1:
            if path := self._ask():
                self.insertItem(0, path, path)
            self.setCurrentIndex(0)


class MoreDialog(FormDialog):
    def __init__(
        self, parent: QWidget, settings: RunSettings, on_done: Callable[[dict[str, Any]], None]
    ) -> None:
        super().__init__(parent, _("More settings"), _("Use these"))
        self._settings, self._on_done = settings, on_done
        usual = RunSettings(settings.model, settings.recipe).full_recipe()
        by_time = settings.recipe == "quick"
        self.numbers = {
            "epochs": self._number(_("Epochs"), "epochs", None if by_time else usual.epochs),
            "size": self._number(_("Input size, pixels"), "size", usual.size),
            "batch": self._number(_("Batch"), "batch", usual.batch),
        }
        self.rate = QLineEdit(f"{settings.learning_rate or '':}")
        self.rate.setPlaceholderText(
            _("The recipe's ({value:g})").format(value=usual.learning_rate)
        )
        self.seed = QSpinBox(maximum=int(LIMITS["seed"][1]), value=settings.seed)
        self.pretrained, self.split = self._weights_choice(), self._split_choice()
        self.device = QComboBox()
        self.device.addItems([_("The fastest there is"), *map(str.upper, DEVICES[1:])])
        self.device.setCurrentIndex(DEVICES.index(settings.device))
        self.form.addRow(_("Learning rate"), self.rate)
        self.form.addRow(_("Seed"), self.seed)
        self.form.addRow(_("Start from"), self.pretrained)
        self.form.addRow(_("Test on"), self.split)
        self.form.addRow(_("Device"), self.device)

    def apply(self) -> None:
        try:
            rate = float(self.rate.text().replace(",", ".")) if self.rate.text().strip() else None
        except ValueError:
            raise TrayLabError(_("The learning rate must be a number, such as 0.001.")) from None
        chosen: dict[str, Any] = {name: box.value() or None for name, box in self.numbers.items()}
        chosen |= {
            "learning_rate": rate,
            "seed": self.seed.value(),
            "pretrained": self.pretrained.currentData(),
            "split": self.split.currentData(),
            "device": DEVICES[self.device.currentIndex()],
        }
        replace(self._settings, **chosen)  # says what is wrong with them
        usual = RunSettings()
        self._on_done({key: value for key, value in chosen.items() if value != getattr(usual, key)})

    def _number(self, title: str, name: str, usual: float | None) -> QSpinBox:
        box = QSpinBox(maximum=int(LIMITS[name][1]), value=getattr(self._settings, name) or 0)
        automatic = _("The recipe's ({value:g})").format(value=usual) if usual else _("Automatic")
        box.setSpecialValueText(automatic)
        self.form.addRow(title, box)
        return box

    def _weights_choice(self) -> QComboBox:
        choices: dict[str | None, str] = {None: _("Scratch")}
        if self._settings.entry.has_pretrained:
            choices[HUB] = _("ImageNet weights (a download)")
        return _ChoiceOrPath(
            choices,
            _("Weights in a folder…"),
            lambda: QFileDialog.getExistingDirectory(self, _("The folder that holds the weights")),
            self._settings.pretrained,
        )

    def _split_choice(self) -> QComboBox:
        title, kinds = _("A list of photos and their splits"), _("CSV files (*.csv *.txt)")
        return _ChoiceOrPath(
            {
                PROJECT_SPLIT: _("The project's test photos"),
                ALL_PHOTOS: _("Nothing: learn from every photo"),
            },
            _("The photos in a list…"),
            lambda: QFileDialog.getOpenFileName(self, title, "", kinds)[0],
            self._settings.split,
        )

"""Setting up the next run."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QWidget

from ...core.i18n import _, title_of
from ...project.presets import presets
from ...project.runs import Run
from ...runs.catalogue import INSTANT
from ...runs.settings import DEFAULT_MINUTES, LIMITS, RunSettings
from ...runs.tasks import TASKS
from ..widgets.basics import button, column, heading, plain_tip
from ..workbench import Workbench
from .cards import ModelCards
from .dialogs import ClassesDialog, MoreDialog

RECIPE_TITLES = {
    "quick": _("Quick: the best in the time"),
    "paper": _("Paper: as published"),
    "enhanced": _("Paper: enhanced"),
    "two-round": _("Paper: two rounds"),
    "extended": _("Paper: extended"),
}
_MORE = ("epochs", "size", "batch", "learning_rate", "seed", "pretrained", "split", "device")
# What suits one network is wrong for the next.
_OF_ONE_MODEL = ("size", "learning_rate", "pretrained")


class Setup(QWidget):
    start_requested = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._classes: dict[str, str] = {}
        self._more: dict[str, Any] = {}
        self.cards = ModelCards()
        self.recipe, self.preset = QComboBox(), QComboBox(minimumContentsLength=10)
        self.preset.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.minutes = QDoubleSpinBox(decimals=1, maximum=LIMITS["minutes"][1])
        self.minutes.setToolTip(_("For the whole run. With no limit, the epochs decide."))
        self.classes_button = button("", self._ask_classes)
        self.more_button = button("", self._ask_more)
        self.start_button = button(_("Train"), self.start_requested.emit, primary=True)
        self._form = form = QFormLayout()
        form.addRow(_("Recipe"), self.recipe)
        form.addRow(_("Minutes"), self.minutes)
        form.addRow(_("Classes"), self.classes_button)
        form.addRow(_("Preset"), self.preset)
        form.addRow("", self.more_button)
        self.setLayout(column(heading(_("New run")), self.cards, form, self.start_button))
        self.cards.chosen.connect(self._model_chosen)
        self.recipe.currentIndexChanged.connect(self._recipe_chosen)
        self._model_chosen()
        self.refresh()

    def settings(self) -> RunSettings:
        entry = self.cards.entry
        if entry.name == INSTANT:
            split = {key: value for key, value in self._more.items() if key == "split"}
            return RunSettings(INSTANT, classes=self._classes, **split)
        preset = presets(self._bench.project).get(self.preset.currentData())
        grades = TASKS[entry.task].grades
        return RunSettings(
            entry.name,
            self.recipe.currentData(),
            self.minutes.value() or None,
            classes=self._classes if grades else {},
            preset=preset.to_dict() if preset and grades else None,
            **self._more,
        )

    def copy_from(self, run: Run) -> None:
        settings, usual = RunSettings(**run.settings), RunSettings()
        self.cards.choose(settings.model)
        self.recipe.setCurrentIndex(self.recipe.findData(settings.recipe))
        self.minutes.setValue(settings.minutes or 0)
        self.preset.setCurrentIndex(
            max(self.preset.findData((settings.preset or {}).get("name")), 0)
        )
        self._classes = settings.classes
        self._more = {k: v for k in _MORE if (v := getattr(settings, k)) != getattr(usual, k)}
        self.refresh()

    def refresh(self) -> None:
        """Catch up with the project's classes and presets."""
        chosen = self.preset.currentData()
        self.preset.clear()
        self.preset.addItem(_("The recipe's"))
        for name in presets(self._bench.project):
            self.preset.addItem(title_of(name), name)
        self.preset.setCurrentIndex(max(self.preset.findData(chosen), 0))
        self.preset.setToolTip(_("Enhancement for every crop. The quick recipe itself uses none."))
        self._set_classes({k: v for k, v in self._classes.items() if k in self._bench.colours})
        self._set_more(self._more)

    def set_busy(self, busy: bool) -> None:
        self.start_button.setText(_("Add to the queue") if busy else _("Train"))

    def _model_chosen(self) -> None:
        entry, recipe = self.cards.entry, self.recipe.currentData()
        if [self.recipe.itemData(n) for n in range(self.recipe.count())] != list(entry.recipes):
            self.recipe.clear()
            for name in entry.recipes:
                self.recipe.addItem(RECIPE_TITLES.get(name, name), name)
            self.recipe.setCurrentIndex(max(self.recipe.findData(recipe), 0))
        network, grades = entry.name != INSTANT, TASKS[entry.task].grades
        for field in (self.recipe, self.minutes, self.more_button):
            field.setEnabled(network)
        self.classes_button.setEnabled(grades)
        self.preset.setEnabled(network and grades)
        self._set_more({k: v for k, v in self._more.items() if k not in _OF_ONE_MODEL})

    def _recipe_chosen(self) -> None:
        quick = self.recipe.currentData() == "quick"
        self.minutes.setSpecialValueText(_("By epochs, else 3") if quick else _("No limit"))
        self.minutes.setValue(DEFAULT_MINUTES if quick else 0)

    def _ask_classes(self) -> None:
        ClassesDialog(self, list(self._bench.colours), self._classes, self._set_classes).open()

    def _ask_more(self) -> None:
        with self._bench.guarded():
            MoreDialog(self, self.settings(), self._more_chosen).open()

    def _more_chosen(self, chosen: dict[str, Any]) -> None:
        if chosen.get("epochs") and not self._more.get("epochs"):
            self.minutes.setValue(0)  # or the clock would cut those epochs short
        self._set_more(chosen)

    def _set_classes(self, chosen: dict[str, str]) -> None:
        self._classes, learnt = chosen, list(dict.fromkeys(chosen.values()))
        text = _("{chosen} of {total}, learnt as {learnt}…") if chosen else _("All {total}…")
        total = len(self._bench.classes)
        self.classes_button.setText(
            text.format(chosen=len(chosen), total=total, learnt=len(learnt))
        )
        self.classes_button.setToolTip(
            plain_tip("\n".join(map(title_of, learnt or self._bench.colours)))
        )

    def _set_more(self, chosen: dict[str, Any]) -> None:
        self._more, count = chosen, len(chosen)
        changed = _("More: {count} changed…")
        self.more_button.setText(changed.format(count=count) if chosen else _("More settings…"))

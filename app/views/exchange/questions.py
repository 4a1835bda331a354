"""What an import asks before it starts: how classes map, and what a folder per class means."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHeaderView, QRadioButton, QTableWidget, QTableWidgetItem

from ...core.i18n import _, title_of
from ...project.importing import Questions, likely_class
from ...project.importing_folders import Sorting
from ..widgets.basics import swatch, text_label
from ..widgets.form_dialog import FormDialog
from ..workbench import Workbench

_MOST_ROWS = 200


class ClassTable(QTableWidget):
    """A row for each incoming class, with a choice of what it becomes."""

    def __init__(self, bench: Workbench, counts: Mapping[str, int], headers: list[str]) -> None:
        shown = list(counts)[:_MOST_ROWS]
        super().__init__(len(shown), 3)
        self.setHorizontalHeaderLabels([*headers, _("Becomes")])
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.verticalHeader().hide()
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.choices = {name: self._choice(bench, name) for name in shown}
        for row, name in enumerate(shown):
            count = QTableWidgetItem(f"{counts[name]:,}")
            count.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self.setItem(row, 0, QTableWidgetItem(name))
            self.setItem(row, 1, count)
            self.setCellWidget(row, 2, self.choices[name])
        rows = min(len(shown), 9) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(rows + self.horizontalHeader().sizeHint().height() + 4)

    def class_map(self) -> dict[str, str | None]:
        return {name: choice.currentData() for name, choice in self.choices.items()}

    @staticmethod
    def _choice(bench: Workbench, name: str) -> QComboBox:
        choice = QComboBox()
        if name not in bench.colours:
            choice.addItem(_("A new class"), name)
        for own in bench.classes:
            choice.addItem(swatch(own.colour), title_of(own.name), own.name)
        choice.addItem(_("Leave out"), None)
        choice.setCurrentIndex(choice.findData(likely_class(name, list(bench.colours))))
        return choice


class ClassMapDialog(FormDialog):
    def __init__(self, bench: Workbench, questions: Questions, run: Callable[..., None]) -> None:
        super().__init__(bench.window, _("Match the classes"), _("Import"))
        self._run = run
        counted = _("Pieces in a sample") if questions.sampled else _("Pieces")
        self.table = ClassTable(bench, questions.classes, [_("In the labels"), counted])
        advice = _("These labels use classes that the project lacks. Choose what each becomes.")
        self.form.addRow(text_label(advice, wrap=True))
        self.form.addRow(self.table)

    def apply(self) -> None:
        self._run(class_map=self.table.class_map())


class SortingDialog(FormDialog):
    def __init__(
        self,
        bench: Workbench,
        folders: Mapping[str, int],
        sorting: Sorting | None,
        run: Callable[..., None],
    ) -> None:
        super().__init__(bench.window, _("Photos in folders"), _("Import"))
        self._run = run
        self.answers: dict[Sorting | None, QRadioButton] = {
            "single": QRadioButton(_("Yes, and each photo shows one piece")),
            "trays": QRadioButton(_("Yes, and each photo is a tray of that one class")),
            None: QRadioButton(_("No, just add the photos")),
        }
        self.table = ClassTable(bench, folders, [_("Folder"), _("Photos")])
        self.form.addRow(text_label(_("Does each folder's name give the class of its photos?")))
        for answer in self.answers.values():
            self.form.addRow(answer)
        self.form.addRow(self.table)
        advice = _("If so, the finder draws the boxes, and doubtful photos go to Review.")
        self.form.addRow(text_label(advice, wrap=True, muted=True))
        self.answers[None].toggled.connect(self.table.setDisabled)
        self.answers[sorting].setChecked(True)
        self.answers[sorting].setFocus()

    def apply(self) -> None:
        sorting = next(key for key, answer in self.answers.items() if answer.isChecked())
        self._run(sorting=sorting, class_map=self.table.class_map() if sorting else {})

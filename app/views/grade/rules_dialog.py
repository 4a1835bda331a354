"""The rules editor."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import (
    QFrame,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QWidget,
)

from ...core.errors import TrayLabError, as_error
from ...core.i18n import _, title_of
from ...grading.rule_files import FORMAT, example_rules, load_rules, rules_from, save_rules
from ...grading.rules import Grade, Kind, Limit, Rules
from ..widgets.basics import button, column, row, text_label
from ..widgets.form_dialog import FormDialog
from .choosers import ask_rules, ask_target
from .limit_row import Bound, LimitRow, icon_button


class NameField(QLineEdit):
    """Shows a name that came with TrayLab translated, and keeps it unless it is changed."""

    def __init__(self, name: str = "") -> None:
        super().__init__()
        self.show_name(name)

    @property
    def stored(self) -> str:
        return self._name if self.text() == title_of(self._name) else self.text()

    def show_name(self, name: str) -> None:
        self._name = name
        self.setText(title_of(name))


class GradeBox(QFrame):
    def __init__(self, grade: Grade, classes: Sequence[str], editor: "RulesDialog") -> None:
        super().__init__(frameShape=QFrame.Shape.StyledPanel)
        self._classes = classes
        self.name = NameField(grade.name)
        self.name.setPlaceholderText(_("The grade's name"))
        self.name.setMaximumWidth(260)
        self.name.setStyleSheet("font-weight: 600")
        self.rows: list[LimitRow] = []
        self._limits = column()
        self._limits.setSpacing(3)
        tools = [
            icon_button("arrow-up", _("Move up"), partial(editor.move_grade, self, -1)),
            icon_button("arrow-down", _("Move down"), partial(editor.move_grade, self, 1)),
            icon_button("delete", _("Remove this grade"), partial(editor.remove_grade, self)),
        ]
        add = _plain_button(_("Add a limit"), lambda: self.add_limit(Limit(Kind.SHARE, at_most=5)))
        self.setLayout(column(row(self.name, add, None, *tools), self._limits, margin=6))
        for limit in grade.limits:
            self.add_limit(limit)

    def add_limit(self, limit: Limit) -> None:
        self.rows.append(made := LimitRow(limit, self._classes))
        made.removed.connect(self._remove_sender)
        self._limits.addWidget(made)

    def document(self) -> dict[str, Any]:
        return {"name": self.name.stored, "limits": [limit.document() for limit in self.rows]}

    def _remove_sender(self) -> None:
        if isinstance(limit := self.sender(), LimitRow):
            self.rows.remove(limit)
            limit.deleteLater()


class RulesDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        rules: Rules | None,
        classes: Sequence[str],
        use: Callable[[Rules], object],
    ) -> None:
        super().__init__(parent, _("Rules"), _("Use these rules"))
        self._classes, self._use = classes, use
        self.name = NameField()
        self.grades: list[GradeBox] = []
        self.lightest, self.heaviest = Bound(None, 1e6, " g"), Bound(None, 1e6, " g")
        self._list, page = column(), QWidget()
        add = _plain_button(_("Add a grade"), self._add_empty_grade)
        page.setLayout(column(self._list, row(add, None), None, margin=6))
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(page)
        files = [
            _plain_button(_("Open a file…"), self._open),
            _plain_button(_("Save as a file…"), self._save),
        ]
        advice = _("Best grade first. A lot gets the first grade whose limits it all meets.")
        masses = _("Question the sample mass unless a piece weighs from")
        self.form.addRow(row(text_label(_("Name")), self.name, self._examples(), *files))
        self.form.addRow(text_label(advice, muted=True))
        self.form.addRow(scroll)
        self.form.addRow(
            row(text_label(masses), self.lightest, text_label(_("to")), self.heaviest, None)
        )
        self.resize(940, 620)
        self.show_rules(rules or Rules(_("My rules"), (Grade(_("Grade 1"), ()),)))

    def show_rules(self, rules: Rules) -> None:
        self.name.show_name(rules.name)
        for bound, mass in zip(
            (self.lightest, self.heaviest), rules.piece_mass_g or (-1, -1), strict=True
        ):
            bound.setValue(mass)
        for box in list(self.grades):
            self.remove_grade(box)
        for grade in rules.grades:
            self._add_grade(grade)

    def rules(self) -> Rules:
        lightest, heaviest = self.lightest.number, self.heaviest.number
        masses = None if lightest is heaviest is None else [lightest or 0, heaviest or 1e6]
        grades = [box.document() for box in self.grades]
        return rules_from(
            {"format": FORMAT, "name": self.name.stored, "piece_mass_g": masses, "grades": grades}
        )

    def apply(self) -> None:
        self._use(self.rules())

    def move_grade(self, box: GradeBox, step: int) -> None:
        place = min(max(self.grades.index(box) + step, 0), len(self.grades) - 1)
        self.grades.remove(box)
        self.grades.insert(place, box)
        self._list.removeWidget(box)
        self._list.insertWidget(place, box)

    def remove_grade(self, box: GradeBox) -> None:
        self.grades.remove(box)
        self._list.removeWidget(box)
        box.deleteLater()

    def _add_grade(self, grade: Grade) -> None:
        self.grades.append(box := GradeBox(grade, self._classes, self))
        self._list.addWidget(box)

    def _add_empty_grade(self) -> None:
        self._add_grade(Grade(_("Grade {number}").format(number=len(self.grades) + 1), ()))

    def _examples(self) -> QPushButton:
        made = QPushButton(_("Examples"), autoDefault=False)
        made.setMenu(menu := QMenu(made))
        for rules in example_rules().values():
            menu.addAction(title_of(rules.name), partial(self.show_rules, rules))
        return made

    def _open(self) -> None:
        if path := ask_rules(self):
            self._trying(lambda: self.show_rules(load_rules(path)))

    def _save(self) -> None:
        def save() -> None:
            rules = self.rules()
            if path := ask_target(self, _("Save the rules"), rules.name, {".toml": _("Rules")}):
                save_rules(path, rules)

        self._trying(save)

    def _trying(self, action: Callable[[], object]) -> None:
        self.error.clear()
        try:
            action()
        except (TrayLabError, OSError) as error:
            self.error.setText(str(as_error(error)))


def _plain_button(text: str, on_click: Callable[[], object]) -> QPushButton:
    """One that does not take Enter from the dialog."""
    made = button(text, on_click)
    made.setAutoDefault(False)
    return made

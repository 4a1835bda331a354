"""One limit in the rules editor, read as a sentence."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QMenu, QPushButton, QToolButton, QWidget

from ...core.i18n import _
from ...grading.rule_files import limit_document
from ...grading.rules import Kind, Limit, class_title
from ..icons import icon
from ..widgets.basics import plain_tip, row, text_label


class Bound(QDoubleSpinBox):
    """A number that may be left out: one step below zero, or an emptied field, reads "any"."""

    def __init__(self, value: float | None, most: float, suffix: str = "") -> None:
        super().__init__(decimals=3, minimum=-1, maximum=most, suffix=suffix)
        self.setSpecialValueText(_("any"))
        self.setValue(-1 if value is None else value)
        self.setFixedWidth(84)
        self.lineEdit().textEdited.connect(self._edited)

    @property
    def number(self) -> float | None:
        return self.value() if self.value() >= 0 else None

    def textFromValue(self, value: float) -> str:
        return self.locale().toString(value, "g", 8).replace(self.locale().groupSeparator(), "")

    def _edited(self) -> None:
        if not self.cleanText():
            self.setValue(-1)
            self.selectAll()


class LimitRow(QWidget):
    removed = Signal()

    def __init__(self, limit: Limit, classes: Sequence[str]) -> None:
        super().__init__()
        self.kind = _choices(_kinds(), limit.kind)
        self.classes = QPushButton()
        self.classes.setFixedWidth(170)
        self.classes.setMenu(menu := QMenu(self))
        self.class_actions = {}
        for name in dict.fromkeys([*limit.classes, *classes]):
            action = self.class_actions[name] = menu.addAction(class_title(name).replace("&", "&&"))
            action.setCheckable(True)
            action.setChecked(name in limit.classes)
            action.toggled.connect(self._refresh)
        self.by = _choices({"count": _("by count"), "mass": _("by mass")}, limit.by)
        self.dimension = _choices({"length": _("Length"), "width": _("Width")}, limit.dimension)
        self.per_g = Bound(limit.per_g, 1e6, " g")
        self.min_mm, self.max_mm = (
            Bound(size, 1e4, " mm") for size in (limit.min_mm, limit.max_mm)
        )
        self.at_least, self.at_most = (
            Bound(value, 1e9) for value in (limit.at_least, limit.at_most)
        )
        sizes = [self.dimension, self.min_mm, text_label(_("to")), self.max_mm]
        bounds = [text_label(_("at least")), self.at_least, text_label(_("at most")), self.at_most]
        self._parts: dict[str, list[QWidget]] = {
            Kind.SHARE: [self.classes, self.by, *bounds],
            Kind.NONE: [self.classes],
            Kind.DECLARED: [self.classes, self.by, *bounds],
            Kind.PIECES_PER_MASS: [self.per_g, *bounds],
            Kind.SIZE: [*sizes, *bounds],
        }
        remove = icon_button("close", _("Remove this limit"), self.removed.emit)
        self.setLayout(
            row(self.kind, self.classes, self.by, self.per_g, *sizes, None, *bounds, remove)
        )
        self.kind.currentIndexChanged.connect(self._refresh)
        self._refresh()

    def document(self) -> dict[str, Any]:
        limit = Limit(
            Kind(self.kind.currentData()),
            self._chosen(),
            self.at_least.number,
            self.at_most.number,
            self.by.currentData(),
            self.per_g.number or 0,
            self.dimension.currentData(),
            self.min_mm.number,
            self.max_mm.number,
        )
        return limit_document(limit)

    def _chosen(self) -> tuple[str, ...]:
        return tuple(name for name, action in self.class_actions.items() if action.isChecked())

    def _refresh(self) -> None:
        kind = self.kind.currentData()
        for part in {part for parts in self._parts.values() for part in parts}:
            part.setVisible(part in self._parts[kind])
        for bound in (self.at_least, self.at_most):
            bound.setSuffix("" if kind == Kind.PIECES_PER_MASS else "%")
        names = ", ".join(map(class_title, self._chosen())) or _("Choose classes")
        shown = self.fontMetrics().elidedText(names, Qt.TextElideMode.ElideRight, 140)
        self.classes.setText(shown.replace("&", "&&"))
        self.classes.setToolTip(plain_tip(names))


def icon_button(name: str, tip: str, on_click: Callable[[], object]) -> QToolButton:
    made = QToolButton(autoRaise=True)
    made.setIcon(icon(name))
    made.setToolTip(tip)
    made.clicked.connect(lambda: on_click())
    return made


def _kinds() -> dict[str, str]:
    return {
        Kind.SHARE: _("Share of"),
        Kind.NONE: _("None allowed of"),
        Kind.DECLARED: _("Declared type among"),
        Kind.PIECES_PER_MASS: _("Pieces per"),
        Kind.SIZE: _("Share with"),
    }


def _choices(titles: dict[str, str], chosen: str) -> QComboBox:
    box = QComboBox()
    for key, title in titles.items():
        box.addItem(title, str(key))
    box.setCurrentIndex(list(titles).index(chosen))
    return box

"""The lot's details, above its verdict."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QToolButton, QWidget

from ...core.i18n import _, title_of
from ...grading import edits
from ...grading.queue_file import parse_mass
from ...grading.rule_files import project_rules
from ...grading.rules import Kind
from ..widgets.basics import column, row, text_label
from .session import Session


def detail_titles() -> dict[str, str]:
    return {
        "name": _("Lot"),
        "supplier": _("Supplier"),
        "product": _("Product type"),
        "mass_g": _("Sample mass (g)"),
        "origin": _("Origin"),
        "operator": _("Operator"),
        "notes": _("Notes"),
    }


def detail_text(value: str | float | None) -> str:
    # Three decimals could be read back as thousands.
    if isinstance(value, float | int):
        text = f"{value:.10g}"
        return f"{text}0" if len(text.partition(".")[2]) == 3 else text
    return value or ""


def detail_value(name: str, text: str) -> str | float | None:
    return parse_mass(text) if name == "mass_g" else text.strip()


class DetailsBar(QWidget):
    entered = Signal()
    """Enter was pressed in a field, so the keys should go back to the lot."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.typing: set[str] = set()
        self._types = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self._types.setMinimumWidth(130)
        self.fields = {name: QLineEdit() for name in detail_titles()}
        self._types.setLineEdit(self.fields["product"])
        self._types.activated.connect(lambda _row: self._commit("product", chosen=True))
        self.fields["mass_g"].setFixedWidth(70)
        self.fields["name"].setPlaceholderText(_("Named by date"))
        parts: list[QWidget] = []
        for name, title in detail_titles().items():
            self.fields[name].textEdited.connect(lambda _text, name=name: self.typing.add(name))
            self.fields[name].editingFinished.connect(partial(self._commit, name))
            self.fields[name].returnPressed.connect(
                self.entered, Qt.ConnectionType.QueuedConnection
            )
            parts += [text_label(title), self._types if name == "product" else self.fields[name]]
        rest = QWidget(visible=False)
        rest.setLayout(row(*parts[8:]))
        more = QToolButton(autoRaise=True)
        more.setText(_("Origin, notes…"))
        more.setCheckable(True)
        more.toggled.connect(rest.setVisible)
        self.setLayout(column(row(*parts[:8], more), rest))
        session.changed.connect(self._show)
        session.opened.connect(self.typing.clear)
        session.idle.connect(self._show)
        self.list_types()

    @property
    def has_focus(self) -> bool:
        focused = self.window().focusWidget()
        return focused is not None and self.isAncestorOf(focused)

    def commit_all(self) -> None:
        """Store what is still being typed, before it can be left behind."""
        for name in list(self.typing):
            self._commit(name)

    def list_types(self) -> None:
        rules = self._session.lot.rules or project_rules(self._session.project)
        limits = [limit for limit in (rules.limits if rules else ()) if limit.kind is Kind.DECLARED]
        typed = self._types.currentText()
        self._types.clear()
        names = dict.fromkeys(name for limit in limits for name in limit.classes)
        self._types.addItems(list(map(title_of, names)))
        self._types.setCurrentIndex(-1)
        self._types.setEditText(typed)

    def _commit(self, name: str, *, chosen: bool = False) -> None:
        if name in self.typing or chosen:
            self.typing.discard(name)
            text = self.fields[name].text()
            self._session.edit(lambda lot: edits.describe(lot, **{name: detail_value(name, text)}))

    def _show(self) -> None:
        for name, field in self.fields.items():
            text = detail_text(getattr(self._session.lot.details, name))
            if name not in self.typing and field.text() != text:
                field.setText(text)
                field.setCursorPosition(0)
                if field.hasFocus():  # so that typing replaces it
                    field.selectAll()
        masses = self._session.lot.mass_g
        self.fields["mass_g"].setPlaceholderText(detail_text(masses))

"""The classes, with live counts, switches to hide them, and the means to change them."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QCheckBox,
    QColorDialog,
    QHeaderView,
    QInputDialog,
    QLineEdit,
    QToolBar,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ...core.classes import UNCLASSED_COLOUR, PieceClass
from ...core.i18n import _, title_of
from ...project import class_edits
from ..commands import Command, CommandAction
from ..icons import icon
from ..widgets.basics import column, heading, plain_tip, swatch, text_label
from .editor import Editor

_KEY, _NAME, _COUNT, _EYE = range(4)


class ClassPanel(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._bench = editor.bench
        self._listed: list[PieceClass] | None = None
        self._eyes = {False: icon("eye-outline"), True: icon("eye-off-outline", "#d55e00")}
        self.table = self._make_table()
        self.new_class = QLineEdit(placeholderText=_("Add a class, then Enter"))
        self.new_class.returnPressed.connect(self._add)
        self.states = {True: QCheckBox(), False: QCheckBox()}
        for confirmed, box in self.states.items():
            box.clicked.connect(partial(self._toggle_state, confirmed))
        self.selected = text_label(wrap=True, muted=True)
        self.selected.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.selected.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)  # so nothing jumps
        self.command_actions = [CommandAction(c, self._bench, self.table) for c in self._edits()]
        tools = QToolBar(iconSize=QSize(18, 18))
        tools.addActions(list(self.command_actions))
        parts = self.table, tools, self.new_class, *self.states.values(), self.selected
        self.setLayout(column(heading(_("Classes")), *parts, margin=6))
        editor.refreshed.connect(self._refresh)
        editor.canvas.selection_changed.connect(self._highlight)
        editor.canvas.selection_changed.connect(self._describe_selection)

    def _make_table(self) -> QTreeWidget:
        table = QTreeWidget(columnCount=4)
        table.setHeaderHidden(True)
        table.setRootIsDecorated(False)
        table.setAccessibleName(_("Classes"))
        table.setSelectionMode(QTreeWidget.SelectionMode.SingleSelection)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        table.setStyleSheet("QTreeView::item { padding: 4px 0; }")
        header = table.header()
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(16)
        header.setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        for section, width in ((_KEY, 18), (_COUNT, 42), (_EYE, 24)):
            header.resizeSection(section, width)
        table.itemClicked.connect(self._clicked)
        table.itemActivated.connect(lambda item: self._clicked(item, _NAME))
        return table

    def commands(self) -> list[Command]:
        """For the menu, where the keyboard reaches them. They act on the highlighted class."""
        return [
            Command(_("Add a class"), self.new_class.setFocus, ["K"], separated=True),
            *self._edits(),
            Command(
                _("Hide or show the class"),
                lambda: self._clicked(self._items[self._row()], _EYE),
                enabled=lambda: self._row() >= 0,
            ),
        ]

    def _edits(self) -> list[Command]:
        def command(title: str, run: Callable[[PieceClass], object], picture: str) -> Command:
            return Command(
                title,
                lambda: run(self._bench.classes[self._row()]),
                icon=picture,
                enabled=lambda: 0 <= self._row() < len(self._bench.classes),
            )

        return [
            command(_("Rename the class…"), self._rename, "pencil-outline"),
            command(_("Change the class's colour…"), self._recolour, "palette-outline"),
            command(_("Move the class up"), partial(self._move, -1), "arrow-up"),
            command(_("Move the class down"), partial(self._move, 1), "arrow-down"),
            command(_("Merge the class into another…"), self._merge, "call-merge"),
            command(_("Delete the class (its pieces stay)"), self._delete, "trash-can-outline"),
        ]

    def _row(self) -> int:
        return self.table.currentIndex().row()

    def _refresh(self) -> None:
        editor, classes = self._editor, self._bench.classes
        if classes != self._listed:
            self._list(classes)
        counts = Counter(piece.class_name for piece in editor.pieces)
        for item, name in zip(self._items, [*(c.name for c in classes), None], strict=True):
            item.setText(_COUNT, str(counts[name]))
            item.setIcon(_EYE, self._eyes[name in editor.hidden_classes])
        self._items[-1].setHidden(not counts[None])
        self._highlight()
        states = Counter(piece.confirmed for piece in editor.pieces)
        titles = {True: _("Confirmed, solid: {count}"), False: _("Suggested, dashed: {count}")}
        for confirmed, box in self.states.items():
            box.setText(titles[confirmed].format(count=states[confirmed]))
            box.setChecked(confirmed not in editor.hidden_states)

    def _list(self, classes: list[PieceClass]) -> None:
        self._listed = classes
        self.table.clear()
        looks = [
            *((c.key, title_of(c.name), c.colour) for c in classes),
            ("", _("No class"), UNCLASSED_COLOUR),
        ]
        self._items = [QTreeWidgetItem(self.table, [key, name]) for key, name, _colour in looks]
        for item, (_key, name, colour) in zip(self._items, looks, strict=True):
            item.setIcon(_NAME, swatch(colour))
            item.setToolTip(_NAME, plain_tip(name))
            item.setToolTip(_EYE, _("Show or hide"))
            item.setTextAlignment(
                _COUNT, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            )

    def _highlight(self) -> None:
        """The selection's class or, with nothing selected, the class to draw."""
        editor = self._editor
        names = {piece.class_name for piece in editor.canvas.selection} or {editor.drawing_class}
        rows = [known.position for known in self._listed or () if names == {known.name}]
        self.table.setCurrentIndex(self.table.model().index(rows[0] if rows else -1, _NAME))

    def _describe_selection(self) -> None:
        selection = self._editor.canvas.selection
        if len(selection) != 1:
            self.selected.setText(_("Selected: {count}").format(count=len(selection)))
            return
        piece = selection[0]
        x0, y0, x1, y1 = piece.box
        notes = [title_of(piece.class_name or _("No class")), f"{x1 - x0:.0f}×{y1 - y0:.0f} px"]
        if piece.confirmed_by:
            notes.append(_("confirmed by {name}").format(name=piece.confirmed_by))
        elif piece.class_name and piece.score is not None and not piece.confirmed:
            notes.append(_("{score:.0%} sure").format(score=piece.score))
        self.selected.setText(", ".join([*notes, *[_("difficult")] * piece.difficult]))

    def _clicked(self, item: QTreeWidgetItem, section: int) -> None:
        position, classes = self.table.indexOfTopLevelItem(item), self._bench.classes
        if section == _EYE:
            self._editor.hidden_classes ^= {
                classes[position].name if position < len(classes) else None
            }
            self._editor.show_pieces()
        elif position < len(classes):
            with self._bench.guarded():
                self._editor.choose_class(position)
        self._editor.canvas.setFocus()

    def _toggle_state(self, confirmed: bool) -> None:
        self._editor.hidden_states ^= {confirmed}
        self._editor.show_pieces()
        self._editor.canvas.setFocus()

    def _add(self) -> None:
        if self.new_class.text().strip():
            with self._bench.guarded():
                class_edits.add_class(self._bench.project, self.new_class.text())
                self.new_class.clear()
        else:
            self._editor.canvas.setFocus()

    def _rename(self, chosen: PieceClass) -> None:
        name, accepted = QInputDialog.getText(self, _("Rename"), _("New name:"), text=chosen.name)
        if accepted:
            class_edits.rename_class(self._bench.project, chosen.name, name)

    def _recolour(self, chosen: PieceClass) -> None:
        if (colour := QColorDialog.getColor(QColor(chosen.colour), self)).isValid():
            class_edits.recolour_class(self._bench.project, chosen.name, colour.name())

    def _move(self, step: int, chosen: PieceClass) -> None:
        names = [c.name for c in self._bench.classes if c != chosen]
        names.insert(max(chosen.position + step, 0), chosen.name)
        class_edits.reorder_classes(self._bench.project, names)
        self.table.setCurrentItem(self._items[names.index(chosen.name)])

    def _merge(self, chosen: PieceClass) -> None:
        others = {title_of(c.name): c.name for c in self._bench.classes if c != chosen}
        if not others:
            self._bench.notify(_("There is no other class to merge it into."))
            return
        question = _("Give its pieces the class:")
        into, accepted = QInputDialog.getItem(self, _("Merge"), question, [*others], editable=False)
        if accepted:
            project = self._bench.project
            merge = partial(class_edits.merge_classes, project, chosen.name, others[into])
            self._bench.jobs.start(_("Merging classes"), lambda progress: merge())

    def _delete(self, chosen: PieceClass) -> None:
        delete = partial(class_edits.delete_class, self._bench.project, chosen.name)
        told = _("Class “{name}” deleted. Undo brings it back.").format(name=title_of(chosen.name))
        self._bench.jobs.start(
            _("Deleting a class"),
            lambda progress: delete(),
            lambda _result: self._bench.notify(told),
        )

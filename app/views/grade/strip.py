"""The pieces to check, most useful first, and the buttons that class them."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QComboBox, QToolBar, QWidget

from ...core.classes import CLASS_KEYS
from ...core.i18n import _, title_of
from ...grading.lot import PieceKey
from ...grading.rules import UNKNOWN
from ..widgets.basics import column, plain_tip, row, swatch, text_label
from ..widgets.crop_grid import CropGrid, Tile
from .session import LotState

_TO_CHECK, _CHECKED = -1, -2


class PieceStrip(QWidget):
    class_chosen = Signal(int)
    selection_changed = Signal()

    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        self.grid = CropGrid(strip=True)
        self.filter = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.filter.setMaximumWidth(180)
        self.classes = QToolBar(iconSize=QSize(12, 12))
        self.classes.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.keys: list[PieceKey] = []
        self._state: LotState | None = None
        self._listed: tuple[list[str], list[str]] | None = None
        self._quiet = False
        top = row(self.filter, text_label(_("This is:"), muted=True), self.classes, *buttons)
        top.setStretch(2, 1)
        layout = column(top, self.grid)
        layout.setSpacing(2)
        self.setLayout(layout)
        self.grid.digit_pressed.connect(self.class_chosen)
        self.grid.selection_changed.connect(self._selected)
        self.filter.activated.connect(self._filtered)

    @property
    def selected(self) -> list[PieceKey]:
        return [self.keys[row] for row in self.grid.selected_rows()]

    def show_state(
        self, state: LotState, selected: list[PieceKey], busy: Collection[PieceKey]
    ) -> None:
        """`busy` pieces have an answer on its way, and are left out."""
        place = min(self.grid.selected_rows(), default=0)
        self._state = state
        self._list_classes(state)
        keys = [key for key in self._wanted(state) if key not in busy]
        # The order follows the verdict, but what a person is looking at must not move.
        if len(selected) == 1 and selected[0] in keys and selected[0] in self.keys:
            keys.remove(selected[0])
            keys.insert(place, selected[0])
        self._show(keys)
        self.select(selected)

    def select(self, keys: Collection[PieceKey]) -> None:
        chosen, self._quiet = set(keys), True
        rows = [row for row, key in enumerate(self.keys) if key in chosen]
        if len(rows) == 1:
            self.grid.go_to(rows[0])
        else:
            self.grid.select(rows)
        self._quiet = False

    def pass_over(self, keys: Collection[PieceKey]) -> None:
        """Take answered pieces away at once, and select the next."""
        place, answered = min(self.grid.selected_rows(), default=0), set(keys)
        self._show([key for key in self.keys if key not in answered])
        self.start(place)

    def start(self, place: int = 0) -> None:
        if self.keys:
            self.grid.go_to(min(place, len(self.keys) - 1))
        else:
            self.selection_changed.emit()

    def _show(self, keys: list[PieceKey]) -> None:
        assert self._state is not None
        self.keys, self._quiet = keys, True
        self.grid.show_tiles(_Tiles(self._state, keys), keep_place=True)
        self._quiet = False

    def _wanted(self, state: LotState) -> list[PieceKey]:
        sample, order, chosen = (
            state.result.sample,
            state.result.advice.order,
            self.filter.currentData(),
        )
        checked = np.flatnonzero(~sample.tally.unchecked)
        if chosen in (_TO_CHECK, _CHECKED):
            rows = order if chosen == _TO_CHECK else checked
        else:
            rows = np.r_[order, checked]
            rows = rows[sample.tally.current[rows] == chosen]
        return [sample.keys[row] for row in rows.tolist()]

    def _list_classes(self, state: LotState) -> None:
        if self._listed == (state.lot.classes, state.colours):
            return
        self._listed = state.lot.classes, state.colours
        self.filter.clear()
        self.filter.addItem(_("To check"), _TO_CHECK)
        self.filter.addItem(_("Checked"), _CHECKED)
        self.classes.clear()
        for position, found in enumerate(state.result.classes):
            icon, name = swatch(state.colours[position]), _name(state, position, _("Foreign"))
            self.filter.addItem(icon, found.title, position)
            label = f"{CLASS_KEYS[position : position + 1]} {name}".strip()
            action = self.classes.addAction(icon, label.replace("&", "&&"))
            action.setToolTip(plain_tip(label))
            action.triggered.connect(partial(self._choose, position))

    def _choose(self, position: int, _checked: bool = False) -> None:
        self.class_chosen.emit(position)

    def _selected(self) -> None:
        if not self._quiet:
            self.selection_changed.emit()

    def _filtered(self) -> None:
        if self._state:
            self._show(self._wanted(self._state))
            self.start()
            self.grid.setFocus()


class _Tiles(Sequence[Tile]):
    """Made only when the grid asks for one."""

    def __init__(self, state: LotState, keys: list[PieceKey]) -> None:
        self._state, self._keys = state, keys

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, row: Any) -> Any:
        digest, _number = key = self._keys[row]
        piece = self._state.pieces[key]
        foreign = _("Unknown") if piece.checked is None else _("Foreign")
        return Tile(
            self._state.photos[digest],
            piece.as_piece(self._state.lot.classes),
            _name(self._state, piece.current, foreign),
            self._state.colours[piece.current],
        )


def _name(state: LotState, position: int, foreign: str) -> str:
    name = state.lot.classes[position]
    return foreign if name == UNKNOWN else title_of(name)

"""The trays of the open lot: their photos, their masses and scales, and checking their pieces."""

from collections.abc import Callable, Set
from functools import partial

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtWidgets import QLineEdit, QPushButton, QTabBar, QWidget

from ...core.classes import CLASS_KEYS
from ...core.i18n import _
from ...grading import edits
from ...grading.lot import Lot, PieceKey, Tray, TrayPiece
from ...grading.queue_file import parse_mass
from ...grading.reports.contents import scale_title
from ...grading.rules import UNKNOWN
from ..commands import Command
from ..widgets.basics import button, column, plain_tip, row, text_label
from ..widgets.focus_passer import FocusPasser
from .details_bar import detail_text
from .dialogs import ScaleDialog
from .session import Session
from .strip import PieceStrip
from .tray_view import Tool, TrayView


class CheckingPanel(FocusPasser):
    def __init__(self, session: Session, beside: QWidget) -> None:
        super().__init__()
        self._session = session
        self.selected: list[PieceKey] = []
        self._answered: set[PieceKey] = set()
        self._present: Set[PieceKey] = set()
        self._shown: Tray | None = None
        self._digests: list[str] = []
        self.tabs = QTabBar(expanding=False, drawBase=False)
        self.mass = QLineEdit()
        self.mass.setMaximumWidth(60)
        self.scale_button, self.tray_button = QPushButton(), QPushButton(_("This tray"))
        self.view = TrayView(session.bench.jobs)
        self.confirm_button = button(_("Confirm (Enter)"), self.confirm)
        self.confirm_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.strip = PieceStrip(self.confirm_button)
        mass_title = text_label(_("Tray mass (g)"))
        tray_row = row(self.tabs, mass_title, self.mass, self.scale_button, self.tray_button)
        photo = column(tray_row, self.view)
        photo.setSpacing(4)
        top = row(photo, beside)
        layout = column(top, self.strip)
        for box in (tray_row, top, layout):
            box.setStretch(0, 1)
        self.setLayout(layout)
        self.main_part = self.strip.grid
        self._connect()

    @property
    def tray(self) -> Tray | None:
        trays = self._session.lot.trays
        return trays[min(self.tabs.currentIndex(), len(trays) - 1)] if trays else None

    def commands(self) -> list[Command]:
        """Text fields keep these keys for themselves."""
        on_pieces = partial(Command, focus=self, enabled=lambda: bool(self.selected))
        return [
            on_pieces(
                _("Confirm the selected pieces"), self.confirm, ["Return", "Enter"], separated=True
            ),
            on_pieces(_("Mark as foreign matter"), self._mark_foreign, ["X"]),
            on_pieces(_("Remove the selected pieces"), self.remove, ["Delete", "Backspace"]),
            Command(_("Add missed pieces"), partial(self.use, "add"), ["W"], focus=self),
            Command(_("Put the tool away"), partial(self.use, "pick"), ["Esc"], None, focus=self),
            on_pieces(_("Zoom to the selected piece"), self._zoom_to_selected, ["Z"], "view"),
            Command(_("Fit the photo"), self.view.fit, ["Ctrl+F"], "view"),
            *(
                on_pieces(_("Give class {key}").format(key=key), partial(self.give, n), [key], None)
                for n, key in enumerate(CLASS_KEYS)
            ),
        ]

    def use(self, tool: Tool) -> None:
        self.view.set_tool(tool)
        self.view.setFocus()

    def give(self, position: int) -> None:
        if position < len(self._session.lot.classes):
            self._answer(partial(edits.check, position=position))

    def confirm(self) -> None:
        if self.mass.hasFocus():
            self.setFocus()
        else:
            self._answer(edits.check)

    def remove(self) -> None:
        self._answer(edits.remove_pieces)

    def commit_mass(self) -> None:
        if self.mass.isModified() and self._shown:
            self.mass.setModified(False)
            digest, text = self._shown.digest, self.mass.text()
            self._session.edit(lambda lot: edits.weigh_tray(lot, digest, parse_mass(text)))

    def _connect(self) -> None:
        self.tabs.currentChanged.connect(self._show_tray)
        self.tabs.tabBarClicked.connect(self._unselect)
        self.mass.editingFinished.connect(self.commit_mass)
        self.view.clicked.connect(self._clicked)
        self.view.line_drawn.connect(self._line_drawn)
        self.strip.class_chosen.connect(self.give)
        self.strip.selection_changed.connect(self._strip_selected)
        self.strip.grid.opened.connect(self._zoom_to_piece)
        self._session.opened.connect(self._forget)
        self._session.changed.connect(self._show)
        self._session.idle.connect(self._settle)

    def _mark_foreign(self) -> None:
        self.give(self._session.lot.classes.index(UNKNOWN))

    def _answer(self, change: Callable[[Lot, list[PieceKey]], Lot]) -> None:
        if keys := self.selected:
            self._answered.update(keys)
            self._session.edit(lambda lot: change(lot, keys))
            self.strip.pass_over(keys)

    def _forget(self) -> None:
        self.selected, self._digests = [], []
        self._answered.clear()
        self.strip.grid.loader.clear()
        self.strip.filter.setCurrentIndex(0)
        self.view.set_tool("pick")
        self.view.fit()

    def _settle(self) -> None:
        """Pieces whose edit failed come back."""
        if self._answered:
            self._answered.clear()
            self.strip.show_state(self._session.state, self.selected, ())

    def _show(self) -> None:
        state = self._session.state
        digests = [tray.digest for tray in state.lot.trays]
        new = [number for number, digest in enumerate(digests) if digest not in self._digests]
        present = state.pieces.keys()
        added, self._digests, self._present = list(present - self._present), digests, present
        self.selected = added if len(added) == 1 else [k for k in self.selected if k in present]
        self._list_trays(new[-1] if new else self.tabs.currentIndex())
        self.strip.show_state(state, self.selected, self._answered)
        if new and state.lot.trays[new[-1]].pieces and not state.lot.trays[new[-1]].flaws:
            self.strip.start()
        self._show_tray()

    def _list_trays(self, current: int) -> None:
        trays = self._session.lot.trays
        self.tabs.blockSignals(True)
        while self.tabs.count() > len(trays):
            self.tabs.removeTab(self.tabs.count() - 1)
        while self.tabs.count() < len(trays):
            self.tabs.addTab("")
        for number, tray in enumerate(trays):
            unfit = not tray.pieces or (tray.flaws and not tray.accepted)
            title = _("Tray {number}").format(number=number + 1)
            self.tabs.setTabText(number, f"{title} ⚠" if unfit else title)
            self.tabs.setTabToolTip(number, plain_tip(tray.path.name))
        self.tabs.setCurrentIndex(min(current, len(trays) - 1))
        self.tabs.blockSignals(False)

    def _show_tray(self) -> None:
        self.commit_mass()
        state, tray, before = self._session.state, self.tray, self._shown
        self._shown = tray
        if tray is None:
            self.view.clear()
            return
        if before is None or before.digest != tray.digest:
            self.view.show_file(state.photos[tray.digest])
        if tray is not before:
            colours = dict(zip(state.lot.classes, state.colours, strict=True))
            self.view.set_pieces(state.drawn[tray], colours)
        own = (key for key in self.selected if key[0] == tray.digest)
        marked = [state.pieces[key] for key in own if key in state.pieces]
        note = _measures(tray, marked[0]) if len(marked) == 1 else ""
        self.view.mark([piece.box for piece in marked], note)
        self.mass.setText(detail_text(tray.mass_g))
        scale = scale_title(state.lot, state.lot.trays.index(tray))
        self.scale_button.setText(_("Scale: {source}").format(source=scale))

    def _unselect(self) -> None:
        self.selected = []
        self.strip.select(())

    def _strip_selected(self) -> None:
        self.selected = self.strip.selected
        if self.selected and self.view.tool == "pick":
            self.tabs.setCurrentIndex(self._digests.index(self.selected[0][0]))
            if len(self.selected) == 1 and not self.view.fitted:  # or it would be out of sight
                self._zoom_to_selected()
        self._show_tray()

    def _zoom_to_piece(self, row: int) -> None:
        self.view.reveal(self.strip.grid.tiles[row].piece.box)

    def _zoom_to_selected(self) -> None:
        if rows := self.strip.grid.selected_rows():
            self._zoom_to_piece(rows[0])

    def _clicked(self, point: QPointF, adding: bool) -> None:
        tray, (x, y), grader = self.tray, (point.x(), point.y()), self._session.grader
        if tray is None:
            return
        if self.view.tool == "add":
            self._session.edit(lambda lot: grader.add_piece(lot, tray.digest, x, y))
        elif self.view.tool == "coin":
            self.use("pick")
            ScaleDialog(self, self._session, tray, point).open()
        else:
            piece = edits.piece_under(tray, x, y)
            keys = {(tray.digest, piece.number)} if piece else set()
            self.selected = list(keys ^ set(self.selected) if adding else keys)
            self.strip.select(self.selected)
            self._show_tray()

    def _line_drawn(self, line: QLineF) -> None:
        self.use("pick")
        if self.tray:
            ScaleDialog(self, self._session, self.tray, line).open()


def _measures(tray: Tray, piece: TrayPiece) -> str:
    size = "{:.1f} × {:.1f} mm, {:.0f} mm²".format(*piece.size) if tray.scale else ""
    colour = "L*a*b* {:.0f}, {:.0f}, {:.0f}".format(*piece.colour)
    title = _("Piece {number}").format(number=piece.number)
    return " · ".join(filter(None, (title, size, colour)))

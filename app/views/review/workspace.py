"""Review: tabs of pieces to check, a grid of their crops, and the project's health."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from ...core.classes import PieceClass
from ...core.i18n import _
from ...project import class_edits
from ...project.review import SHOWS, Review, Show
from ..commands import Command
from ..widgets.basics import EmptyPanel, button, column, row, text_label
from ..widgets.crop_grid import CropGrid
from ..workbench import Workbench
from ..workspace import Workspace
from .controls import ActionPanel, Filters
from .health_panel import HealthPanel
from .reviewer import Reviewer
from .tiles import Tiles
from .wording import GESTURES, VIEWS

HEALTH_TAB = len(SHOWS)


class ReviewWorkspace(Workspace):
    gestures = GESTURES

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.reviewer = Reviewer(bench, self)
        self._tiles: Tiles | None = None
        self._listed: list[PieceClass] | None = None
        self.tabs = QTabBar(expanding=False)
        for title in (*(view.title for view in VIEWS.values()), _("Health")):
            self.tabs.addTab(title)
        self.grid, self.filters, self.health = CropGrid(), Filters(), HealthPanel(bench)
        self.grid.setAccessibleName(_("Pieces"))
        self.hint = text_label(wrap=True, muted=True)
        self._to_label = button(_("Go to Label"), partial(bench.go_to, "label"), primary=True)
        self.empty = EmptyPanel(_("Reading the project…"), "", self._to_label)
        self.panel = self._action_panel()
        self._middle, self._pages, pieces = QStackedWidget(), QStackedWidget(), QWidget()
        self._middle.addWidget(self.empty)
        self._middle.addWidget(self.grid)
        pieces.setLayout(row(column(self.filters, self._middle, self.hint), self.panel))
        for page in (pieces, self.health):
            self._pages.addWidget(page)
        self.setLayout(column(self.tabs, self._pages, margin=6))
        self.main_part = self.grid
        self._connect()
        self._show()

    def commands(self) -> list[Command]:
        def on_selection(title: str, run: Callable[[], None], *keys: str) -> Command:
            return Command(title, run, keys, enabled=self._has_selection, focus=self.grid)

        return [
            on_selection(_("Accept the selection"), self._settle, "Return", "Enter"),
            on_selection(_("Sort by likeness to this piece"), self._sort_like, "L"),
            on_selection(_("Show the piece on its photo"), self._open_current, "O"),
            on_selection(_("Delete the selection"), self._delete, "Del"),
            Command(_("Select all under this heading"), self.grid.select_section, ["G"]),
            Command(_("Add a class"), self.panel.new_class.setFocus, ["K"]),
            Command(_("Next tab"), partial(self._turn_tab, 1), ["D", "Ctrl+Tab"], separated=True),
            Command(_("Previous tab"), partial(self._turn_tab, -1), ["A", "Ctrl+Shift+Tab"]),
            Command(
                _("Suggest classes for all photos"), self.reviewer.suggest, ["S"], separated=True
            ),
        ]

    def activate(self) -> None:
        self.reviewer.set_active(True)

    def deactivate(self) -> None:
        self.reviewer.set_active(False)

    def shutdown(self) -> None:
        self.reviewer.set_active(False)
        self.grid.loader.close()

    def show_view(self, show: Show) -> None:
        self.tabs.setCurrentIndex(SHOWS.index(show))

    def _action_panel(self) -> ActionPanel:
        on_selection = [
            button(_("Class is right (Enter)"), self._settle, primary=True),
            button(_("Sort by likeness (L)"), self._sort_like),
            button(_("Show on photo (O)"), self._open_current),
            button(_("Delete"), self._delete),
        ]
        suggest = button(_("Suggest classes (S)"), self.reviewer.suggest)
        return ActionPanel(self._give_class, on_selection, suggest)

    def _connect(self) -> None:
        self.reviewer.arranged.connect(self._show)
        self.tabs.currentChanged.connect(self._tab_chosen)
        self.tabs.tabBarClicked.connect(self._tab_clicked)
        self.filters.class_chosen.connect(lambda position: self._ask(position=position))
        self.filters.sort_chosen.connect(self._sort_chosen)
        self.filters.clusters.valueChanged.connect(self.reviewer.regroup)
        self.filters.zoom.valueChanged.connect(self.grid.set_tile_side)
        self.panel.new_class.returnPressed.connect(self._add_class)
        self.grid.digit_pressed.connect(self._give_class)
        self.grid.opened.connect(self._open)
        self.grid.selection_changed.connect(self._count_selection)

    def _ask(self, **changes: object) -> None:
        self.reviewer.ask(**changes)
        self.grid.setFocus()

    def _turn_tab(self, step: int) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + step) % self.tabs.count())

    def _tab_clicked(self, tab: int) -> None:
        """A click on the open tab brings it up to date."""
        if tab == self.tabs.currentIndex():
            self._tab_chosen(tab)

    def _tab_chosen(self, tab: int) -> None:
        self._pages.setCurrentIndex(int(tab == HEALTH_TAB))
        if tab != HEALTH_TAB:
            self._ask(show=SHOWS[tab])
        elif self.reviewer.review:
            self.health.findings.setFocus()
            self.health.check(self.reviewer.review.index, again=False)

    def _sort_chosen(self, sort: str) -> None:
        if sort != "likeness":
            self._ask(sort=sort)
        elif self._has_selection():
            self._sort_like()
        else:
            self.filters.show_query(self.reviewer.query)
            self.bench.notify(_("Select a piece first, to find those that are like it."))

    def _show(self) -> None:
        tiles, query = self.reviewer.tiles, self.reviewer.query
        if self._listed != self.bench.classes:
            self._listed = self.bench.classes
            self.filters.list_classes(self._listed)
            self.panel.list_classes(self._listed)
        self.filters.show_query(query)
        self.hint.setText(VIEWS[query.show].hint)
        self._to_label.setVisible(tiles is not None and not len(tiles.review.index))
        if tiles is None:
            self._count_selection()
            return
        self._title_tabs(review := tiles.review)
        if tiles is not self._tiles:
            self._fill_grid(tiles)
        self._explain_emptiness(review)
        if self.tabs.currentIndex() == HEALTH_TAB:
            self.health.check(review.index, again=True)

    def _title_tabs(self, review: Review) -> None:
        for tab, (show, view) in enumerate(VIEWS.items()):
            count = 0 if show == "clusters" else review.counts[show]
            self.tabs.setTabText(tab, f"{view.title}  {count:,}" if count else view.title)
        if self.tabs.currentIndex() != HEALTH_TAB:
            self.tabs.blockSignals(True)
            self.show_view(self.reviewer.query.show)
            self.tabs.blockSignals(False)

    def _fill_grid(self, tiles: Tiles) -> None:
        again = self._tiles is not None and self._tiles.query == tiles.query
        chosen = self._selected_ids() if again else np.empty(0, int)
        self._tiles = tiles
        self.grid.show_tiles(tiles, tiles.sections(), keep_place=again)
        if len(chosen):
            self.grid.select(rows := np.flatnonzero(np.isin(tiles.ids, chosen)))
            if len(rows) == 1:  # or the arrows would go on from where it lay before
                self.grid.current = self.grid.anchor = int(rows[0])
        if (page := self.grid if len(tiles) else self.empty) is not self._middle.currentWidget():
            self._middle.setCurrentWidget(page)
            if self.isVisible() and not self.panel.new_class.hasFocus():
                self.grid.setFocus()

    def _explain_emptiness(self, review: Review) -> None:
        query = self.reviewer.query
        title, advice = _("Nothing here"), VIEWS[query.show].when_empty
        if not len(review.index):
            title = _("No pieces yet")
            advice = _("In Label, press F to find the pieces on a photo. They then show here.")
        elif query.needs_opinions and self.reviewer.waiting:
            title, advice = _("Comparing pieces…"), _("Each photo is read once, then remembered.")
        elif query.needs_opinions and not review.opinions:
            advice = _("The comparison was stopped. Choose this tab again to go on with it.")
        elif query.position is not None and review.counts[query.show]:
            advice = VIEWS["all"].when_empty
        self.empty.title.setText(title)
        self.empty.advice.setText(advice)

    def _count_selection(self) -> None:
        self.panel.show_selected(int(np.count_nonzero(self.grid.selection)))

    def _has_selection(self) -> bool:
        return self.grid.isVisible() and bool(self.grid.selection.any())

    def _selected_ids(self) -> np.ndarray:
        return self._tiles.ids[self.grid.selection] if self._tiles else np.empty(0, int)

    def _take_selection(self) -> np.ndarray:
        """The selected ids. A lone selection moves on, so that keys alone work down the grid."""
        ids, after = self._selected_ids(), self._chosen_row() + 1
        if len(ids) == 1 and after < len(self.grid.tiles):
            self.grid.go_to(after)
        else:
            self.grid.select(())
        return ids

    def _chosen_row(self) -> int:
        selection = self.grid.selection
        return self.grid.current if selection[self.grid.current] else int(selection.argmax())

    def _give_class(self, position: int) -> None:
        if not self._has_selection():
            self.bench.notify(_("Select some pieces first."))
        elif position >= len(self.bench.classes):
            self.bench.notify(_("No class has that number. Add one on the right."))
        else:
            self._settle(self.bench.classes[position].name)

    def _settle(self, class_name: str | None = None) -> None:
        self.reviewer.settle(self._take_selection(), self.grid.seen_ids, class_name)

    def _delete(self) -> None:
        self.reviewer.delete(self._take_selection())

    def _sort_like(self) -> None:
        piece, show = self.grid.tiles[self._chosen_row()].piece, self.reviewer.query.show
        self._ask(sort="likeness", like=piece.id, show="suggested" if show == "clusters" else show)

    def _open_current(self) -> None:
        self._open(self._chosen_row())

    def _open(self, place: int) -> None:
        piece = self.grid.tiles[place].piece
        self.bench.go_to_piece(piece.photo_id, piece.id)

    def _add_class(self) -> None:
        if name := self.panel.new_class.text().strip():
            with self.bench.guarded():
                class_edits.add_class(self.bench.project, name)
                self.panel.new_class.clear()
        self.grid.setFocus()

"""The Photos tab: search, filters and the list."""

from bisect import bisect_left
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QComboBox, QLineEdit

from ...core.i18n import _, title_of
from ...core.photos import PhotoState, Split
from ...project.journal import Change
from ...project.listing import NOT_DONE, PhotoFilter, photo_ids, relisted, state_counts
from ...project.photo_edits import remove_photos
from ...project.splits import set_split
from ..commands import Command, CommandAction
from ..widgets.basics import column, row, swatch, text_label
from ..widgets.focus_passer import FocusPasser
from ..workbench import Workbench
from .photo_list import STATE_TITLES, PhotoList

_STATE_CHOICES = (
    (_("Any state"), ()),
    (_("Not done"), NOT_DONE),
    *((title, (state,)) for state, title in STATE_TITLES.items()),
)


class PhotosTab(FocusPasser):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._lister = bench.jobs.latest()
        self._listed = np.empty(0, np.int64)
        self._changed: list[set[int]] = []
        self._place = 0
        self.search = QLineEdit(placeholderText=_("Search by name"), clearButtonEnabled=True)
        self.state = QComboBox()
        self.state.addItems([title for title, _states in _STATE_CHOICES])
        self.piece_class = QComboBox()
        self.piece_class.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.photos = PhotoList(bench)
        self.tally = text_label(wrap=True, muted=True)
        filters = row(self.state, self.piece_class)
        filters.setStretch(1, 1)
        self.setLayout(column(self.search, filters, self.photos, self.tally, margin=4))
        self.main_part = self.photos
        self.photos.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.command_actions = [CommandAction(c, bench, self.photos) for c in self._commands()]
        self._list_classes()
        self._connect()
        self._relist()

    def _connect(self) -> None:
        self.search.textChanged.connect(self._relist)
        self.state.currentIndexChanged.connect(self._relist)
        self.piece_class.currentIndexChanged.connect(self._relist)
        self.photos.selectionModel().currentChanged.connect(self._turn_to)
        self.photos.selectionModel().selectionChanged.connect(self._share_selection)
        self._bench.changed.connect(self._follow)
        self._bench.photo_changed.connect(self._point_at_photo)

    def _commands(self) -> list[Command]:
        splits: dict[Split, str] = {
            "train": _("Use selected photos for training"),
            "val": _("Use selected photos for validation"),
            "test": _("Keep selected photos for testing"),
        }
        command = partial(Command, menu="edit", enabled=self.photos.selectionModel().hasSelection)
        return [
            command(_("Remove selected photos from the project"), self._remove, separated=True),
            *(command(title, partial(self._set_split, split)) for split, title in splits.items()),
        ]

    def _remove(self) -> None:
        project, ids = self._bench.project, self.photos.selected_ids()
        told = _("Photos removed: {count}. Their files are untouched, and Undo brings them back.")
        self._bench.jobs.start(
            _("Removing photos"),
            lambda progress: remove_photos(project, ids),
            lambda _result: self._bench.notify(told.format(count=len(ids))),
        )

    def _set_split(self, split: Split) -> None:
        project, ids = self._bench.project, self.photos.selected_ids()
        self._bench.jobs.start(
            _("Setting the split"),
            lambda progress: set_split(project, ids, split),
            lambda _result: self._bench.notify(_("The photos moved, with their whole groups.")),
        )

    def _filter(self) -> PhotoFilter:
        states = _STATE_CHOICES[self.state.currentIndex()][1]
        return PhotoFilter(self.search.text().strip(), states, self.piece_class.currentData())

    def _relist(self) -> None:
        project, wanted = self._bench.project, self._filter()
        self._changed = []
        self._lister.submit(lambda: (photo_ids(project, wanted), state_counts(project)), self._open)

    def _open(self, found: tuple[np.ndarray, dict[PhotoState, int]]) -> None:
        """A new filter turns to its first photo, unless it lists the current one."""
        self._show(found)
        if (ids := self._bench.listed_photo_ids) and not self.photos.currentIndex().isValid():
            self._bench.show_photo(ids[0])

    def _catch_up(self) -> None:
        """Waiting for the answer under way keeps a long import from discarding every one."""
        if any(self._changed) and not self._lister.busy:
            project, changed, self._changed = self._bench.project, self._changed, []
            update = partial(relisted, project, self._filter(), self._listed)
            self._lister.submit(
                lambda: (update(set().union(*changed)), state_counts(project)), self._show
            )

    def _show(self, found: tuple[np.ndarray, dict[PhotoState, int]]) -> None:
        listed, counts = found
        if not np.array_equal(listed, self._listed):
            grown = np.array_equal(listed[: len(self._listed)], self._listed)
            self._listed, self._bench.listed_photo_ids = listed, listed.tolist()
            self.photos.rows.set_ids(self._bench.listed_photo_ids, grown=grown)
            self._share_selection()
        ids = self._bench.listed_photo_ids
        self.tally.setText(self._tally(len(ids), counts))
        if self._bench.photo is None and ids:
            self._bench.show_photo(ids[min(bisect_left(ids, self._place), len(ids) - 1)])
        self._point_at_photo()
        self._catch_up()

    def _tally(self, listed: int, counts: dict[PhotoState, int]) -> str:
        total = sum(counts.values())
        if not total:
            return _("No photos yet. Drop a folder here, or press Ctrl+U.")
        if self._filter() != PhotoFilter():
            return _("{listed:,} of {total:,} photos match").format(listed=listed, total=total)
        return _("{done:,} of {total:,} done").format(done=counts[PhotoState.DONE], total=total)

    def _follow(self, change: Change) -> None:
        if change.classes:
            self._list_classes()
        if self.photos.rows.forget(change.photo_ids):
            self.photos.viewport().update()
        self._changed.append(change.photo_ids)
        self._catch_up()

    def _list_classes(self) -> None:
        chosen = self.piece_class.currentData()
        self.piece_class.blockSignals(True)
        self.piece_class.clear()
        self.piece_class.addItem(_("Any class"))
        for known in self._bench.classes:
            self.piece_class.addItem(swatch(known.colour), title_of(known.name), known.id)
        self.piece_class.setCurrentIndex(max(self.piece_class.findData(chosen), 0))
        self.piece_class.blockSignals(False)
        if self.piece_class.currentData() != chosen:  # the class is gone
            self._relist()

    def _turn_to(self, current: QModelIndex) -> None:
        if current.isValid():
            self._bench.show_photo(self.photos.rows.ids[current.row()])

    def _point_at_photo(self) -> None:
        if photo := self._bench.photo:
            self._place = photo.id
            self.photos.point_at(photo.id)

    def _share_selection(self) -> None:
        if (ids := self.photos.selected_ids()) != self._bench.selected_photo_ids:
            self._bench.selected_photo_ids = ids
            self._bench.photos_selected.emit()

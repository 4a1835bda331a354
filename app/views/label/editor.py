"""The editor's decisions: what each key does to the pieces on the current photo."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from ...core.boxes import Box, as_box
from ...core.classes import UNCLASSED_COLOUR
from ...core.errors import TrayLabError
from ...core.i18n import _
from ...core.photos import Photo, PhotoState
from ...core.pieces import Piece, boxes_of
from ...project import piece_edits
from ...project.journal import Change
from ...project.listing import next_not_done, piece_count, summaries
from ...project.region import set_tray_region, tray_region
from ..workbench import Workbench
from . import geometry
from .canvas import Canvas, Tool

PASTE_OFFSET_PX = 12
PAN_PX = 40
READ_AT_ONCE_PIECES = 1000


class Editor(QObject):
    """The canvas shows only what was read back from the project, so the two always agree."""

    refreshed = Signal()

    def __init__(self, bench: Workbench, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.bench = bench
        self.canvas = canvas
        self.pieces: list[Piece] = []
        self.hidden_classes: set[str | None] = set()
        self.hidden_states: set[bool] = set()
        """Values of `confirmed` that are hidden."""
        self._drawing_id: int | None = None
        self._copied: list[Piece] = []
        self._reader = bench.jobs.latest()
        self._wanted_id: int | None = None
        self._to_select: list[int] = []
        canvas.drawn.connect(self._draw)
        canvas.boxes_moved.connect(self._move)
        canvas.region_drawn.connect(self.set_region)
        canvas.picture_shown.connect(self._reveal_wanted)
        bench.photo_changed.connect(self.show_photo)
        bench.changed.connect(self._follow)
        bench.piece_requested.connect(self.reveal)

    @property
    def photo(self) -> Photo:
        if self.bench.photo is None:
            raise TrayLabError(_("Open a folder of photos first."))
        return self.bench.photo

    @property
    def reading(self) -> bool:
        """A crowded photo's pieces are read in the background, so `pieces` may be behind."""
        return self._reader.busy

    @property
    def drawing_class(self) -> str | None:
        classes = self.bench.classes
        first = classes[0].name if classes else None
        return next((c.name for c in classes if c.id == self._drawing_id), first)

    def show_photo(self) -> None:
        self.canvas.abandon()
        self._wanted_id, self._to_select, self.pieces = None, [], []
        if photo := self.bench.photo:
            near = [id for step in (1, -1) if (id := self._neighbour(step))]
            found = summaries(self.bench.project, near)
            self.canvas.show_file(photo.path, [found[id].path for id in near if id in found])
        else:
            self.canvas.clear()
        self._reload()
        if self.reading:  # the last photo's boxes must go meanwhile
            self.show_pieces()

    def show_pieces(self) -> None:
        shown = [
            piece
            for piece in self.pieces
            if piece.class_name not in self.hidden_classes
            and piece.confirmed not in self.hidden_states
        ]
        self.canvas.drawing_colour = self.bench.colours.get(
            self.drawing_class or "", UNCLASSED_COLOUR
        )
        self.canvas.set_pieces(shown, self.bench.colours)
        self.refreshed.emit()

    def turn(self, step: int) -> None:
        if (photo_id := self._neighbour(step)) is not None:
            self.bench.show_photo(photo_id)

    def finish_and_turn(self) -> None:
        if unfinished := [piece for piece in self.pieces if not piece.labelled]:
            self._point_out(unfinished)
            told = _("Not done yet: {count} selected. Press Enter to accept, or a number to class.")
            self.bench.notify(told.format(count=len(unfinished)))
        elif self.canvas.picture and not self.reading:  # what nobody has seen is not checked
            self._finish(self.photo)

    def _finish(self, photo: Photo) -> None:
        bench = self.bench
        piece_edits.finish_photo(bench.project, photo.id)
        following = next_not_done(bench.project, bench.listed_photo_ids, photo.id)
        if not self.pieces and photo.state != PhotoState.DONE:
            told = _("{file} now counts as an empty tray. If it is not, press Ctrl+Z.")
            bench.notify(told.format(file=photo.path.name))
        elif following is None:
            bench.notify(_("Every listed photo is done. Check them in Review, or export (Ctrl+E)."))
        bench.show_photo(following or self._neighbour(1) or photo.id)

    def choose_class(self, position: int) -> None:
        if position >= len(self.bench.classes):
            self.bench.notify(_("There is no such class. Add it on the right."))
        elif ids := self._selected_ids():
            name = self.bench.classes[position].name
            work = partial(piece_edits.classify_pieces, self.bench.project, ids, name)
            self.bench.edit(_("Set class"), len(ids), work)
        else:
            self._drawing_id = self.bench.classes[position].id
            self.show_pieces()

    def accept(self) -> None:
        selected = [piece for piece in self.canvas.selection if not piece.confirmed]
        open_pieces = selected or [p for p in self.canvas.overlay.pieces if not p.confirmed]
        ids = [piece.id for piece in open_pieces]
        work = partial(piece_edits.accept_pieces, self.bench.project, ids, bulk=len(selected) != 1)

        def report(count: int) -> None:
            if not selected:
                self.canvas.end_reveal()
            if not ids:
                self.bench.notify(_("No suggestions are left on this photo."))
            elif count < len(ids):
                told = _(
                    "{count} have no class yet. Class a few of each kind, and the rest will follow."
                )
                self.bench.notify(told.format(count=len(ids) - count))
            else:
                self.bench.notify(_("Suggestions accepted: {count}.").format(count=count))

        self.bench.edit(_("Accept suggestions"), len(ids), work, report)

    def next_doubtful(self) -> None:
        """Go through the suggestions, least sure first."""
        open_pieces = [piece for piece in self.canvas.overlay.pieces if not piece.confirmed]
        order = [
            p.id for p in sorted(open_pieces, key=lambda p: (bool(p.class_name), p.score or 0))
        ]
        if not order:
            self.bench.notify(_("No suggestions are left on this photo."))
            return
        at = [order.index(id) for id in self._selected_ids()[:1] if id in order]
        self.reveal(order[(at[0] + 1) % len(order) if at else 0])

    def step(self, step: int) -> None:
        """Select the next or the previous piece, as one reads a page."""
        overlay, selected = self.canvas.overlay, self._selected_ids()[:1]
        order = [overlay.pieces[index].id for index in geometry.reading_order(overlay.boxes)]
        if order:
            at = order.index(selected[0]) + step if selected else min(step, 0)
            self.canvas.set_tool(Tool.SELECT)
            self.canvas.select([order[at % len(order)]])
            self.canvas.bring_into_view(self.canvas.selection[0].box)

    def add_box(self) -> None:
        """For those who use no mouse: a box of the usual size, in the middle of the view."""
        size = self.photo.width, self.photo.height
        box = geometry.usual_box(boxes_of(self.pieces), *self.canvas.middle.toTuple(), size)
        self.canvas.set_tool(Tool.SELECT)
        self.select(self._draw(box))

    def select(self, ids: list[int]) -> None:
        """Also pieces that are stored, but have yet to be read back."""
        self._to_select = ids if self.reading else []
        self.canvas.select(ids)

    def reveal(self, piece_id: int) -> None:
        self._point_out([piece for piece in self.pieces if piece.id == piece_id])
        self.select([piece_id])
        self._wanted_id = piece_id
        self._reveal_wanted()

    def escape(self) -> None:
        if not self.canvas.abandon():
            self.canvas.select([])
            self.canvas.set_tool(Tool.SELECT)
            self.canvas.end_reveal()

    def select_all(self) -> None:
        self.canvas.select(piece.id for piece in self.pieces)

    def delete(self) -> None:
        ids = self._selected_ids()
        work = partial(piece_edits.delete_pieces, self.bench.project, ids)
        self.bench.edit(_("Delete"), len(ids), work)

    def stretch(self, dx: int, dy: int) -> None:
        """Move the right or the bottom edge of each selected box."""
        size, selection = (self.photo.width, self.photo.height), self.canvas.selection
        self._move({p.id: geometry.stretched(p.box, dx, dy, size) for p in selection})

    def nudge(self, dx: int, dy: int) -> None:
        """With nothing selected, it moves the view."""
        if not self.canvas.selection:
            self.canvas.pan(dx * PAN_PX, dy * PAN_PX)
            return
        size = self.photo.width, self.photo.height
        boxes = geometry.shifted(boxes_of(self.canvas.selection), dx, dy, size)
        self._move(dict(zip(self._selected_ids(), map(as_box, boxes), strict=True)))

    def merge(self) -> None:
        work = partial(piece_edits.merge_pieces, self.bench.project, parts := self.canvas.selection)
        self.bench.edit(_("Merge boxes"), len(parts), work, lambda id: self.select([id]))

    def toggle_difficult(self) -> None:
        difficult = not all(piece.difficult for piece in self.canvas.selection)
        ids = self._selected_ids()
        work = partial(piece_edits.mark_difficult, self.bench.project, ids, difficult)
        self.bench.edit(_("Mark difficult"), len(ids), work)

    def copy(self) -> None:
        self._copied = self.canvas.selection
        self.bench.notify(_("Boxes copied: {count}.").format(count=len(self._copied)))

    def paste(self) -> None:
        copied, project = self._copied, self.bench.project
        here = bool(copied) and copied[0].photo_id == self.photo.id
        self._add(
            partial(piece_edits.paste_pieces, project, self.photo, copied, self._offset * here),
            len(copied),
        )

    def duplicate(self) -> None:
        copied, project = self.canvas.selection, self.bench.project
        self._add(
            partial(piece_edits.paste_pieces, project, self.photo, copied, self._offset),
            len(copied),
        )

    def copy_previous(self) -> None:
        project, photo, previous = self.bench.project, self.photo, self._neighbour(-1) or 0
        self._add(
            lambda: piece_edits.paste_pieces(project, photo, project.pieces(previous)),
            piece_count(project, previous),
        )

    def set_region(self, box: Box | None) -> None:
        with self.bench.guarded():
            set_tray_region(self.bench.project, self.photo, box)
        self.canvas.set_tool(Tool.SELECT)

    @property
    def _offset(self) -> float:
        return PASTE_OFFSET_PX / self.canvas.scale

    def _add(self, work: Callable[[], list[int]], count: int) -> None:
        def report(ids: list[int]) -> None:
            self.select(ids)
            self.bench.notify(_("Boxes added: {count}.").format(count=len(ids)))

        self.bench.edit(_("Paste"), count + len(self.pieces), work, report)

    def _draw(self, box: Box) -> list[int]:
        """The new piece's id, unless the edit was refused."""
        project, name = self.bench.project, self.drawing_class
        self.hidden_classes.discard(name)
        self.hidden_states.discard(name is not None)
        with self.bench.guarded():
            return [piece_edits.draw_piece(project, self.photo.id, box, name)]
        return []

    def _move(self, boxes: dict[int, Box]) -> None:
        work = partial(piece_edits.move_pieces, self.bench.project, boxes)
        self.bench.edit(_("Move or resize"), len(boxes), work)

    def _point_out(self, pieces: Sequence[Piece]) -> None:
        self.hidden_classes -= {piece.class_name for piece in pieces}
        self.hidden_states -= {piece.confirmed for piece in pieces}
        self.canvas.set_tool(Tool.SELECT)
        self.show_pieces()
        self.canvas.select(piece.id for piece in pieces)

    def _reveal_wanted(self) -> None:
        if self.canvas.picture and self._wanted_id and not self.reading:
            wanted, self._wanted_id = self._wanted_id, None
            for piece in self.pieces:
                if piece.id == wanted:
                    self.canvas.reveal(piece.box)

    def _selected_ids(self) -> list[int]:
        return [piece.id for piece in self.canvas.selection]

    def _neighbour(self, step: int) -> int | None:
        """Works too when the filter no longer lists the current photo."""
        ids, here = self.bench.listed_photo_ids, self.photo.id
        at = bisect_right(ids, here) if step > 0 else bisect_left(ids, here) - 1
        return ids[at] if 0 <= at < len(ids) else None

    def _follow(self, change: Change) -> None:
        photo = self.bench.photo
        if change.classes or "region" in change.settings:
            self._reload()
        elif photo and photo.id in change.photo_ids:
            if len(change.piece_ids) < READ_AT_ONCE_PIECES and not self.reading:
                self._reread(photo, change.piece_ids)
            else:
                self._reload()

    def _reread(self, photo: Photo, ids: set[int]) -> None:
        """Only the pieces that changed, so that an edit costs no more on a crowded photo."""
        fresh = [p for p in self.bench.project.pieces_by_id(ids) if p.photo_id == photo.id]
        kept = [piece for piece in self.pieces if piece.id not in ids]
        self._take(sorted(kept + fresh, key=lambda piece: piece.id))

    def _reload(self) -> None:
        project, photo = self.bench.project, self.bench.photo
        self.canvas.region = tray_region(project, photo) if photo else None
        if photo and piece_count(project, photo.id) > READ_AT_ONCE_PIECES:
            self._reader.submit(partial(project.pieces, photo.id), self._take)
        else:
            self._reader.discard()
            self._take(project.pieces(photo.id) if photo else [])

    def _take(self, pieces: list[Piece]) -> None:
        self.pieces = pieces
        self.show_pieces()
        if self._to_select:
            self.select(self._to_select)
        self._reveal_wanted()

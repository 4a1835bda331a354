"""The open lot. Edits run one after another off the window's thread, and each is stored at once."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from ...core.errors import Problem, TrayLabError
from ...core.i18n import _
from ...core.pieces import Piece
from ...core.progress import Progress
from ...grading import store
from ...grading.distributions import FOREIGN_COLOUR, Distribution, class_colours, distributions
from ...grading.grader import Grader, open_photo
from ...grading.lot import Lot, PieceKey, Tray, TrayPiece
from ...grading.reports.issuing import standing
from ...grading.result import Result
from ...project.lots import Report, delete_lots
from ...sources.folder import photo_paths
from ...workers.memory import release_freed_memory
from ..workbench import Workbench

UNDO_STEPS = 200


@dataclass(frozen=True)
class LotState:
    """All that the screen shows of a lot, worked out beforehand."""

    result: Result
    colours: list[str] = field(default_factory=lambda: [FOREIGN_COLOUR])
    explanation: list[str] = field(default_factory=list)
    distributions: list[Distribution] = field(default_factory=list)
    photos: dict[str, Path] = field(default_factory=dict)
    """Where each tray's photo is to be seen, by digest."""
    pieces: dict[PieceKey, TrayPiece] = field(default_factory=dict)
    drawn: dict[Tray, list[Piece]] = field(default_factory=dict)
    report: Report | None = None
    as_reported: bool = False

    @property
    def lot(self) -> Lot:
        return self.result.lot


class Session(QObject):
    changed = Signal()
    opened = Signal()
    """Another lot has taken the place of the last; `changed` follows."""
    idle = Signal()

    def __init__(self, bench: Workbench, parent: QObject) -> None:
        super().__init__(parent)
        self.bench = bench
        self.project = bench.project
        self.grader = Grader(self.project)
        self.state = LotState(Result(Lot()))
        self.busy = False
        self._waiting: deque[tuple[str, Callable[[Progress], Any], Callable[[Any], object]]] = (
            deque()
        )
        self._unmade: list[Callable[[Lot], Lot]] = []
        self._done: deque[Lot] = deque(maxlen=UNDO_STEPS)
        self._undone: deque[Lot] = deque(maxlen=UNDO_STEPS)

    @property
    def lot(self) -> Lot:
        return self.state.lot

    def run(
        self, title: str, work: Callable[[Progress], Any], on_done: Callable[[Any], object]
    ) -> None:
        """`work` starts once all before it is shown, so it may read `lot`."""
        self._waiting.append((title, work, on_done))
        if not self.busy:
            self._start_next()

    def after_edits(self, then: Callable[[], object]) -> None:
        if self.busy:
            self.run(_("Grading"), lambda _progress: None, lambda _nothing: then())
        else:
            then()

    def edit(self, change: Callable[[Lot], Lot], title: str = "") -> None:
        def work(_progress: Progress) -> LotState:
            self._unmade.remove(change)
            return self._saved(change(self.lot))

        self._unmade.append(change)
        self.run(title or _("Grading"), work, self._edited)

    def open(self, lot_id: int) -> None:
        self._open(lambda: store.load(self.project, lot_id))

    def new_lot(self) -> None:
        self._open(Lot)

    def next_lot(self) -> None:
        self._open(lambda: self.grader.next_lot(self.lot.id))

    def delete(self, lot_ids: list[int], then: Callable[[], object]) -> None:
        def done(_nothing: None) -> None:
            if self.lot.id in lot_ids:
                self._opened(LotState(Result(Lot())))
            then()

        self.run(_("Removing lots"), lambda _progress: delete_lots(self.project, lot_ids), done)

    def reload(self) -> None:
        """Take up what changed outside the lot, such as its report or the classes' colours."""
        self.run(_("Grading"), lambda _progress: self._state(self.state.result), self._show)

    def add_photos(self, paths: Sequence[Path], finished: Callable[[LotState], bool]) -> None:
        """They join the open lot, or start the next if by their turn that one is `finished`."""
        problems: list[Problem] = []

        def work(progress: Progress) -> LotState:
            before = self.grader.next_lot(self.lot.id) if finished(self.state) else self.lot
            lot = self.grader.add_photos(before, photo_paths(paths, problems), problems, progress)
            release_freed_memory()
            return (
                self.state if lot is before else self._state(store.save(self.project, lot, before))
            )

        def done(state: LotState) -> None:
            (self._opened if self.lot.id not in (0, state.lot.id) else self._edited)(state)
            self.bench.show_problems(problems)

        self.run(_("Grading photos"), work, done)

    def travel(self, back: bool) -> None:
        source, target = (self._done, self._undone) if back else (self._undone, self._done)

        def done(state: LotState | None) -> None:
            if state is None:
                self.bench.notify(_("Nothing to undo.") if back else _("Nothing to redo."))
                return
            source.pop()
            target.append(self.lot)
            self._show(state)

        self.run(_("Grading"), lambda _progress: self._saved(source[-1]) if source else None, done)

    def shutdown(self) -> None:
        """Edits that still wait their turn are made now, so that closing loses none."""
        self._waiting.clear()
        if self._unmade and self.lot.id:
            self.bench.jobs.stop_all()
            with self.bench.guarded():
                lot = stored = store.load(self.project, self.lot.id)
                for change in self._unmade:
                    lot = change(lot)
                store.save(self.project, lot, stored)

    def _open(self, find: Callable[[], Lot]) -> None:
        self.run(_("Opening the lot"), lambda _progress: self._state(Result(find())), self._opened)

    def _saved(self, lot: Lot) -> LotState:
        """A new lot is stored with its first photo, so that a few typed letters queue nothing."""
        stored = lot.id or lot.trays
        return self._state(store.save(self.project, lot, self.lot) if stored else Result(lot))

    def _state(self, result: Result) -> LotState:
        return LotState(
            result,
            class_colours(self.project, result.lot.classes),
            result.explanation,
            distributions(result.sample),
            {tray.digest: self._photo(result.lot, tray) for tray in result.lot.trays},
            dict(zip(result.sample.keys, result.lot.pieces, strict=True)),
            {tray: self._drawn(result.lot, tray) for tray in result.lot.trays},
            *standing(self.project, result.lot),
        )

    def _drawn(self, lot: Lot, tray: Tray) -> list[Piece]:
        classes = lot.classes
        return self.state.drawn.get(tray) or [piece.as_piece(classes) for piece in tray.pieces]

    def _photo(self, lot: Lot, tray: Tray) -> Path:
        """A file that has changed since it was graded is never shown under the old boxes."""
        if lot.id == self.lot.id and tray.digest in self.state.photos:
            return self.state.photos[tray.digest]
        try:
            return open_photo(self.project, lot, tray).path
        except TrayLabError:
            return self.project.folder / "missing" / tray.path.name

    def _edited(self, state: LotState) -> None:
        if self.lot.id and state.lot is not self.lot:
            self._done.append(self.lot)
            self._undone.clear()
        self._show(state)

    def _opened(self, state: LotState) -> None:
        self._done.clear()
        self._undone.clear()
        self.state = state
        self.opened.emit()
        self.changed.emit()

    def _show(self, state: LotState) -> None:
        self.state = state
        self.changed.emit()

    def _start_next(self) -> None:
        self.busy = bool(self._waiting)
        if not self.busy:
            self.idle.emit()
            return
        title, work, on_done = self._waiting.popleft()
        # A job ends before its outcome is delivered, so the next one is posted behind that.
        post_next = partial(QTimer.singleShot, 0, self, self._start_next)
        self.bench.jobs.start(title, work, on_done, on_end=post_next)

"""Keeps Review's picture of the project up to date, and carries out what the user decides."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from ...core.i18n import _, ngettext
from ...core.progress import Progress
from ...project import piece_edits
from ...project.journal import Change
from ...project.review import CHECKED_SETTING, Query, Review, settle, upheld, uphold
from ...project.review_index import PieceIndex
from ...project.review_opinions import CLUSTERS, Opinions, form_opinions
from ...project.suggestions import Suggested, chosen_model, suggest
from ...workers.jobs import Job
from ..workbench import Workbench
from .tiles import Tiles

UNASKED_UP_TO_MEGAPIXELS, UNASKED_UP_TO_PHOTOS = 3000, 10_000
"""Larger projects are studied only once the user picks a view that needs it."""


class Reviewer(QObject):
    arranged = Signal()

    def __init__(self, bench: Workbench, parent: QObject) -> None:
        super().__init__(parent)
        self.bench = bench
        self.review: Review | None = None
        self.query = Query()
        self.tiles: Tiles | None = None
        """The latest answer, which follows `review` and `query` by a moment."""
        self.cluster_count = CLUSTERS
        self.studying: Job | None = None
        self._worker, self._arranger = bench.jobs.latest(), bench.jobs.latest()
        self._opinions: Opinions | None = None
        self._opinions_stale = True
        self._study_wanted = False
        self._changed_photos: set[int] = set()
        self._stale, self._active = True, False
        bench.changed.connect(self._heard)

    def set_active(self, active: bool) -> None:
        self._active = self._study_wanted = active
        self._catch_up()

    def ask(self, **changes: object) -> None:
        """Change some fields of the query."""
        self.query = replace(self.query, **changes)  # type: ignore[arg-type]
        self._study_wanted |= self.query.needs_opinions and "position" not in changes
        self._catch_up()
        self._arrange()

    def regroup(self, count: int) -> None:
        self.cluster_count = count
        self._opinions_stale = self._study_wanted = True
        self._catch_up()

    def settle(self, chosen: np.ndarray, on_screen: set[int], class_name: str | None) -> None:
        project, disputed = self.bench.project, self.query.show == "mistakes"
        shown = list(on_screen)

        def work() -> str:
            ids, seen = chosen.tolist(), chosen[np.isin(chosen, shown)].tolist()
            count = settle(project, ids, seen, class_name)
            if disputed:
                uphold(project, seen)
            if not count:
                return _("These pieces have no class yet. Press a class's number.")
            if len(seen) == len(ids):
                return ngettext("{n} piece confirmed.", "{n} pieces confirmed.", count).format(
                    n=count
                )
            text = _("{n} pieces confirmed. Those not seen on screen count as accepted in bulk.")
            return text.format(n=count)

        self.bench.edit(_("Confirming pieces"), len(chosen), work, self.bench.notify)

    def delete(self, ids: np.ndarray) -> None:
        project = self.bench.project

        def work() -> str:
            piece_edits.delete_pieces(project, ids.tolist())
            return _("Deleted: {count}. Undo brings them back.").format(count=len(ids))

        self.bench.edit(_("Deleting pieces"), len(ids), work, self.bench.notify)

    def suggest(self) -> None:
        project = self.bench.project

        def report(result: Suggested) -> None:
            self.bench.show_problems(result.problems)
            self.bench.notify(result.summary)

        self.bench.jobs.start(
            _("Suggesting classes"),
            lambda progress: suggest(project, None, chosen_model(project), progress),
            report,
        )

    def _heard(self, change: Change) -> None:
        if change.photo_ids or change.classes or CHECKED_SETTING in change.settings:
            self._changed_photos |= change.photo_ids
            self._stale = True
        self._opinions_stale |= bool(change.photo_ids) or "grouping" in change.settings
        self._catch_up()

    def _catch_up(self) -> None:
        """Start whatever reading is due. Each step calls this again when it ends."""
        if not self._active or self._worker.busy:
            return
        if self._stale:
            self._read()
        elif self._study_wanted and self.review and not self.studying:
            self._study_wanted = False
            index = self.review.index
            cheap = self._opinions or _is_small(index)
            if self._opinions_stale and len(index) and (cheap or self.query.needs_opinions):
                self._study(index)

    def _read(self) -> None:
        project, before, opinions = self.bench.project, self.review, self._opinions
        changed, self._changed_photos, self._stale = self._changed_photos, set(), False

        def work() -> Review:
            index = before.index.refreshed(project, changed) if before else PieceIndex.load(project)
            return Review(index, opinions, upheld(project))

        def failed(error: Exception) -> None:
            self._changed_photos |= changed
            self.bench.show_error(error)

        self._worker.submit(work, self._take, failed)

    def _take(self, review: Review) -> None:
        before, self.review = self.review, review
        if before is None and len(review.index) and not (review.index.positions >= 0).any():
            self.query = replace(self.query, show="clusters")
        if before and before.index.classes != review.index.classes:
            self.query = replace(self.query, position=None)
        # Pieces that arrive while a view is empty should not wait for the user to ask again.
        self._study_wanted |= self.query.needs_opinions and len(review.index) > len(
            before.index if before else ()
        )
        self._catch_up()
        self._arrange()

    def _study(self, index: PieceIndex) -> None:
        project, before, count = self.bench.project, self._opinions, self.cluster_count
        self._opinions_stale = False

        def work(progress: Progress) -> Opinions:
            return form_opinions(project, index, before, count, progress)

        def ended() -> None:
            self._opinions_stale |= bool(self.studying and self.studying.cancelled)
            self.studying = None
            self.arranged.emit()

        def done(opinions: Opinions) -> None:
            if not before or opinions.problems != before.problems:
                self.bench.show_problems(opinions.problems)
            self._opinions, self._stale = opinions, True
            self._catch_up()

        self.studying = self.bench.jobs.start(_("Comparing pieces"), work, done, on_end=ended)

    @property
    def waiting(self) -> bool:
        """Whether what the query asks for is still on its way."""
        return bool(self.studying) or self._worker.busy or self._arranger.busy

    def _arrange(self) -> None:
        def take(tiles: Tiles) -> None:
            self.tiles = tiles
            self.arranged.emit()

        if self.review:
            self._arranger.submit(partial(Tiles, self.review, self.query), take)


def _is_small(index: PieceIndex) -> bool:
    if len(index.photos) > UNASKED_UP_TO_PHOTOS:
        return False
    return sum(p.width * p.height for p in index.photos.values()) <= UNASKED_UP_TO_MEGAPIXELS * 1e6

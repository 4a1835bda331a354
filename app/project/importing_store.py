"""Storing arrivals. A photo and its pieces are one transaction, so a killed import can be rerun."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ..core.errors import Problem
from ..core.i18n import _
from ..core.photos import Photo, PhotoState
from . import rows
from .edit import Edit
from .history import Entry
from .importing_arrivals import Arrival, ClassMap, Labelling, map_class, mapped
from .importing_differences import (
    Difference,
    compare,
    confirmed_only,
    remember,
    seen_row,
    seen_signatures,
    take,
)
from .project import Project
from .schema.base import among
from .schema.imports import imported_labels
from .schema.labels import photos, pieces

# Keeps a transaction short enough that an edit in the window never waits noticeably.
_PIECES_PER_TRANSACTION = 600


@dataclass
class ImportResult:
    photos: int = 0
    pieces: int = 0
    already_there: int = 0
    relinked: int = 0
    doubtful: int = 0
    first_photo_id: int | None = None
    """The first photo that was added or found to be there already."""
    new_classes: list[str] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    """Photos that keep the project's own labels until `settle` is told which to take."""
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Store:
    def __init__(
        self,
        project: Project,
        result: ImportResult,
        class_map: ClassMap,
        *,
        ask_again: bool,
        undoable: bool,
    ) -> None:
        self._project = project
        self._result = result
        self._class_map = class_map
        self._ask_again = ask_again
        self._declared: set[str] = set()
        self._undo = Entry(_("Import"))
        self._undo_adding = self._undo if undoable else None

    def add(self, arrivals: list[Arrival]) -> None:
        for labelling in (arrival.labelling for arrival in arrivals if arrival.labelling):
            labelling.pieces = mapped(labelling.pieces, self._class_map)
        for batch in _batches(arrivals):
            if new := [arrival for arrival in batch if not arrival.known]:
                with self._project.edit(self._undo_adding) as edit:
                    self._insert(edit, new)
            if known := [arrival for arrival in batch if arrival.known]:
                self._revisit(known)

    def _insert(self, edit: Edit, arrivals: list[Arrival]) -> None:
        """Another import may have stored some of them since we looked."""
        by_path = {self._project.stored_path(a.facts.path): a for a in arrivals}
        for row in edit.connection.execute(photos.select().where(among(photos.c.path, by_path))):
            by_path.pop(row.path).known = rows.as_photo(row, self._project.folder)
        new = list(by_path.values())
        ids = edit.insert(photos, [self._photo_row(arrival) for arrival in new])
        piece_rows, seen = [], []
        for photo_id, arrival in zip(ids, new, strict=True):
            if labelling := arrival.labelling:
                self._declare(edit, arrival)
                seen.append(seen_row(photo_id, labelling))
                self._count(labelling)
                for piece in labelling.pieces:
                    class_id = edit.class_id(piece.class_name) if piece.class_name else None
                    piece_rows.append(rows.piece_row(piece, class_id) | {"photo_id": photo_id})
        edit.insert(pieces, piece_rows)
        edit.insert(imported_labels, seen)
        self._result.photos += len(ids)
        self._result.first_photo_id = self._result.first_photo_id or next(iter(ids), None)

    def _photo_row(self, arrival: Arrival) -> dict[str, object]:
        labelling = arrival.labelling
        return rows.facts_row(arrival.facts, self._project.folder) | {
            "state": PhotoState.DONE if labelling and labelling.done else PhotoState.NEW,
            "doubtful": bool(labelling and labelling.doubtful),
            "single": arrival.single,
            "split": arrival.split,
        }

    def _revisit(self, arrivals: list[Arrival]) -> None:
        known = [(arrival.known, arrival) for arrival in arrivals if arrival.known]
        self._result.already_there += len(known)
        self._result.first_photo_id = self._result.first_photo_id or known[0][0].id
        with self._project.reading() as connection:
            seen = seen_signatures(connection, [photo.id for photo, _arrival in known])
        for photo, arrival in known:
            offered = arrival.labelling
            if offered and (photo.id, offered.signature) in seen and not self._ask_again:
                arrival.labelling = offered if photo.state == PhotoState.NEW else None
        if news := [(p, a) for p, a in known if a.labelling or self._updates(p, a)]:
            with self._project.edit(self._undo) as edit:
                for photo, arrival in news:
                    self._result.relinked += arrival.facts.path != photo.path
                    if updates := self._updates(photo, arrival):
                        edit.assign(photos, [photo.id], **updates)
                    if arrival.labelling:
                        self._offer(edit, photo, arrival, arrival.labelling)

    def _updates(self, photo: Photo, arrival: Arrival) -> dict[str, object]:
        updates: dict[str, object] = {}
        if arrival.facts.path != photo.path:
            updates["path"] = self._project.stored_path(arrival.facts.path)
            updates["modified_ns"] = arrival.facts.modified_ns
        if arrival.split and not photo.split:
            updates["split"] = arrival.split
        if arrival.single and arrival.labelling and photo.state == PhotoState.NEW:
            updates["single"] = True
        return updates

    def _offer(self, edit: Edit, photo: Photo, arrival: Arrival, theirs: Labelling) -> None:
        """Read inside the transaction, since the user may be labelling this very photo."""
        now = edit.connection.execute(photos.select().where(photos.c.id == photo.id)).first()
        incoming = confirmed_only(theirs.pieces)
        if now is None or not (incoming or theirs.done):
            return
        own = rows.PIECES.where(pieces.c.photo_id == photo.id, pieces.c.confirmed)
        mine = [rows.as_piece(row) for row in edit.connection.execute(own)]
        if not mine and now.state != PhotoState.DONE:
            self._declare(edit, arrival)
            take(edit, photo.id, theirs)
            self._count(theirs)
        elif not (comparison := compare(mine, incoming)).disputes:
            # A colleague who changed no box may still have checked them.
            checked = [(m, t) for m, t in comparison.agreed if m.bulk > t.bulk and t.confirmed_by]
            edit.replace_pieces(
                replace(m, bulk=False, confirmed_by=t.confirmed_by) for m, t in checked
            )
            if theirs.done:
                edit.assign(photos, [photo.id], state=PhotoState.DONE)
            remember(edit, photo.id, theirs)
        else:
            self._result.differences.append(Difference(photo, theirs))

    def _declare(self, edit: Edit, arrival: Arrival) -> None:
        for name in arrival.classes:
            if name not in self._declared and (target := map_class(name, self._class_map)):
                edit.class_id(target)
            self._declared.add(name)

    def _count(self, labelling: Labelling) -> None:
        self._result.pieces += len(labelling.pieces)
        self._result.doubtful += labelling.doubtful


def _batches(arrivals: list[Arrival]) -> Iterator[list[Arrival]]:
    batch: list[Arrival] = []
    size = 0
    for arrival in arrivals:
        own = len(arrival.labelling.pieces) if arrival.labelling else 0
        if batch and size + own > _PIECES_PER_TRANSACTION:
            yield batch
            batch, size = [], 0
        batch.append(arrival)
        size += own
    yield batch

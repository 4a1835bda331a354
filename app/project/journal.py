"""Row changes that record their own inverse, which is all that undo and redo need."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, Literal

import sqlalchemy as sa

from ..core.batches import batches
from ..core.photos import PhotoState
from .schema.base import among
from .schema.labels import classes, photos, pieces

Row = dict[str, Any]

_OWN = pieces.c.photo_id == photos.c.id
_STATES = sa.select(
    photos.c.id,
    photos.c.state,
    photos.c.single,
    sa.exists().where(_OWN).label("any"),
    sa.exists().where(_OWN, pieces.c.class_id.is_(None) | ~pieces.c.confirmed).label("unfinished"),
)


@dataclass(frozen=True)
class Step:
    verb: Literal["insert", "update", "delete"]
    table: sa.Table
    rows: Sequence[Any]
    """Rows, or ids to delete."""


@dataclass
class Change:
    """What a committed edit touched."""

    photo_ids: set[int] = field(default_factory=set)
    """Photos whose own row or whose pieces changed."""
    classes: bool = False
    settings: set[str] = field(default_factory=set)
    labels: bool = False
    """Whether a person's labels changed, as against only what a model suggests."""
    piece_ids: set[int] = field(default_factory=set)
    """Pieces that were added, changed or deleted."""

    def joined(self, others: Sequence["Change"]) -> "Change":
        """Copies nothing if there are no others, since one change may name every photo."""
        if not others:
            return self
        whole = Change()
        for change in (self, *others):
            for name, value in vars(change).items():
                vars(whole)[name] |= value
        return whole


class Journal:
    """Changes classes, photos and pieces inside one transaction."""

    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self.change = Change()
        self.inverse: list[Step] = []
        self._stated: set[int] = set()
        self._thinned: set[int] = set()

    def insert(self, table: sa.Table, rows: Sequence[Row]) -> list[int]:
        """All rows must have the same keys."""
        return [id for batch in batches(rows) for id in self._insert(table, batch)]

    def update(self, table: sa.Table, rows: Iterable[Row]) -> None:
        """Each row holds `id` and the same columns to set. Rows that are gone are passed over."""
        for batch in batches(rows):
            self._update(table, batch)

    def assign(self, table: sa.Table, ids: Iterable[int], **values: Any) -> None:
        self.update(table, ({"id": id, **values} for id in ids))

    def delete(self, table: sa.Table, ids: Iterable[int]) -> None:
        """A photo takes its pieces with it; a class leaves its pieces unclassed."""
        for batch in batches(ids):
            self._delete(table, batch)

    def replay(self, steps: Sequence[Step]) -> None:
        for step in reversed(steps):
            act = self._restore if step.verb == "insert" else getattr(self, step.verb)
            act(step.table, step.rows)
        self._thinned.clear()  # the steps restore each state themselves

    def piece_ids(self, *conditions: sa.ColumnElement[bool]) -> list[int]:
        found = self.connection.execute(sa.select(pieces.c.id).where(*conditions))
        return [id for (id,) in found]

    def settle_states(self) -> None:
        """Keep each touched photo's state true to its pieces."""
        for batch in batches(list(self.change.photo_ids)):
            states = [(row, self._state(row)) for row in self._rows(_STATES, photos.c.id, batch)]
            self.update(photos, [{"id": r["id"], "state": s} for r, s in states if s != r["state"]])

    def _restore(self, table: sa.Table, rows: Sequence[Row]) -> None:
        """An import that is no part of the history may since have taken a path or a class's name.

        The newcomer gives way, which is recorded too, so redo brings it back.
        """
        heirs = {}
        if table is photos:
            taken = self._rows(sa.select(photos.c.id), photos.c.path, [r["path"] for r in rows])
            self.delete(photos, [row["id"] for row in taken])
        elif table is classes:
            ids = {row["name"]: row["id"] for row in rows}
            for row in self._rows(classes.select(), classes.c.name, ids):
                heirs[ids[row["name"]]] = self.piece_ids(pieces.c.class_id == row["id"])
                self.delete(classes, [row["id"]])
        self.insert(table, rows)
        for class_id, piece_ids in heirs.items():
            self.assign(pieces, piece_ids, class_id=class_id)

    def _insert(self, table: sa.Table, rows: Sequence[Row]) -> Sequence[int]:
        ids: Sequence[int]
        if "id" in rows[0]:
            ids = [row["id"] for row in rows]
        else:
            # Numbered here, since SQLite returns ids in order only when given one row at a time.
            last = self.connection.exec_driver_sql(
                "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = ?", (table.name,)
            ).scalar_one()
            ids = range(last + 1, last + 1 + len(rows))
            rows = [{**row, "id": id} for id, row in zip(ids, rows, strict=True)]
        names, marks = ", ".join(rows[0]), ", ".join("?" * len(rows[0]))
        self._for_each(f"INSERT INTO {table.name} ({names}) VALUES ({marks})", [*rows[0]], rows)
        self._record(Step("delete", table, ids), rows)
        if table is photos:
            self._stated.update(ids)
        return ids

    def _update(self, table: sa.Table, rows: Sequence[Row]) -> None:
        names = {*rows[0], "photo_id"} if table is pieces else set(rows[0])
        wanted = {row["id"]: row for row in rows}
        present = self._rows(sa.select(*(table.c[n] for n in names)), table.c.id, wanted)
        before = [old for old in present if old != old | wanted[old["id"]]]
        if table is photos and "state" in names:
            self._stated.update(wanted)
        if before:
            changing = sorted(names - {"id", "photo_id"})
            statement = f"UPDATE {table.name} SET {' = ?, '.join(changing)} = ? WHERE id = ?"
            self._for_each(statement, [*changing, "id"], [wanted[old["id"]] for old in before])
            self._record(Step("update", table, before), before)

    def _delete(self, table: sa.Table, ids: Collection[int]) -> None:
        if table is photos:
            self.delete(pieces, self.piece_ids(among(pieces.c.photo_id, ids)))
        elif table is classes:
            self.assign(pieces, self.piece_ids(among(pieces.c.class_id, ids)), class_id=None)
        if before := self._rows(table.select(), table.c.id, ids):
            self.connection.execute(table.delete().where(among(table.c.id, ids)))
            self._record(Step("insert", table, before), before)
            if table is pieces:
                self._thinned.update(row["photo_id"] for row in before)

    def _state(self, photo: Row) -> PhotoState:
        was_done = photo["state"] == PhotoState.DONE
        if photo["any"]:
            done = (was_done or photo["single"]) and not photo["unfinished"]
            return PhotoState.DONE if done else PhotoState.IN_PROGRESS
        # Clearing a photo is starting again, not a statement that the tray is empty.
        cleared = photo["id"] in self._thinned and photo["id"] not in self._stated
        return PhotoState.DONE if was_done and not cleared else PhotoState.NEW

    def _for_each(self, statement: str, names: list[str], rows: Sequence[Row]) -> None:
        """Straight to SQLite, since SQLAlchemy spends as long on a row as SQLite does."""
        self.connection.exec_driver_sql(statement, list(map(itemgetter(*names), rows)))

    def _rows(self, query: Any, key: sa.Column[Any], ids: Collection[Any]) -> list[Row]:
        with self.connection.execute(query.where(among(key, ids))) as result:
            names, found = list(result.keys()), result.cursor.fetchall()
        return [dict(zip(names, row, strict=True)) for row in found]

    def _record(self, inverse: Step, rows: Sequence[Row]) -> None:
        self.inverse.append(inverse)
        self.change.labels = True
        if inverse.table is classes:
            self.change.classes = True
        else:
            key = "id" if inverse.table is photos else "photo_id"
            self.change.photo_ids.update(row[key] for row in rows)
        if inverse.table is pieces:
            self.change.piece_ids.update(row["id"] for row in rows)

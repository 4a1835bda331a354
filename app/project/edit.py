"""One transaction on a project's labels, in terms of photos, pieces and class names."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import sqlalchemy as sa

from ..core.classes import next_colour
from ..core.errors import TrayLabError
from ..core.i18n import _
from ..core.photos import PhotoFacts, PhotoState, Split
from ..core.pieces import MAX_PIECES_PER_PHOTO, Piece
from .journal import Journal
from .rows import facts_row, piece_row
from .schema.labels import classes, photos, pieces

MAX_CLASSES = 1000


class Edit(Journal):
    def __init__(self, connection: sa.Connection, folder: Path) -> None:
        super().__init__(connection)
        self._folder = folder

    @cached_property
    def class_ids(self) -> dict[str, int]:
        rows = self.connection.execute(sa.select(classes.c.name, classes.c.id))
        return {row.name: row.id for row in rows}

    def class_id(self, name: str) -> int:
        """The class of that name, which is added at the end of the list if it is new."""
        if name not in self.class_ids and (name := tidy_name(name)) not in self.class_ids:
            if len(self.class_ids) >= MAX_CLASSES:
                reason = _("A project holds at most {limit} classes.")
                raise TrayLabError(reason.format(limit=MAX_CLASSES))
            colours = self.connection.scalars(sa.select(classes.c.colour)).all()
            row = {"name": name, "colour": next_colour(colours), "position": len(colours)}
            (self.class_ids[name],) = self.insert(classes, [row])
        return self.class_ids[name]

    def add_photos(
        self,
        facts: Sequence[PhotoFacts],
        *,
        done: bool = False,
        single: bool = False,
        split: Split | None = None,
        doubtful: bool = False,
    ) -> list[int]:
        """`done` holds only for photos whose pieces all turn out confirmed and classed."""
        state = PhotoState.DONE if done else PhotoState.NEW
        shared = {"state": state, "single": single, "split": split, "doubtful": doubtful}
        return self.insert(photos, [facts_row(one, self._folder) | shared for one in facts])

    def add_pieces(self, photo_id: int, new: Sequence[Piece]) -> list[int]:
        held = sa.select(sa.func.count()).where(pieces.c.photo_id == photo_id).scalar_subquery()
        there = self.connection.scalar(sa.select(held).where(photos.c.id == photo_id))
        if there is None:
            raise TrayLabError(_("The photo is no longer in the project."))
        if there + len(new) > MAX_PIECES_PER_PHOTO:
            reason = _("A photo holds at most {limit} pieces.")
            raise TrayLabError(reason.format(limit=MAX_PIECES_PER_PHOTO))
        return self.insert(pieces, [self._row(piece) | {"photo_id": photo_id} for piece in new])

    def replace_pieces(self, changed: Iterable[Piece]) -> None:
        """Store each piece over the one with its id."""
        self.update(pieces, [self._row(piece) | {"id": piece.id} for piece in changed])

    def suggest(self, suggested: Sequence[Piece]) -> None:
        """Store class and score on those of the pieces that nobody has confirmed meanwhile.

        A class that the project lacks is not added. Suggestions are not part of undo.
        """
        statement = pieces.update().where(
            pieces.c.id == sa.bindparam("piece_id"), ~pieces.c.confirmed
        )
        rows = [
            {"piece_id": p.id, "class_id": self.class_ids[p.class_name], "score": p.score}
            for p in suggested
            if p.class_name in self.class_ids
        ]
        if rows:
            self.connection.execute(statement, rows)
            self.change.photo_ids.update(piece.photo_id for piece in suggested)
            self.change.piece_ids.update(piece.id for piece in suggested)

    def _row(self, piece: Piece) -> dict[str, object]:
        name = piece.class_name
        return piece_row(piece, None if name is None else self.class_id(name))


def tidy_name(name: str) -> str:
    """One spelling for names that look the same, on one line."""
    visible = "".join(c for c in name if c.isspace() or unicodedata.category(c) not in ("Cc", "Cs"))
    if tidied := " ".join(unicodedata.normalize("NFC", visible).split()):
        return tidied
    raise TrayLabError(_("A class needs a name."))

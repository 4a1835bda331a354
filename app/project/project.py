"""A project: a folder that holds `project.sqlite`."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa

from ..core.batches import batches
from ..core.classes import PieceClass
from ..core.errors import TrayLabError
from ..core.i18n import _
from ..core.photos import Photo
from ..core.pieces import Piece
from ..sources.folder import PROJECT_FILE, is_project
from . import rows
from .database import Database, create_tables
from .edit import Edit, tidy_name
from .history import Entry, History
from .journal import Change
from .schema import REVISION, labels
from .schema.base import among
from .templates import template_classes


class Project:
    """Safe to use from several threads, and beside other processes on the same folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.history = History()
        self.listeners: list[Callable[[Change], None]] = []
        """Told of each commit, on the thread that made it."""
        self._database = Database(folder / PROJECT_FILE)
        self._editing = threading.Lock()
        self.reading = self._database.reading
        self.writing = self._database.writing
        self.rows = self._database.rows
        self.pages = self._database.pages

    @classmethod
    def create(
        cls,
        folder: str | os.PathLike[str],
        template: str | None = None,
        classes: Iterable[str] = (),
    ) -> Self:
        project = cls(Path(folder).resolve())
        names = [
            tidy_name(n) for n in (*(template_classes(template) if template else ()), *classes)
        ]
        project.folder.mkdir(parents=True, exist_ok=True)
        with project.edit() as edit:
            if sa.inspect(edit.connection).get_table_names():
                raise _AlreadyThere(_("There is a project here already."), project.folder)
            create_tables(edit.connection)
            for name in names:
                edit.class_id(name)
            if template:
                edit.connection.execute(labels.settings.insert().values(("template", template)))
        return project

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> Self:
        path = Path(folder).resolve()
        project = cls(path.parent if path.name == PROJECT_FILE else path)
        revision = project._database.revision() if is_project(project.folder) else None
        if revision is None:
            project.close()
            reason = _("This is not a TrayLab project. Choose a folder that holds {file}.")
            raise TrayLabError(reason.format(file=PROJECT_FILE), path)
        if revision != REVISION:
            from .migrations import upgrade

            upgrade(project._database, revision)
        return project

    @classmethod
    def open_or_create(cls, folder: Path) -> Self:
        """Also finishes a project whose creation was cut short."""
        try:
            return cls.open(folder) if folder.is_file() else cls.create(folder)
        except _AlreadyThere:
            return cls.open(folder)

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def name(self) -> str:
        return self.folder.name

    def stored_path(self, path: Path) -> str:
        return rows.stored_path(path, self.folder)

    def resolve(self, stored: str) -> Path:
        return self.folder / stored

    def classes(self) -> list[PieceClass]:
        query = labels.classes.select().order_by(labels.classes.c.position, labels.classes.c.id)
        with self.reading() as connection:
            found = connection.execute(query).all()
        return [PieceClass(r.id, r.name, r.colour, position) for position, r in enumerate(found)]

    def photos(self, ids: Iterable[int] | None = None) -> list[Photo]:
        """All photos, or those with the given ids, in the order they came in."""
        if ids is None:
            pages = self.pages(labels.photos.select(), labels.photos.c.id)
        else:
            chosen = (among(labels.photos.c.id, some) for some in batches(sorted(set(ids))))
            query = labels.photos.select().order_by(labels.photos.c.id)
            pages = (self.rows(query.where(condition)) for condition in chosen)
        return [rows.as_photo(row, self.folder) for page in pages for row in page]

    def photo(self, photo_id: int) -> Photo | None:
        return next(iter(self.photos([photo_id])), None)

    def pieces(self, photo_id: int) -> list[Piece]:
        return self.pieces_where(labels.pieces.c.photo_id == photo_id)

    def pieces_by_id(self, ids: Iterable[int]) -> list[Piece]:
        return self.pieces_where(among(labels.pieces.c.id, ids))

    def pieces_where(self, *conditions: sa.ColumnElement[bool]) -> list[Piece]:
        query = rows.PIECES.where(*conditions).order_by(labels.pieces.c.id)
        return [rows.as_piece(row) for row in self.rows(query)]

    def setting(self, key: str, default: Any = None) -> Any:
        query = sa.select(labels.settings.c.value).where(labels.settings.c.key == key)
        with self.reading() as connection:
            value = connection.scalar(query)
        return default if value is None else value

    def set_setting(self, key: str, value: Any) -> None:
        """`value` is anything JSON can hold."""
        statement = labels.settings.insert().prefix_with("OR REPLACE").values(key=key, value=value)
        with self.writing() as connection:
            connection.execute(statement)
        self.announce(Change(settings={key}))

    @contextmanager
    def edit(self, title: str | Entry | None = None) -> Iterator[Edit]:
        """One committed transaction. With a title it can be undone.

        Transactions that are given the same `Entry` are one undo step.
        """
        with self._editing:
            with self._transaction() as edit:
                yield edit
            if title and edit.inverse:
                self.history.add(Entry(title) if isinstance(title, str) else title, edit.inverse)
        self.announce(edit.change)

    def undo(self) -> Change:
        return self._travel(self.history.done, self.history.undone)

    def redo(self) -> Change:
        return self._travel(self.history.undone, self.history.done)

    def announce(self, change: Change) -> None:
        if change != Change():
            for listener in self.listeners:
                listener(change)

    def _travel(self, source: deque[Entry], target: deque[Entry]) -> Change:
        with self._editing:
            if not source:
                return Change()
            try:
                with self._transaction() as edit:
                    edit.replay(source[-1].steps)
            except sa.exc.IntegrityError:
                reason = _("“{title}” can't be reversed: a later import took its place.")
                raise TrayLabError(reason.format(title=source.pop().title)) from None
            target.append(Entry(source.pop().title, edit.inverse))
        self.announce(edit.change)
        return edit.change

    @contextmanager
    def _transaction(self) -> Iterator[Edit]:
        with self.writing() as connection:
            edit = Edit(connection, self.folder)
            yield edit
            edit.settle_states()


class _AlreadyThere(TrayLabError):
    pass

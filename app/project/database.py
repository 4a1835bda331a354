"""The SQLite file: connections, transactions and the version of its schema."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa

from ..core.errors import TrayLabError
from ..core.i18n import _
from .schema import REVISION, metadata

WAIT_FOR_OTHER_WRITER_S = 30
_PAGE_ROWS = 3000

# SQLite would store a NumPy number as its bytes.
for _kind in {*np.sctypeDict.values()}:
    if issubclass(_kind, np.number | np.bool_):
        sqlite3.register_adapter(_kind, _kind.item)

_version = sa.Table(
    "alembic_version", sa.MetaData(), sa.Column("version_num", sa.String(32), primary_key=True)
)


class Database:
    def __init__(self, file: Path) -> None:
        self.file = file
        # Threads queue here; SQLite's own wait polls, and would let an import starve the window.
        self._writer = threading.Lock()
        self._engine = sa.create_engine(
            "sqlite://", creator=self._connect, poolclass=sa.QueuePool, max_overflow=-1
        )

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.file, WAIT_FOR_OTHER_WRITER_S, isolation_level=None, check_same_thread=False
        )
        # The default rollback journal stays: WAL does not work on network shares.
        connection.execute("PRAGMA synchronous=EXTRA")
        connection.execute("PRAGMA foreign_keys=ON")
        # Or a bulk edit would lock readers out from its first few megabytes until its commit.
        connection.execute("PRAGMA cache_spill=OFF")
        return connection

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """Keep it short: no write can commit while a statement is being read."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except sa.exc.DatabaseError as error:
            reason = _explain(getattr(error.orig, "sqlite_errorcode", 0) & 0xFF)
            if reason is None:
                raise
            raise TrayLabError(reason, self.file) from error

    def rows(self, query: sa.Executable) -> list[Any]:
        """SQLite's own tuples, which come twice as fast as converted rows. A flag is 0 or 1."""
        with self.reading() as connection, connection.execute(query) as result:
            return result.cursor.fetchall()  # type: ignore[return-value]

    def pages(self, query: sa.Select[Any], key: sa.Column[int]) -> Iterator[list[Any]]:
        """`rows` in order of `key`, the first column, in reads too short to hold up an edit."""
        last = 0
        while page := self.rows(query.where(key > last).order_by(key).limit(_PAGE_ROWS)):
            yield page
            if len(page) < _PAGE_ROWS:
                return
            last = page[-1][0]

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """One transaction: all of it is on the disk when the block ends, or none of it is."""
        with self._writer, self.reading() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def revision(self) -> str | None:
        with self.reading() as connection:
            if not sa.inspect(connection).has_table(_version.name):
                return None
            return connection.scalar(sa.select(_version.c.version_num))


def create_tables(connection: sa.Connection) -> None:
    """What the migrations would make, without the time that importing Alembic takes."""
    metadata.create_all(connection)
    _version.create(connection)
    connection.execute(_version.insert().values(version_num=REVISION))


def _explain(code: int) -> str | None:
    locked = _("The project can't be written to. Copy its folder to a place where you may write.")
    damaged = _("This is not a TrayLab database, or it is damaged. Restore it from a backup.")
    return {
        sqlite3.SQLITE_FULL: _("The disk is full, so nothing was changed. Free some space."),
        sqlite3.SQLITE_IOERR: _("The disk failed or is full, so nothing was changed."),
        sqlite3.SQLITE_BUSY: _("Another program is holding the project. Try again shortly."),
        sqlite3.SQLITE_READONLY: locked,
        sqlite3.SQLITE_PERM: locked,
        sqlite3.SQLITE_CANTOPEN: locked,
        sqlite3.SQLITE_NOTADB: damaged,
        sqlite3.SQLITE_CORRUPT: damaged,
    }.get(code)

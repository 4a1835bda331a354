"""What all tables share."""

import json
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

# Alembic can only alter a SQLite constraint that has a name.
metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def table(name: str, *parts: sa.schema.SchemaItem) -> sa.Table:
    """A table whose ids are never reused, which undo relies on."""
    key = sa.Column("id", sa.Integer, primary_key=True)
    return sa.Table(name, metadata, key, *parts, sqlite_autoincrement=True)


def among(column: sa.ColumnElement[Any], values: Iterable[int | str]) -> sa.ColumnElement[bool]:
    """`column IN values`, for more values than SQLite takes as parameters."""
    listed = sa.func.json_each(json.dumps(list(values), default=int)).table_valued("value")
    return column.in_(sa.select(listed.c.value))

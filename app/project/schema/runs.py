"""Tables for training runs."""

import sqlalchemy as sa

from .base import table

runs = table(
    "runs",
    sa.Column("created_at", sa.Float, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("settings", sa.JSON, nullable=False),
    sa.Column("seconds", sa.Float, nullable=False, server_default="0"),
    sa.Column("curve", sa.JSON, nullable=False, server_default="[]"),
    sa.Column("facts", sa.JSON, nullable=False, server_default="{}"),
    sa.Column("notices", sa.JSON, nullable=False, server_default="[]"),
    # Relative to the project's folder.
    sa.Column("model", sa.Text),
    sa.Column("scores", sa.JSON),
)

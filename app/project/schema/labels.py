"""Tables for classes, photos, pieces and settings."""

import sqlalchemy as sa

from .base import metadata, table


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())


classes = table(
    "classes",
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("colour", sa.Text, nullable=False),
    sa.Column("position", sa.Integer, nullable=False),
)

photos = table(
    "photos",
    # Relative, with forward slashes, for a photo inside the project's folder.
    sa.Column("path", sa.Text, nullable=False, unique=True),
    sa.Column("width", sa.Integer, nullable=False),
    sa.Column("height", sa.Integer, nullable=False),
    sa.Column("orientation", sa.Integer, nullable=False),
    sa.Column("digest", sa.Text, nullable=False, index=True),
    sa.Column("file_size", sa.Integer, nullable=False),
    sa.Column("modified_ns", sa.Integer, nullable=False),
    sa.Column("taken_at", sa.Float),
    sa.Column("state", sa.Text, nullable=False, index=True),
    _flag("single"),
    sa.Column("split", sa.Text),
    _flag("doubtful"),
    _flag("aside"),
    sa.Column("fingerprint", sa.LargeBinary, nullable=False),
)

pieces = table(
    "pieces",
    sa.Column("photo_id", sa.ForeignKey("photos.id"), nullable=False),
    *(sa.Column(edge, sa.Float, nullable=False) for edge in ("x0", "y0", "x1", "y1")),
    sa.Column("class_id", sa.ForeignKey("classes.id")),
    sa.Column("score", sa.Float),
    _flag("confirmed"),
    _flag("bulk"),
    _flag("difficult"),
    sa.Column("confirmed_by", sa.Text),
    # Little-endian float32 x, y pairs.
    sa.Column("outline", sa.LargeBinary),
    sa.Index(None, "photo_id", "class_id", "confirmed"),
    sa.Index(None, "class_id", "confirmed"),
)

settings = sa.Table(
    "settings",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)

"""Tables for lots and their reports."""

import sqlalchemy as sa

from .base import metadata, table

TEXT_DETAILS = ("name", "supplier", "origin", "product", "operator", "notes")

lots = table(
    "lots",
    *(sa.Column(detail, sa.Text, nullable=False) for detail in TEXT_DETAILS),
    sa.Column("mass_g", sa.Float),
    sa.Column("received_at", sa.Float, nullable=False),
    # Null while the lot waits in the queue.
    sa.Column("graded_at", sa.Float, index=True),
    # The model's identity and the rules as they were, so that later changes leave the lot alone.
    sa.Column("model", sa.JSON),
    sa.Column("rules", sa.JSON),
    # The latest result in brief, for lists and trends.
    sa.Column("summary", sa.JSON),
)

trays = table(
    "trays",
    sa.Column("lot_id", sa.ForeignKey("lots.id", ondelete="CASCADE"), nullable=False),
    sa.Column("digest", sa.Text, nullable=False, index=True),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("path", sa.Text, nullable=False),
    sa.Column("width", sa.Integer, nullable=False),
    sa.Column("height", sa.Integer, nullable=False),
    sa.Column("mass_g", sa.Float),
    sa.Column("scale", sa.JSON),
    sa.Column("flaws", sa.JSON, nullable=False),
    sa.Column("accepted", sa.Boolean, nullable=False),
    sa.Column("removed", sa.Integer, nullable=False),
    sa.Column("seen_in", sa.Text),
    sa.UniqueConstraint("lot_id", "digest"),
)

tray_pieces = sa.Table(
    "tray_pieces",
    metadata,
    sa.Column("tray_id", sa.ForeignKey("trays.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    *(sa.Column(edge, sa.Float, nullable=False) for edge in ("x0", "y0", "x1", "y1")),
    # Little-endian float32: x, y pairs; a value a class; length, width, area; L*, a*, b*.
    *(
        sa.Column(name, sa.LargeBinary, nullable=False)
        for name in ("outline", "probabilities", "size", "colour")
    ),
    sa.Column("unknown", sa.Boolean, nullable=False),
    # A position among the model's classes; the one after the last is foreign matter.
    sa.Column("checked", sa.Integer),
    sa.Column("added", sa.Boolean, nullable=False),
)

reports = table(
    "reports",
    sa.Column("lot_id", sa.ForeignKey("lots.id"), nullable=False, index=True),
    sa.Column("number", sa.Text, nullable=False, unique=True),
    sa.Column("issued_at", sa.Float, nullable=False),
    sa.Column("amends", sa.Text),
    sa.Column("reason", sa.Text, nullable=False),
    # Tells whether the lot has changed since.
    sa.Column("signature", sa.Text, nullable=False),
)

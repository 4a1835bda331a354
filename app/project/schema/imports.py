"""What was imported before, so that opening a folder again after editing asks nothing."""

import sqlalchemy as sa

from .base import table

# No foreign key: ids are never reused, and the rows must outlast a removal that is undone.
imported_labels = table(
    "imported_labels",
    sa.Column("photo_id", sa.Integer, nullable=False, index=True),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("signature", sa.Text, nullable=False),
)

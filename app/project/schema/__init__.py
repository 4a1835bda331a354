"""The tables. Any change here needs a migration, and a new `REVISION`."""

from . import imports, labels, lots, runs
from .base import metadata

REVISION = "0001"

__all__ = ["REVISION", "imports", "labels", "lots", "metadata", "runs"]

"""The tables. Any change here needs a migration, and a new `REVISION`."""

from . import labels, lots, runs
from .base import metadata

REVISION = "0001"

__all__ = ["REVISION", "labels", "lots", "metadata", "runs"]

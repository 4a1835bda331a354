"""Taking much a little at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batches(values: Iterable[T], size: int = 2000) -> Iterator[list[T]]:
    """So that no one call holds the database or the interpreter for long."""
    waiting = iter(values)
    while batch := list(islice(waiting, size)):
        yield batch

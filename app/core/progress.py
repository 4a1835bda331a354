"""How a long job reports progress and gets cancelled."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[float, float], None]
"""Called with (done, total). It raises `Cancelled` once the user has cancelled the job."""


class Cancelled(Exception):
    pass


def silent(done: float, total: float) -> None:
    """The progress of a job that nobody watches."""


def track(items: Collection[T], progress: Progress) -> Iterator[T]:
    for done, item in enumerate(items):
        progress(done, len(items))
        yield item
    progress(len(items), len(items))


def part(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a step that fills the share from `start` to `end` of its job."""
    return lambda done, total: progress(start + (end - start) * done / (total or 1), 1)

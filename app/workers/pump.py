"""A worker for requests that come faster than they can be met."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from .jobs import Jobs

T = TypeVar("T")


class Pump:
    """Finishes and shows the work in hand, then turns to the newest request and drops the rest.

    `Latest` would show nothing for as long as requests outran it, as sliders and cameras do.
    """

    def __init__(self, jobs: Jobs) -> None:
        self._worker = jobs.latest()
        self._failed = jobs.failed.emit
        self._next: tuple[Callable[[], Any], Callable[[Any], object]] | None = None

    def submit(self, work: Callable[[], T], on_done: Callable[[T], object]) -> None:
        self._next = work, on_done
        if not self._worker.busy:
            self._advance()

    def discard(self) -> None:
        self._next = None
        self._worker.discard()

    def _advance(self) -> None:
        if self._next:
            (work, on_done), self._next = self._next, None
            self._worker.submit(
                work, partial(self._done, on_done), partial(self._done, self._failed)
            )

    def _done(self, deliver: Callable[[Any], object], outcome: object) -> None:
        self._advance()
        deliver(outcome)

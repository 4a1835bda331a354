"""Plain functions on threads, with their progress and results brought to the window's thread."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from ..core.errors import TrayLabError
from ..core.progress import Cancelled, Progress

T = TypeVar("T")


class Relay(QObject):
    """Runs callables on the thread that made it, until it is closed."""

    _posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._open = True
        self._posted.connect(self._run, Qt.ConnectionType.QueuedConnection)

    def post(self, call: Callable[[], object]) -> None:
        if self._open:
            self._posted.emit(call)

    def close(self) -> None:
        self._open = False

    def _run(self, call: Callable[[], object]) -> None:
        if self._open:
            call()


class Job:
    def __init__(self, title: str) -> None:
        self.title = title
        self.fraction: float | None = None
        self.cancelled = False
        self.running = True
        self._started = time.monotonic()

    def cancel(self) -> None:
        self.cancelled = True

    def report(self, done: float, total: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.fraction = min(done / total, 1.0) if total else None

    @property
    def age(self) -> float:
        return time.monotonic() - self._started

    @property
    def seconds_left(self) -> float | None:
        fraction = self.fraction
        return self.age * (1 - fraction) / fraction if fraction and self.age > 2 else None


class Latest:
    """One thread that answers only the newest request, so late answers are never shown."""

    def __init__(self, relay: Relay, on_error: Callable[[Exception], object]) -> None:
        self._relay = relay
        self._on_error = on_error
        self._lock = threading.Lock()
        self._waiting: Callable[[], None] | None = None
        self._thread: threading.Thread | None = None
        self._asked = self._answered = 0
        self._closed = False

    @property
    def busy(self) -> bool:
        return self._asked != self._answered

    def submit(
        self,
        work: Callable[[], T],
        on_done: Callable[[T], object],
        on_error: Callable[[Exception], object] | None = None,
    ) -> None:
        if self._closed:
            return
        self._asked += 1
        number = self._asked

        def deliver(outcome: Callable[[], object]) -> None:
            if number == self._asked:
                self._answered = number
                outcome()

        def run() -> None:
            self._relay.post(partial(deliver, _attempt(work, on_done, on_error or self._on_error)))

        with self._lock:
            self._waiting = run
            if self._thread is None:
                self._thread = threading.Thread(target=self._drain, name="latest")
                self._thread.start()

    def discard(self) -> None:
        with self._lock:
            self._waiting = None
        self._answered = self._asked = self._asked + 1

    def close(self) -> None:
        """Wait for the work under way, and take no more."""
        self._closed = True
        self.discard()
        if thread := self._thread:
            thread.join()

    def _drain(self) -> None:
        while True:
            with self._lock:
                run, self._waiting = self._waiting, None
                if run is None:
                    self._thread = None
                    return
            run()


class Jobs(QObject):
    """The jobs that the status bar lists, and the quiet background workers."""

    changed = Signal()
    failed = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.relay = Relay()
        self._threads: dict[Job, threading.Thread] = {}
        self._workers: list[Latest] = []

    @property
    def running(self) -> list[Job]:
        return list(self._threads)

    @property
    def busy(self) -> bool:
        return bool(self._threads) or any(worker.busy for worker in self._workers)

    def start(
        self,
        title: str,
        work: Callable[[Progress], T],
        on_done: Callable[[T], object] = lambda result: None,
        *,
        on_error: Callable[[Exception], object] | None = None,
        on_end: Callable[[], object] = lambda: None,
    ) -> Job:
        """Run `work(progress)`. `on_end` follows however it ends, cancelling included."""
        job = Job(title)

        def finish(outcome: Callable[[], object]) -> None:
            job.running = False
            if self._threads.pop(job, None):
                self.changed.emit()
                on_end()
                outcome()

        def run() -> None:
            outcome = _attempt(lambda: work(job.report), on_done, on_error or self.failed.emit)
            self.relay.post(partial(finish, outcome))

        self._threads[job] = threading.Thread(target=run, name=title)
        self._threads[job].start()
        self.changed.emit()
        return job

    def latest(self) -> Latest:
        """A worker that lasts until the project closes. Make it once, not for each request."""
        self._workers.append(Latest(self.relay, self.failed.emit))
        return self._workers[-1]

    def cancel_all(self) -> None:
        for job in self._threads:
            job.cancel()

    def stop_all(self) -> None:
        """Cancel everything and wait. No callback of the stopped work runs afterwards."""
        self.cancel_all()
        threads, self._threads = self._threads, {}
        workers, self._workers = self._workers, []
        for worker in workers:
            worker.close()
        for thread in threads.values():
            thread.join()
        self.changed.emit()


def log_unexpected(error: BaseException) -> None:
    """Once, though both the job that met the error and the banner that shows it call this."""
    if not isinstance(error, TrayLabError | OSError) and not hasattr(error, "logged"):
        vars(error)["logged"] = True
        logging.getLogger("traylab").error("Unexpected error", exc_info=error)


def _attempt(
    work: Callable[[], T], on_done: Callable[[T], Any], on_error: Callable[[Exception], Any]
) -> Callable[[], object]:
    try:
        return partial(on_done, work())
    except Cancelled:
        return lambda: None
    except Exception as error:
        log_unexpected(error)
        return partial(on_error, error)

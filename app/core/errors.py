"""Failures that a user can understand and act on."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


class TrayLabError(Exception):
    """`reason` gives the cause and the remedy in plain words; it is shown without a traceback."""

    def __init__(self, reason: str, file: Path | None = None) -> None:
        super().__init__(reason, file)
        self.reason = reason
        self.file = file

    def __str__(self) -> str:
        return f"{self.file}: {self.reason}" if self.file else self.reason


@dataclass(frozen=True)
class Problem:
    """Something that a job skipped while the rest of it went on."""

    file: Path
    reason: str

    def __str__(self) -> str:
        return f"{self.file}: {self.reason}"


def as_error(error: TrayLabError | OSError) -> TrayLabError:
    if isinstance(error, TrayLabError):
        return error
    file = Path(error.filename) if isinstance(error.filename, str | Path) else None
    return TrayLabError(error.strerror or str(error), file)


@contextmanager
def noting(problems: list[Problem], file: Path) -> Iterator[None]:
    """Turn a failure on one file into a problem, so that the job goes on."""
    try:
        yield
    except (TrayLabError, OSError) as failure:
        error = as_error(failure)
        problems.append(Problem(error.file or file, error.reason))

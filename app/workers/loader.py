"""Importing a part of the window without stalling it, and without making Qt classes on a worker.

Under Python 3.11, PySide lists its classes in a table that the event loop reads with no lock. A
class that another thread defines, or merely first imports, can therefore crash the window.
"""

import ast
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from importlib.util import find_spec, resolve_name
from pathlib import Path

from .jobs import Latest

_WITH_QT = ("traylab.views", "traylab.workers")
_SLICE_SECONDS = 0.01


def load_then(worker: Latest, modules: Sequence[str], then: Callable[[], object]) -> None:
    """`worker` imports all that is free of Qt. The window's thread does the rest, in slices."""

    def prepare() -> list[str]:
        left: list[str] = []
        for name in modules:
            _prepare(name, left)
        return left

    def import_some(left: list[str]) -> None:
        if not left:
            then()
            return
        deadline = time.monotonic() + _SLICE_SECONDS
        while left and time.monotonic() < deadline:
            import_module(left.pop(0))
        worker.submit(lambda: left, import_some)

    if all(name in sys.modules for name in modules):
        worker.discard()
        then()
    else:
        worker.submit(prepare, import_some)


def _prepare(name: str, left: list[str]) -> None:
    """Adds each module that uses Qt to `left`, after those that it needs."""
    if name in sys.modules or name in left or name.startswith("PySide6"):
        return
    if not name.startswith(_WITH_QT):
        import_module(name)
        return
    for needed in _imports_of(name):
        _prepare(needed, left)
    left.append(name)


def _imports_of(name: str) -> Iterator[str]:
    spec = find_spec(name)
    assert spec and spec.origin, name
    for statement in ast.parse(Path(spec.origin).read_bytes()).body:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            source = resolve_name("." * statement.level + (statement.module or ""), spec.parent)
            yield source
            if statement.level and _is_package(source):
                parts = (f"{source}.{alias.name}" for alias in statement.names)
                yield from filter(find_spec, parts)


def _is_package(name: str) -> bool:
    spec = find_spec(name)
    return bool(spec and spec.submodule_search_locations)

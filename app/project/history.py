"""Undo and redo. The history moves only after a commit, so it always agrees with the disk."""

from collections import deque
from dataclasses import dataclass, field

from .journal import Step

UNDO_DEPTH = 10_000


@dataclass(frozen=True, eq=False)
class Entry:
    title: str
    steps: list[Step] = field(default_factory=list)


@dataclass
class History:
    done: deque[Entry] = field(default_factory=lambda: deque(maxlen=UNDO_DEPTH))
    undone: deque[Entry] = field(default_factory=deque)

    @property
    def undo_title(self) -> str | None:
        return self.done[-1].title if self.done else None

    def add(self, entry: Entry, steps: list[Step]) -> None:
        """A long job adds to its one entry, which keeps its place among edits made meanwhile."""
        if not (entry.steps and entry in reversed(self.done)):
            entry.steps.clear()
            self.done.append(entry)
            self.undone.clear()
        entry.steps.extend(steps)

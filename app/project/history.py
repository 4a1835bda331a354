"""Undo and redo. The history moves only after a commit, so it always agrees with the disk."""

from collections import deque
from dataclasses import dataclass, field

from .journal import Step

UNDO_DEPTH = 10_000


@dataclass(frozen=True)
class Entry:
    title: str
    steps: list[Step]


@dataclass
class History:
    done: deque[Entry] = field(default_factory=lambda: deque(maxlen=UNDO_DEPTH))
    undone: deque[Entry] = field(default_factory=deque)

    @property
    def undo_title(self) -> str | None:
        return self.done[-1].title if self.done else None

    def add(self, entry: Entry, *, join: bool) -> None:
        if join and self.undo_title == entry.title and not self.undone:
            self.done[-1].steps.extend(entry.steps)
        else:
            self.done.append(entry)
        self.undone.clear()

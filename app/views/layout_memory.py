"""Remembering where the user dragged each splitter, with no help from the workspaces."""

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from ..core.user import preference, set_preference
from .workbench import Workbench

_PREFERENCE = "splitters"
_SAVE_AFTER_MS = 500
_WATCHED = "layout_watched"


class LayoutMemory(QObject):
    """Parts that are made late all appear as pages of a stack or of tabs, so those are followed."""

    def __init__(self, bench: Workbench, root: QWidget) -> None:
        super().__init__(root)
        self._bench, self._root = bench, root
        self._moved: dict[str, list[int]] = preference(_PREFERENCE, {})
        self._usual: dict[QSplitter, list[int]] = {}
        self._saving = QTimer(self, singleShot=True, interval=_SAVE_AFTER_MS)
        self._saving.timeout.connect(self._save)
        self._looking = QTimer(self, singleShot=True, interval=0)
        self._looking.timeout.connect(self._look)
        self._looking.start()

    def reset(self) -> None:
        for splitter in self._root.findChildren(QSplitter):
            if splitter in self._usual:
                splitter.setSizes(self._usual.pop(splitter))
        self._moved = {}
        self._save()

    def flush(self) -> None:
        if self._saving.isActive():
            self._save()

    def eventFilter(self, splitter: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.ChildPolished):
            self._looking.start()
        return False

    def _look(self) -> None:
        for stack in self._root.findChildren(QStackedWidget):
            if _is_new(stack):
                stack.currentChanged.connect(self._look_soon)
        for splitter in self._root.findChildren(QSplitter):
            if _is_new(splitter):
                splitter.setChildrenCollapsible(False)  # a panel dragged shut would seem lost
                splitter.installEventFilter(self)
                splitter.splitterMoved.connect(self._note)
            # Sizes mean something only once it is laid out with all its parts.
            if splitter.isVisible() and len(self._usual.get(splitter, ())) != splitter.count():
                self._usual[splitter] = splitter.sizes()
                if len(sizes := self._moved.get(_name(splitter), [])) == splitter.count():
                    _restore(splitter, sizes)

    def _look_soon(self) -> None:
        self._looking.start()

    def _note(self) -> None:
        if isinstance(splitter := self.sender(), QSplitter):
            self._moved[_name(splitter)] = splitter.sizes()
            self._saving.start()

    def _save(self) -> None:
        self._saving.stop()
        with self._bench.guarded():
            set_preference(_PREFERENCE, self._moved)


def _is_new(widget: QWidget) -> bool:
    new = not widget.property(_WATCHED)
    widget.setProperty(_WATCHED, True)
    return new


def _restore(splitter: QSplitter, sizes: list[int]) -> None:
    """In proportion, since the window may have another size by now."""
    room = sum(splitter.sizes())
    splitter.setSizes([round(size * room / max(sum(sizes), 1)) for size in sizes])


def _name(splitter: QSplitter) -> str:
    """The class of the panel that made it, and its place among that panel's splitters."""
    owner = splitter.parent()
    while owner and type(owner).__module__.startswith("PySide6"):
        owner = owner.parent()
    assert owner is not None
    return f"{type(owner).__name__}.{owner.findChildren(QSplitter).index(splitter)}"

"""Garbage collection that is safe for Qt objects and never pauses the window for long."""

import gc

from PySide6.QtCore import QObject, QTimer

_EVERY_MS = 50
_YOUNG = 2000
_MOST_WALKED = 20_000
_WORTH_RELEASING = 400_000


class Collector(QObject):
    """Qt objects must die on the window's thread, so only that thread collects.

    Walking a large project's records would take a second. Objects that pile up in their thousands
    are therefore frozen, which leaves them to reference counting.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._made = self._frozen = 0
        gc.disable()
        timer = QTimer(self, interval=_EVERY_MS)
        timer.timeout.connect(self._collect)
        timer.start()

    def release(self) -> None:
        """For when a project has closed, since some of its records may lie in cycles."""
        if self._frozen > _WORTH_RELEASING:
            self._frozen = 0
            gc.unfreeze()
            gc.collect()
            gc.freeze()

    def _collect(self) -> None:
        if (young := gc.get_count()[0]) <= _YOUNG:
            return
        self._made += young
        if self._made <= _MOST_WALKED:
            gc.collect(0)
            return
        self._made = 0
        gc.collect()
        if (alive := len(gc.get_objects())) > _MOST_WALKED:
            self._frozen += alive
            gc.freeze()

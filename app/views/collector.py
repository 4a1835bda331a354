"""Garbage collection that is safe for Qt objects and never pauses the window for long."""

import gc
import operator

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

_EVERY_MS = 50
_YOUNG = 2000
_MOST_WALKED = 20_000
_WORTH_RELEASING = 400_000


class Collector(QObject):
    """Qt objects must die on the window's thread, so only that thread collects.

    Walking a large project's records would take a second. Objects that pile up in their thousands
    are therefore frozen, which leaves them to reference counting.
    """

    def __init__(self, application: QGuiApplication) -> None:
        super().__init__(application)
        self._made = self._frozen = self._abandoned = 0
        gc.disable()
        gc.freeze()  # so far there are only modules, which live for good
        timer = QTimer(self, interval=_EVERY_MS)
        timer.timeout.connect(self._collect)
        timer.start()
        application.applicationStateChanged.connect(self._release)

    def project_changed(self) -> None:
        """Some of the closed project's records may lie in cycles."""
        self._abandoned = self._frozen

    def _release(self, state: Qt.ApplicationState) -> None:
        """It takes half a second, so it waits until the user turns to another program."""
        if state != Qt.ApplicationState.ApplicationActive and self._abandoned > _WORTH_RELEASING:
            self._frozen = self._abandoned = 0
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
        if (alive := _count_walked()) > _MOST_WALKED:
            self._frozen += alive
            gc.freeze()


def _count_walked() -> int:
    """Listed, counted and let go within one call into C, so that no other thread runs meanwhile.

    The list holds every object. A worker that was growing a tuple then would get a SystemError.
    """
    return next(map(len, map(operator.call, [gc.get_objects])))

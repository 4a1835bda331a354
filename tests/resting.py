"""Waiting for the real window outside pytest, as the manual's pictures also must."""

from PySide6.QtCore import QEventLoop, QTimer

BEAT_MS = 50


def settle(window, seconds=0.15):
    """Until it has had nothing to do for that long."""
    calm = 0
    while calm < 1000 * seconds:
        loop = QEventLoop()
        QTimer.singleShot(BEAT_MS, loop.quit)
        loop.exec()
        calm = 0 if window.bench.busy else calm + BEAT_MS

"""One phase of `labelling.py`, inside the window's own process."""

import json
import statistics
import sys
import time
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from stopwatch import in_window

import traylab.cli.main  # noqa: F401  A user's start goes through the command line.
from traylab.views.application import start

Button = Qt.MouseButton
PLAIN = Qt.KeyboardModifier.NoModifier


def idle(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def resident_mb():
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmRSS"].split()[0]) // 1024


def median(times):
    return round(statistics.median(times), 1)


class Driver(QObject):
    def __init__(self, inputs):
        super().__init__()
        self.inputs = inputs
        self.window = start(None)
        self.painted = False

    @property
    def canvas(self):
        return self.window.desk.workspace.canvas

    def eventFilter(self, canvas, event):
        # Only a paint that shows the photo and all its boxes counts.
        if event.type() == QEvent.Type.Paint and canvas.picture:
            self.painted |= len(canvas.overlay.pieces) == self.boxes
        return False

    def frame_ms(self, act):
        self.painted, began = False, time.perf_counter()
        act()
        QApplication.processEvents()
        while not self.painted:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            assert time.perf_counter() - began < 60, "nothing was painted"
        QApplication.processEvents()
        return (time.perf_counter() - began) * 1000

    def ready(self):
        self.window.showMaximized()
        idle(1)

    def open_ms(self, folder, boxes):
        def act():
            self.window.opener.open_paths([self.inputs / folder])
            while self.window.desk is None:
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            self.canvas.installEventFilter(self)

        self.boxes = boxes
        return round(self.frame_ms(act))

    def next_ms(self):
        return self.frame_ms(lambda: QTest.keyClick(self.canvas, Qt.Key.Key_D))

    def mouse(self, kind, point, button, held):
        event = QMouseEvent(kind, point, self.canvas.mapToGlobal(point), button, held, PLAIN)
        QApplication.sendEvent(self.canvas, event)

    def wheel(self, turn):
        point, phase = QPointF(self.canvas.rect().center()), Qt.ScrollPhase.NoScrollPhase
        angle = QPoint(0, turn)
        event = QWheelEvent(point, point, QPoint(), angle, Button.NoButton, PLAIN, phase, False)
        QApplication.sendEvent(self.canvas, event)

    def drag_ms(self, start, button):
        """The median frame of a drag, and the frame that ends it."""
        self.mouse(QEvent.Type.MouseButtonPress, start, button, button)
        QApplication.processEvents()
        path = [start + QPointF(4, 3) * step for step in range(1, 21)]
        move = QEvent.Type.MouseMove
        frames = [
            self.frame_ms(lambda p=p: self.mouse(move, p, Button.NoButton, button)) for p in path
        ]
        began = time.perf_counter()
        self.mouse(QEvent.Type.MouseButtonRelease, path[-1], button, Button.NoButton)
        QApplication.processEvents()
        return median(frames), round((time.perf_counter() - began) * 1000)

    def start(self):
        while not self.window.windowHandle().isExposed():
            idle(0.001)
        QApplication.processEvents()
        took = round((time.time() - float(sys.argv[3])) * 1000)
        idle(0.3)
        return {"start_ms": took, "rss_idle_mb": resident_mb()}

    def folder(self):
        self.ready()
        figures, end = {}, time.perf_counter() + 3.2

        def act():
            figures["open24k_ms"] = self.open_ms("big", 20)

        # From a timer, so that the stopwatch ticks while the folder opens.
        stall = in_window(lambda: QTimer.singleShot(0, act), lambda: time.perf_counter() > end)[1]
        figures |= {"freeze24k_ms": round(stall), "rss24k_mb": resident_mb()}
        turns = []
        for _ in range(5):
            turns.append(self.next_ms())
            idle(0.15)
        return figures | {"next_in_24k_ms": median(turns)}

    def whole_import(self):
        self.ready()
        self.open_ms("big", 20)
        took, stall = in_window(lambda: None, lambda: not self.window.bench.jobs.running)
        return {"freeze_rest24k_ms": round(stall), "import24k_s": round(took)}

    def next(self):
        self.ready()
        self.open_ms("b500", 500)
        turns = []
        for number in range(1, 8):
            idle(0.8)
            turns.append(self.next_ms())
            assert self.window.bench.photo.path.stem == f"t{number:05}"
        return {
            "next500_ms": median(turns),
            "next500_range": [round(min(turns)), round(max(turns))],
            "rss_after_8_photos_mb": resident_mb(),
        }

    def frames(self, count):
        self.ready()
        figures = {"load_ms": self.open_ms(f"b{count}", count)}
        idle(1)
        canvas, index = self.canvas, count // 3
        before = canvas.overlay.boxes[index]
        grip = canvas.to_screen().map(QPointF(*(before[:2] + before[2:]) / 2))
        figures["drag_ms"], figures["drop_ms"] = self.drag_ms(grip, Button.LeftButton)
        step = canvas.overlay.boxes[index] - before
        figures["box_moved_whole"] = bool(step[0] and abs(step[0] - step[2]) < 2)
        idle(0.5)
        zooms = []
        for turn in (120, 120, 120, -120, -120, -120, 120, -120):
            zooms.append(self.frame_ms(lambda turn=turn: self.wheel(turn)))
            idle(0.25)
        while canvas.scale < 0.6:
            self.wheel(120)
            idle(0.25)
        idle(0.5)
        origin = canvas.origin
        pan, _drop = self.drag_ms(QPointF(canvas.rect().center()), Button.MiddleButton)
        figures |= {"zoom_ms": median(zooms), "pan_ms": pan, "panned": canvas.origin != origin}
        return {
            f"boxes{count}": figures | {"pan_zoom": round(canvas.scale, 2), "rss_mb": resident_mb()}
        }


if __name__ == "__main__":
    phase, driver = sys.argv[1], Driver(Path(sys.argv[2]))
    count = phase.removeprefix("frames")
    print(json.dumps(driver.frames(int(count)) if count != phase else getattr(driver, phase)()))
    driver.window.close()

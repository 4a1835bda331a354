"""Using the real window as a person does, with mouse and key events."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
CTRL = Qt.KeyboardModifier.ControlModifier


class Person:
    """Counts each click, drag and key, and waits for the window between them."""

    def __init__(self, qtbot, window):
        self.qtbot = qtbot
        self.window = window
        self.actions = 0

    @property
    def label(self):
        return self.window.desk.workspaces["label"]

    @property
    def canvas(self):
        return self.label.canvas

    @property
    def pieces(self):
        """What the database holds for the current photo."""
        return self.window.bench.project.pieces(self.window.bench.photo.id)

    def settle(self):
        def quiet():
            QApplication.processEvents()
            return not self.window.bench.busy and not (
                self.window.desk and self.label.assistant.busy
            )

        self.qtbot.waitUntil(quiet, timeout=120_000)

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            target = QApplication.focusWidget() or self.window
            QTest.keyClick(target, combination.key(), combination.keyboardModifiers())
            self._acted()

    def on_screen(self, point):
        return self.canvas.to_screen().map(QPointF(*point)).toPoint()

    def click(self, point, modifiers=PLAIN):
        QTest.mouseClick(self.canvas, LEFT, modifiers, self.on_screen(point))
        self._acted()

    def click_on(self, widget, place=None):
        QTest.mouseClick(widget, LEFT, PLAIN, place or widget.rect().center())
        self._acted()

    def drag(self, start, end, button=LEFT):
        first, last = self.on_screen(start), self.on_screen(end)
        QTest.mousePress(self.canvas, button, PLAIN, first)
        QTest.mouseMove(self.canvas, (first + last) / 2)
        QTest.mouseMove(self.canvas, last)
        QTest.mouseRelease(self.canvas, button, PLAIN, last)
        self._acted()

    def _acted(self):
        self.actions += 1
        self.settle()


def middle(box):
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2

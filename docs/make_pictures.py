"""Makes the manual's screenshots from the sample project: python docs/make_pictures.py"""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from traylab.runs.sample import write_sample
from traylab.views.application import start

PICTURES = Path(__file__).with_name("pictures")


def settle(window):
    calm = 0
    while calm < 10:
        loop = QEventLoop()
        QTimer.singleShot(100, loop.quit)
        loop.exec()
        calm = 0 if window.bench.busy else calm + 1


def shoot(window, name):
    settle(window)
    PICTURES.mkdir(exist_ok=True)
    window.grab().save(str(PICTURES / f"{name}.jpg"), quality=85)


with tempfile.TemporaryDirectory() as home:
    os.environ.update(TRAYLAB_HOME=home, QT_QPA_PLATFORM="offscreen")
    window = start(write_sample(Path(home, "Sample star anise")))
    window.resize(1366, 728)
    settle(window)
    window.bench.show_photo(2)
    QTest.keyClick(QApplication.focusWidget(), "f")
    shoot(window, "label")
    window.bench.go_to("grade")
    settle(window)
    window.desk.workspace.page.add_selected()
    shoot(window, "grade")
    window.close()

"""Starting the window's process."""

import gc
import logging
import signal
import sys
import threading
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

if sys.platform == "win32":
    import onnxruntime  # noqa: F401  Its DLLs are reported not to load after Qt's.

import shiboken6
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from ..core.shipped import shipped
from ..core.user import log_file
from ..workers.loader import load_then
from .collector import Collector
from .language import translate_qt
from .theme import apply_theme
from .window import MainWindow

_NEEDED_SOON = [f"{__package__}.{name}" for name in ("desk", "label.workspace", "exchange.flows")]


def run(path: Path | None) -> int:
    window = start(path)
    # Ctrl+C in the terminal would otherwise show as an unexpected error.
    signal.signal(signal.SIGINT, lambda *_signal: QTimer.singleShot(0, window.close))
    status = QApplication.exec()
    shiboken6.delete(window)  # while Python, which its widgets call as they go, is still whole
    return status


def start(path: Path | None) -> MainWindow:
    application = QApplication(["TrayLab"])
    translate_qt(application)
    application.setStyle("Fusion")
    application.setAttribute(Qt.ApplicationAttribute.AA_UseStyleSheetPropagationInWidgetStyles)
    application.setWindowIcon(QIcon(str(shipped("resources", "icon.svg"))))
    apply_theme()
    application.styleHints().colorSchemeChanged.connect(apply_theme)
    # A paint takes the interpreter back from a worker hundreds of times, 5 ms each by default.
    sys.setswitchinterval(0.00002)
    window = MainWindow()
    window.bench.project_changed.connect(Collector(application).project_changed)
    _log_errors(window)
    window.show()
    QTimer.singleShot(30, window, lambda: _load_the_rest(window, path))
    return window


def _log_errors(window: MainWindow) -> None:
    with suppress(OSError):  # no log is better than no window
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_file(), "a", 1 << 20, 1, "utf-8", delay=True)
        logging.basicConfig(handlers=[handler], format="%(asctime)s %(name)s %(message)s")
    sys.excepthook = lambda kind, error, trace: window.bench.show_error(error)
    threading.excepthook = lambda failure: window.bench.jobs.failed.emit(failure.exc_value)


def _load_the_rest(window: MainWindow, path: Path | None) -> None:
    """Import what a project needs while the user is still choosing one."""

    def loaded() -> None:
        window.welcome.add_icons()
        # The first widget that PySide has to identify makes it load every widget class.
        window.welcome.recent.viewport()
        gc.freeze()  # modules live for good, and walking them would pause the window
        if path:
            worker.submit(lambda: path, open_given)  # in a turn of its own

    def open_given(given: Path) -> None:
        with window.bench.guarded():
            window.opener.open_paths([given])

    load_then(worker := window.bench.jobs.latest(), _NEEDED_SOON, loaded)

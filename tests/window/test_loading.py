"""Parts of the window load on first use, and none of them on a worker."""

import json
import subprocess
import sys

VISITING_ALL = """
import builtins, json, sys, threading, time
from pathlib import Path
import shiboken6
from PySide6 import QtWidgets
from traylab.views.application import start

strays, build, load = [], builtins.__build_class__, builtins.__import__

def on_a_worker():
    return threading.current_thread() is not threading.main_thread()

def building(*arguments, **options):
    made = build(*arguments, **options)
    if on_a_worker() and isinstance(made, type(shiboken6.Object)):
        strays.append(made.__qualname__)
    return made

def loading(name, *arguments, **options):
    if on_a_worker() and name.startswith("PySide6"):
        strays.append(name)
    return load(name, *arguments, **options)

def settle():
    while window.bench.busy or not window.desk:
        time.sleep(0.002)
        QtWidgets.QApplication.processEvents()

builtins.__build_class__, builtins.__import__ = building, loading
window = start(Path(sys.argv[1]))
settle()
for action in window.desk.rail_actions.values():
    action.trigger()
    settle()
    for tabs in window.desk.findChildren(QtWidgets.QTabWidget):
        for number in range(tabs.count()):
            tabs.setCurrentIndex(number)
            settle()
print(json.dumps([list(window.desk.workspaces), strays]))
window.close()
"""


def test_no_worker_makes_a_qt_class(project):
    command = [sys.executable, "-c", VISITING_ALL, project.folder]
    ended = subprocess.run(command, capture_output=True, timeout=300)
    assert ended.stdout, ended.stderr.decode()
    visited, strays = json.loads(ended.stdout)
    assert (visited, strays) == (["label", "review", "enhance", "train", "grade"], [])

"""Prints, as JSON, what each workspace says: python window_texts.py PROJECT PHOTO

It is a program of its own because a process has one language.
"""

import json
import sys
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QDialogButtonBox,
    QLabel,
    QTabBar,
    QWidget,
)
from resting import settle

from traylab.project.project import Project
from traylab.views.application import start


def texts(window):
    yield from (action.text() for action in window.findChildren(QAction))
    for widget in window.findChildren(QWidget):
        if isinstance(widget, QLabel | QAbstractButton):
            yield widget.text()
        elif isinstance(widget, QTabBar):
            yield from map(widget.tabText, range(widget.count()))
        elif isinstance(widget, QAbstractItemView) and (model := widget.model()):
            yield from (str(model.index(row, 0).data() or "") for row in range(model.rowCount()))


def main(folder, photo):
    window = start(None)
    sys.excepthook = sys.__excepthook__
    window.bench.set_project(Project.open(Path(folder)))
    for name in ("label", "review", "enhance", "train", "grade"):
        window.bench.go_to(name)
        settle(window)
    window.desk.workspace.take_files([Path(photo)])
    settle(window)
    QDialogButtonBox(QDialogButtonBox.StandardButton.RestoreDefaults, parent=window)
    print(json.dumps(sorted(set(texts(window)))))
    window.close()


if __name__ == "__main__":
    main(*sys.argv[1:])

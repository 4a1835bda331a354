"""The window's part of `scale_labelling.py`."""

import os
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPointF
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from stopwatch import in_window, row

from traylab.views.application import start
from traylab.views.exchange import flows


class Technician:
    """Each method is one part of the benchmark, in a project of its own."""

    def __init__(self, home: Path, inputs: dict[str, Path]) -> None:
        self.home, self.inputs, self.size = home, inputs, ""
        if sys.platform == "linux" and not os.environ.get("DISPLAY"):
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        self.window = start(None)
        self.window.resize(1366, 728)
        self.bench = self.window.bench
        self.bench.warned.connect(self._fail)
        self.warnings: list[str] = []
        in_window(lambda: None, lambda: not self.window.welcome.buttons["open"].icon().isNull())

    def large(self) -> None:
        opener, folder = self.window.opener, self.inputs["large"]
        self.time("first photo of a folder", partial(opener.open_paths, [folder]), self.shows_photo)
        self.wait(partial(self.bench.set_project, None))
        project = shutil.copytree(folder.with_suffix(".project"), self.home / "large")
        self.time("open a project", partial(opener.open_project, project), self.shows_photo)
        self.wait(lambda: None)
        self._photo_list()
        self.keys("next photo in a large project", "D", "D")
        self.keys("class a piece in a large project", "E", "2", "E", "3")
        self.keys("undo in a large project", "Ctrl+Z")
        for feature, keys in (("export", flows.export_dataset), ("hand-over", self._hand_over)):
            self.time(f"open the {feature} form", partial(keys, self.bench))
            QApplication.activeModalWidget().reject()
        more = [self.inputs["sample"] / f"t{number:05}.jpg" for number in range(50)]
        self.time("import 50 more photos", partial(opener.open_paths, more))
        self.browse_review()
        self.keys(None, "Ctrl+1")
        table = self.window.desk.workspace.classes.table
        table.setCurrentItem(table.topLevelItem(0))
        self.time("delete a class", partial(self.choose, "Delete the class"))
        self.keys("undo deleting a class", "Ctrl+Z")
        self.time("close a project", partial(self.bench.set_project, None))

    def sample(self) -> None:
        self.time("import VOC", partial(self.window.opener.open_paths, [self.inputs["sample"]]))
        self.time("import again", partial(self.window.opener.open_paths, [self.inputs["sample"]]))
        for number, name in enumerate(("VOC", "YOLO", "COCO")):
            self.wait(partial(flows.export_dataset, self.bench))
            form = QApplication.activeModalWidget()
            form.format.setCurrentIndex(number)
            self.time(f"export {name}", form.accept)
        self.wait(partial(self._hand_over, self.bench))
        self.time("hand over", QApplication.activeModalWidget().accept)
        self.keys("find likely mistakes", "Ctrl+2")
        review = self.window.desk.workspace
        self.time("sort by likeness", partial(review.reviewer.ask, sort="likeness", like=1))
        self.time("check health", partial(review.tabs.setCurrentIndex, review.tabs.count() - 1))
        self.keys(None, "Ctrl+1")
        self.window.desk.source.photos_tab.photos.selectAll()
        self.time("remove photos", partial(self.choose, "Remove selected photos"))
        self.keys("undo removing photos", "Ctrl+Z")
        self.wait(partial(self.bench.set_project, None))

    def crowded(self) -> None:
        self.time(
            "import crowded photos",
            partial(self.window.opener.open_paths, [self.inputs["crowded"]]),
        )
        canvas = self.window.desk.workspace.canvas
        self.keys("next photo", "D")
        self.time("zoom", partial(canvas.zoom_to, canvas.scale * 1.25, QPointF(200, 200)))
        self.keys("select a piece", "E")
        self.keys("move a box", "Right")
        self.keys("draw a box", "B")
        self.keys("undo", "Ctrl+Z")
        self.keys("class all pieces", "Ctrl+A", "2")
        self.keys("delete all pieces", "Delete")
        self.keys("undo deleting all", "Ctrl+Z")
        self.keys(None, "Ctrl+Shift+Z")
        self.keys("find and suggest", "F")
        self.keys("correct and suggest again", "N", "3")
        self.keys("accept suggestions", "Esc", "Return")
        self.keys("mark done", "Space")
        self.keys(None, "Ctrl+A", "Delete")
        self.keys("copy the previous photo's boxes", "Ctrl+Shift+V")
        self.wait(partial(self.bench.set_project, None))

    def singles(self) -> None:
        self.wait(partial(self.window.opener.open_paths, [self.inputs["singles"]]))
        form = QApplication.activeModalWidget()
        form.answers["single"].setChecked(True)
        self.time("import a folder per class", form.accept)
        self.wait(partial(self.bench.set_project, None))

    def _photo_list(self) -> None:
        tab = self.window.desk.source.photos_tab
        for feature, field in (("state", tab.state), ("class", tab.piece_class)):
            self.time(f"filter by {feature}", partial(field.setCurrentIndex, 1))
            self.wait(partial(field.setCurrentIndex, 0))
        self.time("search by name", partial(tab.search.setText, "77"))
        self.wait(tab.search.clear)
        self.time("scroll the photos", tab.photos.scrollToBottom)
        self.time("select all photos", tab.photos.selectAll)

    def browse_review(self) -> None:
        self.keys("open Review", "Ctrl+2")
        review = self.window.desk.workspace
        ask, bar = review.reviewer.ask, review.grid.verticalScrollBar()
        self.time("filter Review", partial(ask, show="suggested"))
        self.time("sort Review", partial(ask, show="all", sort="largest"))
        self.time("scroll Review", partial(bar.setValue, bar.maximum() // 2))
        self.keys("class a piece in Review", "Home", "2")
        self.keys("select all in Review", "Ctrl+A", "Esc")

    def time(
        self, feature: str, act: Callable[[], object], until: Callable[[], bool] | None = None
    ) -> None:
        row(feature, "window", self.size, *in_window(act, until or self.is_idle))
        assert not self.warnings, self.warnings

    def keys(self, feature: str | None, *keys: str) -> None:
        """The keys' times are added, and the longest of their stalls is given."""
        took, stalls = zip(*(self.wait(partial(self._press, key)) for key in keys), strict=True)
        if feature:
            row(feature, "window", self.size, sum(took), max(stalls))
        assert not self.warnings, self.warnings

    def wait(self, act: Callable[[], object]) -> tuple[float, float]:
        return in_window(act, self.is_idle)

    def choose(self, title: str) -> None:
        next(a for a in self.window.menus.actions if a.command.title.startswith(title)).trigger()

    def is_idle(self) -> bool:
        if desk := self.window.desk:
            review = desk.workspaces.get("review")
            if desk.workspaces["label"].assistant.busy or (review and review.grid.loader.busy):
                return False
        return not self.bench.busy

    def shows_photo(self) -> bool:
        return bool(self.window.desk and self.window.desk.workspaces["label"].canvas.picture)

    def _press(self, key: str) -> None:
        if QApplication.activeWindow() is not self.window:  # a form has just closed
            self.window.activateWindow()
            QApplication.processEvents()
        self.window.desk.workspace.setFocus()
        keys = QKeySequence(key)[0]
        QTest.keyClick(QApplication.focusWidget(), keys.key(), keys.keyboardModifiers())

    def _fail(self, text: str) -> None:
        self.warnings.append(text)

    @staticmethod
    def _hand_over(bench: object) -> None:
        flows.hand_over(bench, bench.listed_photo_ids)

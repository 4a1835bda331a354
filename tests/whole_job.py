"""Run by `test_whole_job.py` in a process of its own, which no other test has put torch into."""

import csv
import json
import sys
from collections import Counter

from discs import disc_tray
from driving import CTRL, LEFT, PLAIN, Person, middle
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from traylab.core.boxes import match
from traylab.core.pieces import boxes_of
from traylab.imaging.photos import write_photo
from traylab.views.opening import recent_projects


class User(Person):
    @property
    def workspace(self):
        return self.window.desk.workspace

    def accept_dialog(self):
        self.click_on(QApplication.activeModalWidget().accept_button)
        with self.qtbot.waitActive(self.window):
            self.window.activateWindow()

    def type_in(self, field, text):
        field.selectAll()
        QTest.keyClicks(field, text)

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path)])
        self.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, PLAIN))
        self.settle()


def draw_trays(folder):
    """The first is left to be labelled; the others have labelme files beside them."""
    trays = [disc_tray(seed, (480, 384), length=40) for seed in range(8)]
    for number, (rgb, pieces) in enumerate(trays):
        write_photo(folder / f"tray{number}.png", rgb)
        shapes = [
            {"label": p.class_name, "shape_type": "rectangle", "points": [p.box[:2], p.box[2:]]}
            for p in pieces
        ]
        if number:
            labels = {"imagePath": f"tray{number}.png", "shapes": shapes}
            (folder / f"tray{number}.json").write_text(json.dumps(labels))
    return trays[0][1]


def make_project(user):
    user.window.bench.set_project(None)
    user.click_on(user.window.welcome.buttons["new"])
    dialog = QApplication.activeModalWidget()
    user.type_in(dialog.name, "Discs")
    QTest.keyClick(dialog.template, Qt.Key.Key_End)
    QTest.keyClicks(dialog.classes, "red")
    QTest.keyClick(dialog.classes, Qt.Key.Key_Return)
    QTest.keyClicks(dialog.classes, "green")
    user.accept_dialog()
    assert recent_projects()[0].name == "Discs"


def label(user, truth, out):
    user.press("W", "1" if truth[0].class_name == "red" else "2")
    user.drag(truth[0].box[:2], truth[0].box[2:])
    user.press("Esc", "F")
    for piece in truth[:3]:
        user.click(middle(piece.box), CTRL)
    user.press("Delete", "Ctrl+Z", "Return", "Space")
    stored = user.window.bench.project.pieces(1)
    pairs = match(boxes_of(truth), boxes_of(stored))
    assert [stored[pairs[i]].class_name for i in range(20)] == [p.class_name for p in truth]
    user.press("Ctrl+E")
    user.type_in(QApplication.activeModalWidget().folder.text, str(out))
    user.accept_dialog()
    assert len(list(out.rglob("*.png"))) == 8


def enhance(user):
    user.press("Ctrl+3")
    view = user.workspace.compare.view
    user.qtbot.waitUntil(lambda: view.answer is not None, timeout=120_000)
    user.settle()
    before = view.grab().toImage()
    QTest.keyClick(user.workspace.controls.settings["colorfulness_cap"].sliders[0], Qt.Key.Key_Home)
    assert user.workspace.preset.colorfulness_cap == 10
    user.qtbot.waitUntil(lambda: view.grab().toImage() != before, timeout=60_000)


def train(user):
    user.press("Ctrl+4")
    workspace, bench = user.workspace, user.window.bench
    assert workspace.setup.settings().model == "ju-litemobileatt"
    user.type_in(workspace.setup.minutes, "0.3")
    QTest.mouseClick(workspace.setup.start_button, LEFT)
    user.qtbot.waitUntil(lambda: bool(workspace.run and workspace.run.model), timeout=300_000)
    assert len(workspace.details.curves.loss.lines[0].points)
    assert bench.project.resolve(bench.project.setting("grading_model")) == workspace.run.model


def grade(user, photo, table):
    rgb, truth = disc_tray(99, (480, 384), count=30, length=40)
    write_photo(photo, rgb)
    user.press("Ctrl+5")
    user.drop(photo)
    workspace = user.workspace
    user.qtbot.waitUntil(lambda: not workspace.session.busy, timeout=60_000)
    next(a for a in workspace.command_actions if "CSV" in a.command.title).trigger()
    user.qtbot.waitUntil(table.exists, timeout=60_000)
    with table.open(encoding="utf-8-sig", newline="") as lines:
        rows = list(csv.reader(lines))
    for name, count in Counter(piece.class_name for piece in truth).items():
        assert [name, str(count)] in [row[:2] for row in rows]


def test_from_photos_to_a_graded_lot(qtbot, window, tmp_path, monkeypatch):
    table = tmp_path / "lot.csv"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(table), ""))
    user, truth = User(qtbot, window), draw_trays(tmp_path / "photos")
    warnings = []
    window.bench.warned.connect(lambda text, _details: warnings.append(text))
    make_project(user)
    user.drop(tmp_path / "photos")
    assert [photo.state for photo in window.bench.project.photos()] == ["new"] + ["done"] * 7
    label(user, truth, tmp_path / "exported")
    enhance(user)
    train(user)
    grade(user, tmp_path / "lot.png", table)
    assert not warnings
    assert "torch" not in sys.modules

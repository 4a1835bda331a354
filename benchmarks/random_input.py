"""Seeded random clicks and keys at the real window, then Undo until nothing is left to undo.

python benchmarks/random_input.py [--actions 10000] [--seed 0] [--json]

It fails if an unexpected error is logged, or if the starting classes, photos and labels are not
back. The seed fixes the random numbers, but background jobs make no two runs quite the same.

All happens off screen in a temporary folder. `confined` lists what is stood in for: whatever would
leave that folder, start another program, or close the project and so end its undo history.
"""

import faulthandler
import json
import os
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import click
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QLineEdit,
    QMenuBar,
    QTabBar,
    QWidget,
)

from traylab.core.errors import TrayLabError
from traylab.core.user import log_file
from traylab.imaging.photos import PhotoFile, write_photo
from traylab.imaging.render import render_tray
from traylab.project.project import Project
from traylab.runs.instant import train_instant
from traylab.sources.simulated_camera import SimulatedCamera
from traylab.views.application import start

KEYS = (
    "Tab Tab Shift+Tab Return Space Esc Left Right Up Down Shift+Down Home End PgDown Backspace"
    " Delete Ctrl+A Ctrl+Space 1 2 3 4 9 H"
)
WORDS = ("0", "7", "-1", "1e9", "0.5", "八角", "<b>x", "=1+1", "CON", "Dahong", "a b", "%s{0}(")
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
HELD = (PLAIN,) * 6 + (Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier)
PACE_MS = 8


@click.command(help=__doc__)
@click.option("--actions", default=10_000)
@click.option("--seed", default=0)
@click.option("--json", "as_json", is_flag=True)
def main(actions: int, seed: int, as_json: bool) -> None:
    faulthandler.enable()
    own_errors = patch("sys.excepthook", sys.excepthook)  # the window takes it over meanwhile
    with tempfile.TemporaryDirectory() as home, chdir(home), own_errors:
        os.environ.update(TRAYLAB_HOME=home, QT_QPA_PLATFORM="offscreen")
        figures = run(Path(home).resolve(), actions, random.Random(seed))
    click.echo(json.dumps(figures, indent=None if as_json else 2, ensure_ascii=as_json))
    sys.exit(bool(figures["log"] or figures["not_restored"]))


def run(home: Path, actions: int, chance: random.Random) -> dict[str, object]:
    project = write_project(home)
    before = state(project)
    window = start(None)
    window.resize(1366, 728)
    window.bench.set_project(project)
    with confined(window, home, chance):
        hand = Hand(window, chance)
        hand.act_for(actions)
        undone = hand.undo_everything()
    after = state(project)
    window.close()
    known = {key[1] for key in before}
    return {
        "actions": hand.places.total(),
        "places": dict(hand.places.most_common()),
        "edits_undone": undone,
        "edits_left": len(project.history.done),
        # Undo leaves what a camera took.
        "photos_captured": len({key[1] for key in after} - known),
        "not_restored": [
            f"{was} is {after.get(key)}" for key, was in before.items() if was != after.get(key)
        ]
        + [str(after[key]) for key in after.keys() - before.keys() if key[1] in known],
        "warnings": hand.warnings.total(),
        "log": log_file().read_text("utf-8") if log_file().exists() else "",
    }


def write_project(home: Path) -> Project:
    """Three done trays, one with boxes that have no class, a new one, and a model."""
    project = Project.create(home / "projects" / "trays", "star-anise")
    shares = {known.name: 1 for known in project.classes()}
    for seed in range(5):
        tray = render_tray(seed, size=(480, 360), count=24, shares=shares)
        write_photo(path := home / "photos" / f"tray-{seed}.jpg", tray.rgb)
        bare = [replace(piece, class_name=None, confirmed=False) for piece in tray.pieces]
        with project.edit() as edit:
            (photo_id,) = edit.add_photos([PhotoFile(path).facts()], done=seed < 3)
            edit.add_pieces(photo_id, {3: bare, 4: []}.get(seed, tray.pieces))
    project.set_setting("grading_model", project.stored_path(train_instant(project)))
    return project


def state(project: Project) -> dict[tuple[object, int], object]:
    """Each thing by its name and its photo's id.

    Left out are suggestions and the splits that training deals, which are no edits of a person.
    """
    held: dict[tuple[object, int], object] = {("classes", 0): project.classes()}
    for photo in project.photos():
        held["photo", photo.id] = replace(photo, split=None, fingerprint=b"")
        for piece in project.pieces(photo.id):
            bare = replace(piece, class_name=None, score=None)
            held[piece.id, photo.id] = piece if piece.confirmed else bare
    return held


@contextmanager
def confined(window: QWidget, home: Path, chance: random.Random) -> Iterator[None]:
    def refuse(*_arguments: object, **_options: object) -> None:
        raise TrayLabError("This is left out of the random run.")

    def answer(*choices: object) -> dict[str, object]:
        return {"side_effect": lambda *_arguments, **_options: chance.choice(choices)}

    (out := home / "out").mkdir()
    photo, model = str(home / "photos" / "tray-0.jpg"), str(next(home.rglob("*.onnx")))
    files = "PySide6.QtWidgets.QFileDialog"
    stand_ins = {
        f"{files}.getExistingDirectory": answer("", str(out), str(home / "photos")),
        f"{files}.getOpenFileName": answer(("", ""), (photo, ""), (model, "")),
        f"{files}.getOpenFileNames": answer(([], ""), ([photo], "")),
        f"{files}.getSaveFileName": answer(("", ""), (str(out / "saved"), "")),
        "PySide6.QtGui.QDesktopServices.openUrl": {"return_value": True},
        "traylab.views.launcher.add_launcher": {},
        "traylab.views.launcher.remove_launcher": {},
        "traylab.views.language.RestartDialog._restart": {"new": lambda dialog: None},
        "traylab.views.camera.panel.list_cameras": {"return_value": [SimulatedCamera()]},
        "traylab.runs.child.Child.__init__": {"new": refuse},
        "traylab.studies.cluster.joined": {"new": refuse},
        "traylab.views.opening.Opener.open_sample": {"new": refuse},
        "traylab.views.workbench.Workbench.set_project": {"new": refuse},
    }
    with ExitStack() as stack:
        for name, how in stand_ins.items():
            stack.enter_context(patch(name, **how))
        window.installEventFilter(guard := StaysOpen())
        yield
        window.removeEventFilter(guard)


class StaysOpen(QObject):
    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        if closing := event.type() == QEvent.Type.Close:
            event.ignore()
        return closing


class Hand:
    """Acts from a timer, so that it goes on inside a dialog's own event loop."""

    def __init__(self, window: QWidget, chance: random.Random) -> None:
        self.window, self.chance = window, chance
        self.places: Counter[str] = Counter()
        self.warnings: Counter[str] = Counter()
        window.bench.warned.connect(lambda text, _details: self.warnings.update([text]))

    def act_for(self, actions: int) -> None:
        def step() -> None:
            if self.places.total() < actions:
                QTimer.singleShot(PACE_MS, step)
                self._act()
            elif self._front() is not self.window:
                QTimer.singleShot(PACE_MS, step)
                self._front().close()
            else:
                QApplication.exit()

        QTimer.singleShot(0, step)
        QApplication.exec()

    def undo_everything(self) -> int:
        bench, desk = self.window.bench, self.window.desk
        desk.source.shutdown()
        bench.jobs.cancel_all()
        bench.go_to("label")
        self._settle()
        done = bench.project.history.done
        count = len(done)
        for _try in range(count + 10):
            while (front := self._front()) is not self.window:  # a job may have ended with a form
                front.close()
            self._settle()
            desk.workspace.setFocus()
            self._press("Ctrl+Z")
            self._settle()
        return count - len(done)

    def _settle(self) -> None:
        deadline = time.monotonic() + 120
        QApplication.processEvents()
        while self.window.bench.busy:
            assert time.monotonic() < deadline, [j.title for j in self.window.bench.jobs.running]
            time.sleep(0.002)
            QApplication.processEvents()

    def _front(self) -> QWidget:
        """What has the mouse and the keys. Off screen, no window manager activates it."""
        if popup := QApplication.activePopupWidget():
            return popup
        front = QApplication.activeModalWidget() or self.window
        if QApplication.activeWindow() is not front:
            front.activateWindow()
        return front

    def _act(self) -> None:
        front = self._front()
        if not (front.isActiveWindow() or QApplication.activePopupWidget()):
            return  # it will be at the next step
        inside = front is not self.window
        self.places["dialogs and menus" if inside else self.window.desk.name] += 1
        weights = {
            self._click: 34,
            self._drag: 8,
            self._wheel: 3,
            self._key: 25,
            self._type: 4,
            self._command: 0 if inside else 26,
            self._dismiss: 12 if inside else 0,
        }
        if inside or self.window.bench.photo or self.chance.random() < 0.7:
            self.chance.choices(list(weights), list(weights.values()))[0](front)
        else:  # an emptied project would leave the rest of the run little to do
            self._press("Ctrl+Z")

    def _spot(self, front: QWidget) -> tuple[QWidget, QPoint]:
        """Half the time anywhere, and else on some control, however small."""
        kinds = QAbstractButton, QTabBar, QAbstractScrollArea, QMenuBar, QWidget
        shown = [w for w in front.findChildren(self.chance.choice(kinds)) if w.isVisible()]
        area = self.chance.choice(shown) if shown and self.chance.random() < 0.5 else front
        point = front.mapFromGlobal(area.mapToGlobal(self._point_in(area)))
        target = front.childAt(point) or front
        return (front, QPoint()) if _holds_path(target) else (target, target.mapFrom(front, point))

    def _point_in(self, widget: QWidget) -> QPoint:
        return QPoint(*(self.chance.randrange(max(side, 1)) for side in widget.size().toTuple()))

    def _click(self, front: QWidget) -> None:
        (target, point), kind = self._spot(front), self.chance.random()
        if kind < 0.05:
            event = QContextMenuEvent(
                QContextMenuEvent.Reason.Mouse, point, target.mapToGlobal(point)
            )
            QApplication.postEvent(target, event)
        else:
            press = QTest.mouseDClick if kind < 0.15 else QTest.mouseClick
            press(target, LEFT, self.chance.choice(HELD), point)

    def _drag(self, front: QWidget) -> None:
        target, start = self._spot(front)
        button = self.chance.choice((LEFT, LEFT, LEFT, Qt.MouseButton.MiddleButton))
        end = self._point_in(target)
        QTest.mousePress(target, button, PLAIN, start)
        QTest.mouseMove(target, end)
        QTest.mouseRelease(target, button, PLAIN, end)

    def _wheel(self, front: QWidget) -> None:
        target, point = self._spot(front)
        turn, phase = QPoint(0, self.chance.choice((-360, 120, 360))), Qt.ScrollPhase.NoScrollPhase
        places = QPointF(point), QPointF(target.mapToGlobal(point))
        event = QWheelEvent(*places, QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, phase, False)
        QApplication.postEvent(target, event)

    def _key(self, front: QWidget) -> None:
        self._press(self.chance.choice(KEYS.split()))

    def _command(self, front: QWidget) -> None:
        """A key of the menus as they stand, or a menu entry that has none."""
        actions = self.window.menus.actions
        own = [a for a in actions if a.command.menu not in ("file", "view", "help")]
        action = self.chance.choice(own if self.chance.random() < 0.7 else actions)
        if self.chance.random() < 0.06:
            self._press(f"Ctrl+{self.chance.choice('112345')}")
        elif action.command.keys:
            self._press(self.chance.choice(action.command.keys))
        else:
            action.trigger()

    def _type(self, front: QWidget) -> None:
        if (field := QApplication.focusWidget()) and not _holds_path(field):
            for letter in self.chance.choice(WORDS):
                QApplication.postEvent(field, QKeyEvent(QEvent.Type.KeyPress, 0, PLAIN, letter))

    def _dismiss(self, front: QWidget) -> None:
        self._press(self.chance.choice(("Esc", "Return")))

    def _press(self, key: str) -> None:
        if _holds_path(QApplication.focusWidget()) and key not in ("Esc", "Return"):
            key = "Tab"
        keys = QKeySequence(key)[0]
        target = QApplication.activePopupWidget() or QApplication.focusWidget() or self._front()
        QTest.keyClick(target, keys.key(), keys.keyboardModifiers())


def _holds_path(widget: QWidget | None) -> bool:
    """Such a field is left as it is, since a shortened path would lead out of the folder."""
    return isinstance(widget, QLineEdit) and Path(widget.text()).is_absolute()


if __name__ == "__main__":
    main()

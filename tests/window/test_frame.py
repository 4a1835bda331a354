"""What the window does whichever workspace is in front."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from driving import LEFT, PLAIN, Person
from making import add_photo, labelled, noise_photo
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSplitter, QTabWidget, QWidget

from traylab.core.user import log_file
from traylab.project.photo_edits import remove_photos
from traylab.project.project import Project
from traylab.views.desk import SOURCE_WIDTH, WORKSPACES

FAILING = """
import sys, threading
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from traylab.views.application import start

def fail(name):
    return lambda *_progress: {}[name]

def report(text, details):
    print(text, flush=True)
    QTimer.singleShot(0, next(steps))

window = start(None)
jobs = window.bench.jobs
steps = iter([
    lambda: jobs.start("job", fail("in a job")),
    lambda: jobs.latest().submit(fail("in a worker"), print),
    lambda: jobs.start("job", lambda progress: None, fail("in a result")),
    lambda: threading.Thread(target=fail("in a thread")).start(),
    lambda: (print(window.banner.isVisible()), window.close()),
])
window.bench.warned.connect(report)
QTimer.singleShot(0, fail("in a slot"))
sys.exit(QApplication.exec())
"""


@pytest.fixture
def person(qtbot, window, project, tmp_path):
    for seed in range(2):
        add_photo(project, noise_photo(tmp_path / f"{seed}.png", seed), [labelled((9, 9, 60, 60))])
    person = Person(qtbot, window)
    person.settle()
    return person


def drag_handle(splitter, by):
    handle = splitter.handle(1)
    QTest.mousePress(handle, LEFT, PLAIN, QPoint(1, 1))
    QTest.mouseMove(handle, QPoint(1 + by, 1))
    QTest.mouseRelease(handle, LEFT, PLAIN, QPoint(1, 1))


def widths(window):
    desk = window.desk
    return desk.splitter.sizes(), desk.workspaces["label"].findChild(QSplitter).sizes()


def test_a_project_reopens_as_it_was_left(person, window, project):
    usual = widths(window)
    drag_handle(window.desk.splitter, 70)
    drag_handle(person.label.findChild(QSplitter), -90)
    dragged = widths(window)
    assert dragged[0][0] > usual[0][0] and dragged[1][1] > usual[1][1]
    person.press("D", "Ctrl+2")
    window.bench.set_project(Project.open(project.folder))
    person.settle()
    assert (window.desk.name, window.bench.photo.id) == ("review", 2)
    person.press("Ctrl+1")
    assert widths(window) == dragged
    window.desk.layout_memory.reset()
    assert widths(window)[0] == usual[0]


def test_no_workspace_squeezes_the_source_panel_on_a_small_screen(person, window):
    for name in WORKSPACES:
        window.bench.go_to(name)
        person.settle()
        assert (window.width(), window.desk.source.width()) == (1366, SOURCE_WIDTH), name


def test_an_unexpected_error_is_logged_and_said_and_the_window_lives_on():
    ended = subprocess.run([sys.executable, "-c", FAILING], capture_output=True, timeout=120)
    *said, banner_shown = ended.stdout.decode().splitlines()
    assert (ended.returncode, banner_shown, len(said)) == (0, "True", 5), ended.stderr
    assert all("edits are safe" in line and str(log_file()) in line for line in said)
    for place in ("slot", "job", "worker", "result", "thread"):
        assert log_file().read_text().count(f"KeyError: 'in a {place}'") == 1


def test_random_clicks_and_keys_break_nothing_and_are_all_undone():
    script = Path(__file__).parents[2] / "benchmarks" / "random_input.py"
    command = [sys.executable, script, "--actions", "300", "--json"]
    ended = subprocess.run(command, capture_output=True, timeout=300)
    assert ended.stdout, ended.stderr.decode()
    figures = json.loads(ended.stdout)
    assert (figures["log"], figures["not_restored"], ended.returncode) == ("", [], 0)
    assert figures["edits_undone"] > 0


def test_a_folder_gets_a_project_that_enter_reopens_from_the_first_page(person, window, tmp_path):
    bench = window.bench
    for _ in range(2):
        bench.set_project(None)
        window.opener.open_paths([noise_photo(tmp_path / "trays/a.png").parent])
        person.settle()
        assert (bench.project.name, len(bench.project.photos())) == ("trays", 1)
    bench.set_project(None)
    person.press("Return")
    assert bench.project.name == "trays"


def test_a_splitter_that_is_made_late_is_remembered_too(person, window, project):
    def late_splitter():
        person.settle()
        pages = QTabWidget()
        pages.addTab(QWidget(), "first")
        window.desk.stack.setCurrentIndex(window.desk.stack.addWidget(pages))
        person.settle()
        splitter = QSplitter()
        for _ in range(2):
            splitter.addWidget(QWidget())
        pages.setCurrentIndex(pages.addTab(splitter, "second"))
        person.settle()
        return splitter

    drag_handle(splitter := late_splitter(), -200)
    dragged = splitter.sizes()
    window.bench.set_project(Project.open(project.folder))
    assert late_splitter().sizes() == dragged != sorted(dragged, reverse=True)


def test_tab_and_f6_reach_every_field(person, window):
    def reached():
        for _ in range(30):
            person.press("Tab")
            yield QApplication.focusWidget()

    tab, classes = window.desk.source.photos_tab, person.label.classes
    assert {tab.search, tab.state, classes.new_class, classes.table} <= set(reached())
    person.press("Ctrl+2")
    review = window.desk.workspace
    assert {review.filters.sort, review.panel.classes, review.grid} <= set(reached())
    person.press("Ctrl+1", "F6")
    assert tab.photos.hasFocus()
    person.press("F6")
    assert person.canvas.hasFocus()


@pytest.mark.parametrize("name", ["label", "review"])
def test_undo_brings_back_the_last_photos_from_an_empty_workspace(person, window, project, name):
    window.bench.go_to(name)
    person.settle()
    remove_photos(project, [1, 2])
    person.settle()
    person.press("Ctrl+Z")
    assert len(project.photos()) == 2

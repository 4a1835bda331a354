"""Whole runs, through the real training process."""

import subprocess
import sys
import time
from dataclasses import replace

import pytest
from berries import add_berries, draw_berries
from driving import LEFT
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from traylab.imaging.photos import read_photo
from traylab.inference.model import load_model
from traylab.project.runs import RunState
from traylab.runs import manage
from traylab.runs.frozen import RunFiles

PATIENCE_MS = 600_000


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


def test_a_killed_run_resumes_and_its_singles_carry_over_to_trays(project, cli, tmp_path):
    add_berries(project, [["good"], ["bad"]] * 20, cell=160, single=True)
    options = ["--epochs", "20", "--size", "32", "--batch", "16"]
    command = [sys.executable, "-m", "traylab", "train", project.folder, *options]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while not RunFiles(project.folder, 1).checkpoint.exists():
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    assert cli("runs", project.folder)["runs"][0]["state"] == "interrupted"

    made = cli("train", project.folder, "--resume", 1)
    assert made["facts"]["examples_seen"] == 20 * made["facts"]["train_pieces"]
    assert made["scores"]["singles"]["accuracy"] == made["scores"]["network_alone"] == 1
    tray = tmp_path / "tray.png"
    pieces = draw_berries(tray, ["good", "bad", "bad"] * 8, 99, cell=40, ground=(150, 155, 165))
    model = load_model(made["model"])
    assert model.info.blend
    for blend in (model.info.blend, None):
        model.info = replace(model.info, blend=blend)
        named = model.classify(read_photo(tray), pieces).applied(pieces, model.info.classes)
        assert [piece.class_name for piece in named] == [piece.class_name for piece in pieces]


def test_the_window_queues_cancels_resumes_stops_and_explains(qtbot, window, project):
    def click(widget):
        qtbot.waitUntil(lambda: widget.isVisible() and widget.isEnabled(), timeout=PATIENCE_MS)
        QTest.mouseClick(widget, LEFT)

    def states(*wanted):
        qtbot.waitUntil(
            lambda: [r.state for r in train.table.runs] == [*wanted], timeout=PATIENCE_MS
        )

    add_berries(project, [["good", "bad"] * 6] * 8)
    window.bench.go_to("train")
    train = window.desk.workspace
    train.setup.minutes.setValue(60)
    click(train.setup.more_button)
    dialog = QApplication.activeModalWidget()
    dialog.numbers["size"].setValue(32)
    dialog.numbers["batch"].setValue(8)
    click(dialog.accept_button)
    click(train.setup.start_button)
    states(RunState.RUNNING)
    click(train.setup.start_button)
    states(RunState.QUEUED, RunState.RUNNING)
    click(train.buttons["cancel"])
    states(RunState.RUNNING, RunState.CANCELLED)
    click(train.buttons["resume"])
    states(RunState.RUNNING, RunState.QUEUED)
    train.table.selectRow(0)
    click(train.buttons["cancel"])
    train.table.selectRow(1)
    click(train.buttons["stop"])
    states(RunState.CANCELLED, RunState.DONE)
    assert train.run.facts["stopped_early"]
    assert len(train.details.curves.loss.lines[0].points) > 0

    click(train.buttons["suggestion"])
    assert manage.uses_of(project, train.run) == ["grading", "suggestion"]
    train.details.tabs.setCurrentIndex(2)
    pane = train.details.tabs.currentWidget()
    click(pane.explain_button)
    assert len(pane.grid.tiles) == int(pane.matrix.currentItem().text())
    dialog = QApplication.activeModalWidget()
    dialog.classes.setCurrentText("bad")
    qtbot.waitUntil(lambda: dialog.shown is not None, timeout=PATIENCE_MS)
    assert (dialog.shown.class_name, dialog.shown.crop.shape) == ("bad", (32, 32, 3))
    dialog.reject()


def test_supervising_a_run_needs_no_torch():
    modules = "traylab.views.train.workspace, traylab.cli.train, traylab.runs.classifiers"
    code = f"import sys, {modules}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_one_example_of_each_class_gives_a_model_that_admits_it_is_unscored(project, cli):
    add_berries(project, [["good"], ["bad"]])
    made = cli("train", project.folder, "--model", "improved-alexnet", "--minutes", 0.01)
    assert made["scores"]["pieces"] == 0
    assert "Too few separate photos" in made["notices"][0]
    pieces = project.pieces(1)
    readings = load_model(made["model"]).classify(read_photo(project.photo(1).path), pieces)
    assert readings.probabilities.sum() == pytest.approx(1)

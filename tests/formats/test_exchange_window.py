"""Importing, exporting and handing over through the real window."""

import pytest
from formats.made_up import (
    BOX,
    bring,
    held,
    labelled,
    photo,
    voc_text,
    write,
)
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QDialog

from traylab.project import piece_edits
from traylab.project.photo_edits import remove_photos
from traylab.project.project import Project
from traylab.views.exchange import flows

OTHER = (50, 10, 70, 30)


@pytest.fixture
def settled(qtbot, window):
    """Waits for the jobs, and gives the dialog that is then open, if any."""

    def wait():
        qtbot.waitUntil(lambda: not window.bench.jobs.busy, timeout=60_000)
        return next((d for d in window.findChildren(QDialog) if d.isVisible()), None)

    return wait


@pytest.fixture
def click(qtbot):
    return lambda widget: qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)


def test_a_labelled_folder_just_opens(window, project, tmp_path, settled):
    labelled(tmp_path / "in/x/a.jpg", ("good", BOX))
    labelled(tmp_path / "in/y/b.jpg", ("bad", BOX))
    flows.import_photos(window.bench, [tmp_path / "in"])
    assert settled() is None
    assert held(project) == {"a.jpg": [("good", BOX)], "b.jpg": [("bad", BOX)]}
    assert window.bench.photo.path.name == "a.jpg"
    flows.import_photos(window.bench, [photo(tmp_path / "more/c.jpg").parent])
    settled()
    assert window.bench.photo.path.name == "c.jpg"


def test_strange_classes_are_previewed_first(window, project, tmp_path, settled, qtbot, click):
    path = labelled(tmp_path / "in/a.jpg", ("GOOD", BOX), ("ruler", OTHER), ("<b>x</b>", OTHER))
    flows.import_photos(window.bench, [path])
    dialog = settled()
    assert not project.photos()
    assert dialog.table.class_map() == {"GOOD": "good", "ruler": "ruler", "<b>x</b>": "<b>x</b>"}
    qtbot.keyClick(dialog.table.choices["ruler"], Qt.Key.Key_End)
    click(dialog.accept_button)
    assert settled() is None
    assert held(project) == {"a.jpg": [("good", BOX), ("<b>x</b>", OTHER)]}


@pytest.mark.parametrize(("answer", "classes"), [("single", [["bad"], ["good"]]), (None, [[], []])])
def test_a_folder_per_class_is_asked_about_once(
    window, project, tmp_path, settled, click, answer, classes
):
    for name in ("good", "bad"):
        photo(tmp_path / f"in/{name}/{name}.jpg")
    flows.import_photos(window.bench, [tmp_path / "in"])
    dialog = settled()
    dialog.answers[answer].click()
    click(dialog.accept_button)
    settled()
    assert [[name for name, _ in pieces] for pieces in held(project).values()] == classes
    flows.import_photos(window.bench, [tmp_path / "in"])
    assert settled() is None


def test_labels_are_imported_and_exported_by_form(window, project, tmp_path, settled, qtbot, click):
    bring(project, photo(tmp_path / "in/a.jpg"), photo(tmp_path / "in/b.jpg"))
    write(tmp_path / "voc/a.xml", voc_text(("good", BOX)))
    flows.export_dataset(window.bench)
    assert not settled().accept_button.isEnabled()
    settled().reject()
    flows.import_labels(window.bench)
    click(settled().accept_button)
    assert "Choose" in settled().error.text()
    qtbot.keyClicks(settled().labels.text, f"{tmp_path / 'voc'}")
    click(settled().accept_button)
    assert settled() is None
    flows.export_dataset(window.bench)
    dialog = settled()
    qtbot.keyClick(dialog.format, Qt.Key.Key_Down)
    assert "left out: 1" in dialog.count.text()
    click(dialog.accept_button)
    settled()
    assert (tmp_path / "project-yolo/labels/a.txt").read_text().startswith("0 0.275")


@pytest.fixture
def chooser(window, project, tmp_path, settled, click):
    """Open on three photos where a colleague reclassed our one piece and added another."""
    for name in "abc":
        bring(project, labelled(tmp_path / f"in/{name}.jpg", ("good", BOX)))
    flows.hand_over(window.bench, [1, 2, 3])
    click(settled().accept_button)
    settled()
    with Project.open(tmp_path / "project-for-colleague") as theirs:
        for one in theirs.photos():
            piece_edits.classify_pieces(theirs, [theirs.pieces(one.id)[0].id], "bad")
            piece_edits.draw_piece(theirs, one.id, OTHER, "good")
    flows.import_photos(window.bench, [theirs.folder])
    return settled()


MINE, THEIRS = [("good", BOX)], [("bad", BOX), ("good", OTHER)]


def test_differing_labels_are_kept_taken_or_mixed(chooser, project, settled, qtbot, click):
    assert chooser.account.text() == "1 in another class · 1 only theirs"
    click(chooser.keep)
    click(chooser.take)
    settled()
    added = chooser.theirs.to_screen().map(QPointF(60, 20)).toPoint()
    qtbot.mouseClick(chooser.theirs, Qt.MouseButton.LeftButton, pos=added)
    assert not chooser.grab().isNull()
    click(chooser.mix)
    assert settled() is None
    assert held(project) == {"a.jpg": MINE, "b.jpg": THEIRS, "c.jpg": [*MINE, ("good", OTHER)]}


def test_taking_all_is_one_undo_step(chooser, project, settled, click):
    click(chooser.take_all)
    settled()
    assert list(held(project).values()) == [THEIRS] * 3
    project.undo()
    assert list(held(project).values()) == [MINE] * 3


def test_closing_the_chooser_replaces_nothing_and_says_so(chooser, window, project, qtbot):
    with qtbot.waitSignal(window.bench.warned) as warning:
        qtbot.keyClick(chooser, Qt.Key.Key_Escape)
    assert "3" in warning.args[0]
    assert list(held(project).values()) == [MINE] * 3


def test_an_import_is_one_undo_step_and_hides_no_earlier_one(window, project, tmp_path, settled):
    paths = [labelled(tmp_path / f"in/{name}.jpg", ("good", BOX)) for name in "abcd"]
    bring(project, paths[0])
    piece_edits.draw_piece(project, 1, OTHER, "bad")
    mine = held(project)
    remove_photos(project, [1])
    flows.import_photos(window.bench, [tmp_path / "in"])
    settled()
    assert len(project.photos()) == 4
    project.undo()
    assert not project.photos()
    project.undo()
    assert held(project) == mine

import numpy as np
import pytest
from driving import CTRL, Person, middle
from making import add_photo, labelled, noise_photo
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QTextDocumentFragment, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTreeWidget

from traylab.core.pieces import Piece
from traylab.imaging.photos import write_photo

A, B, C = (20, 20, 80, 80), (120, 20, 180, 80), (20, 150, 80, 210)
CROWD = [labelled((x, y, x + 5, y + 5)) for x in range(0, 390, 10) for y in range(0, 290, 10)]


@pytest.fixture
def person(qtbot, window, project, tmp_path):
    add_photo(project, noise_photo(tmp_path / "first.png"), [labelled(A), labelled(B), labelled(C)])
    add_photo(project, noise_photo(tmp_path / "second.png", 1))
    person = Person(qtbot, window)
    person.settle()
    return person


def near(box):
    return pytest.approx(box, abs=1)


def classes(person):
    return [piece.class_name for piece in person.pieces]


def test_boxes_are_drawn_by_a_drag_or_two_clicks_until_escape(person):
    person.press("D", "W", "2")
    person.drag((90, 80), (30, 40))
    person.press("1")
    person.click((200, 100))
    person.click((260, 170))
    person.press("Esc")
    person.drag((300, 200), (350, 250))
    assert [p.box for p in person.pieces] == [near((30, 40, 90, 80)), near((200, 100, 260, 170))]
    assert classes(person) == ["bad", "good"]
    assert all(piece.confirmed and piece.confirmed_by for piece in person.pieces)


def test_a_box_moves_resizes_and_nudges_inside_the_photo_and_all_is_undone(person):
    person.drag(middle(A), (5, 60))
    assert person.pieces[0].box == near((0, 30, 60, 90))
    person.drag((60, 90), (100, 110))
    assert person.pieces[0].box == near((0, 30, 100, 110))
    before = person.pieces[0].box
    person.press("Right", "Shift+Down")
    assert person.pieces[0].box == pytest.approx(tuple(np.add(before, (1, 10, 1, 10))))
    person.press(*["Ctrl+Z"] * 4)
    assert person.pieces[0].box == A
    person.press("Ctrl+Shift+Z")
    assert person.canvas.overlay.pieces[0].box == near((0, 30, 60, 90))


def test_a_marquee_and_one_digit_class_many_pieces(person):
    person.drag((5, 5), (200, 100))
    person.press("2")
    assert classes(person) == ["bad", "bad", "good"]
    person.click(middle(A), CTRL)
    person.click(middle(C), CTRL)
    person.press("Delete")
    assert [piece.box for piece in person.pieces] == [A]
    assert person.label.classes.table.topLevelItem(1).text(2) == "1"


def test_boxes_are_copied_between_photos_without_doubling(person):
    person.click(middle(A))
    person.press("Ctrl+C", "D", "Ctrl+V", "Ctrl+Shift+V", "Ctrl+Shift+V")
    assert [piece.box for piece in person.pieces] == [A, B, C]
    person.press("Ctrl+A", "Ctrl+D")
    assert len(person.pieces) == 6


def test_two_boxes_merge_and_split_again(person, tmp_path):
    write_photo(tmp_path / "first.png", np.full((300, 400, 3), 200, np.uint8))
    person.drag((5, 5), (200, 100))
    person.press("M")
    assert sorted(piece.box for piece in person.pieces) == [(20, 20, 180, 80), C]
    person.press("S")
    assert [piece.box for piece in person.pieces] == [C, (20, 20, 100, 80), (100, 20, 180, 80)]


def test_space_points_out_what_is_unfinished_and_enter_accepts_it(person, project):
    with project.edit() as edit:
        edit.add_pieces(
            1, [Piece((200, 200, 250, 250), "bad", 0.6), Piece((300, 9, 350, 59), "bad")]
        )
    person.press("Space")
    assert len(person.canvas.selection) == 2
    assert project.photo(1).state == "in progress"
    person.press("Return", "Space")
    assert project.photo(1).state == "done"
    assert [piece.bulk for piece in project.pieces(1)] == [False, False, False, True, True]
    assert person.window.bench.photo.id == 2


def test_undo_goes_back_to_the_photo_that_it_changes(person):
    person.press("Ctrl+A", "Delete", "D", "Ctrl+Z")
    assert len(person.canvas.overlay.pieces) == 3


def test_hidden_pieces_are_out_of_reach(person):
    person.click(middle(A))
    person.press("2", "Esc")
    table = person.label.classes.table
    person.click_on(table.viewport(), table.visualRect(table.model().index(0, 3)).center())
    person.press("Ctrl+A", "Delete")
    assert classes(person) == ["good", "good"]


def test_holding_h_hides_the_boxes(person):
    boxed = person.canvas.grab().toImage()
    QTest.keyPress(person.canvas, Qt.Key.Key_H)
    assert person.canvas.grab().toImage() != boxed
    QTest.keyRelease(person.canvas, Qt.Key.Key_H)
    assert person.canvas.grab().toImage() == boxed


def test_zoom_keeps_the_point_under_the_pointer_and_right_drag_pans(person):
    canvas, pointer = person.canvas, QPointF(300, 200)
    fitted, under = canvas.scale, canvas.to_photo(pointer).toTuple()
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        canvas, QWheelEvent(pointer, pointer, QPoint(), QPoint(0, 240), *nothing, False)
    )
    assert canvas.scale > fitted
    assert canvas.to_photo(pointer).toTuple() == pytest.approx(under)
    person.drag((100, 100), (130, 100), Qt.MouseButton.RightButton)
    assert canvas.to_photo(pointer).x() == pytest.approx(under[0] - 30, abs=1)
    person.press("Ctrl+0")
    assert canvas.scale == 1
    person.press("Ctrl+F")
    assert canvas.scale == fitted


def test_fast_paging_never_shows_one_photos_boxes_on_another(person, project, tmp_path):
    for shade in range(10, 20):
        write_photo(tmp_path / f"{shade}.png", np.full((900, 1200, 3), shade, np.uint8))
        add_photo(project, tmp_path / f"{shade}.png", [labelled((shade, 0, 99, 99))])
    person.press("D")
    for key in "DDDDDADDDADDD":
        QTest.keyClick(person.canvas, key.lower())
        QApplication.processEvents()
        if picture := person.canvas.picture:
            assert picture.levels[0].pixelColor(0, 0).red() == person.canvas.overlay.boxes[0, 0]
    person.settle()
    assert person.canvas.picture.levels[0].pixelColor(0, 0).red() == 18


def test_a_refused_edit_is_said_and_the_screen_agrees_with_the_database(person, project):
    project.close()  # leaves one connection, for the pragma to hold on
    with project.reading() as connection:
        connection.exec_driver_sql("PRAGMA query_only=1")
    person.drag(middle(A), (200, 200))
    assert "can't be written" in person.window.banner.message.text()
    assert person.canvas.overlay.pieces[0].box == person.pieces[0].box == A


def test_photos_are_filtered_removed_and_brought_back(person):
    tab, bench = person.window.desk.source.photos_tab, person.window.bench
    QTest.keyClicks(tab.search, "second")
    person.settle()
    assert bench.listed_photo_ids == [2]
    tab.search.clear()
    tab.piece_class.setCurrentIndex(1)
    person.settle()
    assert bench.listed_photo_ids == [1]
    tab.piece_class.setCurrentIndex(0)
    person.settle()
    tab.command_actions[0].trigger()
    person.settle()
    assert (bench.listed_photo_ids, bench.photo.id) == ([2], 2)
    person.press("Ctrl+Z")
    assert (bench.listed_photo_ids, len(person.pieces)) == ([1, 2], 3)


def test_a_class_is_added_by_typing_its_name(person):
    entry = person.label.classes.new_class
    person.click_on(entry)
    QTest.keyClicks(entry, "<b>mould 1</b>")
    person.press("Return")
    item = person.label.classes.table.topLevelItem(2)
    tip = QTextDocumentFragment.fromHtml(item.toolTip(1)).toPlainText()
    assert item.text(1) == tip == "<b>mould 1</b>"


def test_a_missing_photo_says_what_to_do(person, tmp_path):
    (tmp_path / "second.png").unlink()
    person.press("D")
    assert "Relink" in person.canvas.advice


def test_the_sheet_lists_every_key_and_no_key_has_two_meanings(person):
    for name in ("review", "enhance", "train", "grade", "label"):
        person.window.bench.go_to(name)
        keys = [key for action in person.window.menus.actions for key in action.command.keys]
        assert len(keys) == len(set(keys))
    person.press("F1")
    sheet = QApplication.activeModalWidget().findChild(QTreeWidget)
    listed = {sheet.topLevelItem(row).text(1) for row in range(sheet.topLevelItemCount())}
    assert {"W, R", "Space", "Hold H"} <= listed


def test_a_box_is_chosen_made_moved_and_resized_with_no_mouse(person):
    person.press("E", "E", "2", "Q", "Q", "Delete")
    assert [(p.box, p.class_name) for p in person.pieces] == [(A, "good"), (B, "bad")]
    person.press("B", "Shift+Left", "Ctrl+Shift+Down", "Ctrl+Right")
    assert person.pieces[-1].box == near((160, 120, 221, 190))
    person.press("Esc", "Ctrl++", "Shift+Right")
    assert person.canvas.middle.x() > 250


def test_a_large_edit_runs_as_a_job_and_the_screen_follows_every_edit(person, project):
    with project.edit() as edit:
        edit.add_pieces(1, CROWD)
    for keys in (["Ctrl+A", "2"], ["Esc", "E", "1"], ["Delete"], ["Ctrl+Z"], ["Ctrl+Z"] * 2):
        person.press(*keys)
        assert list(person.canvas.overlay.pieces) == person.pieces
    assert set(classes(person)) == {"good"}


def test_the_filtered_list_follows_edits(person):
    tab, bench = person.window.desk.source.photos_tab, person.window.bench
    tab.piece_class.setCurrentIndex(2)
    person.settle()
    assert bench.listed_photo_ids == []
    person.press("E", "2")
    assert bench.listed_photo_ids == [1]
    person.press("Ctrl+Z")
    assert bench.listed_photo_ids == []


def test_a_command_may_edit_the_project_that_the_window_shows(person, project, cli):
    cli("review", project.folder, "--piece", 1, "--set-class", "bad")
    person.press("E", "E", "Delete", "D", "A")
    assert [(p.box, p.class_name) for p in person.canvas.overlay.pieces] == [
        (A, "bad"),
        (C, "good"),
    ]


def test_space_passes_over_done_photos_and_those_filtered_out(person, project, tmp_path):
    for name, done in (("done", True), ("other", False), ("last", False)):
        add_photo(project, noise_photo(tmp_path / f"{name}.png"), [labelled(A)], done=done)
    bench = person.window.bench
    bench.show_photo(2)
    person.window.desk.source.photos_tab.search.setText("s")  # first, second and last
    visited = []
    for _ in range(3):
        person.settle()
        person.press("Space")
        visited.append(bench.photo.id)
    assert visited == [5, 1, 2]
    assert [photo.id for photo in project.photos() if photo.state != "done"] == [4]


def test_a_crowded_photo_is_read_in_the_background_and_never_shows_late(person, project):
    with project.edit() as edit:
        *_others, last = edit.add_pieces(2, CROWD)
    QTest.keyClick(person.canvas, "d")
    assert not person.canvas.overlay.pieces
    person.press("A")
    assert len(person.canvas.overlay.pieces) == 3
    person.window.bench.go_to_piece(2, last)
    person.settle()
    assert [piece.id for piece in person.canvas.selection] == [last]
    assert not person.canvas.fitted
    person.press("A")
    assert person.canvas.fitted

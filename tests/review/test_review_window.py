import pytest
from beads import UNLABELLED, add_beads, names
from driving import CTRL, LEFT, PLAIN, Person
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from traylab.project import piece_edits


class Reviewing(Person):
    def start(self):
        self.window.bench.go_to("review")
        self.review = self.window.desk.workspace
        self.grid = self.review.grid
        self.settle()

    def settle(self):
        super().settle()
        self.grid.viewport().repaint()
        self.qtbot.waitUntil(lambda: not self.grid.loader.busy, timeout=60_000)
        self.grid.viewport().repaint()

    def click_tile(self, row, modifiers=PLAIN):
        QTest.mouseClick(self.grid.viewport(), LEFT, modifiers, self.grid.tile_rect(row).center())

    def choose_tab(self, number):
        self.click_on(self.review.tabs, self.review.tabs.tabRect(number).center())


@pytest.fixture
def person(qtbot, window):
    return Reviewing(qtbot, window)


def test_with_no_labels_a_heading_and_a_digit_class_each_cluster(person, project):
    photo_id, truth = add_beads(project, 0, UNLABELLED, names=["good"] * 14 + ["bad"] * 6)
    person.start()
    person.review.filters.clusters.setValue(2)
    person.settle()
    assert [section.count for section in person.grid.sections] == [14, 6]
    for key in "12":
        person.click_on(person.grid.viewport(), QPoint(60, 8))
        person.press(key)
    stored = project.pieces(photo_id)
    assert names(stored) == names(truth)
    assert all(piece.confirmed and not piece.bulk for piece in stored)
    assert person.review.empty.isVisible()
    person.press("Ctrl+Z")
    assert len(person.grid.tiles) == 6


def test_mouse_and_keys_select_as_everywhere(person, project):
    add_beads(project, 0, names=["good"] * 20)
    person.start()
    grid, columns = person.grid, person.grid.places.columns
    person.click_tile(1)
    person.click_tile(3, Qt.KeyboardModifier.ShiftModifier)
    person.click_tile(2, CTRL)
    assert grid.selected_rows() == [1, 3]
    QTest.mousePress(grid.viewport(), LEFT, PLAIN, grid.tile_rect(0).center())
    QTest.mouseMove(grid.viewport(), grid.tile_rect(columns + 1).center())
    QTest.mouseRelease(grid.viewport(), LEFT, PLAIN, grid.tile_rect(columns + 1).center())
    assert grid.selected_rows() == [0, 1, columns, columns + 1]
    person.press("Down", "Shift+Right")
    assert grid.selected_rows() == [columns, columns + 1]
    person.press("Del")
    assert len(grid.tiles) == 18
    person.press("Ctrl+A")
    assert len(grid.selected_rows()) == 18


def test_a_digit_mends_a_likely_mistake(person, project):
    for seed in range(4):
        photo_id, truth = add_beads(project, seed)
    wrong = project.pieces(photo_id)[names(truth).index("good")]
    piece_edits.classify_pieces(project, [wrong.id], "bad")
    person.start()
    person.choose_tab(3)
    assert [(tile.piece.id, tile.caption) for tile in person.grid.tiles] == [(wrong.id, "good?")]
    person.click_tile(0)
    person.press("1")
    assert names(project.pieces(photo_id)) == names(truth)
    assert len(person.grid.tiles) == 0


def test_enter_reviews_only_the_bulk_pieces_that_were_on_screen(person, project):
    photo_id, _truth = add_beads(project, 0, {"bulk": True}, names=["good"] * 100)
    person.start()
    person.choose_tab(4)
    person.press("Ctrl+A", "Return")
    assert 0 < len(person.grid.tiles) < 100
    assert sum(piece.bulk for piece in project.pieces(photo_id)) == len(person.grid.tiles)


def test_suggesting_fills_the_grid_and_a_double_click_goes_to_the_piece(person, project):
    add_beads(project, 0)
    photo_id, truth = add_beads(project, 1, UNLABELLED)
    person.start()
    person.press("S")
    assert names(project.pieces(photo_id)) == names(truth)
    person.choose_tab(1)
    person.click_tile(4)
    piece = person.grid.tiles[4].piece
    person.press("L")
    assert person.grid.tiles[0].piece.id == piece.id
    QTest.mouseDClick(person.grid.viewport(), LEFT, PLAIN, person.grid.tile_rect(0).center())
    person.settle()
    assert (person.window.desk.name, person.window.bench.photo.id) == ("label", photo_id)
    assert [chosen.id for chosen in person.canvas.selection] == [piece.id]


def test_a_missing_photo_shows_in_health_and_breaks_no_view(person, project):
    add_beads(project, 0)
    lost, _truth = add_beads(project, 1)
    project.photo(lost).path.unlink()
    person.start()
    assert len(person.grid.tiles) == 40
    person.choose_tab(6)
    health = person.review.health
    assert [bar[:2] for bar in health.balance.bars] == [("good", 20), ("bad", 20)]
    assert health.findings.topLevelItem(0).text(0) == "beads-1.png"


def test_an_empty_project_says_what_to_do_and_then_shows_what_arrives(person, project):
    person.start()
    assert "press F" in person.review.empty.advice.text()
    add_beads(project, 0)
    person.settle()
    assert len(person.grid.tiles) == 20


def test_tabs_headings_and_strays_are_within_reach_of_the_keys(person, project):
    photo_id, _truth = add_beads(project, 0, names=["good"] * 14 + ["bad"] * 6)
    person.start()
    person.press("G", "Ctrl+Right", "Ctrl+Space", "2")
    assert names(project.pieces(photo_id)).count("good") == 1
    person.press("A", "A")
    assert person.review.reviewer.query.show == "doubtful"

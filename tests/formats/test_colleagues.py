"""Handing photos over and taking the work back."""

import shutil

import pytest
from formats.made_up import (
    BOX,
    bring,
    contents,
    held,
    labelled,
    photo,
    states,
)

from traylab.core.user import set_preference
from traylab.project import piece_edits
from traylab.project.colleagues import hand_over
from traylab.project.importing_differences import compare, settle
from traylab.project.project import Project

OTHER = (40, 10, 60, 30)


@pytest.fixture
def theirs(project, tmp_path):
    """Holds a.jpg and b.jpg with one piece each, and c.jpg with none."""
    labelled(tmp_path / "in/a.jpg", ("good", BOX))
    labelled(tmp_path / "in/b.jpg", ("good", BOX))
    photo(tmp_path / "in/c.jpg")
    bring(project, tmp_path / "in")
    hand_over(project, [1, 2, 3], tmp_path / "handed")
    with Project.open((tmp_path / "handed").rename(tmp_path / "their pc")) as opened:
        yield opened


def test_a_hand_over_stands_alone(project, theirs, tmp_path):
    shutil.rmtree(tmp_path / "in")
    assert (held(theirs), states(theirs)) == (held(project), states(project))
    assert theirs.classes() == project.classes()
    assert all(one.path.is_file() for one in theirs.photos())


def test_new_work_comes_back_with_who_did_it(project, theirs):
    set_preference("name", "second bench")
    piece_edits.draw_piece(theirs, 3, OTHER, "mouldy")
    piece_edits.finish_photo(theirs, 3)
    result = bring(project, theirs.folder)
    assert (result.photos, result.pieces, result.differences) == (0, 1, [])
    assert [(p.class_name, p.confirmed_by) for p in project.pieces(3)] == [
        ("mouldy", "second bench")
    ]
    assert states(project)["c.jpg"] == "done"


def test_only_what_they_changed_is_asked_about_and_the_choice_can_be_undone(project, theirs):
    piece_edits.draw_piece(project, 1, OTHER, "bad")
    piece_edits.classify_pieces(theirs, [theirs.pieces(2)[0].id], "bad")
    before = held(project)
    (difference,) = bring(project, theirs.folder).differences
    assert held(project) == before
    ((mine, other),) = compare(project.pieces(2), difference.theirs.pieces).disputes
    assert (mine.class_name, other.class_name) == ("good", "bad")
    settle(project, [difference], [])
    assert held(project) == before | {"b.jpg": [("bad", BOX)]}
    assert not bring(project, theirs.folder).differences
    project.undo()
    assert held(project) == before
    assert len(bring(project, theirs.folder).differences) == 1


def test_photos_match_by_content_and_their_own_are_copied(project, tmp_path):
    bring(project, path := photo(tmp_path / "in/a.jpg"))
    shutil.copy(path, labelled(tmp_path / "usb/renamed.jpg", ("good", BOX)))
    labelled(tmp_path / "usb/extra.jpg", ("bad", BOX))
    with Project.create(tmp_path / "other") as other:
        bring(other, tmp_path / "usb", copy=True)
    assert [bring(project, tmp_path / "other").photos for _ in range(2)] == [1, 0]
    shutil.rmtree(tmp_path / "other")
    assert held(project) == {"a.jpg": [("good", BOX)], "extra.jpg": [("bad", BOX)]}
    assert all(one.path.is_file() for one in project.photos())


def test_the_command_hands_over_chosen_photos_and_overwrites_nothing(
    project, theirs, cli, tmp_path
):
    assert cli("hand-over", project.folder, tmp_path / "rest", "--unfinished")["photos"] == 1
    assert cli("hand-over", project.folder, tmp_path / "one", tmp_path / "in/b.jpg")["pieces"] == 1
    before = contents(theirs.folder)
    assert "new or empty" in cli("hand-over", project.folder, theirs.folder, status=1)["error"]
    assert contents(theirs.folder) == before

import pytest
from driving import CTRL, Person, middle
from making import add_photo

from traylab.core.boxes import match
from traylab.core.pieces import boxes_of
from traylab.imaging.photos import write_photo
from traylab.imaging.render import STAR_ANISE_CLASSES, render_tray
from traylab.project.project import Project


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "project", "star-anise") as created:
        yield created


@pytest.fixture
def with_tray(qtbot, window, project, tmp_path):
    def show(seed, **options):
        tray = render_tray(seed, **options)
        write_photo(tmp_path / f"{seed}.jpg", tray.rgb)
        add_photo(project, tmp_path / f"{seed}.jpg")
        person = Person(qtbot, window)
        person.settle()
        return person, tray.pieces

    return show


def truth_of(person, truth):
    """Each piece on the photo with the class that a person would give it."""
    pieces = person.pieces
    pairs = match(boxes_of(pieces), boxes_of(truth))
    assert len(pairs) == len(pieces) == len(truth)
    return [(piece, truth[pairs[index]].class_name) for index, piece in enumerate(pieces)]


def digit(name):
    return str(STAR_ANISE_CLASSES.index(name) + 1)


@pytest.mark.parametrize("seed", [101, 102, 103])
def test_a_tray_of_200_is_labelled_in_25_actions(with_tray, project, seed, record_property):
    person, truth = with_tray(seed, size=(2400, 1800), count=200)
    assert len(truth) == 200
    person.press("F")
    for name in STAR_ANISE_CLASSES:
        example = next(piece for piece, right in truth_of(person, truth) if right == name)
        person.click(middle(example.box))
        person.press(digit(name))
    while wrong := [(p, right) for p, right in truth_of(person, truth) if p.class_name != right]:
        piece, right = wrong[0]
        person.click(middle(piece.box))
        person.press(digit(right))
    person.press("Return", "Space")
    record_property("actions", person.actions)
    assert project.photo(1).state == "done"
    assert all(piece.class_name == right for piece, right in truth_of(person, truth))
    assert person.actions <= 25


def test_one_click_boxes_a_piece_and_f_never_doubles_it(with_tray):
    person, truth = with_tray(1, count=12)
    person.press("C", "3")
    person.click(middle(truth[0].box))
    person.click(middle(truth[0].box))
    assert match(boxes_of(person.pieces), boxes_of(truth)) == {0: 0}
    assert [piece.class_name for piece in person.pieces] == ["Ganzhi"]
    person.press("F", "F")
    assert len(truth_of(person, truth)) == 12


def test_a_region_confines_the_finder(with_tray):
    person, truth = with_tray(2, count=12)
    person.press("T")
    person.drag((1, 1), (512, 767))
    person.press("F")
    assert len(person.pieces) == sum(middle(piece.box)[0] < 512 for piece in truth) < 12


def test_a_box_round_two_pieces_splits_into_them(with_tray):
    person, truth = with_tray(3, count=2, length=150)
    person.press("F")
    person.click(middle(truth[0].box))
    person.click(middle(truth[1].box), CTRL)
    person.press("M")
    assert len(person.pieces) == 1
    person.press("S")
    assert len(match(boxes_of(person.pieces), boxes_of(truth), 0.8)) == 2


def test_a_whole_folder_is_searched_in_one_undoable_job(with_tray, project):
    with_tray(4, count=5)
    person, _truth = with_tray(5, count=7)
    person.press("Shift+F")
    assert [len(project.pieces(id)) for id in (1, 2)] == [5, 7]
    person.press("Ctrl+Z")
    assert [project.photo(id).state for id in (1, 2)] == ["new", "new"]

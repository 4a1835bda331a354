import random

import pytest
from making import add_photo, contents, labelled, noise_photo

from traylab.core.errors import TrayLabError
from traylab.core.pieces import Piece
from traylab.project import class_edits, piece_edits
from traylab.project.listing import PhotoFilter, photo_ids
from traylab.project.photo_edits import accept_changed_file, file_condition, relink, remove_photos

BOX = (10.0, 10.0, 50.0, 40.0)


def random_edit(project, rng):
    photo = rng.choice(project.photos())
    own = project.pieces(photo.id)
    some = rng.sample(own, min(len(own), 2))
    ids = [piece.id for piece in some]
    name, other = (rng.choice(project.classes()).name for _ in range(2))
    edits = [
        lambda: piece_edits.draw_piece(project, photo.id, BOX, rng.choice([name, None])),
        lambda: piece_edits.paste_pieces(project, photo, own[:3]),
        lambda: piece_edits.move_pieces(
            project, dict.fromkeys(ids, (1, 2, 30, rng.uniform(9, 99)))
        ),
        lambda: piece_edits.classify_pieces(project, ids, name),
        lambda: piece_edits.accept_pieces(project, ids, bulk=True),
        lambda: piece_edits.delete_pieces(project, ids),
        lambda: some and piece_edits.merge_pieces(project, some),
        lambda: some and piece_edits.split_piece(project, some[0], [BOX, (0, 0, 5, 5)]),
        lambda: all(p.labelled for p in own) and piece_edits.finish_photo(project, photo.id),
        lambda: class_edits.add_class(project, f"class {rng.random()}"),
        lambda: class_edits.rename_class(project, name, f"name {rng.random()}"),
        lambda: class_edits.recolour_class(project, name, "#123456"),
        lambda: class_edits.reorder_classes(project, [name]),
        lambda: class_edits.merge_classes(project, name, other),
        lambda: name != other and class_edits.delete_class(project, name),
        lambda: len(project.photos()) > 2 and remove_photos(project, [photo.id]),
    ]
    rng.choice(edits)()


@pytest.mark.parametrize("seed", range(4))
def test_undo_and_redo_pass_through_every_earlier_state(project, tmp_path, seed):
    for number in range(4):
        pieces = [labelled(BOX), labelled((60, 60, 90, 90), "bad"), Piece(BOX, "bad", 0.7)]
        path = noise_photo(tmp_path / f"{number}.png", number)
        add_photo(project, path, pieces[:number], done=True, single=number == 1)
    rng, states = random.Random(seed), [contents(project)]
    while len(states) < 50:
        random_edit(project, rng)
        if len(project.history.done) == len(states):
            states.append(contents(project))
        for photo, own in zip(*states[-1][1:], strict=True):
            assert photo.state != "done" or all(piece.labelled for piece in own)
    for state in reversed(states[:-1]):
        project.undo()
        assert contents(project) == state
    for state in states[1:]:
        project.redo()
        assert contents(project) == state


def test_a_cleared_photo_is_new_and_not_an_empty_tray(project, tmp_path):
    photo_id = add_photo(project, noise_photo(tmp_path / "a.png"), [labelled(BOX)], done=True)
    piece_edits.delete_pieces(project, [project.pieces(photo_id)[0].id])
    assert project.photo(photo_id).state == "new"
    piece_edits.finish_photo(project, photo_id)
    assert project.photo(photo_id).state == "done"


def test_a_late_suggestion_never_replaces_a_persons_class(project, tmp_path):
    photo_id = add_photo(project, noise_photo(tmp_path / "a.png"), [Piece(BOX, "good", 0.9)])
    (suggested,) = project.pieces(photo_id)
    piece_edits.classify_pieces(project, [suggested.id], "bad")
    with project.edit() as edit:
        edit.suggest([suggested])
    assert project.pieces(photo_id)[0].class_name == "bad"


@pytest.mark.parametrize("name", ["good", " good ", "", "\n"])
def test_a_class_name_is_neither_empty_nor_taken(project, name):
    with pytest.raises(TrayLabError):
        class_edits.add_class(project, name)
    assert len(project.classes()) == 2


def test_a_moved_folder_is_relinked_by_content_and_copies_keep_their_labels(project, tmp_path):
    for name in ("good", "bad"):
        add_photo(project, noise_photo(tmp_path / "old" / name / "1.png"), [labelled(BOX, name)])
    add_photo(project, noise_photo(tmp_path / "old" / "lost.png", seed=1))
    (tmp_path / "old" / "lost.png").unlink()
    (tmp_path / "old").rename(tmp_path / "new")
    count, problems = relink(project, tmp_path / "new")
    assert (count, [problem.file.name for problem in problems]) == (2, ["lost.png"])
    for photo in project.photos()[:2]:
        assert file_condition(photo) == "whole"
        assert project.pieces(photo.id)[0].class_name == photo.path.parent.name


def test_a_changed_file_is_noticed_and_must_be_checked_again(project, tmp_path):
    photo_id = add_photo(project, noise_photo(tmp_path / "a.png"), [labelled(BOX)], done=True)
    noise_photo(tmp_path / "a.png", seed=1)
    assert file_condition(project.photo(photo_id)) == "changed"
    accept_changed_file(project, project.photo(photo_id))
    photo = project.photo(photo_id)
    assert (file_condition(photo), photo.state) == ("whole", "in progress")


def test_search_takes_the_text_literally_and_skips_the_shared_folder(project, tmp_path):
    names = ["trays/50%.png", "trays/八角/500.png", "trays/a_b.png"]
    ids = [add_photo(project, noise_photo(tmp_path / name)) for name in names]
    for text, wanted in {
        "0%": ids[:1],
        "八角": ids[1:2],
        "_": ids[2:],
        "trays": [],
        "'": [],
    }.items():
        assert photo_ids(project, PhotoFilter(text)).tolist() == wanted


def test_undo_brings_back_labels_whose_photo_another_import_has_added_again(project, tmp_path):
    path = noise_photo(tmp_path / "a.png")
    first = add_photo(project, path, [labelled((1, 1, 9, 9))], done=True)
    before = contents(project)
    remove_photos(project, [first])
    add_photo(project, path, [labelled((20, 20, 30, 30), "bad")])
    after = contents(project)
    project.undo()
    assert contents(project) == before
    project.redo()
    assert contents(project) == after


def test_undo_brings_back_a_class_whose_name_another_import_has_taken(project, tmp_path):
    add_photo(project, noise_photo(tmp_path / "a.png"), [labelled((1, 1, 9, 9))], done=True)
    class_edits.delete_class(project, "good")
    add_photo(project, noise_photo(tmp_path / "b.png", 1), [labelled((1, 1, 9, 9))], done=True)
    after = contents(project)
    project.undo()
    classes, photos, pieces = contents(project)
    assert [known.name for known in classes] == ["good", "bad"]
    assert [piece.class_name for own in pieces for piece in own] == ["good", "good"]
    assert [photo.state for photo in photos] == ["done", "done"]
    project.redo()
    assert contents(project) == after

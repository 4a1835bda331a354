import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from turntable import add_trays, add_turntable

from traylab.core.errors import TrayLabError
from traylab.imaging import box_augment
from traylab.imaging.box_augment import OPERATORS, augment_at_random, plan_copies
from traylab.imaging.photos import read_photo
from traylab.project.augmenting import Augmenting, training_augmenting
from traylab.project.importing import import_photos
from traylab.project.project import Project

PICTURE = np.random.default_rng(0).integers(40, 200, (60, 80, 3), np.uint8)
PICTURE.flags.writeable = False
edges = st.floats(-20, 100)


def applied(name, boxes=((10, 10, 50, 40),), seed=0):
    return OPERATORS[name](PICTURE, boxes, np.random.default_rng(seed))


@pytest.mark.parametrize("name", OPERATORS)
def test_each_operator_changes_a_copy_and_repeats_with_its_seed(name):
    assert (applied(name) != PICTURE).any()
    assert (applied(name) == applied(name)).all()


@given(st.sampled_from(list(OPERATORS)), st.lists(st.tuples(edges, edges, edges, edges)))
def test_any_boxes_give_a_picture_of_the_same_size(name, boxes):
    result = applied(name, boxes)
    assert (result.shape, result.dtype) == (PICTURE.shape, np.uint8)


@pytest.mark.parametrize("name", ["rotate-boxes", "flip-boxes", "equalize-boxes"])
def test_box_operators_leave_the_ground_alone(name):
    changed = (applied(name) != PICTURE).any(axis=2)
    changed[10:40, 10:50] = False
    assert not changed.any()


def test_operators_do_what_the_paper_says():
    assert (applied("flip-boxes")[10:40, 10:50] == PICTURE[10:40, 49:9:-1]).all()
    assert (applied("posterize") == PICTURE // 16 * 16).all()
    assert np.ptp(applied("equalize-boxes")[10:40, 10:50]) == 255
    assert (applied("rotate-boxes")[10, 10] == 128).all()
    assert (applied("cutout") == 128).all(axis=2).sum() == 12 * 9


def test_a_ninth_of_random_draws_are_the_original():
    rng = np.random.default_rng(0)
    draws = [augment_at_random(PICTURE, [(5, 5, 30, 30)], rng) is PICTURE for _ in range(900)]
    assert 70 < sum(draws) < 130


def test_the_papers_1195_photos_become_10755():
    plan = plan_copies([{"a": 1}] * 1195, list(OPERATORS), balance=False)
    assert len(plan) + sum(map(len, plan)) == 10_755
    assert all(own == list(OPERATORS) for own in plan)


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 8))
def test_balancing_evens_out_the_classes_as_far_as_its_limit(few, extra, operators):
    counts = [{"rare": 1}] * few + [{"common": 1}] * (few + extra) + [{}]
    sizes = [1 + len(own) for own in plan_copies(counts, list(OPERATORS)[:operators], True)]
    wanted = min(few + extra, few * box_augment.MAX_BALANCING_ROUNDS) * (operators + 1)
    assert abs(sum(sizes[:few]) - wanted) <= 1
    assert set(sizes[few:]) == {operators + 1}


def test_unknown_or_no_operators_are_refused():
    with pytest.raises(TrayLabError, match="solarize"):
        Augmenting(("solarize",))
    with pytest.raises(TrayLabError, match="at least one"):
        Augmenting(())


def test_an_export_copies_training_photos_only_and_keeps_their_boxes(project, tmp_path, cli):
    add_trays(project, tmp_path, [1, 2], split="train")
    add_trays(project, tmp_path, [3], split="val")
    add_trays(project, tmp_path, [4], split="test")
    written = cli("augment", project.folder, "--out", tmp_path / "out", "--format", "voc")
    assert (written["photos"], written["copies"]) == (4, 16)
    with Project.create(tmp_path / "back") as back:
        import_photos(back, [tmp_path / "out"])
        by_name = {photo.path.stem: photo for photo in back.photos()}
        boxes = {name: [p.box for p in back.pieces(photo.id)] for name, photo in by_name.items()}
    assert [photo.split for photo in by_name.values()].count("train") == 18
    assert not [name for name in by_name if name.startswith(("tray-3-", "tray-4-"))]
    assert all(boxes[f"tray-1-{name}"] == boxes["tray-1"] for name in OPERATORS)
    original = read_photo(tmp_path / "tray-1.png")
    assert (read_photo(by_name["tray-1-posterize"].path) == original & 0xF0).all()


def test_a_balanced_export_holds_as_many_of_each_class(project, tmp_path, cli):
    add_turntable(project, tmp_path, 1, range(6), "good", split="train")
    add_turntable(project, tmp_path, 2, range(2), "bad", split="train")
    choices = "--format", "crops", "--only", "colour", "--only", "cutout", "--balance"
    cli("augment", project.folder, "--out", tmp_path / "out", *choices)
    counts = [len(list((tmp_path / "out/train" / name).iterdir())) for name in ("good", "bad")]
    assert counts == [18, 18]


def test_the_preview_sheet_overwrites_nothing(project, tmp_path, cli):
    sheet = tmp_path / "sheet.png"
    assert "Label a photo" in cli("augment", project.folder, "--preview", sheet, status=1)["error"]
    add_trays(project, tmp_path, [1])
    sheet.write_bytes(b"mine")
    written = cli("augment", project.folder, "--preview", sheet)["preview"]
    assert sheet.read_bytes() == b"mine"
    assert read_photo(written).shape[1] > 3 * 360


def test_the_choice_for_training_is_kept_in_the_project(project, cli):
    cli("augment", project.folder, "--training", "--only", "cutout", "--balance")
    assert training_augmenting(project) == Augmenting(("cutout",), balance=True)
    cli("augment", project.folder, "--no-training")
    assert training_augmenting(project) is None

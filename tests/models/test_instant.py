import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest
from beads import BY_COLOUR, BY_SIZE, UNLABELLED, add_beads, bead_tray, names

from traylab.core.errors import TrayLabError
from traylab.imaging.photos import write_photo
from traylab.inference.model import load_model
from traylab.inference.model_file import TRAYS, read_info, write_info
from traylab.project.piece_edits import classify_pieces, move_pieces
from traylab.project.suggestions import suggest
from traylab.runs.finishing import finish_model
from traylab.runs.instant import train_instant


def trained(project, **options):
    for seed in range(4):
        add_beads(project, seed, **options)
    return load_model(train_instant(project))


def read(model, rgb, pieces):
    return names(model.classify(rgb, pieces).applied(pieces, model.info.classes))


def test_the_file_alone_classifies_on_another_ground_and_at_another_distance(project, tmp_path):
    model = load_model(shutil.copy(trained(project).path, tmp_path / "八角.onnx"))
    assert model.info.confusion(TRAYS).tolist() == [[40, 0], [0, 40]]
    for options in ({}, {"ground": (15, 15, 15)}, {"ground": (40, 80, 190)}, {"zoom": 3}):
        rgb, pieces = bead_tray(9, **options)
        assert read(model, rgb, pieces) == names(pieces)
        assert not model.classify(rgb, pieces).unknown.any()


def test_a_model_trained_on_single_pieces_works_on_trays(project):
    for seed in range(24):
        name = ("good", "bad")[seed % 2]
        add_beads(project, seed, photo={"single": True}, names=[name], zoom=3, ground=(0, 0, 0))
    project.set_setting("grouping", {"by": "photo"})
    model = load_model(train_instant(project))
    rgb, pieces = bead_tray(99)
    assert read(model, rgb, pieces) == names(pieces)
    assert list(model.info.held_out) == ["singles"]


@pytest.mark.parametrize("make_up", [["good"] * 20, ["bad"] * 20, ["good"] + ["bad"] * 19])
def test_size_decides_whatever_the_neighbours(project, make_up):
    model = trained(project, kinds=BY_SIZE)
    rgb, pieces = bead_tray(9, make_up, BY_SIZE)
    assert read(model, rgb, pieces) == names(pieces)


def test_size_follows_the_resolution_and_is_ignored_at_an_unknown_scale(project):
    cue = trained(project, kinds=BY_SIZE).info.size_cue
    sizes, logits = np.array(cue.setups[0]["means"]), np.zeros((2, 2))
    diagonal, thrice = cue.setups[0]["diagonal"], np.log(3)
    assert cue.weight > 0
    for shift in (0, thrice):
        assert cue.evidence(sizes + shift, diagonal + shift, logits).argmax(1).tolist() == [0, 1]
    assert not cue.evidence(sizes + thrice, diagonal, logits).any()


def test_strangers_are_unknown_but_another_days_light_is_not(project):
    strangers = {"stone": ((120, 120, 125), (14, 11)), "twig": ((170, 50, 40), (20, 3))}
    rgb, pieces = bead_tray(9, ["good", "bad"] * 9 + [*strangers], BY_COLOUR | strangers)
    hazy = (rgb * [0.78, 0.75, 0.7] + 18).astype(np.uint8)
    model = trained(project)
    for photo in (rgb, hazy):
        assert model.classify(photo, pieces).unknown.tolist() == [
            name in strangers for name in names(pieces)
        ]


def test_one_photo_gives_a_model_but_no_score(project):
    add_beads(project, 0)
    info = read_info(train_instant(project))
    assert not info.held_out
    assert not info.scored_on_trays


def test_one_class_is_refused_in_plain_words(project):
    add_beads(project, 0, names=["good"] * 5)
    with pytest.raises(TrayLabError, match="two classes"):
        train_instant(project)


def test_test_photos_are_scored_but_never_learned_and_bulk_is_never_scored(project):
    held, _pieces = add_beads(project, 10, photo={"split": "test"})
    add_beads(project, 11, {"bulk": True})
    info = trained(project).info
    assert project.photo(held).digest not in info.trained_on
    assert info.confusion().sum() == 100


def test_finishing_scores_the_test_part_and_remembers_the_rest(project):
    path = trained(project).path
    write_info(path, replace(read_info(path), novelty=None, held_out={}, trained_on=()))
    first, second, val, test = (
        [p.id for p in project.pieces(photo.id)] for photo in project.photos()
    )
    finished = finish_model(project, path, first + second, val, test)
    assert set(finished.predictions) == set(test)
    assert finished.info == read_info(path)
    assert (len(finished.info.trained_on), finished.info.confusion().trace()) == (3, 20)
    assert finished.info.novelty


def test_one_example_a_class_suggests_the_rest_and_touches_nothing_confirmed(project):
    photo_id, truth = add_beads(project, 0, UNLABELLED)
    assert suggest(project).too_few_classes
    stored = project.pieces(photo_id)
    for name in ("good", "bad"):
        classify_pieces(project, [stored[names(truth).index(name)].id], name)
    confirmed = [piece for piece in project.pieces(photo_id) if piece.confirmed]
    assert suggest(project, [photo_id]).pieces == 18
    after = project.pieces(photo_id)
    assert names(after) == names(truth)
    assert [piece for piece in after if piece.confirmed] == confirmed
    assert all(0.5 <= piece.score <= 1 for piece in after if not piece.confirmed)
    assert project.history.undo_title == "Set class"


def test_suggestions_follow_new_labels_and_moved_boxes(project):
    taught, _pieces = add_beads(project, 0)
    photo_id, truth = add_beads(project, 1, UNLABELLED)
    suggest(project)
    before = project.pieces(taught)
    for old, new in (("good", "bad"), ("bad", "good")):
        classify_pieces(project, [p.id for p in before if p.class_name == old], new)
    moved = project.pieces(photo_id)[names(truth).index("good")]
    move_pieces(project, {moved.id: truth[names(truth).index("bad")].box})
    suggest(project)
    for piece, true in zip(project.pieces(photo_id), truth, strict=True):
        assert (piece.class_name == true.class_name) == (piece.id == moved.id)


def test_a_spoilt_cache_and_a_missing_photo_stop_nothing(project, cli):
    model = trained(project)
    lost, _pieces = add_beads(project, 8, UNLABELLED)
    photo_id, truth = add_beads(project, 9, UNLABELLED)
    project.photo(lost).path.unlink()
    for cached in project.folder.glob("cache/features*/*"):
        cached.write_bytes(b"spoilt")
    for choice in (["--instant"], ["--model", model.path]):
        document = cli("suggest", project.folder, *choice, status=1)
        assert [problem["file"] for problem in document["problems"]] == [
            str(project.photo(lost).path)
        ]
        assert names(project.pieces(photo_id)) == names(truth)


def test_evaluate_leaves_out_what_would_flatter_and_says_so(project, cli):
    path = trained(project).path
    assert "trained on these" in cli("evaluate", path, project.folder, status=1)["error"]
    add_beads(project, 10)
    add_beads(project, 11, {"bulk": True})
    add_beads(project, 12, {"class_name": "other"})
    add_beads(project, 13, {"class_name": "bad"}, {"single": True}, names=["good"])
    document = cli("evaluate", path, project.folder)
    assert document["left_out"] == {"trained_on": 80, "bulk": 20, "other_classes": {"other": 20}}
    assert (document["trays"]["accuracy"], document["singles"]["accuracy"]) == (1, 0)
    assert document["accuracy"] == pytest.approx(20 / 21)
    assert document["per_class"]["good"]["support"] == 10


def test_predict_names_a_class_for_each_photo_and_goes_on_past_a_bad_one(project, cli, tmp_path):
    path = trained(project).path
    write_photo(tmp_path / "one.png", bead_tray(9, ["bad"], zoom=4)[0])
    (tmp_path / "broken.jpg").write_bytes(b"no photo")
    photos = tmp_path / "broken.jpg", tmp_path / "one.png"
    document = cli("predict", path, *photos, "--single", status=1)
    assert [piece["class"] for piece in document["photos"][0]["pieces"]] == ["bad"]
    assert len(document["problems"]) == 1


def test_an_empty_tray_gives_no_readings(project):
    readings = trained(project).classify(np.zeros((9, 9, 3), np.uint8), [])
    assert (readings.probabilities.shape, readings.applied([], "ab")) == ((0, 2), [])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text.replace('"format": 1', '"format": 99'), "newer TrayLab"),
        (lambda text: "[]", "not a TrayLab model"),
        (lambda text: text.replace('"means": [', '"means": [1, '), "not a TrayLab model"),
        (lambda text: text.replace('"temperature": ', '"temperature": -'), "not a TrayLab model"),
    ],
)
def test_an_unusable_model_file_is_refused_by_name(project, spoil, cause):
    path = trained(project).path
    graph = onnx.load(path)
    graph.metadata_props[0].value = spoil(graph.metadata_props[0].value)
    onnx.save(graph, path)
    with pytest.raises(TrayLabError, match=cause) as refusal:
        load_model(path)
    assert refusal.value.file == path
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(TrayLabError, match="damaged"):
        load_model(path)


def test_using_a_model_imports_nothing_heavy(project):
    script = (
        "import sys, numpy, traylab; from traylab.core.pieces import Piece;"
        "model = traylab.load_model(sys.argv[1]);"
        "model.classify(numpy.ones((9, 9, 3), 'u1'), [Piece((1, 1, 8, 8))]);"
        "print(*{'torch', 'sklearn', 'scipy', 'numba', 'onnx', 'PySide6'} & set(sys.modules))"
    )
    ran = subprocess.run([sys.executable, "-c", script, trained(project).path], capture_output=True)
    assert (ran.returncode, ran.stdout.strip()) == (0, b"")

from collections import Counter
from dataclasses import replace

import pytest
from discs import add_tray, disc_tray

from traylab.core.errors import TrayLabError
from traylab.core.progress import Cancelled
from traylab.inference.blend import Blend
from traylab.inference.model import load_model
from traylab.project import finding
from traylab.project.project import Project
from traylab.project.runs import stored_run
from traylab.project.suggestions import suggest
from traylab.runs.detection import freeze
from traylab.runs.execute import Controls, execute, train
from traylab.runs.frozen import RunFiles
from traylab.runs.manage import queue_again
from traylab.runs.settings import RunSettings


@pytest.fixture
def other(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with Project.create(tmp_path / "other", classes=["red", "green"]) as project:
        yield project


def test_a_run_is_scored_on_its_test_photos_and_its_file_carries_their_confusion(trained, detector):
    scores = trained[1].scores
    assert (scores["photos"], scores["pieces"], scores["count_error"]) == (2, 40, 0)
    assert scores["map50"] > 0.95
    assert detector.info.confusion("trays").trace() == 40
    assert len(detector.info.trained_on) == 5


def test_a_quick_detectors_blend_decides_classes_in_predicting_as_in_grading(trained):
    model, (rgb, _true) = load_model(trained[1].model), disc_tray(25)
    found, blend = model.predict(rgb), model.info.blend
    swapped = Blend(1, [row[::-1] for row in blend.weights], blend.bias[::-1])
    model.info = replace(model.info, blend=swapped)
    opposite = [{"red": "green", "green": "red"}[piece.class_name] for piece in found]
    graded = model.classify(rgb, found).applied(found, model.info.classes)
    assert [p.class_name for p in model.predict(rgb)] == [p.class_name for p in graded] == opposite


def test_evaluate_scores_only_done_reviewed_photos_that_were_not_trained_on(trained, other, cli):
    rgb, pieces = disc_tray(20)
    add_tray(other, "one-label-short", rgb, pieces[1:])
    add_tray(other, "trained-on", *disc_tray(0))
    add_tray(other, "unfinished", *disc_tray(21), done=False)
    rgb, pieces = disc_tray(22)
    add_tray(other, "bulk", rgb, [replace(pieces[0], bulk=True), *pieces[1:]])
    scores = cli("evaluate", trained[1].model, other.folder)
    assert (scores["pieces"], scores["found"], scores["count_error"]) == (19, 20, 1 / 19)
    assert scores["left_out"] == {"trained_on": 20, "bulk": 20, "other_classes": {}}
    assert scores["map50"] > 0.8
    assert set(scores["per_class"]) == {"red", "green"}


def test_a_detector_grades_a_lot_and_suggests_classes(trained, other, cli):
    rgb, true = disc_tray(23)
    unclassed = [replace(piece, class_name=None, confirmed=False) for piece in true]
    path = add_tray(other, "tray", rgb, unclassed, done=False)
    lot = cli("grade", other.folder, path, "--model", trained[1].model)
    assert lot["total"] == sum(lot["counts"].values()) == 20
    found = cli("predict", trained[1].model, path)["photos"][0]["pieces"]
    assert Counter(p["class"] for p in found) == Counter(p.class_name for p in true)
    suggest(other, model=trained[1].model)
    stored = other.pieces(other.photos()[0].id)
    assert [piece.class_name for piece in stored] == [piece.class_name for piece in true]


def test_find_uses_a_detector_chosen_for_suggestions_and_doubles_nothing(
    trained, other, monkeypatch
):
    rgb, true = disc_tray(24)
    add_tray(other, "tray", rgb, true[:5], done=False)
    other.set_setting("suggestion_model", str(trained[1].model))
    monkeypatch.delattr(finding, "find_in_file")
    assert finding.find_on_photos(other).pieces == 15


def test_unfinished_photos_are_never_background_and_empty_done_ones_are(other):
    add_tray(other, "unfinished", *disc_tray(0), done=False)
    with pytest.raises(TrayLabError, match="done photos"):
        freeze(other, RunSettings("imp-yolov8"))
    add_tray(other, "full", *disc_tray(1), split="train")
    add_tray(other, "empty", *disc_tray(2, count=0), split="train")
    frozen, notices = freeze(other, RunSettings("imp-yolov8"))
    assert [len(photo.boxes) for photo in frozen.photos] == [20, 0]
    assert any("not being done" in notice for notice in notices)


def test_a_paper_strategy_is_cancelled_resumed_and_exported_from_another_runs_weights(
    trained, other
):
    for seed, split in enumerate(["train", "train", "train", "val"]):
        tray = disc_tray(seed, count=6 * (seed > 0), colours={"red": (170, 50, 40)})
        add_tray(other, f"tray-{seed}", *tray, split=split)
    weights = RunFiles(trained[0].folder, trained[1].id).weights
    chosen = {"epochs": 8, "size": 96, "batch": 2, "pretrained": str(weights)}

    def cancel_under_way(status):
        if status.run.curve:
            raise Cancelled

    with pytest.raises(Cancelled):
        train(
            other,
            RunSettings("imp-yolov8", "two-round", **chosen),
            Controls(on_status=cancel_under_way),
        )
    assert stored_run(other, 1).model is None
    run, problems = execute(other, queue_again(other, 1))
    model = load_model(run.model)
    assert (model.info.classes, model.spec.side, problems) == (("red",), 96, [])
    assert any("val_accuracy" in point for point in run.curve)


def test_a_classifier_has_no_strategies():
    with pytest.raises(TrayLabError, match="quick, paper"):
        RunSettings("ju-litemobileatt", "two-round")

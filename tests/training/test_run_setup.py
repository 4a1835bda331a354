"""What a run learns from, and the record of it."""

import pytest
from berries import add_berries

from traylab.core.errors import TrayLabError
from traylab.inference.model import load_model
from traylab.project.runs import RunState
from traylab.runs import affording, manage
from traylab.runs.classifiers import freeze
from traylab.runs.frozen import Frozen
from traylab.runs.settings import RunSettings
from traylab.studies.planning import plan_study
from traylab.studies.request import Request

MIXED = ["good", "bad"] * 4


def sides(frozen):
    return {photo.path.rpartition("-")[2]: photo.split for photo in frozen.photos}


def test_test_photos_stay_test_photos_and_a_run_keeps_its_own_list(project):
    add_berries(project, [MIXED] * 10)
    claim = manage.queue_run(project, RunSettings())
    claim.release()
    first = sides(Frozen.load(claim.files.frozen))
    add_berries(project, [MIXED] * 10)
    later = sides(freeze(project, RunSettings(recipe="paper", seed=7))[0])
    assert set(first.values()) == {"train", "val", "test"}
    assert first.items() < later.items()
    assert sides(Frozen.load(claim.files.frozen)) == first


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("berries-1.png,test\nberries-[2].png,train\n*s-3.*,val", "utf-8"),
        ("Photo;Split\r\ncaptures\\berries-1.png; Test\r\n;\r\nberries-3.png;valid\r\n", "utf-16"),
    ],
)
def test_a_list_of_splits_is_read_as_people_save_it(project, tmp_path, text, encoding):
    add_berries(project, [MIXED] * 4)
    (tmp_path / "split.csv").write_bytes(text.encode(encoding))
    frozen, _ = freeze(project, RunSettings(split=str(tmp_path / "split.csv")))
    assert [photo.split for photo in frozen.photos] == ["train", "test", "train", "val"]


def test_all_photos_leaves_none_for_testing(project):
    add_berries(project, [MIXED] * 3, split="test")
    assert not freeze(project, RunSettings(split="all"))[0].piece_ids("test")


def test_the_only_example_of_a_class_is_learnt_and_said_to_be_unscored(project):
    add_berries(project, [["good"] * 4] * 6, split="train")
    add_berries(project, [["bad"]], split="val")
    add_berries(project, [["good"]], split="test")
    frozen, notices = freeze(project, RunSettings())
    assert frozen.photos[6].split == "train"
    assert "bad" in notices[0]


@pytest.mark.parametrize(
    ("photos", "reason"), [([], "no confirmed pieces"), ([["good"]] * 3, "at least two classes")]
)
def test_too_few_labels_get_a_message_and_leave_no_run(project, cli, photos, reason):
    add_berries(project, photos)
    assert reason in cli("train", project.folder, status=1)["error"]
    assert cli("runs", project.folder)["runs"] == []


def test_wrong_settings_are_named(project, cli):
    add_berries(project, [MIXED])
    for options, reason in [
        (("--class", "god"), "good, bad"),
        (("--model", "inception_v3", "--size", 48), "at least 96"),
        (("--pretrained",), "No pretrained weights"),
        (("--resume", 9), "no run 9"),
    ]:
        assert reason in cli("train", project.folder, *options, status=1)["error"]
    cli("train", project.folder, "--model", "resnet19", status=2)
    with pytest.raises(TrayLabError, match="resnet18"):
        RunSettings("resnet19")


def test_the_input_grows_with_time_but_not_past_the_pieces_resolution():
    def size(pixels, minutes):
        return RunSettings(minutes=minutes).input_size(pixels, gmacs_per_second=9)

    assert size(400, 0.05) < size(400, 3) < size(400, 60) == 224
    assert size(29, 60) == 48


def test_classes_can_be_grouped_and_the_first_model_grades(project, cli, tmp_path):
    add_berries(project, [["good", "bad", "odd", "good"] * 2] * 5)
    grouping = "--class", "good", "--class", "*=faulty"
    made = cli("train", project.folder, "--model", "instant", *grouping)
    assert load_model(made["model"]).info.classes == ("good", "faulty")
    assert made["scores"]["accuracy"] > 0.9
    assert str(project.resolve(project.setting("grading_model"))) == made["model"]
    assert cli("runs", project.folder, 1, "--cell", "faulty", "faulty")["pieces"]
    cli("runs", project.folder, 1, "--save", tmp_path / "copy.onnx")
    cli("runs", project.folder, 1, "--save", tmp_path / "copy.onnx", status=1)
    cli("runs", project.folder, 1, "--delete")
    assert manage.list_runs(project) == []
    assert load_model(made["model"]).info.name == "instant", "a model in use outlives its run"


def test_a_run_is_busy_while_claimed_and_interrupted_once_its_owner_is_gone(project):
    add_berries(project, [MIXED] * 3)
    claim = manage.queue_run(project, RunSettings())
    assert manage.list_runs(project)[0].state == RunState.QUEUED
    with pytest.raises(TrayLabError, match="in progress"):
        manage.delete_run(project, claim.run_id)
    claim.release()
    assert manage.list_runs(project)[0].state == RunState.INTERRUPTED


def test_models_lists_the_papers_networks(cli):
    listed = {model["name"]: model for model in cli("models")["models"]}
    assert listed["ju-litemobileatt"]["parameters"] == 2_162_364
    assert {"lsh-coatnet", "rj-tinyvit", "improved-alexnet", "instant", "vgg16"} <= set(listed)


def test_a_timed_run_takes_the_photos_it_has_time_for_and_keeps_a_rare_class(project, monkeypatch):
    add_berries(project, [["good"] * 2] * 27 + [["bad"] * 2] * 3)
    monkeypatch.setattr(affording, "LEAST_PHOTOS", 2)
    monkeypatch.setattr(affording, "_SECONDS_A_PHOTO", 3600)
    whole, (short, notices) = (
        freeze(project, RunSettings(epochs=1))[0],
        freeze(project, RunSettings()),
    )
    assert len(whole.photos) == 30 and sides(short).items() < sides(whole).items()
    assert sorted(p.labels[0] for p in short.photos if p.split == "train") == [0, 1]
    assert "6 of the 30 photos" in notices[0]
    assert len(plan_study(project, Request("repeats")).examples.photos) == 30

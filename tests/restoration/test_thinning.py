import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file
from turntable import add_turntable

from traylab.core.errors import TrayLabError
from traylab.inference.similarity import thin
from traylab.nets.siamese import VggFeatures
from traylab.project.examples import examples
from traylab.project.thinning import aside_ids, compare_photos, set_aside
from traylab.runs.catalogue import entry_named
from traylab.runs.detection_scoring import done_photos
from traylab.training.vgg import pretrained_vgg


@pytest.fixture
def frames(project, tmp_path):
    """Two specimens, each at rest for four frames in each of two poses."""
    angles = [0, 0, 1, 1, 90, 90, 91, 91]
    return [id for specimen in (1, 2) for id in add_turntable(project, tmp_path, specimen, angles)]


@given(st.integers(0, 600), st.floats(0.3, 0.99))
def test_thinning_keeps_what_is_unlike_everything_kept_before_it(count, threshold):
    vectors = np.random.default_rng(count).normal(size=(count, 4))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    kept, expected = [], []
    for index, vector in enumerate(vectors):
        cosines = vectors[kept] @ vector
        if (cosines < threshold).all():
            kept.append(index)
        expected.append(index if kept[-1] == index else kept[cosines.argmax()])
    assert thin(vectors, threshold).tolist() == expected


def test_a_filter_trained_here_keeps_one_frame_of_each_pose(project, frames, filter_run):
    likes = compare_photos(project, filter_run.model).likes(0.9)
    groups = [[one.kept.id, *(photo.id for photo, _cosine in one.others)] for one in likes]
    assert groups == [frames[start : start + 4] for start in range(0, 16, 4)]
    assert filter_run.curve[-1]["loss"] > 0


def test_a_higher_threshold_keeps_more_and_reads_no_photo_again(project, frames, filter_run):
    compare_photos(project, filter_run.model)
    for photo in project.photos():
        photo.path.unlink()
    again = compare_photos(project, filter_run.model)
    assert not again.problems
    assert len(again.likes(0.9)) < len(again.likes(1))


def test_photos_of_different_classes_never_stand_for_each_other(project, tmp_path, filter_run):
    add_turntable(project, tmp_path / "a", 1, [0], "good")
    add_turntable(project, tmp_path / "b", 1, [0], "bad")
    add_turntable(project, tmp_path / "c", 1, [0], "bad")
    likes = compare_photos(project, filter_run.model).likes(1)
    assert [len(one.others) for one in likes] == [0, 1]


def test_frames_are_taken_in_their_numbers_order(project, tmp_path, filter_run):
    add_turntable(project, tmp_path, 1, [0] * 12)
    names = [photo.path.stem for photo in compare_photos(project, filter_run.model).photos]
    assert names == [f"frame-{number}" for number in range(12)]


def test_setting_aside_deletes_nothing_but_leaves_photos_out(
    project, frames, filter_run, cli, tmp_path
):
    call = "thin", project.folder, "--model", filter_run.model
    assert cli(*call)["aside"] == 12
    assert not aside_ids(project)
    cli(*call, "--apply")
    assert [photo.path.is_file() for photo in project.photos()] == [True] * 16
    assert len(examples(project)) == len(done_photos(project)) == 4
    assert cli("export", project.folder, tmp_path / "out", "--format", "yolo")["photos"] == 4
    assert cli("thin", project.folder, "--bring-back")["brought_back"] == 12
    assert len(examples(project)) == 16


def test_thinning_can_spare_a_photo_be_redone_and_be_undone(project, frames, filter_run):
    comparison = compare_photos(project, filter_run.model)
    assert set_aside(project, comparison.likes(0.9), spared=[frames[1]]) == 11
    set_aside(project, comparison.likes(0.9), spared=frames)
    assert not aside_ids(project)
    project.undo()
    assert len(aside_ids(project)) == 11


def test_a_missing_photo_is_named_and_the_rest_are_thinned(project, frames, filter_run, cli):
    project.photo(frames[0]).path.unlink()
    thinned = cli("thin", project.folder, "--model", filter_run.model, status=1)
    assert (thinned["kept"], len(thinned["problems"])) == (4, 1)


def test_the_wrong_model_or_none_gives_a_plain_message(project, frames, filter_run, cli, tmp_path):
    assert "siamese-vgg" in cli("thin", project.folder, status=1)["error"]
    refused = cli("predict", filter_run.model, project.photos()[0].path, status=1)
    assert "names no pieces" in refused["error"]


def test_an_empty_project_has_nothing_to_thin_or_to_train_on(project, filter_run, cli):
    assert cli("thin", project.folder, "--model", filter_run.model, "--apply")["groups"] == []
    assert "no photos" in cli("train", project.folder, "--model", "siamese-vgg", status=1)["error"]


@pytest.mark.parametrize("depth", [16, 19])
def test_vgg_weights_come_from_a_file_and_others_are_refused(depth, tmp_path):
    weights, entry = VggFeatures(depth).state_dict(), entry_named("srgan")
    save_file(weights | {"head.weight": torch.zeros(3)}, file := tmp_path / "vgg.safetensors")
    loaded = pretrained_vgg(str(file), entry).state_dict()
    assert all(torch.equal(loaded[name], weights[name]) for name in weights)
    save_file({"features.0.weight": torch.zeros(3)}, other := tmp_path / "other.safetensors")
    with pytest.raises(TrayLabError, match="not VGG16"):
        pretrained_vgg(str(other), entry)

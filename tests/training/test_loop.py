"""The loop and the classification task, on a network small enough to train in a moment."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from berries import add_berries
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file
from torch import nn

from traylab.core.errors import TrayLabError
from traylab.core.progress import Cancelled, silent
from traylab.imaging.crops import CropSpec
from traylab.nets.blocks import conv_bn, global_average
from traylab.runs.catalogue import entry_named
from traylab.runs.classifiers import freeze
from traylab.runs.frozen import LEFT_OUT
from traylab.runs.recipes import QUICK, Augmentation
from traylab.runs.settings import RunSettings
from traylab.training import checkpoints
from traylab.training.augment import augment
from traylab.training.classification import Classification, draw_weights
from traylab.training.classifier import Classifier, build_network
from traylab.training.crop_store import ROW, CropStore
from traylab.training.export import export
from traylab.training.gradcam import grad_cam
from traylab.training.loop import Loop, Place
from traylab.training.optimisers import learning_rate
from traylab.training.weights import pretrained_network

RECIPE = replace(QUICK, optimiser="muon", epochs=6, batch=8, learning_rate=0.02)


class Listener:
    """Stands where the pipe to the parent does, and raises a flag at a given epoch."""

    def __init__(self, flag=None, epoch=math.inf):
        self.stopping = self.cancelled = False
        self.flag, self.epoch, self.notices = flag, epoch, []

    def send(self, kind, **values):
        if kind == "notice":
            self.notices.append(values["text"])
        if kind == "point" and values["point"]["epoch"] >= self.epoch:
            setattr(self, self.flag, True)


def filled(project):
    photos = [p for p in freeze(project, RunSettings())[0].photos if p.split != "test"]
    store = CropStore(project.folder, photos, CropSpec(16))
    store.fill(silent)
    return store


@pytest.fixture
def store(project):
    add_berries(project, [["good", "bad"] * 3] * 8)
    made = filled(project)
    yield made
    made.close()


@pytest.fixture
def make_loop(store, tmp_path):
    def make(listener, recipe=RECIPE, joins=False, resume=False):
        torch.manual_seed(1)
        layers = conv_bn(3, 16, 3, stride=2, activation=nn.ReLU), conv_bn(16, 16, 3, stride=2)
        network = Classifier(nn.Sequential(*layers, global_average(), nn.Linear(16, 2)))
        network.to(memory_format=torch.channels_last)
        path = tmp_path / "checkpoint.safetensors"
        parts, place = checkpoints.load(path) if resume else ({}, {"batch": recipe.batch})
        task = Classification(network, store, recipe, seed=1, joins=joins)
        loop = Loop(task, recipe, Place(**place), listener, path)
        if resume:
            network.load_state_dict(parts["network"])
            loop.restore(parts)
        return loop

    return make


@pytest.mark.parametrize("joins", [False, True])
def test_a_resumed_run_ends_exactly_where_an_unbroken_one_does(make_loop, joins):
    whole = make_loop(Listener(), joins=joins)
    whole.run()
    with pytest.raises(Cancelled):
        make_loop(Listener("cancelled", 4), joins=joins).run()
    resumed = make_loop(Listener(), joins=joins, resume=True)
    assert 0 < resumed.place.share < 1
    resumed.run()
    torch.testing.assert_close(resumed.task.network.state_dict(), whole.task.network.state_dict())


def test_stopping_early_keeps_the_best_weights_not_the_last(make_loop):
    loop = make_loop(Listener("stopping", 5), replace(RECIPE, keep="best"))
    usual = loop.task.advance

    def spoil(share):
        usual(share)
        if share > 0.7:
            nn.init.zeros_(loop.task.network.network[-1].weight)
            nn.init.constant_(loop.task.network.network[-1].bias[0], 50)

    loop.task.advance = spoil
    loop.run()
    assert loop.place.share < 1
    assert loop.place.curve[-1]["val_accuracy"] == 0.5
    assert loop.task.validate()[1] == 1


def test_validation_pieces_are_never_learnt_before_their_logits_are_noted(make_loop, store):
    loop = make_loop(Listener(), joins=True)
    task, drawn, usual = loop.task, {False: set(), True: set()}, loop.task._draw

    def draw(seen, count):
        indices = usual(seen, count)
        drawn[task.val_logits is not None].update(indices.tolist())
        return indices

    task._draw = draw
    loop.run()
    assert not drawn[False] & set(task.val)
    assert set(task.val) <= drawn[True]
    assert "val_accuracy" not in loop.place.curve[-1]


@pytest.mark.parametrize("room", [4, 0])
def test_running_out_of_memory_gives_a_message_and_a_smaller_batch(make_loop, room):
    listener = Listener()
    loop = make_loop(listener, replace(RECIPE, epochs=1, batch=16))
    loop.task.network.network.register_forward_pre_hook(
        lambda layer, inputs: None if len(inputs[0]) <= room else torch.empty(1 << 58)
    )
    if room:
        loop.run()
        assert (loop.place.share, loop.place.batch) == (1, 4)
        assert "batches of 4" in listener.notices[-1]
    else:
        with pytest.raises(TrayLabError, match="not enough memory"):
            loop.run()


def test_a_budget_that_is_spent_already_still_ends_with_a_network(make_loop):
    loop = make_loop(Listener(), replace(RECIPE, epochs=1000))
    loop.run(1e-9, fit_to_clock=True)
    assert (loop.place.share, loop.place.steps) == (1, 4)


def test_a_diverging_run_says_so_and_never_reports_nan(make_loop):
    loop = make_loop(Listener())
    nn.init.constant_(loop.task.network.network[-1].weight, math.nan)
    with pytest.raises(TrayLabError, match="lower learning rate"):
        loop.run()


def test_a_changed_photo_is_reported_and_left_out(project):
    add_berries(project, [["good", "bad"]] * 2, split="train")
    changed = project.photos()[0].path
    changed.write_bytes(project.photos()[1].path.read_bytes())
    store = filled(project)
    assert [problem.file for problem in store.problems] == [changed]
    assert store.rows["label"].tolist() == [LEFT_OUT, LEFT_OUT, 0, 1]
    store.close()


@given(st.lists(st.integers(1, 15), min_size=4, max_size=4))
def test_singles_and_trays_get_equal_shares_of_each_class(counts):
    cells = [(0, False), (0, True), (1, False), (1, True)]
    rows = [(0, c, 0, s, False) for (c, s), n in zip(cells, counts, strict=True) for _ in range(n)]
    shares = np.add.reduceat(draw_weights(np.array(rows, ROW), 1), np.cumsum([0, *counts[:-1]]))
    assert shares == pytest.approx([0.25] * 4)


def test_the_papers_schedule_warms_up_for_an_epoch_then_falls_by_cosine():
    recipe = RunSettings(recipe="paper").full_recipe()
    rates = [learning_rate(recipe, epoch / 200, epoch) for epoch in (0.5, 1, 100, 200)]
    assert rates == pytest.approx([2.5e-4, 5e-4, 2.5e-4, 0], rel=1e-3)


def test_with_no_augmentation_a_picture_is_at_most_mirrored():
    pictures = torch.rand(16, 3, 9, 9)
    for before, after in zip(pictures, augment(pictures, Augmentation()), strict=True):
        mirrored = [before.flip(axes) for axes in ([], [1], [2], [1, 2])]
        assert any(torch.allclose(after, one, atol=1e-5) for one in mirrored)


def test_quick_augmentation_keeps_the_hue_and_the_blank_ground():
    torch.manual_seed(0)
    pictures = torch.full((64, 3, 32, 32), 128 / 255)
    pictures[:, :, 10:22, 8:24] = torch.tensor([0.6, 0.4, 0.2]).view(3, 1, 1)
    changed = augment(pictures, QUICK.augmentation, 128 / 255)
    red, green, blue = changed[:, :, 15:17, 15:17].mean((2, 3)).T
    assert ((green - blue) / (red - blue) - 0.5).abs().max() < 0.1
    assert torch.allclose(changed[:, :, 0, 0], torch.tensor(128 / 255), atol=1e-4)


@pytest.mark.parametrize("name", ["ju-litemobileatt", "lsh-coatnet", "improved-alexnet"])
def test_each_papers_augmentation_gives_varied_pictures_in_range(name):
    pictures = torch.rand(1, 3, 16, 16).repeat(8, 1, 1, 1)
    changed = augment(pictures, entry_named(name).paper.recipe.augmentation)
    assert changed.shape == pictures.shape
    assert 0 <= changed.min() < changed.max() <= 1
    assert changed.std(0).mean() > 0.05


def test_grad_cam_points_at_the_evidence_for_each_class():
    colours, head = nn.Conv2d(3, 2, 1, bias=False), nn.Linear(2, 2, bias=False)
    colours.weight.data = torch.tensor([[1.0, -1, 0], [-1, 1, 0]]).view(2, 3, 1, 1)
    head.weight.data = torch.eye(2)
    network = nn.Sequential(nn.Sequential(colours, nn.ReLU()), global_average(), head)
    crop = np.zeros((8, 8, 3), np.uint8)
    crop[1, 2, 0] = crop[6, 5, 1] = 255
    heats = [grad_cam(Classifier(network, "unit"), crop, index) for index in (0, 1)]
    assert [np.argwhere(heat > 0).tolist() for heat in heats] == [[[1, 2]], [[6, 5]]]


def test_an_export_that_froze_its_batch_size_is_refused():
    class Frozen(nn.Module):
        def forward(self, crops):
            return (crops.float().flatten(1) * len(crops),)

    with pytest.raises(TrayLabError, match="does not agree"):
        export(Frozen(), np.ones((3, 2, 2, 3), np.uint8), "crops", ["logits"])


def test_pretrained_weights_come_from_a_folder_under_a_new_head(tmp_path):
    entry = entry_named("shufflenet_v2_x0_5")
    published = build_network(entry, 10, 64).state_dict()
    save_file(published, tmp_path / "shufflenet_v2_x0_5-imagenet.safetensors")
    (tmp_path / "resnet18.pth").write_bytes(b"not weights")
    network = pretrained_network(str(tmp_path), entry, 3, 64)
    assert torch.equal(network.conv1[0].weight, published["conv1.0.weight"])
    assert network.fc.out_features == 3
    with pytest.raises(TrayLabError, match="damaged"):
        pretrained_network(str(tmp_path), entry_named("resnet18"), 3, 64)

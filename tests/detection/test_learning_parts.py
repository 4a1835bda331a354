import math

import numpy as np
import pytest
import torch
from discs import disc_tray
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torchvision.ops import complete_box_iou

from traylab.core.pieces import boxes_of
from traylab.nets.detector import cell_centres
from traylab.nets.yolov8 import YoloV8
from traylab.runs.catalogue import entry_named
from traylab.runs.settings import RunSettings
from traylab.training.classifier import build_network
from traylab.training.detection.assignment import assign, complete_iou
from traylab.training.detection.averaging import Averaged
from traylab.training.detection.collage import Collage
from traylab.training.detection.graph import Decoded
from traylab.training.detection.losses import detection_losses
from traylab.training.detection.mosaic import Mosaic
from traylab.training.detection.scenes import Scene
from traylab.training.detection.stock import take_apart
from traylab.training.detection.yolo_losses import distribution_focal
from traylab.training.optimisers import learning_rate

SPECIFIED = {
    "yolov8n": 3_011_612,
    "yolov8s": 11_137_132,
    "yolov8m": 25_858_620,
    "yolov8l": 43_632_908,
    "imp-yolov8": 2_666_092,
    "imp-yolov8-literal": 8_044_236,
}
seeds = st.integers(0, 10_000)


@pytest.mark.parametrize("name", SPECIFIED)
def test_parameter_counts_equal_the_specification(name):
    with torch.device("meta"):
        network = build_network(entry_named(name), 4, 640)
        rows, _centres = Decoded(network)(torch.zeros(2, 640, 640, 3, dtype=torch.uint8))
    assert sum(weight.numel() for weight in network.parameters()) == SPECIFIED[name]
    assert entry_named(name).parameters == SPECIFIED[name]
    assert rows.shape == (2, 8, 8400)


def random_boxes(count):
    corners = torch.rand(count, 2) * 40
    return torch.cat([corners, corners + 8 + torch.rand(count, 2) * 30], dim=1)


def test_complete_iou_agrees_with_torchvision():
    torch.manual_seed(0)
    first, second = random_boxes(50), random_boxes(50)
    assert complete_iou(first, second) == pytest.approx(
        complete_box_iou(first, second).diagonal(), abs=1e-5
    )


@given(seeds)
def test_assignment_follows_the_rule_worked_out_box_by_box(seed):
    torch.manual_seed(seed)
    centres = cell_centres(torch.empty(1, 1, 10, 10), 8)
    boxes = torch.cat([centres - 4 - torch.rand(100, 2) * 15, centres + 12], dim=1)
    logits, true = torch.randn(100, 3), random_boxes(3)
    overlaps = complete_box_iou(true, boxes).clamp(min=0)
    alignments = logits.sigmoid().T ** 0.5 * overlaps**6
    owner = {}
    for row, box in enumerate(true):
        inside = ((centres > box[:2]) & (centres < box[2:])).all(dim=1).nonzero()[:, 0].tolist()
        for cell in sorted(inside, key=lambda cell: -alignments[row, cell])[:10]:
            if cell not in owner or overlaps[row, cell] > overlaps[owner[cell], cell]:
                owner[cell] = row
    wanted = {}
    for cell, row in owner.items():
        own = [other for other in owner if owner[other] == row]
        share = alignments[row, cell] / alignments[row, own].max()
        wanted[row, cell] = float(share * overlaps[row, own].max())
    truths = torch.column_stack([torch.zeros(3), torch.arange(3), true])
    rows, cells, targets = (
        part.tolist() for part in assign(logits[None], boxes[None], centres, truths)
    )
    given = dict(zip(zip(rows, cells, strict=True), targets, strict=True))
    assert given == pytest.approx(wanted, abs=1e-4)


def test_distribution_loss_weighs_the_two_nearest_bins_by_closeness():
    sides = torch.randn(1, 1, 16).expand(1, 4, 16)
    surprise = -sides[0, 0].log_softmax(0).numpy()
    assert distribution_focal(sides, torch.full((1, 4), 2.25)).item() == pytest.approx(
        0.75 * surprise[2] + 0.25 * surprise[3]
    )
    assert distribution_focal(sides, torch.full((1, 4), 99.0)).item() == pytest.approx(
        0.01 * surprise[14] + 0.99 * surprise[15], abs=1e-4
    )


def test_empty_pictures_teach_only_that_nothing_is_there():
    terms = detection_losses(YoloV8(2)(torch.rand(2, 3, 64, 64)), torch.empty(0, 6))
    sum(terms.values()).backward()
    assert (terms["box"], terms["dfl"]) == (0, 0)
    assert 0 < terms["class"] < math.inf


def test_the_average_follows_weights_and_norm_statistics():
    network = Averaged(nn.BatchNorm1d(1), decay=0.9999, ramp=2000)
    network.updates.fill_(1999)
    network.live.bias.data.fill_(1)
    network.live.running_mean.fill_(1)
    network.update()
    moved = pytest.approx(1 - 0.9999 * (1 - math.exp(-1)))
    assert (network.average.bias.item(), network.average.running_mean.item()) == (moved, moved)


def test_the_paper_schedule_warms_falls_holds_and_restarts_for_a_second_round():
    paper, twice = (
        RunSettings("imp-yolov8", name).full_recipe() for name in ("paper", "two-round")
    )
    rates = [learning_rate(paper, share, 0) / 0.01 for share in (0, 0.015, 0.03, 0.95, 0.999)]
    assert rates == pytest.approx([0.1, 0.325, 1, 0.01, 0.01])
    assert learning_rate(twice, 0.515, 0) == pytest.approx(0.01)
    assert (twice.epochs, len(twice.options["operators"]), paper.options["operators"]) == (
        200,
        8,
        [],
    )


def one_class_scene(seed, name, colour):
    rgb, pieces = disc_tray(seed, colours={name: colour})
    return Scene(rgb, boxes_of(pieces), np.full(len(pieces), int(name == "green")))


SCENES = [one_class_scene(0, "red", (170, 50, 40)), one_class_scene(1, "green", (50, 170, 40))]
COLLAGE = Collage([take_apart(scene) for scene in SCENES], 128, 28, True, 0.5)


def middles_match_labels(scene):
    x, y = ((scene.boxes[:, :2] + scene.boxes[:, 2:]) / 2).astype(int).T
    red, green, _blue = scene.rgb[y, x].astype(int).T
    return np.where(scene.labels == 0, red - green, green - red) > 10


@given(seeds)
def test_every_box_of_a_collage_lies_on_a_piece_of_its_class(seed):
    scene = COLLAGE.draw(np.random.default_rng(seed))
    assert middles_match_labels(scene).all()
    assert ((scene.boxes >= 0) & (scene.boxes <= 128)).all()


def test_photos_of_one_class_each_give_mostly_mixed_windows():
    rng = np.random.default_rng(0)
    assert np.mean([len(set(COLLAGE.draw(rng).labels)) == 2 for _ in range(50)]) > 0.8


def test_boxes_follow_their_pieces_through_mosaic_jitter_and_mirror():
    mosaic, rng = Mosaic(320, (0.01, 0.1, 0.1), lambda rng: SCENES[1]), np.random.default_rng(0)
    drawn = [mosaic.draw(SCENES[0], rng, mosaics=True) for _ in range(40)]
    assert np.concatenate([middles_match_labels(scene) for scene in drawn]).mean() > 0.93
    assert 10 < sum(scene.labels.any() for scene in drawn) < 30
    assert not any(mosaic.draw(SCENES[0], rng, mosaics=False).labels.any() for _ in range(10))

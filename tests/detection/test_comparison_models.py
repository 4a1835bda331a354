"""The papers' comparison detectors. `benchmarks/overfit.py` shows that each of them learns."""

import numpy as np
import pytest
import torch
from discs import add_tray, disc_tray
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torchvision.ops import complete_box_iou

from traylab.imaging.viewable import Pixels
from traylab.inference import detector as detecting
from traylab.inference.model import load_model
from traylab.inference.runtime import Session
from traylab.inference.sight import Sight
from traylab.nets import faster_rcnn
from traylab.nets.anchored_yolo import AnchoredYolo, predictor
from traylab.nets.detector import Taps
from traylab.nets.yolo_neck import Neck
from traylab.project.project import Project
from traylab.runs.catalogue import entry_named
from traylab.runs.execute import train
from traylab.runs.settings import RunSettings
from traylab.studies.arms import line_up
from traylab.training.classifier import build_network
from traylab.training.detection.anchors import fit_anchors
from traylab.training.detection.graph import Decoded, detector_graph
from traylab.training.detection.losses import detection_losses
from traylab.training.detection.scenes import Scene
from traylab.training.detection.yolo_assignment import assign_anchors

SPECIFIED = {
    "ssd-vgg": 24_146_894, "ssd-mobilenetv2": 4_074_532, "faster-rcnn": 136_745_862,
    "yolov3": 61_539_889, "yolov4": 63_953_841, "yolov4-mobilenetv2": 10_391_889,
    "yolov5s": 7_071_633, "yolox-s": 8_938_843, "yolov7": 37_210_865,
}  # fmt: skip


def weightless(name):
    with torch.device("meta"):
        return build_network(entry_named(name), 4, 640)


@pytest.mark.parametrize("name", SPECIFIED)
def test_each_has_its_specified_parameters_and_stands_in_its_papers_line_up(name):
    counted, entry = sum(w.numel() for w in weightless(name).parameters()), entry_named(name)
    assert counted == entry.parameters == SPECIFIED[name]
    assert name in line_up(entry_named("sa-sryolov8"))
    assert set(entry.published) == {"map50", "millions"}


@pytest.mark.parametrize(
    ("name", "side", "candidates"),
    [("ssd-mobilenetv2", 300, 3000), ("yolov7", 640, 25_200), ("yolox-s", 640, 8400)],
)
def test_each_head_gives_its_specified_candidates(name, side, candidates):
    pictures = torch.zeros(2, side, side, 3, dtype=torch.uint8, device="meta")
    rows, centres = Decoded(weightless(name).eval())(pictures)
    assert (rows.shape, centres.shape) == ((2, 8, candidates), (candidates, 2))


def slight_yolo(style):
    """Whose boxes are its anchors: 16, 32 and 48 pixels at stride 8, and twice that at the next."""
    pools = Taps(nn.AvgPool2d(n) for n in (8, 2, 2))
    neck = Neck(top_down=[nn.Conv2d(6, 3, 1) for _ in range(2)])
    head = [predictor(3, 2, anchors=1 if style == "x" else 3) for _ in range(3)]
    guesses = AnchoredYolo(style, 2, pools, neck, head)(torch.rand(1, 3, 128, 128))
    return guesses._replace(offsets=guesses.offsets * 0)


def assigned(style, *boxes):
    guesses = slight_yolo(style)
    truths = torch.tensor([[0, 1, *box] for box in boxes], dtype=torch.float32)
    rows, at = assign_anchors(guesses, guesses.boxes(), truths)
    return guesses, rows, at


def test_v3_gives_a_box_the_one_anchor_most_like_it():
    guesses, _rows, at = assigned("v3", (20, 30, 66, 76))
    assert guesses.boxes()[0, at].tolist() == [[20, 28, 68, 76]]


def test_v5_gives_a_box_three_cells_of_each_anchor_within_four_times_its_size():
    guesses, _rows, at = assigned("v5", (40, 49, 50, 59))
    chosen = torch.cat([guesses.centres[at], guesses.sizes[at, :1]], dim=1).int().tolist()
    fine = [(x, y, length) for x, y in ((44, 52), (52, 52), (44, 60)) for length in (16, 32)]
    assert set(map(tuple, chosen)) == {*fine, (40, 56, 32), (56, 56, 32), (40, 40, 32)}


def test_simota_gives_a_box_as_many_cells_as_its_ten_best_overlaps_add_up_to():
    box = (43, 45, 75, 77)
    guesses, _rows, at = assigned("x", box)
    overlaps = complete_box_iou(torch.tensor([box]), guesses.boxes()[0])[0]
    assert len(at) == int(overlaps.topk(10).values.sum()) > 1
    assert overlaps[at].min() > 0.4


@given(st.sampled_from(["v3", "v5", "v7", "x"]), st.integers(0, 10_000))
def test_no_candidate_answers_for_two_boxes(style, seed):
    corners = np.random.default_rng(seed).uniform(30, 70, (6, 2))
    _guesses, rows, at = assigned(style, *np.hstack([corners, corners + 30]).tolist())
    assert len(at.unique()) == len(rows) > 0


def test_anchors_are_fitted_smallest_first_even_to_fewer_boxes_than_anchors():
    boxes = np.array([[0.0, 0, 90, 60], [0, 0, 10, 20], [5, 5, 45, 35]])
    for shape in ((1, 3, 2), (3, 3, 2)):
        fit_anchors(anchors := torch.zeros(shape), [Scene(None, boxes, None)])
        sizes = map(tuple, anchors.flatten(0, 1).round().tolist())
        assert list(dict.fromkeys(sizes)) == [(10, 20), (40, 30), (90, 60)]


@pytest.fixture
def slim_rcnn(monkeypatch):
    """With a sliver of its weights."""
    monkeypatch.setattr(faster_rcnn, "_HIDDEN", 16)
    monkeypatch.setattr(faster_rcnn, "_WIDTH", 8)
    layers = nn.Sequential(nn.Conv2d(3, 8, 16, 16), nn.ReLU(), nn.Identity())
    monkeypatch.setattr(faster_rcnn, "vgg_layers", lambda: layers)
    torch.manual_seed(0)
    return faster_rcnn.FasterRcnn(2)


@pytest.mark.parametrize("truths", [[], [[1, 1, 10, 10, 40, 44]]], ids=["empty", "half-empty"])
def test_empty_pictures_teach_every_kind_of_head(truths, slim_rcnn):
    pictures, ssd = torch.rand(2, 3, 64, 64), build_network(entry_named("ssd-mobilenetv2"), 2, 64)
    answers = [ssd(pictures), slim_rcnn(pictures)]
    for guesses in answers + [slight_yolo(s) for s in ("v3", "v5", "v7", "x") if not truths]:
        loss = sum(detection_losses(guesses, torch.tensor(truths).float().view(-1, 6)).values())
        loss.backward()
        assert 0 < loss < torch.inf


@pytest.mark.parametrize(("logit", "proposals"), [(-20, 0), (20, 1500)])
def test_faster_rcnn_looks_at_every_likely_proposal_and_at_no_other(slim_rcnn, logit, proposals):
    nn.init.constant_(slim_rcnn.proposer.cls_logits.bias, logit)
    nn.init.normal_(slim_rcnn.proposer.cls_logits.weight, std=1)
    tray = np.random.default_rng(0).integers(256, size=(1, 480, 800, 3), dtype=np.uint8)
    rows, _centres = Session(detector_graph(slim_rcnn, tray)).run(tray)
    assert np.count_nonzero(Sight.of(rows[0]).presence) == proposals


@pytest.mark.parametrize("name", ["yolov5s", "ssd-mobilenetv2"])
def test_a_comparison_detector_trains_exports_and_sees_each_cell_once_across_seams(
    name, tmp_path, monkeypatch
):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with Project.create(tmp_path / "project", classes=["red", "green"]) as project:
        for seed, split in enumerate(["train", "val"]):
            add_tray(project, f"tray-{seed}", *disc_tray(seed, (128, 96), 6), split=split)
        run, problems = train(project, RunSettings(name, epochs=2, batch=2))
    model, (rgb, _pieces) = load_model(run.model), disc_tray(2)
    assert (problems, run.scores["pieces"]) == ([], 6)
    assert model.predict(rgb, single=True)[0].class_name in ("red", "green")
    whole = model.sight_at(Pixels(rgb), 1)
    monkeypatch.setattr(detecting, "TILE_SIDE", 224)
    tiled = model.sight_at(Pixels(rgb), 1)
    assert np.sort(tiled.boxes, axis=0) == pytest.approx(np.sort(whole.boxes, axis=0), abs=1)

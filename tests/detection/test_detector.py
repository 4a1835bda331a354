from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from discs import disc_tray
from hypothesis import given
from hypothesis import strategies as st

from traylab.core.boxes import match
from traylab.core.pieces import boxes_of
from traylab.imaging.viewable import Pixels
from traylab.inference import detector as detecting
from traylab.inference.onnx_schema import parse
from traylab.inference.sight import Sight
from traylab.inference.tiling import tiles
from traylab.nets.yolov8 import YoloV8
from traylab.runs.frozen import RunFiles
from traylab.training import checkpoints
from traylab.training.detection.graph import Decoded


def assert_same_pieces(found, true):
    pairs = match(boxes_of(found), boxes_of(true))
    assert len(found) == len(pairs) == len(true)
    assert all(found[i].class_name == true[j].class_name for i, j in pairs.items())


def test_a_tray_of_1500_pieces_is_counted_whole(detector):
    rgb, true = disc_tray(10, (2000, 1500), 1500)
    assert_same_pieces(detector.predict(rgb), true)


@pytest.mark.parametrize("side", [224, 288, 352])
def test_a_piece_on_a_seam_is_counted_once_wherever_the_grid_falls(detector, monkeypatch, side):
    monkeypatch.setattr(detecting, "TILE_SIDE", side)
    rgb, true = disc_tray(side, (500, 400), 100)
    sight = detector.sight_at(Pixels(rgb), 1)
    assert len(sight.pieces) == len(match(sight.boxes[sight.pieces], boxes_of(true))) == 100


@given(st.integers(1, 90), st.integers(1, 90), st.integers(5, 20))
def test_tiles_own_every_cell_once_and_stay_on_one_grid(columns, rows, side):
    owners = np.zeros((rows, columns), int)
    for window, (x0, y0, x1, y1) in tiles(32 * columns, 32 * rows, 32 * side, 64, 32):
        owners[y0 // 32 : y1 // 32, x0 // 32 : x1 // 32] += 1
        assert not any(edge % 32 for edge in window)
        assert max(window[2] - window[0], window[3] - window[1]) <= 32 * side
    assert (owners == 1).all()


def test_two_classes_on_one_piece_are_one_piece():
    boxes = np.array([[0, 0, 30, 30], [1, 1, 31, 30], [50, 0, 80, 30]], np.float32)
    sight = Sight(boxes, np.array([[0.9, 0], [0, 0.8], [0.25, 0.3]], np.float32))
    chances = sight.chances(boxes[sight.pieces])
    assert Counter(chances.argmax(axis=1).tolist()) == {0: 1, 1: 1}
    assert chances.sum(axis=1) == pytest.approx(1)
    assert len(sight.ranked()) == 4


def test_torch_and_onnx_runtime_give_the_same_boxes_on_a_3775_by_1571_photo(trained, detector):
    project, run = trained
    weights, notes = checkpoints.load(RunFiles(project.folder, run.id).weights)
    network = YoloV8(2, separable="downsamplers").eval()
    network.load_state_dict(weights["network"])
    network.levels = notes["levels"]
    rgb, true = disc_tray(11, (3775, 1571), 200, length=90)
    photo, scale = Pixels(rgb), 28 / 90
    by_onnx = detector.sight_at(photo, scale)

    @torch.no_grad()
    def by_torch(images):
        return [output.numpy() for output in Decoded(network)(torch.from_numpy(images))]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(detector.session, "run", by_torch)
        theirs = detector.sight_at(photo, scale)
    assert np.abs(by_onnx.boxes - theirs.boxes).max() < 1
    assert np.abs(by_onnx.scores - theirs.scores).max() < 1e-3
    assert len(match(by_onnx.boxes[by_onnx.pieces], boxes_of(true))) == 200


@pytest.mark.parametrize(("size", "count", "length"), [((640, 512), 4, 170), ((960, 768), 20, 84)])
def test_pieces_are_found_closer_up_and_at_a_higher_resolution(detector, size, count, length):
    rgb, true = disc_tray(12, size, count, length)
    assert_same_pieces(detector.predict(rgb), true)


def test_clearly_seen_pieces_of_another_size_are_not_traded_for_a_coarser_look(
    detector, monkeypatch
):
    rgb, true = disc_tray(14)
    spec, clear = detector.spec, detector.sight(Pixels(rgb))
    # From afar, a whole tray can pass for one large piece.
    whole = Sight(np.array([[0, 0, *rgb.shape[1::-1]]], np.float32), np.array([[0.9, 0]]))
    monkeypatch.setattr(detector, "spec", replace(spec, side=round(spec.side * 0.7)))
    monkeypatch.setattr(detector, "sight_at", lambda _photo, scale: clear if scale > 0.5 else whole)
    assert_same_pieces(detector.predict(rgb), true)


@pytest.mark.parametrize("size", [(320, 256), (1, 1), (900, 2)])
def test_an_empty_tray_has_no_pieces_unless_it_is_said_to_show_one(detector, size):
    empty = np.full((size[1], size[0], 3), 220, np.uint8)
    assert detector.predict(empty) == []
    (whole,) = detector.predict(empty, single=True)
    assert whole.box == (0, 0, *size)
    assert whole.class_name in ("red", "green")


def test_a_depthwise_network_is_never_quantised(detector):
    """With 8-bit weights, such networks can lose most of their accuracy."""
    graph = parse(detector.path.read_bytes()).graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    kernels = [weights[node.input[1]] for node in graph.node if node.op_type == "Conv"]
    assert any(kernel.dims[1] == 1 for kernel in kernels)
    assert all(kernel.data_type == kernel.FLOAT for kernel in kernels)


def test_given_boxes_are_classed(detector):
    rgb, true = disc_tray(13)
    named = detector.classify(rgb, true).applied(true, detector.info.classes)
    assert [piece.class_name for piece in named] == [piece.class_name for piece in true]

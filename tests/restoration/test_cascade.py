import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from traylab.core.pieces import boxes_of
from traylab.core.progress import Cancelled
from traylab.imaging import blur_gate
from traylab.imaging.degrade import defocused, enlarged, shaken
from traylab.imaging.render import render_tray
from traylab.imaging.viewable import Pixels
from traylab.inference.cascade import Cascade
from traylab.inference.detector import Detector
from traylab.inference.model import load_model
from traylab.inference.sight import Sight
from traylab.runs.execute import Controls, execute
from traylab.runs.manage import queue_again, queue_run
from traylab.runs.settings import RunSettings


@pytest.fixture(scope="module")
def tray():
    return render_tray(7, size=(640, 480), count=12, length=70, ground="paper")


def seen(boxes):
    return Sight(np.array(boxes, np.float32).reshape(-1, 4), np.ones((len(boxes), 1)))


def test_the_gate_passes_sharp_photos_and_catches_defocus_and_shake(tray):
    assert not blur_gate.needs_restoring(tray.rgb, 640)
    assert blur_gate.needs_restoring(defocused(tray.rgb, 5), 640)
    assert blur_gate.needs_restoring(shaken(tray.rgb, 14, 0), 640)
    assert blur_gate.needs_restoring(tray.rgb[:300, :320], 320)


def test_the_gate_judges_the_piece_and_not_its_noisy_plain_ground():
    rgb = render_tray(3, size=(640, 480), count=1, length=90, ground="paper").rgb
    noise = np.random.default_rng(0).normal(0, 2, rgb.shape)
    assert blur_gate.blur((defocused(rgb, 6) + noise).clip(0, 255).astype(np.uint8)) > 0.6
    assert blur_gate.blur(np.full((400, 400, 3), 90, np.uint8)) == 0


@given(st.floats(1, 20_000), st.floats(0.5, 5000))
def test_no_piece_is_shrunk_below_eight_pixels(longer, piece):
    scale = blur_gate.low_scale(longer, piece)
    assert scale <= 1
    assert piece * scale >= min(piece, 8) - 1e-6
    assert longer * scale >= min(longer, 160) - 1e-6


def test_one_run_gives_one_file_that_holds_both_parts(cascade_run, tmp_path, tray, trays, cli):
    model = load_model(shutil.copy(cascade_run.model, tmp_path))
    assert isinstance(model, Cascade)
    assert model.info.name == "sa-sryolov8"
    assert model.restorer.enlarge(tray.rgb[:20, :30]).shape == (80, 120, 3)
    assert {"map50", "restoration"} <= cascade_run.scores.keys()
    assert "map50" in cli("evaluate", model.path, trays.folder, "--restoration", "never")


@pytest.mark.parametrize(
    ("mode", "restored"),
    [("auto", [False, True]), ("always", [True, True]), ("never", [False, False])],
)
def test_each_mode_restores_what_it_should(cascade_run, tray, mode, restored):
    model, plain = load_model(cascade_run.model, mode), seen(boxes_of(tray.pieces))
    lows = [model.low_picture(Pixels(rgb), plain) for rgb in (tray.rgb, defocused(tray.rgb, 8))]
    assert [low is not None for low in lows] == restored


def test_under_auto_a_tray_of_small_pieces_is_not_shrunk_to_nothing(cascade_run, tray):
    model, photo = load_model(cascade_run.model, "auto"), Pixels(defocused(tray.rgb, 8), 1 / 4)
    assert model.low_picture(photo, seen([(0, 0, 64, 64)])).shape == (240, 320, 3)
    assert model.low_picture(photo, seen([(0, 0, 20, 20)])) is None


@pytest.mark.parametrize("size", [(1001, 333), (90, 61)])
def test_boxes_come_back_in_the_photos_own_coordinates(cascade_run, monkeypatch, size):
    """The network is replaced by one that boxes the dark pixels, so that the answer is known."""

    def dark_box(self, rgb):
        rows, columns = np.nonzero(rgb[..., 0] < 64)
        return seen([(columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)])

    width, height = size
    box = np.array([0.6 * width, 0.2 * height, 0.9 * width, 0.7 * height]).astype(int)
    rgb = np.full((height, width, 3), 128, np.uint8)
    rgb[box[1] : box[3], box[0] : box[2]] = 0
    monkeypatch.setattr(Detector, "_over_tiles", dark_box)
    monkeypatch.setattr(Detector, "sight", lambda self, photo: self.sight_at(photo, 0.75))
    model, lows = load_model(cascade_run.model, "always"), []
    monkeypatch.setattr(model.restorer, "enlarge", lambda low: lows.append(low) or enlarged(low))
    assert model.sight(Pixels(rgb)).boxes[0] == pytest.approx(box, abs=2.5)
    assert len(lows) == 1


def test_the_mode_is_kept_in_the_file(cascade_run, generator_run, tmp_path, cli):
    path = shutil.copy(cascade_run.model, tmp_path)
    cli("restore", path, "--mode", "always")
    assert load_model(path).mode == "always"
    assert load_model(path).restorer.enlarge(np.zeros((4, 4, 3), np.uint8)).shape == (16, 16, 3)
    assert "sa-sryolov8" in cli("restore", generator_run.model, "--mode", "auto", status=1)["error"]


def test_a_cancelled_run_keeps_its_detector_and_a_stopped_one_restores_nothing(trays, monkeypatch):
    def cancel_in_second_part(done, total):
        if list(claim.files.folder.glob("parts/*/facts.json")):
            raise Cancelled

    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    claim = queue_run(trays, RunSettings("sa-sryolov8", epochs=1))
    with pytest.raises(Cancelled):
        execute(trays, claim, Controls(cancel_in_second_part))
    stages, controls = set(), Controls()
    controls.on_status = lambda status: stages.add(status.stage)
    controls.stop.set()
    run, _problems = execute(trays, queue_again(trays, claim.run_id), controls)
    assert "Training" not in stages
    assert type(load_model(run.model)) is Detector
    assert "restores nothing" in run.notices[-1]

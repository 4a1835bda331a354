import random

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from onnx import load, numpy_helper
from torch.utils.data import default_collate

from traylab.core.boxes import match
from traylab.core.pieces import boxes_of
from traylab.core.shipped import shipped
from traylab.imaging.render import render_tray
from traylab.inference.finder_look import peaks
from traylab.inference.finder_maps import FINDER_FILE, MAPS, OUTLINE_FILE
from traylab.inference.runtime import Session
from traylab.nets.finder import Shipped
from traylab.training.finder import main, networks
from traylab.training.finder_losses import cut_crops, turn
from traylab.training.finder_scenes import lesson, target_maps


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finder")
    options = ["--minutes", "0.02", "--batch", "2", "--pool", "8", "--workers", "0"]
    assert CliRunner().invoke(main, [str(folder), *options], catch_exceptions=False).exit_code == 0
    return folder


def test_the_shipped_files_fit_in_5_mb():
    assert sum(shipped("models", f).stat().st_size for f in (FINDER_FILE, OUTLINE_FILE)) <= 5e6


@pytest.mark.parametrize("file", [FINDER_FILE, OUTLINE_FILE])
def test_the_command_trains_networks_shaped_like_the_shipped_ones(trained, file):
    ours, theirs = (
        sorted(numpy_helper.to_array(t).shape for t in load(path).graph.initializer)
        for path in (trained / file, shipped("models", file))
    )
    assert ours == theirs


def test_onnx_runtime_agrees_with_torch_on_a_wide_picture(trained):
    pixels = render_tray(0, size=(960, 384), count=20).rgb[None]
    module = Shipped(networks(trained / "finder.safetensors")["finder"], is_finder=True).eval()
    with torch.no_grad():
        expected = module(torch.from_numpy(pixels))[0].numpy()
    assert np.abs(Session(trained / FINDER_FILE).run(pixels)[0] - expected).max() < 0.01


@pytest.mark.parametrize("produce", ["star anise", "rice", "cashew"])
def test_the_targets_decode_to_the_true_boxes(produce):
    tray = render_tray(1, size=(384, 384), count=40, produce=produce, layout="packed")
    found = peaks(target_maps(tray.labels, boxes_of(tray.pieces))[:MAPS])
    assert len(match(found.boxes, boxes_of(tray.pieces), 0.95)) == len(found) == 40


@pytest.mark.parametrize("seed", range(6))
def test_turning_a_scene_turns_its_boxes_with_it(seed):
    tray = render_tray(2, size=(128, 128), count=1, produce="bean", length=50)
    labels = np.roll(tray.labels, (13, -22), (0, 1))
    maps = target_maps(labels, boxes_of(tray.pieces) + np.array([-22, 13, -22, 13]))
    random.seed(seed)
    pixels, turned = turn(torch.from_numpy(labels)[None, None], torch.from_numpy(maps)[None])
    rows, columns = np.nonzero(pixels[0, 0].numpy())
    expected = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
    assert peaks(turned[0, :MAPS].numpy()).boxes[0] == pytest.approx(expected, abs=1.2)


def test_an_outline_crop_holds_its_piece_in_the_middle():
    lessons = default_collate([lesson(np.random.default_rng(seed)) for seed in range(4)])
    pixels = lessons["rgb"].permute(0, 3, 1, 2).float()
    _crops, masks = cut_crops(pixels, lessons["labels"], lessons["crops"])
    usual = masks[lessons["crops"][..., 4].flatten() > 0].mean(dim=(0, 1))
    assert usual[24, 24] > 0.8
    assert usual[0].max() < 0.1

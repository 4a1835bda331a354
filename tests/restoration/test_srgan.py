from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from traylab.core.errors import TrayLabError
from traylab.imaging.degrade import blurred, enlarged, reduced
from traylab.imaging.denoise import psnr
from traylab.imaging.patches import cut_patches
from traylab.imaging.photos import read_photo, write_photo
from traylab.imaging.render import render_tray
from traylab.inference import restorer
from traylab.nets.siamese import VggFeatures
from traylab.nets.srgan import Discriminator, Generator
from traylab.runs.catalogue import entry_named
from traylab.runs.settings import RunSettings
from traylab.runs.unlabelled import freeze_photos
from traylab.training import restoration_run
from traylab.training.classifier import build_network
from traylab.training.restoration import Restoration, Rivals


def count(network):
    return sum(weight.numel() for weight in network.parameters())


@pytest.fixture(scope="module")
def picture():
    return render_tray(9, size=(128, 96), count=3, length=40).rgb


def test_parameter_counts_are_the_specifications():
    assert count(Generator()) == count(Rivals().generator) == 1_550_659
    assert count(Discriminator()) == 5_215_425
    assert entry_named("sa-sryolov8").parameters == 4_216_751
    for entry in map(entry_named, ("srgan", "siamese-vgg", "sa-sryolov8")):
        assert count(build_network(entry, 4, 640)) == entry.parameters


def test_an_untrained_generator_is_bicubic_interpolation(picture):
    low, network = reduced(picture), restoration_run.Enlarger(Rivals().plain_generator()).eval()
    with torch.no_grad():
        (made,) = network(torch.from_numpy(low[None]))
    assert psnr(enlarged(low), made[0].round().byte().numpy()) > 42


def test_a_generator_trained_here_beats_bicubic_on_unseen_crops(generator_run, trays):
    assert generator_run.scores["psnr"] > generator_run.scores["bicubic_psnr"] + 0.1
    assert trays.setting("grading_model") != trays.stored_path(generator_run.model)


def test_evaluate_scores_only_photos_that_it_has_not_learnt_from(generator_run, trays):
    from traylab.inference.model_file import read_info
    from traylab.runs.restoration import evaluate_restorer, unseen_photos

    assert [p.split for p in unseen_photos(trays, read_info(generator_run.model))] == ["test"]
    scores, problems = evaluate_restorer(generator_run.model, trays, crops=4)
    assert (scores["crops"], problems) == (4, [])


@pytest.mark.parametrize("vgg", [None, VggFeatures], ids=["without VGG", "with VGG"])
def test_the_discriminator_joins_after_pretraining_and_each_rival_has_its_own_loss(picture, vgg):
    patches = cut_patches(picture, np.empty((0, 4)), 48, 4, np.random.default_rng(0))
    rivals = Rivals()
    task = Restoration(
        rivals, (patches, patches), 1, adversarial_from=0.5, vgg=vgg and vgg(), seed=0
    )

    def gradients(share):
        rivals.zero_grad()
        task.advance(share)
        task.loss(0, 2)[0].backward()
        return [list(part.parameters())[-1].grad for part in rivals.children()]

    pixel_only, absent = gradients(0.4)
    with_realism, discriminators = gradients(0.5)
    assert absent is None
    assert not torch.equal(pixel_only, with_realism)
    rivals.zero_grad()
    low, real = task._draw(0, 2)
    task._discriminator_loss(rivals.generator(low).detach(), real).backward()
    assert torch.allclose(discriminators, list(rivals.discriminator.parameters())[-1].grad)


def test_training_goes_on_with_a_notice_when_vgg_cannot_be_downloaded(monkeypatch):
    def offline(source, entry):
        raise TrayLabError("no network")

    monkeypatch.setattr(restoration_run, "pretrained_vgg", offline)
    said = []
    session = SimpleNamespace(
        settings=RunSettings("srgan", pretrained="hub"),
        place=SimpleNamespace(steps=0, facts={}),
        channel=SimpleNamespace(send=lambda kind, text: said.append(text)),
    )
    assert restoration_run._perceptual_network(session) is None
    assert "discriminator" in said[0]
    session.settings = RunSettings("srgan", pretrained="chosen-file.pth")
    with pytest.raises(TrayLabError):
        restoration_run._perceptual_network(session)


def test_an_unlabelled_copy_of_a_test_photo_is_not_learnt_from(project, picture, tmp_path):
    from turntable import add_photo

    add_photo(project, tmp_path / "a.png", picture, split="test")
    add_photo(project, tmp_path / "b.png", picture)
    add_photo(project, tmp_path / "c.png", picture[::-1])
    frozen = freeze_photos(project, RunSettings("srgan"))
    assert [photo.split for photo in frozen.photos] == ["test", "test", "train"]


def test_tiles_leave_no_seams(generator_run, picture, monkeypatch):
    model, low = restorer.open_restorer(generator_run.model), picture[:45, :70]
    whole = model.enlarge(low)
    monkeypatch.setattr(restorer, "_TILE", 36)
    assert whole.shape == (180, 280, 3)
    assert np.abs(model.enlarge(low).astype(int) - whole).max() <= 2


def test_restore_enlarges_compares_and_goes_on_past_a_bad_file(
    generator_run, picture, tmp_path, cli
):
    write_photo(tmp_path / "in" / "dot.png", picture[:1, :1])
    write_photo(tmp_path / "in" / "small.png", picture[:30, :41])
    call = "restore", generator_run.model, tmp_path / "in", "--out", tmp_path / "in"
    compared = cli(*call[:-1], tmp_path / "sheets", "--compare", "--blur", status=1)
    assert "too small" in compared["problems"][0]["reason"]
    assert compared["photos"][0]["psnr"] > 15
    sizes = [read_photo(photo["out"]).shape[:2] for photo in cli(*call)["photos"]]
    assert sizes == [(4, 4), (120, 164)]
    assert read_photo(tmp_path / "in" / "small.png").shape == (30, 41, 3)


@given(st.integers(0, 10_000))
def test_simulated_blur_neither_moves_nor_dims_the_picture(seed):
    spot = np.zeros((31, 31), np.float32)
    spot[15, 15] = 1
    spread = blurred(spot, np.random.default_rng(seed))
    assert spread.sum() == pytest.approx(1, abs=1e-4)
    assert np.allclose(spread, spread[::-1, ::-1], atol=1e-5)
    assert spread.max() < 0.4

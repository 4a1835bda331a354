import importlib.util
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import traylab
from traylab.core.errors import TrayLabError
from traylab.imaging import enhance_stages, quality
from traylab.imaging.denoise import NOISES, compare_filters, psnr, ssim
from traylab.imaging.enhance import Stage, apply_preset, colorfulness, enhance, run_stage
from traylab.imaging.enhance_preview import Map, Preview
from traylab.imaging.preset import FILTERS, PAPER, SWITCHES, Preset
from traylab.imaging.render import render_tray

NEUTRAL = {"wavelet_gain": 0, "saturation": (0, 0), "contrast_gain": (1, 1)}


def bounds(low, high, steps):
    ends = st.integers(low * steps, high * steps).map(lambda step: step / steps)
    return st.tuples(ends, ends).map(sorted).map(tuple) | ends.map(lambda end: (end, end))


sliders = st.fixed_dictionaries(
    {
        "wavelet_gain": st.integers(0, 30).map(lambda step: step / 10),
        "saturation": bounds(-1, 1, 10),
        "colorfulness_cap": st.integers(10, 200),
        "contrast_gain": bounds(0, 10, 2),
        "seed": st.integers(0, 99),
    }
)
sizes = st.tuples(st.integers(1, 40), st.integers(1, 40))


def noise(size, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (*size, 3), np.uint8)


def distance(first, second):
    return np.abs(first.astype(int) - second)


@pytest.fixture(scope="module")
def tray():
    return render_tray(3, size=(800, 600), count=20).rgb


@pytest.fixture(scope="module")
def reference(shared_data):
    path = shared_data.parent / "tools" / "enhance_reference.py"
    spec = importlib.util.spec_from_file_location("enhance_reference", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@given(settings=sliders, size=sizes)
def test_it_matches_the_reference_across_the_sliders(reference, tray, settings, size):
    for rgb in (noise(size), tray[100:231, 200:357]):
        expected = reference.enhance(rgb, **settings)
        assert distance(traylab.enhance(rgb, **settings), expected).mean() < 1


def test_bands_and_threads_leave_no_seams(tray, monkeypatch):
    banded = enhance(tray, colorfulness_cap=10)
    monkeypatch.setattr(enhance_stages, "_BAND_PIXELS", tray.size)
    assert distance(banded, enhance(tray, colorfulness_cap=10)).max() == 0


def test_colorfulness_has_the_published_values():
    grey = cv2.cvtColor(noise((9, 9))[..., 0], cv2.COLOR_GRAY2RGB)
    assert colorfulness(grey) == pytest.approx(0, abs=1e-4)
    assert colorfulness(np.uint8([[[255, 0, 0]]])) == pytest.approx(85.53, abs=0.005)
    assert colorfulness(np.uint8([[[255, 0, 0], [0, 255, 0]]])) == pytest.approx(293.25)
    assert colorfulness(np.full((900, 900, 3), (255, 255, 0), np.uint8)) == pytest.approx(76.5)


@given(sizes)
def test_neutral_settings_return_the_input_up_to_lab_rounding(size):
    rgb = noise(size)
    through_lab = cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2LAB), cv2.COLOR_LAB2RGB)
    assert np.array_equal(enhance(rgb, **NEUTRAL, colorfulness_cap=float("inf")), through_lab)


@given(sliders, sizes, st.tuples(*[st.integers(0, 255)] * 3))
def test_a_flat_image_stays_flat_and_keeps_its_size(settings, size, colour):
    result = enhance(np.full((*size, 3), colour, np.uint8), **settings)
    assert result.shape == (*size, 3)
    assert (result == result[0, 0]).all()


@given(st.integers(10, 90))
def test_one_pass_reaches_the_cap(cap):
    capped = run_stage(Stage.CAP, noise((40, 40)), Preset(colorfulness_cap=cap))
    assert colorfulness(capped) == pytest.approx(cap, abs=0.5)


@given(sizes, st.floats(0, 3))
def test_the_haar_loop_agrees_with_pywavelets(size, gain):
    own, theirs = (Preset(wavelet=name, wavelet_gain=gain) for name in ("haar", "db1"))
    results = [run_stage(Stage.WAVELET, noise(size), preset) for preset in (own, theirs)]
    assert distance(*results).mean() < 0.5


@given(sizes, st.floats(0.5, 12))
def test_contrast_gain_zero_is_a_gaussian_blur(size, sigma):
    rgb, preset = noise(size), Preset(contrast_gain=(0, 0), contrast_sigma=sigma)
    blurred = cv2.GaussianBlur(rgb.astype(np.float32), (0, 0), sigma)
    assert np.abs(run_stage(Stage.CONTRAST, rgb, preset) - blurred).max() < 0.51


def test_equal_bounds_are_a_plain_saturation_change_whatever_the_seed():
    rgb = noise((30, 30))
    grey = run_stage(Stage.LUT, rgb, Preset(saturation=(-1, -1)))
    assert np.ptp(grey, axis=2).max() == 0
    assert distance(grey[..., 0], rgb.max(axis=2)).mean() < 1
    same = [enhance(rgb, saturation=(0.2, 0.2), seed=seed) for seed in (1, 2)]
    assert np.array_equal(*same)
    assert not np.array_equal(enhance(rgb, seed=1), enhance(rgb, seed=2))


@given(sizes, st.sampled_from(["db4", "sym2", "bior2.2"]), st.sampled_from(FILTERS))
def test_every_wavelet_filter_and_map_keeps_the_size(size, wavelet, method):
    preview, preset = Preview(noise(size)), Preset(wavelet=wavelet, denoise=method)
    for shown in (Stage.CONTRAST, *Map):
        assert preview.exact(preset, shown).picture.shape == (*size, 3)


def test_the_input_is_never_changed_or_shared_however_it_is_stored():
    rgb = noise((20, 30))
    rgb.flags.writeable = False
    assert np.array_equal(enhance(rgb[::-1, ::2]), enhance(rgb[::-1, ::2].copy()))
    untouched = enhance(rgb, **dict.fromkeys(SWITCHES, False))
    assert np.array_equal(untouched, rgb) and not np.shares_memory(untouched, rgb)


@pytest.mark.parametrize("wrong", [np.zeros((4, 4), "u1"), np.zeros((4, 4, 3)), noise((0, 4))])
def test_other_arrays_are_refused(wrong):
    with pytest.raises(TrayLabError, match="uint8"):
        enhance(wrong)


def test_the_window_can_import_enhancement_without_numba():
    code = "import sys, traylab.views.enhance.workspace, traylab.views.camera.panel;"
    code += "print({'numba', 'scipy', 'pywt', 'harvesters'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_exact_preview_is_the_presets_result_whatever_came_before(tray):
    preview = Preview(tray)
    for preset in (PAPER, Preset(denoise="mean"), Preset(denoise="mean", wavelet_gain=2), PAPER):
        shown = preview.exact(preset, Stage.CONTRAST).picture
        assert np.array_equal(shown, apply_preset(tray, preset))


def test_a_zoomed_draft_uses_the_whole_photos_statistics(tray):
    preset = replace(PAPER, colorfulness_cap=15)
    draft = Preview(tray).draft(preset, Stage.CONTRAST, (201.5, 100, 420, 300))
    assert draft.region == (200, 100, 420, 300) and not draft.exact
    assert distance(draft.picture, apply_preset(tray, preset)[100:300, 200:420]).mean() < 1


def test_a_draft_survives_a_view_panned_off_the_photo(tray):
    for visible in ((-900, -900, -10, -10), (5000, 5000, 6000, 6000)):
        assert Preview(tray).draft(PAPER, Map.GAIN, visible).picture.size


def test_the_median_wins_on_salt_and_pepper_and_the_bilateral_is_worst(tray):
    _noisy, *filtered = compare_filters(tray, "salt-and-pepper", NOISES["salt-and-pepper"])
    for score in ("psnr", "ssim"):
        ranked = sorted(filtered, key=lambda trial: getattr(trial, score))
        assert (ranked[0].filter, ranked[-1].filter) == ("bilateral", "median")
    noisy, *filtered = compare_filters(tray, "gaussian", NOISES["gaussian"])
    assert all(trial.psnr > noisy.psnr for trial in filtered)


def test_psnr_and_ssim_follow_their_definitions():
    dark, light = np.full((20, 20, 3), 100, np.uint8), np.full((20, 20, 3), 110, np.uint8)
    assert psnr(dark, light) == pytest.approx(20 * np.log10(255 / 10))
    assert ssim(dark, light) == pytest.approx((22000 + 2.55**2) / (22100 + 2.55**2), abs=1e-3)
    assert ssim(noise((20, 20)), noise((20, 20))) == pytest.approx(1)


def test_sharpness_falls_with_blur_and_ignores_exposure_and_noise(tray):
    crisp, soft, blurred = tray, *(cv2.GaussianBlur(tray, (0, 0), sigma) for sigma in (1, 4))
    assert quality.sharpness(crisp) > quality.sharpness(soft) > quality.BLURRED_BELOW
    assert quality.sharpness(crisp // 2) == pytest.approx(quality.sharpness(crisp), abs=0.02)
    assert quality.sharpness(cv2.add(blurred, noise((600, 800)) // 24)) < quality.BLURRED_BELOW
    assert quality.sharpness(np.full((1, 1, 3), 9, np.uint8)) == 0


def test_clipping_counts_black_and_blown_pixels():
    pixels = np.uint8([[[0, 0, 0], [255, 9, 9], [9, 9, 255], [120, 0, 0]]])
    assert quality.clipping(pixels) == (0.25, 0.5)

from dataclasses import replace

import cv2
import numpy as np
import pytest
from beads import PAPER, bead_tray
from hypothesis import given
from hypothesis import strategies as st

from traylab.core.pieces import Piece
from traylab.imaging.balance import balance_gains
from traylab.imaging.crops import CropSpec, prepare_crops
from traylab.imaging.features import SIZE, describe
from traylab.imaging.preset import Preset

SPECS = [CropSpec(), CropSpec.plain(32), CropSpec.cut_out(32)]


def difference(first, second):
    return np.abs(first.astype(int) - second).mean()


@pytest.mark.parametrize("ground", [(10, 10, 10), (30, 60, 160), (105, 105, 105)])
def test_a_piece_looks_the_same_on_another_ground(ground):
    usual, other = (prepare_crops(*bead_tray(0, ground=g), CropSpec()) for g in (PAPER, ground))
    assert difference(usual, other) < 3


def test_a_cast_and_dim_light_on_paper_are_undone():
    rgb, pieces = bead_tray(0)
    dim = (rgb * [0.86, 0.8, 0.73]).astype(np.uint8)
    assert difference(*(prepare_crops(one, pieces, CropSpec()) for one in (rgb, dim))) < 1.5


@pytest.mark.parametrize("ground", [(0, 0, 0), (20, 25, 18), (40, 90, 200), (200, 150, 90)])
def test_black_and_coloured_grounds_leave_colours_alone(ground):
    assert balance_gains(np.array(ground)) == pytest.approx(1)


def test_a_touching_neighbour_is_hidden():
    alone = np.full((120, 160, 3), PAPER, np.uint8)
    cv2.ellipse(alone, ((60, 60), (70, 36), 45), (170, 50, 40), -1)
    crowded = cv2.circle(alone.copy(), (87, 33), 20, (30, 40, 170), -1)
    piece = [Piece((32, 32, 89, 89))]
    first, second = (prepare_crops(rgb, piece, CropSpec()) for rgb in (alone, crowded))
    assert difference(first, second) < 2
    assert (second[..., 2] > 150).mean() < 0.005


def test_an_imported_outline_changes_nothing():
    rgb, pieces = bead_tray(0)
    outlined = [replace(p, outline=np.float32([[0, 0], [9, 0], [0, 9]])) for p in pieces]
    assert np.array_equal(*(prepare_crops(rgb, own, CropSpec()) for own in (pieces, outlined)))


def test_paper_crops_are_the_box_or_the_piece_on_black():
    rgb = np.full((100, 100, 3), 180, np.uint8)
    cv2.circle(rgb, (50, 40), 15, (170, 50, 40), -1)
    piece = [Piece((34, 24, 66, 56))]
    assert np.array_equal(prepare_crops(rgb, piece, CropSpec.plain(32))[0], rgb[24:56, 34:66])
    (cut_out,) = prepare_crops(rgb, piece, CropSpec.cut_out())
    assert cut_out[112, 112].tolist() == [170, 50, 40]
    assert not cut_out[:20, :20].any()


def test_size_is_in_photo_pixels_whatever_was_decoded():
    rgb, pieces = bead_tray(0, zoom=4)
    half = cv2.resize(rgb, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    whole, reduced = describe(rgb, pieces), describe(half, pieces, 0.5)
    assert reduced[:, SIZE] == pytest.approx(whole[:, SIZE], abs=0.02)


@given(
    st.tuples(st.integers(1, 90), st.integers(1, 90)),
    st.tuples(*[st.floats(-20, 90)] * 2, *[st.floats(0.01, 400)] * 2),
    st.sampled_from([1, 256]),
)
def test_any_box_on_any_photo_gives_a_crop_and_finite_features(shape, place, levels):
    rgb = np.random.default_rng(0).integers(0, levels, (*shape, 3), np.uint8)
    x, y, wide, tall = place
    pieces = [Piece((x, y, x + wide, y + tall))]
    assert np.isfinite(describe(rgb, pieces)).all()
    for spec in SPECS:
        assert prepare_crops(rgb, pieces, spec).shape == (1, spec.size, spec.size, 3)


def test_a_spec_survives_storage():
    spec = CropSpec.cut_out(96, Preset(name="八角"))
    assert CropSpec.from_dict(spec.to_dict()) == spec

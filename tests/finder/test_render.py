from collections import Counter

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from traylab.core.boxes import bounds
from traylab.imaging.outlines import trace
from traylab.imaging.render import GROUNDS, LAYOUTS, PRODUCE, STAR_ANISE_CLASSES, render_tray
from traylab.imaging.render.scenes import random_scene


def test_a_seed_always_gives_the_same_tray_and_another_seed_another():
    first, again, other = (
        render_tray(s, size=(200, 150), count=5, clutter=True) for s in (1, 1, 2)
    )
    assert np.array_equal(first.rgb, again.rgb)
    assert first.pieces == again.pieces
    assert first.pieces != other.pieces


def test_the_make_up_is_the_one_asked_for():
    tray = render_tray(0, size=(500, 400), count=20, shares={"Dahong": 6, "Buhege": 3, "stone": 1})
    assert Counter(p.class_name for p in tray.pieces) == {"Dahong": 12, "Buhege": 6, "stone": 2}
    assert all(piece.labelled for piece in tray.pieces)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_finds_room_for_every_piece(layout):
    assert len(render_tray(3, size=(480, 360), count=60, layout=layout).pieces) == 60


@pytest.mark.parametrize("produce", PRODUCE)
def test_outlines_enclose_exactly_the_pixels_that_were_painted(produce):
    tray = render_tray(5, size=(300, 220), count=3, produce=produce)
    assert len(tray.pieces) == 3
    for number, piece in enumerate(tray.pieces, 1):
        rows, columns = np.nonzero(tray.labels == number)
        assert cv2.contourArea(piece.outline) == pytest.approx(len(rows), rel=0.06)
        assert piece.box == pytest.approx(bounds(np.stack([columns, rows], axis=1) + 0.5), abs=2.5)


def test_the_star_anise_classes_differ_in_colour_and_size():
    tray = render_tray(0, size=(900, 700), count=60, shares=dict.fromkeys(STAR_ANISE_CLASSES, 1))
    seen = {name: [] for name in STAR_ANISE_CLASSES}
    for number, piece in enumerate(tray.pieces, 1):
        pixels = tray.rgb[tray.labels == number]
        seen[piece.class_name].append([*pixels.mean(axis=0), len(pixels)])
    red, green, _blue, area = (
        dict(zip(seen, column, strict=True))
        for column in np.transpose([np.mean(rows, axis=0) for rows in seen.values()])
    )
    assert max(area, key=area.get) == "Dahong"
    assert min(red, key=red.get) == "Ganzhi"
    assert green["Jiaohua"] > 1.2 * green["Dahong"]


def test_pieces_lie_only_where_there_is_room():
    room = np.zeros((200, 300), bool)
    room[:, 150:] = True
    tray = render_tray(0, size=(300, 200), count=12, produce="bean", room=room)
    assert len(tray.pieces) == 12
    assert min(piece.box[0] for piece in tray.pieces) >= 149


@pytest.mark.parametrize("ground", GROUNDS)
def test_every_ground_holds_pieces(ground):
    tray = render_tray(1, size=(240, 180), count=6, ground=ground, clutter=True, wear=1)
    assert tray.rgb.shape == (180, 240, 3)
    assert len(tray.pieces) == 6


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(46, 160), st.integers(46, 160), st.floats(4, 120))
def test_a_random_scene_keeps_its_boxes_on_the_photo(seed, width, height, girth):
    scene = random_scene(np.random.default_rng(seed), (width, height), girth)
    assert scene.rgb.shape == (height, width, 3)
    assert scene.labels.max() <= len(scene.pieces)
    for x0, y0, x1, y1 in (piece.box for piece in scene.pieces):
        assert 0 <= x0 <= x1 <= width
        assert 0 <= y0 <= y1 <= height


@given(st.floats(18, 22), st.floats(18, 22), st.floats(5, 15))
def test_a_traced_circle_is_right_to_a_fifth_of_a_pixel(x, y, radius):
    rows, columns = np.indices((40, 40)) + 0.5
    (line,) = trace(radius - np.hypot(columns - x, rows - y)[None])
    assert np.abs(np.hypot(*(line - (x, y)).T) - radius).max() < 0.2

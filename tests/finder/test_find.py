import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from traylab.core.boxes import as_box, match
from traylab.core.pieces import Piece, boxes_of
from traylab.imaging.photos import PhotoFile, read_photo, write_photo
from traylab.imaging.render import GROUNDS, render_tray
from traylab.inference.finder import METHODS, find, find_at, find_in_file, find_single
from traylab.inference.finder_look import network_maps, peaks
from traylab.inference.outline import outline


def f1(found, true, min_iou=0.5):
    return 2 * len(match(boxes_of(found), boxes_of(true), min_iou)) / (len(found) + len(true))


def middle(piece):
    return np.reshape(piece.box, (2, 2)).mean(axis=0)


@pytest.fixture(scope="module")
def beans():
    return render_tray(11, size=(640, 480), count=30, produce="bean", layout="rows")


@pytest.fixture(scope="module")
def crowd():
    return render_tray(12, size=(1700, 1200), count=1500, produce="coffee", layout="touching")


def test_each_of_many_touching_stars_is_one_piece():
    trays = [
        render_tray(seed, size=(800, 600), count=60, layout="touching", ground=ground)
        for seed, ground in enumerate(["wood", "paper", "steel", "cloth"], 13)
    ]
    assert np.mean([f1(find(tray.rgb, outlines=False), tray.pieces) for tray in trays]) >= 0.98


@pytest.mark.parametrize(
    ("produce", "ground", "count"),
    [("jujube", "cloth", 5), ("rice", "black", 150), ("goji", "dish", 80), ("coin", "stone", 12)],
)
def test_it_works_out_the_size_of_any_produce(produce, ground, count):
    tray = render_tray(14, count=count, produce=produce, ground=ground, layout="touching", wear=0.3)
    assert f1(find(tray.rgb, outlines=False), tray.pieces) >= 0.97


def test_a_few_tiny_seeds_on_a_large_photo_are_found():
    tray = render_tray(15, size=(2400, 1600), count=12, produce="wheat", length=24)
    assert f1(find(tray.rgb), tray.pieces) == 1


def test_a_stone_among_small_seeds_is_found_whole():
    stone = render_tray(16, size=(900, 700), count=1, produce="stone", length=190)
    room = cv2.dilate(stone.labels.astype(np.uint8), np.ones((15, 15))) == 0
    seeds = render_tray(
        17, size=(900, 700), count=90, produce="wheat", length=26, ground=stone.rgb, room=room
    )
    assert f1(find(seeds.rgb), stone.pieces + seeds.pieces) == 1


@pytest.mark.parametrize("ground", GROUNDS)
def test_nothing_is_found_on_an_empty_tray(ground):
    assert find(render_tray(18, size=(640, 480), count=0, ground=ground, wear=0.3).rgb) == []


@pytest.mark.parametrize("seed", [19, 20, 21])
def test_rulers_cards_and_writing_are_no_pieces(seed):
    tray = render_tray(seed, count=25, produce="bean", clutter=True, length=55)
    assert f1(find(tray.rgb, outlines=False), tray.pieces) == 1


def test_1500_pieces_are_all_counted(crowd):
    found = find(crowd.rgb, outlines=False)
    assert len(crowd.pieces) == 1500
    assert len(found) == pytest.approx(1500, rel=0.01)
    assert f1(found, crowd.pieces) > 0.99


@pytest.mark.parametrize("tile_side", [416, 512])
def test_a_piece_across_a_seam_is_counted_once(crowd, tile_side):
    rgb = crowd.rgb[:600, :800]
    whole, tiled = (peaks(network_maps(rgb, side)).above(0.5) for side in (1280, tile_side))
    assert len(whole) > 200
    assert abs(len(tiled) - len(whole)) <= 2  # slivers at the picture's own edge may waver
    assert len(match(tiled.boxes, whole.boxes, 0.8)) >= len(whole) - 2


@pytest.mark.parametrize("method", METHODS)
def test_pieces_that_lie_apart_are_found_and_outlined(beans, method):
    found = find(beans.rgb, method=method)
    assert f1(found, beans.pieces, 0.7) == 1
    assert all(0 < p.score <= 1 and len(p.outline) > 8 and not p.confirmed for p in found)


@pytest.mark.parametrize("method", METHODS)
def test_a_piece_that_has_a_box_is_not_found_again(beans, method):
    loose = [Piece(as_box(np.add(p.box, (-7, -7, 7, 7)))) for p in beans.pieces[:10]]
    assert f1(find(beans.rgb, method=method, known=loose), beans.pieces[10:]) == 1
    assert find(beans.rgb, method=method, known=find(beans.rgb, method=method)) == []


@pytest.mark.parametrize("method", METHODS)
def test_a_region_keeps_the_pieces_whose_middles_are_in_it(beans, method):
    inside = [piece for piece in beans.pieces if middle(piece)[0] > 300]
    assert f1(find(beans.rgb, method=method, region=(300, -50, 900, 480)), inside, 0.7) == 1
    assert find(beans.rgb, method=method, region=(700, 0, 900, 480)) == []


def test_a_users_box_sets_a_size_that_the_finder_would_miss():
    tray = render_tray(22, size=(300, 200), count=3, produce="lentil", length=10)
    rgb = cv2.copyMakeBorder(tray.rgb, 0, 200, 0, 3700, cv2.BORDER_REPLICATE)
    assert find(rgb) == []
    assert f1(find(rgb, known=tray.pieces[:1]), tray.pieces[1:]) == 1


def test_a_click_boxes_the_piece_under_it_and_nothing_on_the_ground(beans):
    piece = beans.pieces[4]
    for known in ([], beans.pieces[5:]):
        assert f1([find_at(beans.rgb, *middle(piece), known)], [piece], 0.8) == 1
    assert find_at(beans.rgb, *middle(piece), beans.pieces) is None
    clear = cv2.distanceTransform((beans.labels == 0).astype(np.uint8), cv2.DIST_L2, 3)
    y, x = np.unravel_index(clear.argmax(), clear.shape)
    assert find_at(beans.rgb, x, y) is None
    assert find_at(beans.rgb, -5000, 10) is None


@pytest.mark.parametrize("produce", ["star anise", "jujube", "rice"])
def test_a_piece_that_fills_the_frame_is_one_piece(produce):
    tray = render_tray(23, size=(640, 640), count=1, produce=produce, length=480, ground="black")
    piece, doubtful = find_single(tray.rgb)
    assert f1([piece], tray.pieces, 0.8) == 1
    assert not doubtful
    assert len(find(tray.rgb)) == 1


def test_a_single_photo_with_no_piece_or_many_is_doubtful(beans):
    assert find_single(np.full((90, 120, 3), 200, np.uint8)) == (Piece((0, 0, 120, 90)), True)
    assert find_single(beans.rgb)[1]


@pytest.mark.parametrize("produce", ["star anise", "jujube", "goji", "bean"])
def test_outlines_of_drawn_boxes_measure_within_two_percent(produce):
    tray = render_tray(24, size=(800, 600), count=25, produce=produce, layout="touching")
    rng = np.random.default_rng(0)
    drawn = [Piece(as_box(p.box + rng.uniform(0, 4, 4) * (-1, -1, 1, 1))) for p in tray.pieces]
    ours, true = (
        np.array([2 * cv2.minEnclosingCircle(piece.outline)[1] for piece in pieces])
        for pieces in (outline(tray.rgb, drawn), tray.pieces)
    )
    assert np.median(np.abs(ours / true - 1)) < 0.02


def test_outlining_changes_nothing_but_a_missing_outline(beans):
    kept, bare = beans.pieces[0], replace(beans.pieces[1], outline=None)
    outlined = outline(beans.rgb, [kept, bare])
    assert outlined == [kept, bare]
    assert outlined[0].outline is kept.outline
    assert outlined[1].outline.dtype == np.float32


@given(st.floats(0, 639), st.floats(0, 479), st.floats(0.01, 640), st.floats(0.01, 480))
def test_any_box_gets_an_outline_on_the_photo(beans, x, y, width, height):
    (piece,) = outline(beans.rgb, [Piece((x, y, min(x + width, 640), min(y + height, 480)))])
    assert len(piece.outline) >= 4
    assert ((piece.outline >= 0) & (piece.outline <= (640, 480))).all()


@settings(max_examples=15)
@given(st.integers(1, 700), st.integers(1, 40), st.integers(0, 255), st.sampled_from(METHODS))
def test_a_blank_photo_of_any_size_holds_nothing(width, height, level, method):
    assert find(np.full((height, width, 3), level, np.uint8), method=method) == []


def test_pixels_that_are_not_8_bit_rgb_are_refused():
    with pytest.raises(ValueError, match="uint8"):
        find(np.zeros((50, 50, 3), np.float32))


@pytest.mark.parametrize("method", METHODS)
def test_a_large_jpeg_decoded_small_gives_boxes_on_the_full_photo(beans, tmp_path, method):
    write_photo(tmp_path / "large.jpg", cv2.resize(beans.rgb, None, fx=7, fy=7))
    true = [Piece(as_box(np.multiply(piece.box, 7))) for piece in beans.pieces]
    found = find_in_file(PhotoFile(tmp_path / "large.jpg"), method=method)
    assert f1(found, true, 0.75) == 1
    assert all(cv2.pointPolygonTest(p.outline, middle(p), False) > 0 for p in found)


def test_the_command_counts_good_photos_and_names_bad_ones(beans, tmp_path, cli):
    write_photo(tmp_path / "八角.png", beans.rgb)
    (tmp_path / "cut.jpg").write_bytes(b"")
    document = cli("find", tmp_path, "--outlines", status=1)
    (photo,) = document["photos"]
    assert photo["path"] == str(tmp_path / "八角.png")
    assert f1([Piece(tuple(piece["box"])) for piece in photo["pieces"]], beans.pieces) == 1
    assert all(len(piece["outline"]) > 8 and piece["score"] > 0 for piece in photo["pieces"])
    assert [problem["file"] for problem in document["problems"]] == [str(tmp_path / "cut.jpg")]
    options = "--region", 300, 0, 640, 480, "--piece-size", 45
    (half,) = cli("find", photo["path"], *options)["photos"]
    assert len(half["pieces"]) == sum(middle(piece)[0] > 300 for piece in beans.pieces)


def test_finding_loads_neither_torch_nor_qt():
    code = (
        "import sys, numpy, traylab; traylab.find(numpy.zeros((64, 64, 3), 'uint8'));"
        "print({'torch', 'PySide6'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_real_colour_card_is_not_counted_with_the_ten_beans(shared_data):
    (path,) = (shared_data / "kidney-beans-colour-card").glob("*.jpg")
    assert len(find(read_photo(path))) == 10

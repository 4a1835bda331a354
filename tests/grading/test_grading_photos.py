import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from making import add_photo

from benchmarks.simulated_lots import tilted_sheet
from traylab.core.boxes import bounds, match
from traylab.core.errors import TrayLabError
from traylab.core.pieces import boxes_of
from traylab.grading import edits, store
from traylab.grading.batch import grade_arrivals
from traylab.grading.grader import Grader
from traylab.grading.lot import Details, Lot
from traylab.grading.marker_sheet import find_sheet
from traylab.grading.measuring import size_of
from traylab.imaging.photos import write_photo
from traylab.project.project import Project
from traylab.runs.instant import train_instant

MIXED = {"Dahong": 0.5, "Ganzhi": 0.25, "Buhege": 0.25}


def middle(box):
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def graded(project, *paths):
    return Grader(project).add_photos(Lot(), paths, [])


def test_grade_pools_the_photos_and_its_counts_sum_to_the_total(cli, project, write_tray):
    photos = [write_tray(f"{seed}.jpg", seed, MIXED)[0] for seed in (10, 11)]
    found = cli("grade", project.folder, *photos, "--lot", "八角", "--mass-g", 120)
    assert found["total"] == sum(found["counts"].values()) == pytest.approx(80, abs=2)
    assert list(found["counts"]) == ["Dahong", "Jiaohua", "Ganzhi", "Buhege", "unknown"]
    assert found["counts"]["Ganzhi"] == pytest.approx(20, abs=4)
    assert [photo["path"] for photo in found["photos"]] == list(map(str, photos))
    assert {"box", "class", "score"} <= found["photos"][0]["pieces"][0].keys()
    assert found["pieces_per_kg"]["value"] == pytest.approx(found["total"] / 0.12)
    shown = cli("lots", "show", project.folder, "八角")
    assert all(shown[key] == found[key] for key in ("counts", "grade", "shares", "photos"))


def test_only_a_model_file_is_needed_and_no_rules_is_no_error(cli, project, write_tray, tmp_path):
    photo, model = write_tray("a.jpg")[0], project.resolve(project.setting("grading_model"))
    found = cli("grade", tmp_path / "new", photo, "--model", model)
    assert (found["total"], found["grade"], found["borderline"]) == (40, None, False)
    assert "no grading model" in cli("grade", tmp_path / "new", photo, status=1)["error"]
    cli("lots", "setup", project.folder, "--save-rules", tmp_path / "rules.toml")
    rules = "--rules", tmp_path / "rules.toml"
    assert cli("grade", tmp_path / "new", photo, "--model", model, *rules)["grade"]


def test_grading_loads_no_torch_and_no_qt_even_for_a_pdf(project, write_tray, tmp_path):
    call = ["grade", project.folder, write_tray("a.jpg")[0], "--report", tmp_path / "r.pdf"]
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "traylab", *call], capture_output=True, text=True
    )
    loaded = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}
    assert ran.returncode == 0 and "onnxruntime" in loaded and (tmp_path / "r.pdf").exists()
    assert not loaded & {"torch", "PySide6", "scipy", "sklearn", "matplotlib"}


def test_the_same_photo_twice_is_noticed_even_resized(cli, project, write_tray, tmp_path):
    photo, tray = write_tray("a.jpg")
    shutil.copy(photo, tmp_path / "copy.jpg")
    write_photo(
        tmp_path / "sent.jpg", cv2.resize(tray.rgb, (800, 600), interpolation=cv2.INTER_AREA)
    )
    found = cli("grade", project.folder, photo, tmp_path / "copy.jpg", "--lot", "first", status=1)
    assert found["total"] == 40 and "already" in found["problems"][0]["reason"]
    found = cli("lots", "edit", project.folder, "first", "--add-photo", tmp_path / "sent.jpg")
    assert found["grade"] is None and "sent.jpg is a repeat" in found["warnings"][0]
    assert cli("lots", "edit", project.folder, "first", "--remove-tray", 1)["grade"]
    photo = tmp_path / "sent.jpg"
    assert "“first”" in cli("grade", project.folder, photo)["warnings"][0]


def test_a_retake_replaces_its_photo_and_keeps_the_mass(cli, project, write_tray):
    cli("grade", project.folder, write_tray("a.jpg")[0], "--lot", "L", "--tray-mass-g", 50)
    again = write_tray("b.jpg", 11, count=30)[0]
    found = cli("lots", "edit", project.folder, "L", "--retake", 1, again)
    assert (found["total"], found["sample_mass_g"], len(found["photos"])) == (30, 50, 1)


@pytest.mark.parametrize(
    ("spoil", "word"),
    [
        (lambda rgb: cv2.GaussianBlur(rgb, (0, 0), 5), "blurred"),
        (lambda rgb: rgb // 6, "too dark"),
        (lambda rgb: cv2.convertScaleAbs(rgb, alpha=2.6), "overexposed"),
    ],
)
def test_a_poor_photo_is_called_out_before_any_grade(spoil, word, cli, project, write_tray):
    photo, tray = write_tray("a.jpg")
    write_photo(photo, spoil(tray.rgb))
    found = cli("grade", project.folder, photo, "--lot", "L")
    assert (found["grade"], found["status"]) == (None, "withheld") and word in found["warnings"][0]
    accepted = cli("lots", "edit", project.folder, "L", "--accept-photos")
    assert any(f"although it is {word}" in warning for warning in accepted["warnings"])


def test_an_empty_tray_gets_no_grade_and_no_nan(cli, project, write_tray, tmp_path):
    photo = write_tray("empty.jpg", count=0)[0]
    found = cli("grade", project.folder, photo, "--mass-g", 5, "--report", tmp_path / "r.pdf")
    assert (found["total"], found["grade"], found["shares"]) == (0, None, {})
    assert "No piece was found" in found["warnings"][0]


def test_a_class_with_one_example_still_gives_an_answer(cli, write_tray, tmp_path):
    photo, tray = write_tray("a.jpg", 1, {"Dahong": 39, "Buhege": 1})
    with Project.create(tmp_path / "thin", "star-anise") as thin:
        add_photo(thin, photo, tray.pieces, done=True)
        model = train_instant(thin)
    found = cli("grade", thin.folder, write_tray("b.jpg")[0], "--model", model)
    assert found["total"] == 40 and found["grade"] is None
    assert np.isfinite([list(share.values()) for share in found["shares"].values()]).all()


def test_another_product_is_unknown_and_gets_no_grade(cli, project, write_tray):
    found = cli("grade", project.folder, write_tray("a.jpg", 3, {"bean": 1})[0])
    assert found["counts"]["unknown"] > 30 and found["status"] == "withheld"


def test_stones_and_coins_are_set_apart_and_come_first(cli, project, write_tray):
    photo, tray = write_tray("a.jpg", 5, {"Dahong": 36, "stone": 2, "coin": 2})
    found = cli("grade", project.folder, photo)
    unknown = [p for p in found["photos"][0]["pieces"] if p["class"] == "unknown"]
    strangers = [piece.box for piece in tray.pieces if piece.class_name != "Dahong"]
    assert len(match([p["box"] for p in unknown], strangers)) == 4 >= len(unknown) - 1
    assert set(found["to_check"][: len(unknown)]) == {f"1:{p['number']}" for p in unknown}


def test_fifteen_hundred_pieces_are_each_counted_once(project, write_tray):
    photo, tray = write_tray("many.jpg", count=1500, size=(3000, 2250), length=40)
    result = store.save(project, graded(project, photo))
    found = [piece.box for piece in store.load(project, result.lot.id).pieces]
    assert len(tray.pieces) == 1500 and sum(result.counts.values()) == len(found)
    assert len(found) == pytest.approx(1500, rel=0.01)
    assert len(match(found, boxes_of(tray.pieces))) >= 0.99 * len(found)


def test_pieces_are_added_and_removed_but_never_doubled(project, write_tray):
    grader, lot = Grader(project), graded(project, write_tray("a.jpg")[0])
    point, digest = middle(lot.pieces[5].box), lot.trays[0].digest
    with pytest.raises(TrayLabError, match="counted already"):
        grader.add_piece(lot, digest, *point)
    again = grader.add_piece(edits.remove_pieces(lot, [lot.keys[5]]), digest, *point)
    result = store.save(project, again)
    assert (result.total, result.added, result.removed) == (40, 1, 1)
    assert match([again.pieces[-1].box], [lot.pieces[5].box], 0.7)


@pytest.mark.parametrize("produce", ["jujube", "star anise"])
def test_lengths_hold_on_a_tilted_marker_sheet(produce, project, tmp_path):
    photo, outlines, lengths = tilted_sheet(0, produce, 26, width=2400)
    _sheet, scale = find_sheet(photo)
    assert [size_of(points, scale)[0] for points in outlines] == pytest.approx(lengths, rel=0.004)
    write_photo(tmp_path / "sheet.jpg", photo)
    (tray,) = graded(project, tmp_path / "sheet.jpg").trays
    assert tray.scale.source == "sheet"
    pairs = match([piece.box for piece in tray.pieces], [bounds(points) for points in outlines])
    errors = [tray.pieces[i].size[0] / lengths[j] - 1 for i, j in pairs.items()]
    assert len(tray.pieces) - 1 <= len(errors) and np.median(np.abs(errors)) < 0.02


def test_a_line_or_a_coin_sets_the_scale(cli, project, write_tray):
    photo, tray = write_tray("a.jpg", 4, {"Dahong": 39, "coin": 1})
    coin = next(piece.box for piece in tray.pieces if piece.class_name == "coin")
    by_line = cli("grade", project.folder, photo, "--line", 0, 0, 300, 400, 250)
    by_coin = cli("grade", project.folder, photo, "--coin", *middle(coin), (coin[2] - coin[0]) / 2)
    assert (by_line["total"], by_coin["total"]) == (40, 39)
    line, round_ = (
        np.median([p["length_mm"] for p in d["photos"][0]["pieces"]]) for d in (by_line, by_coin)
    )
    assert line == pytest.approx(32, rel=0.1) and round_ == pytest.approx(line, rel=0.04)
    star = next(piece.box for piece in tray.pieces if piece.class_name == "Dahong")
    assert (
        "not round"
        in cli("grade", project.folder, photo, "--coin", *middle(star), 25, status=1)["error"]
    )


def test_colour_is_the_same_under_another_light(project, write_tray, tmp_path):
    photo, tray = write_tray("a.jpg")
    write_photo(tmp_path / "warm.jpg", (tray.rgb * np.array([0.85, 0.78, 0.7])).astype(np.uint8))
    plain, warm = (
        np.mean([p.colour for p in graded(project, f).pieces], axis=0)
        for f in (photo, tmp_path / "warm.jpg")
    )
    assert np.linalg.norm(plain - warm) < 2


def test_a_lot_keeps_its_model_when_the_file_is_replaced(cli, project, write_tray):
    cli("grade", project.folder, write_tray("a.jpg")[0], "--lot", "L")
    project.resolve(project.setting("grading_model")).write_bytes(b"retrained")
    assert (
        cli("lots", "edit", project.folder, "L", "--add-photo", write_tray("b.jpg", 11)[0])["total"]
        == 80
    )


def test_checked_pieces_go_to_the_training_data_once(cli, project, write_tray):
    cli("grade", project.folder, write_tray("a.jpg")[0], "--lot", "L")
    checks = "--check", "1:1", "Buhege", "--check", "1:2", "unknown", "--confirm", "1:3", "--teach"
    assert cli("lots", "edit", project.folder, "L", *checks)["taught"] == 2
    assert cli("lots", "edit", project.folder, "L", "--teach")["taught"] == 0
    pieces = project.pieces(project.photos()[-1].id)
    assert len(pieces) == 39 and sum(piece.confirmed for piece in pieces) == 2
    assert (pieces[0].class_name, pieces[0].confirmed) == ("Buhege", True)


def test_a_batch_goes_on_past_a_bad_photo_and_takes_details_from_the_queue(
    cli, project, write_tray, tmp_path
):
    for seed, name in enumerate(("day/A/1.jpg", "day/A/2.jpg", "day/B/3.jpg")):
        write_tray(name, seed + 10, count=12)
    (tmp_path / "day/A/0.jpg").write_bytes(b"")
    cli("lots", "queue", project.folder, "--lot", "B", "--supplier", "Li")
    summary = "--report", tmp_path / "day.csv"
    found = cli("grade", project.folder, tmp_path / "day", "--batch", "folder", *summary, status=1)
    assert [(lot["name"], lot["supplier"], lot["total"]) for lot in found["lots"]] == [
        ("A", "", 24),
        ("B", "Li", 12),
    ]
    assert len((tmp_path / "day.csv").read_text("utf-8").splitlines()) == 3
    assert (
        len(
            cli("grade", project.folder, tmp_path / "day", "--batch", "photo", *summary, status=1)[
                "lots"
            ]
        )
        == 3
    )
    assert cli("lots", "queue", project.folder)["queue"] == []


def test_a_watched_folder_feeds_the_queue(project, write_tray, tmp_path):
    (tmp_path / "in").mkdir()
    store.enqueue(project, [Details("first"), Details("second")])
    arrivals = grade_arrivals(Grader(project), tmp_path / "in", [])
    assert next(arrivals) is None
    write_tray("in/a.jpg", count=12)
    result = next(filter(None, arrivals))
    assert (result.lot.details.name, result.total) == ("first", 12)
    assert Grader(project).next_lot().details.name == "second"


def test_a_project_with_one_class_gives_a_plain_message(write_tray, tmp_path):
    photo, tray = write_tray("a.jpg", count=12)
    with Project.create(tmp_path / "thin", classes=["Dahong"]) as thin:
        add_photo(thin, photo, tray.pieces, done=True)
        with pytest.raises(TrayLabError, match="two classes"):
            train_instant(thin)
        with pytest.raises(TrayLabError, match="no grading model"):
            Grader(thin).add_photos(Lot(), [photo], [])


def test_unnamed_lots_are_numbered_through_the_day(cli, project, write_tray):
    photo = write_tray("a.jpg", count=8)[0]
    first = cli("grade", project.folder, photo)["lot"]
    cli("lots", "edit", project.folder, first, "--rename", first[:-1] + "9")
    assert cli("grade", project.folder, photo)["lot"] == first[:-1] + "10"

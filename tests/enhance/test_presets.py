import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from making import add_photo, labelled, noise_photo

from traylab.core.errors import TrayLabError
from traylab.imaging.enhance import enhance
from traylab.imaging.photos import read_photo, write_photo
from traylab.imaging.preset import PAPER, SWITCHES, Preset
from traylab.project.splits import set_split
from traylab.studies import presets as study

GREY = Preset(saturation=(-1, -1), use_wavelet=False, use_contrast=False)
OFF = Preset(**dict.fromkeys(SWITCHES, False))


def add_trays(project, folder, count):
    """Discs whose two classes differ in hue alone."""
    random = np.random.default_rng(0)
    for number in range(count):
        rgb, pieces = np.full((130, 250, 3), 225, np.uint8), []
        for index in range(8):
            x, y = (random.integers(-6, 7, 2) + np.array(divmod(index, 2)) * 60 + 35).tolist()
            bright, good = int(random.integers(110, 170)), bool(random.integers(2))
            cv2.circle(rgb, (x, y), 18, (bright, 50, 40) if good else (50, bright, 40), -1)
            pieces.append(labelled((x - 18, y - 18, x + 19, y + 19), "good" if good else "bad"))
        path = folder / f"tray{number}.png"
        write_photo(path, cv2.add(rgb, random.integers(0, 8, rgb.shape, np.uint8)))
        add_photo(project, path, pieces)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_preset_file_reads_the_same_however_an_editor_saved_it(tmp_path, encoding):
    preset = Preset(name="八角 é", saturation=(0, 0.4), wavelet="db2", denoise="median")
    path = tmp_path / "p.json"
    preset.save(path)
    path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    assert (Preset.load(path), Preset.load(path).name) == (preset, preset.name)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a preset"),
        ("[1]", "not a preset"),
        ('{"format": 2}', "newer"),
        ('{"gain": 1}', "gain"),
        ('{"wavelet_gain": NaN}', "wavelet_gain"),
        ('{"wavelet_gain": "1"}', "wavelet_gain"),
        ('{"saturation": [0.5, 0]}', "lower one first"),
        ('{"contrast_sigma": 1e9}', "contrast_sigma"),
        ('{"wavelet": "morl"}', "wavelet"),
        ('{"denoise_size": 4}', "odd"),
        ('{"use_lut": "no"}', "use_lut"),
    ],
)
def test_a_bad_preset_file_is_refused_by_name_and_cause(tmp_path, text, cause):
    path = tmp_path / "p.json"
    path.write_text(text)
    with pytest.raises(TrayLabError, match=cause) as refused:
        Preset.load(path)
    assert refused.value.file == path


def test_presets_are_stored_exported_loaded_and_deleted(cli, project, tmp_path):
    folder = project.folder
    cli("preset", "save", folder, "<b>é</b>", "--saturation", -0.5, 0.2, "--skip", "cap")
    file = cli("preset", "export", folder, "<b>é</b>", tmp_path / "p.json")["file"]
    cli("preset", "delete", folder, "<b>é</b>")
    cli("preset", "save", folder, "again", "--preset", file)
    paper, again = cli("preset", "list", folder)["presets"]
    assert paper == PAPER.to_dict()
    assert again == Preset("again", saturation=(-0.5, 0.2), use_cap=False).to_dict()
    assert "paper's values" in cli("preset", "save", folder, "Paper", status=1)["error"]
    assert "again" in cli("preset", "delete", folder, "nope", status=1)["error"]


def test_options_override_the_preset_file(cli, tmp_path):
    photo, preset = noise_photo(tmp_path / "八角.lot.3.jpg"), tmp_path / "p.json"
    preset.write_text(json.dumps({"seed": 7, "wavelet_gain": 3}))
    cli("enhance", photo, "--out", tmp_path / "out", "--preset", preset, "--wavelet-gain", 0)
    expected = enhance(read_photo(photo), seed=7, wavelet_gain=0)
    assert np.array_equal(read_photo(tmp_path / "out" / "八角.lot.3.png"), expected)
    cli("enhance", photo, "--out", tmp_path / "out", "--contrast-gain", 5, 1, status=2)


def test_enhancing_replaces_its_own_results_and_nothing_else(cli, tmp_path):
    folder = tmp_path / "photos"
    originals = [
        noise_photo(folder / name, n) for n, name in enumerate(("a.jpg", "a.png", "b.jpg"))
    ]
    before = [path.read_bytes() for path in originals]
    (folder / "broken.jpg").write_bytes(before[0][:300])
    for gain in (1, 2):
        done = cli("enhance", folder, "--out", folder, "--wavelet-gain", gain, status=1)
    assert [problem["file"] for problem in done["problems"]] == [str(folder / "broken.jpg")]
    assert [path.read_bytes() for path in originals] == before
    assert sorted(p.stem for p in folder.glob("*.png")) == ["a", "a-2", "a-3", "b"]
    expected = enhance(read_photo(folder / "b.jpg"), wavelet_gain=2)
    assert np.array_equal(read_photo(folder / "b.png"), expected)


def test_the_filters_are_compared_from_the_command_line(cli, tmp_path):
    photo = tmp_path / "ramp.png"
    write_photo(photo, np.tile(np.arange(60, 160, dtype=np.uint8)[:, None, None], (1, 80, 3)))
    rows = cli("preset", "filters", photo, "--out", tmp_path / "out")["filters"]
    assert max(rows, key=lambda row: row["psnr"])["filter"] == "median"
    assert len(list((tmp_path / "out").iterdir())) == len(rows) == 5


def test_a_preset_that_removes_the_only_clue_is_found_to_hurt(cli, project, tmp_path):
    add_trays(project, tmp_path, 14)
    found = cli("preset", "check", project.folder, "--saturation", -1, -1, "--skip", "wavelet")
    assert (found["verdict"], found["raw"]) == ("hurts", 1)
    assert 0 < found["margin"] < -found["difference"]
    nothing = study.check_preset(project, OFF)
    assert (nothing.verdict, nothing.difference) == ("unclear", 0)


def test_test_groups_are_never_read_and_the_winner_is_scored_on_other_groups(
    project, tmp_path, monkeypatch
):
    add_trays(project, tmp_path, 18)
    set_split(project, [1, 2, 3], "test")
    for photo in project.photos([1, 2, 3]):
        photo.path.unlink()
    choosing, scored = set(), set()
    cross_validated, compare = study._cross_validated, study._compare

    def choose(samples, classes):
        choosing.update(samples.groups.tolist())
        return cross_validated(samples, classes)

    def score(preset, samples, raw, *rest):
        scored.update(samples.groups[raw >= 0].tolist())
        return compare(preset, samples, raw, *rest)

    monkeypatch.setattr(study, "_cross_validated", choose)
    monkeypatch.setattr(study, "_compare", score)
    found = study.search_presets(project, GREY, trials=4)
    assert found.preset != GREY and found.enhanced == 1
    assert choosing and len(scored) == found.groups and not choosing & scored
    assert not found.problems and not study.check_preset(project, PAPER).problems


def test_the_search_can_store_its_winner(cli, project, tmp_path):
    add_trays(project, tmp_path, 14)
    found = cli("preset", "search", project.folder, "--trials", 2, "--save", "best")
    assert cli("preset", "list", project.folder)["presets"][1] == found["preset"]


@pytest.mark.parametrize(("trays", "cause"), [(0, "two classes"), (1, "groups"), (2, "groups")])
@pytest.mark.parametrize("action", ["check", "search"])
def test_too_little_data_gives_a_message_and_no_figure(
    cli, project, tmp_path, trays, cause, action
):
    add_trays(project, tmp_path, trays)
    assert cause in cli("preset", action, project.folder, status=1)["error"]


def test_pieces_accepted_in_bulk_are_not_scored(project, tmp_path):
    add_trays(project, tmp_path, 10)
    everything = study.check_preset(project, OFF).pieces
    photo = next(photo for photo in project.photos() if photo.split == "train")
    with project.edit() as edit:
        edit.replace_pieces([replace(piece, bulk=True) for piece in project.pieces(photo.id)])
    assert study.check_preset(project, OFF).pieces == everything - 8

"""Which labels go to which photo, and what repeating or interrupting an import does."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from formats.made_up import BOX, bring, class_names, held, labelled, photo, states, voc_text, write
from PIL import Image

from traylab.core.boxes import match
from traylab.core.pieces import boxes_of
from traylab.core.progress import Cancelled
from traylab.imaging.photos import write_photo
from traylab.project import piece_edits
from traylab.project.importing import Import, Questions, import_photos
from traylab.project.project import Project

OTHER = (40, 10, 60, 30)


def in_folder(path):
    return "/".join(path.parts[-2:])


def test_photos_that_share_a_stem_never_share_labels(project, tmp_path):
    folder = tmp_path / "in"
    labelled(folder / "a.png", ("good", BOX))
    for name in ("a.jpg", "b.jpg", "b.png"):
        photo(folder / name)
    write(folder / "b.txt", "0 0.5 0.5 0.2 0.2")
    (problem,) = bring(project, folder).problems
    assert problem.file.name == "b.txt"
    assert held(project) == {"a.jpg": [], "a.png": [("good", BOX)], "b.jpg": [], "b.png": []}


@pytest.mark.parametrize("labels", ["images", "labels", "elsewhere"])
def test_labels_follow_their_own_folder(project, tmp_path, labels):
    root = tmp_path / "set"
    for folder in "xyz":
        photo(root / f"images/{folder}/001.jpg")
    write(root / labels / "x/001.xml", voc_text(("good", BOX)))
    write(root / labels / "y/001.xml", voc_text(("bad", OTHER)))
    named = root / labels if labels == "elsewhere" else None
    assert not bring(project, root / "images", labels=named).problems
    assert held(project, in_folder) == {
        "x/001.jpg": [("good", BOX)],
        "y/001.jpg": [("bad", OTHER)],
        "z/001.jpg": [],
    }


def test_labels_of_a_namesake_that_is_not_imported_are_not_borrowed(project, tmp_path):
    photo(tmp_path / "images/x/001.jpg")
    photo(tmp_path / "images/y/001.jpg")
    write(tmp_path / "voc/x/001.xml", voc_text(("good", BOX)))
    bring(project, tmp_path / "images/y", labels=tmp_path / "voc")
    assert held(project) == {"001.jpg": []}


@pytest.mark.parametrize(
    "opened", ["set", "set/images", "set/images/val", "set/images/val/b.jpg", "set/data.yaml"]
)
def test_any_part_of_a_dataset_finds_its_labels_classes_and_split(project, tmp_path, opened):
    write(tmp_path / "set/data.yaml", "names: [bad, good]")
    for split, stem in (("train", "a"), ("val", "b")):
        photo(tmp_path / f"set/images/{split}/{stem}.jpg")
        write(tmp_path / f"set/labels/{split}/{stem}.txt", "0 0.5 0.5 0.5 0.5")
    assert not bring(project, tmp_path / opened).problems
    assert held(project)["b.jpg"] == [("bad", (20, 12, 60, 36))]
    assert project.photos()[-1].split == "val"


def test_listed_splits_are_kept_with_a_warning_where_they_cut_a_group(project, tmp_path):
    root = tmp_path / "set"
    shutil.copy(labelled(root / "JPEGImages/a.jpg", ("good", BOX)), root / "JPEGImages/b.jpg")
    write(root / "ImageSets/Main/train.txt", "a\n")
    write(root / "ImageSets/Main/test.txt", "b\n")
    (note,) = bring(project, root).notes
    assert [one.split for one in project.photos()] == ["train", "test"]
    assert "a.jpg is in train and b.jpg in test" in note


def test_a_lone_folder_called_test_is_no_split(project, tmp_path):
    bring(project, labelled(tmp_path / "test/a.jpg", ("good", BOX)).parent)
    assert project.photos()[0].split is None


def test_labels_may_come_after_their_photos_and_be_undone(project, tmp_path, cli):
    bring(project, photo(tmp_path / "in/a.jpg"))
    labels = write(tmp_path / "later/a.xml", voc_text(("good", BOX))).parent
    assert bring(project, labels=labels).pieces == 1
    project.undo()
    assert (held(project), states(project)) == ({"a.jpg": []}, {"a.jpg": "new"})
    assert cli("import", project.folder, labels)["pieces"] == 1
    assert states(project) == {"a.jpg": "done"}


@pytest.mark.parametrize("copies", [(False, False), (True, True), (True, False), (False, True)])
def test_importing_twice_doubles_nothing(project, tmp_path, copies):
    shutil.copy(labelled(tmp_path / "in/a.jpg", ("good", BOX)), tmp_path / "in/twin.jpg")
    results = [bring(project, tmp_path / "in", copy=copy) for copy in copies]
    assert [(r.photos, r.pieces, r.problems) for r in results] == [(2, 1, []), (0, 0, [])]
    assert held(project) == {"a.jpg": [("good", BOX)], "twin.jpg": []}
    assert {p.path.is_relative_to(project.folder) for p in project.photos()} == {any(copies)}


def test_a_moved_folder_is_relinked_not_doubled(project, tmp_path):
    bring(project, labelled(tmp_path / "in/a.jpg", ("good", BOX)))
    result = bring(project, (tmp_path / "in").rename(tmp_path / "moved"))
    assert (result.photos, result.relinked) == (0, 1)
    assert held(project, in_folder) == {"moved/a.jpg": [("good", BOX)]}


def test_a_photo_replaced_on_disk_is_noticed(project, tmp_path):
    path = labelled(tmp_path / "in/a.jpg", ("good", BOX))
    bring(project, path)
    photo(path, size=(90, 48))
    assert "changed" in bring(project, path).problems[0].reason


def test_reopening_a_folder_leaves_edits_alone_and_asks_nothing(project, tmp_path):
    folder = labelled(tmp_path / "in/a.jpg", ("sound", BOX)).parent
    bring(project, folder, class_map={"sound": "good"})
    piece_edits.draw_piece(project, 1, OTHER, "bad")
    assert Import(project, [folder]).questions() == Questions()
    result = bring(project, folder)
    assert not (result.differences or result.problems or result.new_classes)
    assert held(project) == {"a.jpg": [("good", BOX), ("bad", OTHER)]}


def test_a_changed_label_file_replaces_nothing_until_told(project, tmp_path, cli):
    path = labelled(tmp_path / "in/a.jpg", ("good", BOX))
    bring(project, path)
    labelled(path, ("bad", BOX))
    assert cli("import", project.folder, path, status=1)["differing"] == [str(path)]
    cli("import", project.folder, path, "--differing", "mine")
    assert cli("import", project.folder, path)["differing"] == []
    assert held(project) == {"a.jpg": [("good", BOX)]}
    cli("import", project.folder, path, "--differing", "theirs")
    assert held(project) == {"a.jpg": [("bad", BOX)]}


def test_classes_can_be_mapped_or_left_out(project, tmp_path, cli):
    path = labelled(tmp_path / "in/a.jpg", ("Sound", BOX), ("ruler", OTHER), ("Sound", OTHER))
    assert Import(project, [path]).questions().classes == {"Sound": 2, "ruler": 1}
    cli("import", project.folder, path, "--map", "Sound=good", "--map", "ruler=")
    assert held(project) == {"a.jpg": [("good", BOX), ("good", OTHER)]}
    assert class_names(project) == ["good", "bad"]


def test_wrong_calls_and_paths_are_explained(project, tmp_path, cli):
    cli("import", project.folder, status=2)
    cli("import", project.folder, tmp_path, "--map", "good", status=2)
    (tmp_path / "empty").mkdir()
    table = write(tmp_path / "boxes.csv", "a.jpg,1,2,3,4")
    for arguments, cause in (
        ([tmp_path / "gone"], "no such file"),
        ([tmp_path / "empty"], "no photos here"),
        ([photo(tmp_path / "in/a.jpg"), "--labels", table], "No labels here"),
    ):
        (problem,) = cli("import", project.folder, *arguments, status=1)["problems"]
        assert cause in problem["reason"]


@pytest.fixture
def many(tmp_path):
    for number in range(60):
        labelled(tmp_path / f"in/t{number}.jpg", ("good", BOX), ("bad", OTHER))
    return tmp_path / "in"


ONCE_EACH = {f"t{number}.jpg": [("good", BOX), ("bad", OTHER)] for number in range(60)}


def test_the_first_photo_is_stored_before_other_label_files_are_read(project, many):
    def cancel(done, total):
        write(many / "t1.xml", voc_text(("bad", BOX)))
        if done > 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        import_photos(project, [many], progress=cancel)
    assert held(project)["t1.jpg"] == [("bad", BOX)]
    assert list(held(project)) == ["t0.jpg", "t1.jpg", "t2.jpg"]


DIE_AT_STATEMENT = """
import itertools, os, sys
import sqlalchemy as sa
from traylab.cli.main import main

count, last = itertools.count(), int(sys.argv.pop(1))
sa.event.listen(sa.Engine, "after_cursor_execute", lambda *_: next(count) == last and os._exit(9))
main()
"""


def test_an_import_killed_again_and_again_ends_with_everything_once(tmp_path, many, cli):
    arguments = ["import", str(tmp_path / "p"), str(many), "--copy"]
    for statement in (20, 45, 38, 47):
        killed = subprocess.run(
            [sys.executable, "-c", DIE_AT_STATEMENT, str(statement), *arguments]
        )
        assert killed.returncode == 9
    assert 0 < cli(*arguments)["photos"] < 60
    with Project.open(tmp_path / "p") as project:
        assert held(project) == ONCE_EACH
        assert len(project.photos()) == len(list(project.folder.glob("photos/in/t*"))) == 60


def test_two_imports_at_once_store_everything_once(project, many):
    def run(_):
        with Project.open(project.folder) as own:
            return bring(own, many).photos

    with ThreadPoolExecutor(2) as pool:
        assert sum(pool.map(run, range(2))) == 60
    assert held(project) == ONCE_EACH


def test_folders_name_single_pieces_and_a_blank_frame_is_doubtful(project, tmp_path, cli):
    from traylab.imaging.render import render_tray

    tray = render_tray(1, size=(240, 240), count=1)
    write_photo(tmp_path / "in/train/whole/a.png", tray.rgb)
    Image.new("RGB", (80, 48), "white").save(write(tmp_path / "in/val/broken/b.png", ""))
    assert Import(project, [tmp_path / "in"]).questions().class_folders == {"whole": 1, "broken": 1}
    assert cli("import", project.folder, tmp_path / "in", "--single")["doubtful"] == 1
    assert [(p.state, p.single, p.doubtful, p.split) for p in project.photos()] == [
        ("done", True, False, "train"),
        ("done", True, True, "val"),
    ]
    assert match(boxes_of(project.pieces(1)), boxes_of(tray.pieces), 0.7)
    assert held(project)["b.png"] == [("broken", (0, 0, 80, 48))]
    assert cli("import", project.folder, tmp_path / "in", "--single")["pieces"] == 0


def test_a_folder_names_every_piece_on_its_trays(project, tmp_path, cli):
    from traylab.imaging.render import render_tray

    write_photo(tmp_path / "in/good/a.png", render_tray(2, size=(640, 480), count=12).rgb)
    cli("import", project.folder, tmp_path / "in", "--trays")
    assert [(p.class_name, p.confirmed) for p in project.pieces(1)] == [("good", True)] * 12


def test_the_coffee_trays_come_in_once_and_no_box_moves(shared_data, tmp_path, cli):
    coffee = shared_data / "coffee-trays"
    arguments = "import", tmp_path / "voc0", coffee / "images", "--labels", coffee / "derived_voc"
    counts = [(done["photos"], done["pieces"]) for done in (cli(*arguments), cli(*arguments))]
    assert counts == [(47, 4275), (0, 0)]
    for source, kind in (("voc0", "yolo"), ("yolo", "voc")):
        cli("export", tmp_path / source, tmp_path / f"{kind}-set", "--format", kind)
        cli("import", tmp_path / kind, tmp_path / f"{kind}-set")
    with Project.open(tmp_path / "voc0") as first, Project.open(tmp_path / "voc") as last:
        assert held(first) == held(last)

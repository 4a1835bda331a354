"""What an export holds, and what it leaves alone."""

import json
import shutil

import pytest
import yaml
from formats.made_up import (
    BOX,
    RED,
    bring,
    class_names,
    contents,
    held,
    labelled,
    photo,
    write,
)
from hypothesis import given, settings
from hypothesis import strategies as st

from traylab.core.groups import Grouping
from traylab.core.pieces import Piece
from traylab.core.progress import Cancelled
from traylab.imaging.photos import read_photo
from traylab.project import photo_edits, piece_edits
from traylab.project.exporting import ExportOptions, export_dataset
from traylab.project.project import Project
from traylab.project.splits import set_grouping

AWKWARD = ["=1+1", "<b>x</b>", "../x", "a/b", "a_b", "CON", "no", "01", "八角", "Good", "#1: x"]


@pytest.fixture
def filled(project, tmp_path):
    bring(project, labelled(tmp_path / "in/a.jpg", ("good", BOX), ("bad", (40, 10, 60, 30))))
    return project


def export(project, out, kind, **options):
    return export_dataset(project, out, ExportOptions(kind, **options))


def spans(limit):
    edges = st.lists(st.integers(0, 100 * limit), min_size=2, max_size=2, unique=True)
    return edges.map(lambda pair: sorted(edge / 100 for edge in pair))


@settings(max_examples=3)
@given(st.lists(st.tuples(spans(4001), spans(53)), min_size=20, max_size=30))
def test_ten_round_trips_move_no_box(tmp_path_factory, drawn):
    root = tmp_path_factory.mktemp("trips")
    pieces = [("good", (x0, y0, x1, y1)) for (x0, x1), (y0, y1) in drawn]
    source = labelled(root / "in/a.jpg", *pieces, size=(4001, 53)).parent
    for trip, kind in enumerate(["yolo", "voc"] * 5 + ["coco", "voc"]):
        with Project.create(root / f"project{trip}") as project:
            bring(project, source)
            assert held(project) == {"a.jpg": pieces}
            source = export(project, root / f"set{trip}", kind).folder


@pytest.mark.parametrize("kind", ["voc", "yolo", "coco"])
def test_namesakes_get_distinct_names_and_keep_their_labels(project, tmp_path, kind):
    names = ["x/001.jpg", "x/001.png", "x/classes.jpg", "y/001.jpg", "y/y_001.jpg"]
    for number, name in enumerate(names, 1):
        bring(project, photo(tmp_path / "in" / name))
        piece_edits.draw_piece(project, number, (number, 1, 30, 30), "good")
        piece_edits.finish_photo(project, number)
    export(project, tmp_path / "out", kind)
    with Project.create(tmp_path / "again") as again:
        assert not bring(again, tmp_path / "out").problems
        assert held(again, lambda p: p.read_bytes()) == held(project, lambda p: p.read_bytes())
        stems = {one.path.stem for one in again.photos()}
    assert stems == {"001", "x_001", "x_classes", "y_001-2", "y_001"}


def test_unfinished_photos_are_left_out_and_never_pass_for_empty(filled, tmp_path, cli):
    labelled(tmp_path / "in/empty.jpg")
    bring(filled, *(photo(tmp_path / f"in/{n}.jpg") for n in ("begun", "new", "suggested")))
    bring(filled, tmp_path / "in")
    piece_edits.draw_piece(filled, 2, BOX, "good")
    for photo_id in (2, 4):
        piece_edits.add_pieces(filled, photo_id, [Piece((1, 1, 9, 9), "bad")], "Find")
    for options, expected in (([], {}), (["--unfinished"], {"begun": 1})):
        done = cli("export", filled.folder, tmp_path / "out", "--format", "yolo", *options)
        labels = (tmp_path / "out/labels").iterdir()
        rows = {file.stem: len(file.read_text().splitlines()) for file in labels}
        assert rows == {"a": 2, "empty": 0, "classes": 2, **expected}
        assert len(list((tmp_path / "out/images").iterdir())) == done["photos"]
        assert done["left_out"] == 3 - len(expected)


@pytest.mark.parametrize("kind", ["voc", "yolo", "coco", "crops"])
def test_an_export_harms_nothing_that_it_did_not_write(filled, tmp_path, kind):
    for name in ("classes.txt", "data.yaml", "images/a.jpg", "good/a_1.png", "Annotations/a.xml"):
        write(tmp_path / "mine" / name, "the user's")
    for out in (tmp_path / "mine", tmp_path / "in"):
        before = contents(out)
        first, second = export(filled, out, kind), export(filled, out, kind)
        assert before.items() <= contents(out).items()
        assert first.folder == second.folder
        assert first.pieces == 2


def test_an_earlier_export_is_replaced_only_while_untouched(filled, tmp_path):
    out = tmp_path / "out"
    bring(filled, labelled(tmp_path / "in/b.jpg", ("good", BOX)))
    export(filled, out, "voc")
    photo_edits.remove_photos(filled, [2])
    assert export(filled, out, "voc").folder == out
    assert not list(out.rglob("b.*"))
    edited = write(out / "Annotations/a.xml", "edited in labelImg")
    assert export(filled, out, "voc").folder == out / "traylab-voc"
    assert edited.read_text() == "edited in labelImg"


def test_an_export_whose_photos_the_project_uses_is_not_replaced(filled, tmp_path):
    export(filled, tmp_path / "out", "voc")
    bring(filled, tmp_path / "out")
    assert export(filled, tmp_path / "out", "voc").folder != tmp_path / "out"


def test_a_cancelled_export_leaves_the_earlier_one_whole(filled, tmp_path):
    def cancel(done, total):
        if done >= 0.9:
            raise Cancelled

    before = contents(export(filled, tmp_path / "out", "yolo").folder)
    with pytest.raises(Cancelled):
        export_dataset(filled, tmp_path / "out", ExportOptions("yolo"), cancel)
    assert contents(tmp_path / "out") == before


def test_a_missing_photo_is_named_and_the_rest_exported(filled, tmp_path, cli):
    bring(filled, gone := labelled(tmp_path / "in/gone.jpg", ("good", BOX)))
    gone.unlink()
    done = cli("export", filled.folder, tmp_path / "out", "--format", "coco", status=1)
    assert (done["photos"], done["problems"][0]["file"]) == (1, str(gone))
    document = json.loads((tmp_path / "out/annotations/instances_default.json").read_text())
    assert [a["bbox"] for a in document["annotations"]] == [[10, 8, 24, 16], [40, 10, 20, 20]]


def test_awkward_class_names_stay_text(project, tmp_path):
    pieces = [(name, BOX) for name in ["good", *AWKWARD]]
    bring(project, labelled(tmp_path / "in/a.jpg", *pieces))
    for kind in ("voc", "yolo", "coco"):
        with Project.create(tmp_path / f"from-{kind}") as again:
            bring(again, export(project, tmp_path / kind, kind).folder)
            assert held(again) == {"a.jpg": pieces}
            assert class_names(again) == class_names(project)
    names = yaml.safe_load((tmp_path / "yolo/data.yaml").read_bytes())["names"]
    assert list(names.values()) == ["good", "bad", *AWKWARD]
    crops = list(export(project, tmp_path / "deep/crops", "crops").folder.parent.rglob("*.png"))
    assert len({crop.parent.name.lower() for crop in crops}) == len(pieces)
    assert {crop.parent.parent.name for crop in crops} == {"crops"}
    assert "CON" not in {crop.parent.name for crop in crops}


def test_crops_are_the_box_and_cut_outs_lie_on_black(project, tmp_path):
    bring(project, labelled(tmp_path / "in/a.png", ("good", BOX), ("bad", (7, 5, 37, 27))))
    export(project, tmp_path / "crops", "crops")
    assert read_photo(tmp_path / "crops/good/a_1.png").tolist() == [[list(RED)] * 24] * 16
    export(project, tmp_path / "cut", "cut-outs")
    cut_out = read_photo(tmp_path / "cut/bad/a_2.png")
    assert cut_out.shape == (224, 224, 3)
    assert (tuple(cut_out[1, 1]), tuple(cut_out[112, 112])) == ((0, 0, 0), RED)


@pytest.mark.parametrize("kind", ["voc", "yolo", "coco"])
def test_a_split_keeps_groups_whole_and_survives_a_round_trip(project, tmp_path, cli, kind):
    for number in range(10):
        first = labelled(tmp_path / f"in/{number}a.jpg", ("good", BOX))
        shutil.copy(first, labelled(tmp_path / f"in/{number}b.jpg", ("good", BOX)))
    bring(project, tmp_path / "in")
    set_grouping(project, Grouping("photo"))
    done = cli("export", project.folder, tmp_path / "out", "--format", kind, "--split", "60:20:20")
    assert done["splits"] == {"train": 12, "val": 4, "test": 4}
    with Project.create(tmp_path / "again") as again:
        bring(again, tmp_path / "out")
        splits = {one.path.stem: one.split for one in again.photos()}
        assert export(again, tmp_path / "kept", kind).splits == done["splits"]
        assert not export(again, tmp_path / "flat", kind, split=False).splits
    assert splits == {one.path.stem: one.split for one in project.photos()}
    assert all(splits[f"{number}a"] == splits[f"{number}b"] for number in range(10))

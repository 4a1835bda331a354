"""What each format's files say, as other tools really write them."""

import json
import shutil

import pytest
from formats.made_up import (
    BOX,
    bring,
    class_names,
    held,
    labelled,
    photo,
    states,
    voc_text,
    write,
)

from traylab.formats.class_lists import read_class_list
from traylab.formats.reading import read_labels
from traylab.project.project import Project

ROW = "0.275 0.333333 0.3 0.333333"  # BOX


@pytest.fixture
def folder(tmp_path):
    return photo(tmp_path / "in/a.jpg").parent


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((n, "gbk") for n in ("八角", "大红", "角花", "干枝", "不合格", "霉变", "好", "裂果1")),
        *((n, "cp1252") for n in ("é", "brûlé", "grão", "Größe", "dañado", "beschädigt")),
        *(("八角", e) for e in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
        ("целый", "cp1251"),
    ],
)
@pytest.mark.parametrize("declaration", ["", '<?xml version="1.0" encoding="utf-8"?>\n'])
def test_encoding_line_ends_and_spaces_change_nothing(tmp_path, name, encoding, declaration):
    text = "\n" + declaration + voc_text(*[(f" {name}\n", BOX)] * 30)
    file = write(tmp_path / "a.xml", text.replace("\n", "\r\n\r\n"), encoding)
    assert {piece.class_name for piece in read_labels(file).photos[0].pieces} == {name}
    file = write(tmp_path / "classes.txt", f"\r\n good \r\n\r\n{name}\r\n\r\n", encoding)
    assert read_class_list(file) == ["good", name]


@pytest.mark.parametrize(
    ("name", "declared", "encoding"),
    [
        ("çekirdeği", "ISO-8859-9", "iso-8859-9"),
        ("八角", "GB2312", "gbk"),
        ("八角", "GBK", "gbk"),
        ("八角", "GBK", "utf-8"),
        ("八角", "ANSI", "gbk"),
        ("八角", "us-ascii", "utf-8"),
    ],
)
def test_a_declared_encoding_is_believed_where_it_fits(tmp_path, name, declared, encoding):
    text = f'<?xml version="1.0" encoding="{declared}"?>' + voc_text((name, BOX))
    file = write(tmp_path / "a.xml", text, encoding)
    assert read_labels(file).photos[0].pieces[0].class_name == name


def test_voc_oddities_are_read_and_difficult_survives_a_round_trip(project, folder, cli, tmp_path):
    write(
        folder / "a.xml",
        r"""<annotation><filename>old.png</filename><path>C:\gone\old.png</path>
        <size><width>0</width><height>0</height></size>
        <object><part><name>seed</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>3</xmax>
        <ymax>3</ymax></bndbox></part><name>good</name><difficult>1</difficult>
        <bndbox><xmax>34.5</xmax><xmin>10.0</xmin><ymax>24</ymax><ymin>8,25</ymin></bndbox>
        </object></annotation>""",
    )
    assert not bring(project, folder).problems
    assert held(project) == {"a.jpg": [("good", (10, 8.25, 34.5, 24))]}
    for kind in ("voc", "coco"):
        cli("export", project.folder, tmp_path / kind, "--format", kind)
        with Project.create(tmp_path / f"from-{kind}") as again:
            bring(again, tmp_path / kind)
            assert held(again) == held(project)
            assert again.pieces(1)[0].difficult


def test_boxes_are_clipped_and_ordered_and_an_empty_one_is_reported(project, folder):
    boxes = (-5, -5, 90, 60), (34, 24, 10, 8), (7, 7, 7, 7)
    write(folder / "a.xml", voc_text(*(("good", box) for box in boxes)))
    write(photo(folder / "b.jpg").with_suffix(".txt"), "0 0.5 0.5 1.0004 1.0004")
    (problem,) = bring(project, folder).problems
    whole = ("good", (0, 0, 80, 48))
    assert held(project) == {"a.jpg": [whole, ("good", BOX)], "b.jpg": [whole]}
    assert problem.file.name == "a.xml"
    assert "Box 3" in problem.reason


def test_labels_for_a_larger_copy_are_scaled_and_that_is_said(project, folder):
    write(folder / "a.xml", voc_text(("good", [2 * edge for edge in BOX]), size=(160, 96)))
    (problem,) = bring(project, folder).problems
    assert "scaled" in problem.reason
    assert held(project) == {"a.jpg": [("good", BOX)]}


def test_yolo_rows_are_decided_one_by_one(project, folder):
    triangle = "0.125 0.25 0.5 0.25 0.25 0.75"
    rows = f"0 {ROW}", f"1 {ROW} 0.9", f"1 {triangle}", f"0 {triangle} 0.8", "0\t" + ROW
    write(folder / "a.txt", "\n".join([*rows, "0 " + ROW.replace(".", ",")]))
    write(folder / "classes.txt", "good\nbad\n")
    assert not bring(project, folder).problems
    pieces = project.pieces(1)
    assert [p.box for p in pieces] == [BOX, BOX, (10, 12, 40, 36), (10, 12, 40, 36), BOX, BOX]
    assert [p.score for p in pieces[:4]] == [None, 0.9, None, 0.8]
    assert pieces[1].outline is None
    assert pieces[2].outline.tolist() == [[10, 12], [40, 12], [20, 36]]


@pytest.mark.parametrize("row", ["0 0.5 0.5", "0 10 8 34 24", "0 nan 0.5 0.1 0.1", "good " + ROW])
def test_a_photo_that_lost_a_row_is_not_done(project, folder, row):
    write(folder / "a.txt", f"0 {ROW}\n{row}\n")
    (problem,) = bring(project, folder).problems
    assert "Line 2" in problem.reason
    assert held(project) == {"a.jpg": [("good", BOX)]}
    assert states(project) == {"a.jpg": "in progress"}


@pytest.mark.parametrize(
    "names", ["[bad, no, good]", "\n  2: good\n  0: bad\n  1: no", "\n- bad\n- 'no'\n- good"]
)
def test_classes_map_by_name_and_an_unknown_id_is_reported(project, tmp_path, names):
    before, root = project.classes(), tmp_path / "set"
    write(root / "data.yaml", f'path: "C:\\Users\\gone"\ntrain: /gone/images\nnames: {names}\n')
    for split, rows in (("train", f"0 {ROW}\n2 {ROW}"), ("valid", f"7 {ROW}")):
        photo(root / split / f"images/{split}.jpg")
        write(root / split / f"labels/{split}.txt", rows)
    (problem,) = bring(project, root).problems
    assert "id 7" in problem.reason
    assert held(project) == {"train.jpg": [("bad", BOX), ("good", BOX)], "valid.jpg": [(None, BOX)]}
    assert project.classes()[:2] == before
    assert class_names(project) == ["good", "bad", "no"]
    assert [(p.split, p.state) for p in project.photos()] == [
        ("train", "done"),
        ("val", "in progress"),
    ]


def test_yolo_ids_with_no_class_list_are_never_named_in_silence(project, folder, tmp_path):
    write(folder / "a.txt", f"1 {ROW}")
    assert "no class list" in bring(project, folder).notes[0]
    assert held(project) == {"a.jpg": [("bad", BOX)]}
    with Project.create(tmp_path / "bare") as bare:
        assert "classes.txt" in bring(bare, folder).problems[0].reason
        assert held(bare) == {"a.jpg": [("1", BOX)]}


def test_an_empty_label_file_is_done_and_none_is_new(project, folder):
    write(photo(folder / "yolo.jpg").with_suffix(".txt"), "")
    labelled(folder / "voc.jpg")
    write(folder / "a.txt", "Taken on Tuesday, 3 trays.")
    write(folder / "a.json", '[{"label": "good"}]')
    write(folder / "a.xml", "<camera/>")
    assert not bring(project, folder).problems
    assert states(project) == {"a.jpg": "new", "voc.jpg": "done", "yolo.jpg": "done"}


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.xml", "<annotation><obj"), ("a.xml", ""), ("a.json", '{"shapes": ['), ("coco.json", "{")],
)
def test_a_broken_label_file_is_named_and_its_photo_comes_in_new(project, folder, name, text):
    write(folder / name, text)
    (problem,) = bring(project, folder).problems
    assert problem.file == folder / name
    assert states(project) == {"a.jpg": "new"}


def test_labelme_and_x_anylabeling_shapes_give_boxes(project, folder):
    shapes = {
        "rectangle": [[34, 24], [10, 8]],
        "rotation": [[10, 8], [34, 8], [34, 24], [10, 24]],
        "polygon": [[10, 8], [34, 10], [20, 24]],
        "circle": [[20, 20], [23, 24]],
        "point": [[5, 5]],
    }
    listed = [{"label": "good", "shape_type": k, "points": p} for k, p in shapes.items()]
    write(folder / "a.json", json.dumps({"shapes": listed, "imagePath": "..\\a.jpg"}))
    (problem,) = bring(project, folder).problems
    assert "point" in problem.reason
    assert [piece.box for piece in project.pieces(1)] == [BOX, BOX, BOX, (15, 15, 25, 25)]


def test_cvat_shapes_give_boxes(project, folder):
    write(
        folder / "annotations.xml",
        """<annotations><image name="batch/a.jpg" width="80" height="48"><tag label="x"/>
        <polygon label="good" points="10,8;34,10;20,24"/>
        <box label="good" xtl="14" ytl="4" xbr="30" ybr="28" rotation="90"/>
        <ellipse label="bad" cx="22" cy="16" rx="12" ry="8"/>
        <mask label="bad" rle="1" left="10" top="8" width="24" height="16"/>
        </image></annotations>""",
    )
    assert not bring(project, folder).problems
    assert held(project) == {"a.jpg": [("good", BOX)] * 2 + [("bad", BOX)] * 2}


def test_coco_leaves_out_roboflows_heading_and_reads_outlines(project, folder):
    document = {
        "categories": [
            {"id": 0, "name": "fruit", "supercategory": "none"},
            {"id": 1, "name": "fig", "supercategory": "fruit"},
        ],
        "images": [{"id": 0, "file_name": "D:\\old\\a.jpg"}],
        "annotations": [
            {"image_id": "0", "category_id": 1, "segmentation": [[10, 8, 34, 10, 20, 24]]},
            {"image_id": 0, "category_id": 1, "bbox": [10, 8, 24, 16], "segmentation": {"a": 1}},
        ],
    }
    write(folder / "_annotations.coco.json", json.dumps(document))
    assert not bring(project, folder).problems
    assert held(project) == {"a.jpg": [("fig", BOX)] * 2}
    assert class_names(project) == ["good", "bad", "fig"]
    assert len(project.pieces(1)[0].outline) == 3


@pytest.mark.parametrize(
    ("sample", "photos", "pieces", "problems", "first"),
    [
        ("labelimg-voc-windows", 2, 5, 0, ("king", (312, 30, 485, 249))),
        ("voc-zero-area-box", 2, 24, 2, ("RBC", (453, 81, 555, 182))),
        ("roboflow-yolov8", 3, 6, 0, ("kayisi", (114.25, 73.75, 574.75, 590.25))),
        ("labelme-polygons", 2, 14, 0, ("date", (101.17, 118.88, 237.81, 285.34))),
        ("fixtures-not-real/roboflow-voc", 1, 1, 0, ("label_0", (2, 1, 5, 2))),
        ("fixtures-not-real/roboflow-coco", 1, 2, 0, ("label_0", (0, 0, 1, 2))),
    ],
)
def test_real_tools_files_read_right(shared_data, project, sample, photos, pieces, problems, first):
    result = bring(project, shared_data / "annotation-samples" / sample)
    assert (result.photos, result.pieces, len(result.problems)) == (photos, pieces, problems)
    assert next(iter(held(project).values()))[0] == first


@pytest.mark.parametrize("sample", ["cvat-voc", "cvat-yolo-1.1", "cvat-xml-1.1", "cvat-coco"])
def test_cvats_four_exports_of_one_task_agree(shared_data, project, tmp_path, sample):
    root = shutil.copytree(shared_data / "annotation-samples" / sample, tmp_path / "set")
    images = root / ("obj_train_data" if "yolo" in sample else "images")
    photo(images / "2007_000027.jpg", (486, 500))
    photo(images / "2007_000032.jpg", (500, 281))
    assert not bring(project, root).problems
    assert {name: sorted(pieces) for name, pieces in held(project).items()} == {
        "2007_000027.jpg": [("person", (174, 101, 349, 351))],
        "2007_000032.jpg": [
            ("aeroplane", (104, 78, 375, 183)),
            ("aeroplane", (133, 88, 197, 123)),
            ("person", (26, 189, 44, 238)),
            ("person", (195, 180, 213, 229)),
        ],
    }
    assert class_names(project)[2:5] == ["person", "cat", "boat"]
    assert len(class_names(project)) == 22


def test_real_files_that_come_without_photos_read_right(shared_data):
    samples = shared_data / "annotation-samples"
    names = read_class_list(samples / "yolo-yaml-windows-path/data.yaml")
    assert names == ["fresh_apple", "rotten_apple", "rotten_part"]
    (raccoon,) = read_labels(samples / "voc-verified-mac-path/raccoon-1.xml").photos[0].pieces
    assert raccoon.box == (81, 88, 522, 408)
    with_part = read_labels(samples / "fixtures-not-real/voc-part/2007_000001.xml").photos[0]
    assert [piece.box for piece in with_part.pieces] == [(1, 2, 3, 4), (4, 5, 6, 7)]
    coco = read_labels(samples / "cvat-coco/instances_default.json").photos
    cvat = read_labels(samples / "cvat-xml-1.1/annotations.xml").photos
    assert len(coco) == 100
    assert {p.photo_name: p.pieces for p in coco} == {p.photo_name: p.pieces for p in cvat}

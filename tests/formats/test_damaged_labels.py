"""However a label file is damaged, an import gives sound boxes or names a problem."""

import json
import re
import tempfile
from pathlib import Path

import pytest
from formats.made_up import BOX, bring, photo, voc_text, write
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from traylab.core.errors import TrayLabError
from traylab.core.pieces import MAX_PIECES_PER_PHOTO
from traylab.formats.class_lists import read_class_list
from traylab.formats.labels import fit
from traylab.formats.reading import read_labels
from traylab.imaging.photos import PhotoFile
from traylab.project.project import Project

ROW, CORNERS = "0 0.275 0.33 0.3 0.33\n", [[10, 8], [34, 8], [34, 24]]
SHAPES = [
    {"label": "good", "shape_type": kind, "points": points, "flags": {"difficult": True}}
    for kind, points in (("polygon", CORNERS), ("rectangle", CORNERS[1:]), ("circle", CORNERS[1:]))
]
COCO = {
    "images": [{"id": 1, "file_name": "a.jpg", "width": 80, "height": 48}],
    "categories": [{"id": 1, "name": "good", "supercategory": "all"}],
    "annotations": [
        {"image_id": 1, "category_id": 1, "bbox": bbox, "segmentation": [[10, 8, 34, 8, 34, 24]]}
        for bbox in ([10, 8, 24, 16], [])
    ],
}
CVAT = (
    '<annotations><meta><task><labels><label><name>good</name></label></labels></task></meta>'
    '<image name="a.jpg" width="80" height="48">'
    '<box label="good" xtl="10" ytl="8" xbr="34" ybr="24" rotation="30"/>'
    '<polygon label="good" points="10,8;34,8;34,24"/>'
    '<ellipse label="good" cx="20" cy="20" rx="9" ry="5"/>'
    '<mask label="good" left="1" top="2" width="30" height="9"/></image></annotations>'
)  # fmt: skip
SOUND = {
    "voc.xml": '<?xml version="1.0" encoding="GBK"?>' + voc_text(("good", BOX), ("bad", BOX)),
    "cvat.xml": CVAT,
    "labelme.json": json.dumps({"shapes": SHAPES, "imageWidth": 80, "imageHeight": 48}),
    "coco.json": json.dumps(COCO),
    "yolo.txt": f"{ROW}1 0.1 0.1 0.5 0.1 0.5 0.5 0.9\n",
    "classes.txt": "good\nbad\n",
    "labelmap.txt": "# label:color\nbackground:0,0,0::\ngood:1,2,3::\n",
    "data.yaml": "path: /gone\nnc: 2\nnames:\n  0: good\n  1: bad\n",
    "list.yaml": "names: [good, 'bad']\n",
}
ODD = (
    "", "-1", "0", "1e-320", "1e39", "1e308", "1e999", "9" * 5000, "NaN", "null", "true", "[]",
    "[[]]", '""', '"a"', '"\\ud800"', '"\\u0000"', '"../.."', "八角", "\0", "\x1b", "\n", "\u200b",
    "&a;", "&#0;", "<x/>", "<?x?>", "*a", "&a [*a]", "!!python/name:os", "? [a]", "hex", "idna",
    "[" * 3000, "{}",
)  # fmt: skip
DAMAGE = st.lists(st.tuples(st.integers(0, 999), st.sampled_from(ODD)), min_size=1, max_size=3)
ENCODINGS = st.sampled_from(["utf-8"] * 5 + ["utf-16", "gb18030"])
BYTES = st.just((0, b"")) | st.tuples(st.integers(0, 999), st.binary(max_size=4))


def damaged(name, damage, encoding, junk):
    """Whole values are swapped, which gets past the parser and to the reader behind it."""
    quoted = r'"[^"]*"|\[[^][]*\]|' if name.endswith(".json") else ""
    parts = re.split(rf"({quoted}[\w.]+)", SOUND[name])
    for place, odd in damage:
        parts[1 + 2 * (place % (len(parts) // 2))] = odd
    data = "".join(parts).encode(encoding)
    return data[: junk[0]] + junk[1] + data[junk[0] :]


def is_sound(piece):
    x0, y0, x1, y1 = piece.box
    return 0 <= x0 < x1 <= 80 and 0 <= y0 < y1 <= 48


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return photo(tmp_path_factory.mktemp("damaged") / "a.jpg").parent


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:no_match_encoding")
@pytest.mark.parametrize("name", SOUND)
@settings(max_examples=120, suppress_health_check=[HealthCheck.too_slow])
@given(damage=DAMAGE, encoding=ENCODINGS, junk=BYTES)
def test_a_reader_gives_sound_labels_or_a_message(folder, name, damage, encoding, junk):
    (file := folder / name).write_bytes(damaged(name, damage, encoding, junk))
    try:
        if list(SOUND).index(name) >= list(SOUND).index("classes.txt"):
            assert all(n is None or (n and n == n.strip()) for n in read_class_list(file))
        elif content := read_labels(file, ["good", "bad"]):
            facts = PhotoFile(folder / "a.jpg").facts()
            assert all(is_sound(p) for labels in content.photos for p in fit(labels, facts, []))
    except TrayLabError as error:
        assert error.file == file


@settings(max_examples=60)
@given(name=st.sampled_from(list(SOUND)), damage=DAMAGE)
def test_a_damaged_label_file_never_costs_its_photo(folder, name, damage):
    with tempfile.TemporaryDirectory(dir=folder.parent) as place:
        source = photo(Path(place, "in/a.jpg")).parent
        beside = f"a{Path(name).suffix}" if name[:4] in ("voc.", "yolo") or "me." in name else name
        if name.endswith((".txt", ".yaml")):
            write(source / "a.txt", ROW)
        (source / beside).write_bytes(damaged(name, damage, "utf-8", (0, b"")))
        with Project.create(Path(place, "project")) as project:
            bring(project, source)
            assert len(project.photos()) == 1
            assert all(map(is_sound, project.pieces(1)))


@pytest.mark.parametrize(
    ("name", "start", "piece", "end"),
    [
        ("a.txt", "", "0 .5 .5 .1 .1\n", ""),
        ("a.xml", "<annotation>", "<object/>", "</annotation>"),
        ("a.json", '{"shapes": [', "0,", "0]}"),
    ],
)
def test_too_many_pieces_are_refused_unread(
    project, tmp_path, monkeypatch, name, start, piece, end
):
    for reader in ("yolo._read_row", "voc._read_object", "labelme._read_shape"):
        monkeypatch.setattr(f"traylab.formats.{reader}", lambda *_: pytest.fail("it was read"))
    write(tmp_path / "in" / name, start + piece * (MAX_PIECES_PER_PHOTO + 1) + end)
    (problem,) = bring(project, photo(tmp_path / "in/a.jpg")).problems
    assert f"limit of {MAX_PIECES_PER_PHOTO} pieces" in problem.reason


@pytest.mark.parametrize("name", ["a.jpg", "a.xml"])
def test_a_file_over_the_limit_is_refused_unread(project, tmp_path, name):
    folder = photo(tmp_path / "in/a.jpg").parent
    with (folder / name).open("wb") as file:
        file.truncate((1 << 30) + 1)  # sparse, so it takes no room
    (problem,) = bring(project, folder).problems
    assert (problem.file.name, "limit of 1024 MB" in problem.reason) == (name, True)

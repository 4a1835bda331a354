"""Photos as cameras, phones and file managers leave them."""

import os
import struct
import sys
import zlib

import numpy as np
import pytest
from formats.made_up import (
    BOX,
    bring,
    held,
    labelled,
    photo,
    picture,
    red_bounds,
    red_box,
    voc_text,
    write,
)
from PIL import Image

from traylab.imaging.photos import read_photo
from traylab.project.exporting import ExportOptions, export_dataset
from traylab.project.project import Project
from traylab.workers.pictures import Picture


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_turned_photo_is_upright_and_its_export_fits_any_reader(project, tmp_path, orientation):
    path = photo(tmp_path / "in/a.jpg", orientation=orientation)
    write(tmp_path / "in/a.xml", voc_text(("good", BOX)))
    assert not bring(project, path).problems
    assert red_bounds(read_photo(path)) == BOX
    export_dataset(project, tmp_path / "out", ExportOptions("yolo"))
    copy = tmp_path / "out/images/a.jpg"
    assert red_box(copy, apply_exif=True) == red_box(copy, apply_exif=False) == BOX
    with Project.create(tmp_path / "again") as again:
        bring(again, tmp_path / "out")
        assert held(again) == {"a.jpg": [("good", BOX)]}


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_labels_drawn_on_the_unrotated_photo_are_turned_to_fit(project, tmp_path, orientation):
    path = photo(tmp_path / "in/a.jpg", orientation=orientation)
    as_stored = red_box(path, apply_exif=False)
    write(tmp_path / "in/a.xml", voc_text(("good", as_stored), size=(48, 80)))
    assert not bring(project, path).problems
    assert held(project) == {"a.jpg": [("good", BOX)]}


def test_names_may_be_chinese_accented_upper_case_or_full_of_dots(project, tmp_path):
    folder = tmp_path / "八角"
    names = {"é.JPG": "八角", "lot.3.tray.jpg": "é", "lot.3.jpg": "good", "八角.png": "bad"}
    for name, label in names.items():
        labelled(folder / name, (label, BOX))
    (folder / "é.xml").rename(folder / "e\u0301.XML")  # as macOS spells it
    assert not bring(project, folder).problems
    assert held(project) == {name: [(label, BOX)] for name, label in names.items()}


@pytest.mark.parametrize(
    ("name", "kind", "mode"),
    [
        ("jpeg.png", "JPEG", "RGB"),
        ("palette.png", "PNG", "P"),
        ("alpha.png", "PNG", "RGBA"),
        ("print.jpg", "JPEG", "CMYK"),
        ("phone.heic", "HEIF", "RGB"),
        ("web.webp", "WEBP", "RGB"),
        ("old.bmp", "BMP", "RGB"),
        ("scan.tif", "TIFF", "RGB"),
    ],
)
def test_every_kind_of_photo_looks_right_going_in_and_out(project, tmp_path, name, kind, mode):
    if kind == "HEIF":
        pytest.importorskip("pillow_heif").register_heif_opener()
    path = write(tmp_path / "in" / name, "")
    picture().convert(mode).save(path, kind, quality=98)
    write(path.with_suffix(".xml"), voc_text(("good", BOX)))
    assert not bring(project, path.parent).problems
    assert np.abs(read_photo(path).astype(int) - picture()).mean() < 16
    export_dataset(project, tmp_path / "out", ExportOptions("voc"))
    (copy,) = (tmp_path / "out/JPEGImages").iterdir()
    assert copy.name == name.replace(".heic", ".jpg")
    assert red_box(copy, apply_exif=False) == pytest.approx(BOX, abs=1)


@pytest.mark.parametrize(("dtype", "top"), [(np.uint8, 255), (np.uint16, 4095), (np.uint16, 65535)])
def test_grey_photos_use_their_true_range(tmp_path, dtype, top):
    ramp = np.linspace(0, 1, 80)[None].repeat(48, axis=0)
    Image.fromarray((ramp * top).round().astype(dtype)).save(tmp_path / "grey.tif")
    assert np.abs(read_photo(tmp_path / "grey.tif") - 255 * ramp[..., None]).max() <= 1


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp", ".webp", ".tif"])
def test_broken_photos_are_named_and_litter_is_passed_over(project, tmp_path, suffix):
    folder = tmp_path / "in"
    photo(folder / "whole.jpg")
    cut = folder / f"cut{suffix}"
    picture((400, 300)).save(cut)
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    for name in ("empty.jpg", "Thumbs.db", "._whole.jpg", "._whole.xml", "__MACOSX/whole.jpg"):
        write(folder / name, "")
    result = bring(project, folder)
    assert list(held(project)) == ["whole.jpg"]
    assert {problem.file.name for problem in result.problems} == {cut.name, "empty.jpg"}


def test_a_108_megapixel_photo_opens(project, tmp_path):
    Image.new("L", (12000, 9000), 200).save(tmp_path / "phone.jpg")
    assert not bring(project, tmp_path / "phone.jpg").problems
    assert [(one.width, one.height) for one in project.photos()] == [(12000, 9000)]
    shown = Picture.read(tmp_path / "phone.jpg")
    assert (shown.width, shown.levels[0].pixelColor(5, 5).red()) == (12000, 200)


def test_a_header_that_claims_gigapixels_is_refused_naming_the_limit(project, tmp_path):
    path = photo(tmp_path / "in/huge.png")
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", 60_000, 60_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    (problem,) = bring(project, path).problems
    assert "260 megapixels" in problem.reason


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_in_an_unknown_encoding_costs_only_its_own_photo(project, tmp_path):
    photo(tmp_path / "in/a.jpg")
    photo(tmp_path / "in/b.jpg").rename(tmp_path / "in" / os.fsdecode("八角.jpg".encode("gbk")))
    result = bring(project, tmp_path / "in")
    assert result.photos == 1
    assert "Rename it" in result.problems[0].reason

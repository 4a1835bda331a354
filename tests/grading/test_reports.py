import csv
import shutil

import openpyxl
import pypdf
import pytest

from traylab.grading.reports import typesetting
from traylab.grading.trend import trend
from traylab.project.lots import search_lots


def words(pdf):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(pdf).pages).split())


@pytest.fixture
def photo(write_tray):
    return write_tray("a.jpg", 10, {"Dahong": 0.8, "Buhege": 0.2}, count=20)[0]


@pytest.mark.parametrize("installed", [True, False])
def test_the_pdf_says_all_it_must_and_its_chinese_can_be_searched_for(
    installed, cli, project, photo, tmp_path, monkeypatch
):
    typesetting._chinese_font.cache_clear()
    if not installed:
        monkeypatch.setattr(typesetting, "chinese_fonts", list)
    cli("lots", "setup", project.folder, "--laboratory", "南宁检测中心")
    cli("grade", project.folder, photo, "--lot", "八角一号", "--mass-g", 30)
    cli("lots", "edit", project.folder, "八角一号", "--check", "1:1", "Ganzhi")
    issued = cli("lots", "report", project.folder, "八角一号", tmp_path / "r.pdf")
    typesetting._chinese_font.cache_clear()
    text = words(tmp_path / "r.pdf")
    for wanted in (
        issued["report_number"], "八角一号", "南宁检测中心", "example rules", "Decision rule",
        "instant.onnx", "held-out pieces on trays", "1 corrected", "By mass, estimated",
        "appearance of this sample only", "Signature", "Page 1 of", "Sample pieces of each class",
    ):  # fmt: skip
        assert wanted in text
    assert sum(len(page.images) for page in pypdf.PdfReader(tmp_path / "r.pdf").pages) >= 3


@pytest.mark.parametrize("name", ["=1+1", "<b>x</b>", "../x", "a/b", "CON", "no", "{=1}"])
def test_a_lots_name_stays_text(name, cli, project, photo, tmp_path):
    total = cli("grade", project.folder, photo, "--lot", name, "--supplier", name)["total"]
    for suffix in ("pdf", "xlsx", "csv"):
        cli("lots", "report", project.folder, name, tmp_path / f"r.{suffix}")
    assert f"Supplier {name}" in words(tmp_path / "r.pdf")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    cell = next(value for title, value in book["Summary"].rows if title.value == "Lot")
    assert (cell.value, cell.data_type, book["Pieces"].max_row) == (name, "s", total + 1)
    with (tmp_path / "r.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert ["Lot", "'=1+1" if name == "=1+1" else name] in rows
    assert [row[1] for row in rows[-total:]] == [str(n + 1) for n in range(total)]


def test_an_issued_report_is_frozen_and_an_amendment_cites_it(cli, project, photo, tmp_path):
    first = cli("grade", project.folder, photo, "--lot", "L", "--report", tmp_path / "1.pdf")
    number, original = first["report_number"], photo.read_bytes()
    folder = project.folder / "reports" / number
    frozen = {path: path.read_bytes() for path in folder.rglob("*.*")}
    assert frozen[folder / "photos" / "1-a.jpg"] == original
    assert {folder / "model.onnx", folder / "rules.toml"} < frozen.keys()
    assert cli("lots", "report", project.folder, "L", tmp_path / "1.pdf")["report_number"] == number

    photo.unlink()
    cli("lots", "edit", project.folder, "L", "--check", "1:1", "Ganzhi")
    assert (
        "reason"
        in cli("lots", "report", project.folder, "L", tmp_path / "2.pdf", status=1)["error"]
    )
    second = cli("lots", "report", project.folder, "L", tmp_path / "2.pdf", "--amend", "Misread")
    assert second["amends"] == number != second["report_number"]
    assert f"Amends report {number} Reason Misread" in words(tmp_path / "2.pdf")
    assert "kept" in cli("lots", "delete", project.folder, "L", status=1)["error"]
    cli("lots", "report", project.folder, "L", folder / f"{number}.pdf", status=1)
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == frozen


def test_no_report_is_issued_on_a_photo_that_has_changed(cli, project, photo, write_tray, tmp_path):
    cli("grade", project.folder, photo, "--lot", "L")
    shutil.copy(write_tray("b.jpg", 11)[0], photo)
    assert (
        "changed"
        in cli("lots", "report", project.folder, "L", tmp_path / "r.pdf", status=1)["error"]
    )
    assert not list((project.folder / "reports").iterdir())


@pytest.mark.parametrize("suffix", ["pdf", "xlsx", "csv"])
def test_a_report_replaces_only_a_report(suffix, cli, project, photo, tmp_path):
    target = tmp_path / f"r.{suffix}"
    for _again in range(2):
        cli("grade", project.folder, photo, "--report", target)
    target.write_text("my own")
    cli("grade", project.folder, photo, "--report", target, status=1)
    assert target.read_text() == "my own" and len(search_lots(project)) == 2


def test_a_wrong_ending_is_a_wrong_call(cli, project, photo, tmp_path):
    assert cli("grade", project.folder, photo, "--report", tmp_path / "r.docx", status=2) is None


def test_lots_are_found_and_their_defects_followed_by_supplier(
    cli, project, photo, write_tray, tmp_path
):
    clean = write_tray("b.jpg", 11, count=20)[0]
    for name, supplier, tray in (
        ("1", "Li 100%", photo),
        ("2", "Wu", clean),
        ("3", "Li 100%", clean),
    ):
        cli("grade", project.folder, tray, "--lot", name, "--supplier", supplier)
    found = cli("lots", project.folder, "--search", "li %", "--trend", tmp_path / "trend.svg")
    assert [lot["name"] for lot in found["lots"]] == ["3", "1"] and (
        tmp_path / "trend.svg"
    ).exists()
    assert len(cli("lots", project.folder, "--search", "一级 Wu")["lots"]) == 1  # Grade 1
    assert cli("lots", project.folder, "--until", "2001-01-01")["lots"] == []
    assert len(cli("lots", project.folder, "--since", "0001-01-01")["lots"]) == 3
    lines = trend(search_lots(project))
    assert list(lines) == ["Li 100%", "Wu"]
    assert lines["Li 100%"][:, 1] == pytest.approx([20, 0], abs=6)


def test_the_marker_sheet_is_the_size_of_its_paper(cli, project, tmp_path):
    cli("lots", "setup", project.folder, "--marker-sheet", tmp_path / "sheet.pdf", "--paper", "A3")
    page = pypdf.PdfReader(tmp_path / "sheet.pdf").pages[0]
    assert (page.mediabox.width, page.mediabox.height) == pytest.approx((1190.55, 841.89), abs=0.01)
    assert "100 mm" in words(tmp_path / "sheet.pdf")


def test_a_lot_with_no_photo_has_no_report(cli, project, tmp_path):
    cli("lots", "queue", project.folder, "--lot", "L")
    for name in ("r.pdf", "r.csv"):
        refused = cli("lots", "report", project.folder, "L", tmp_path / name, status=1)
        assert "no photo yet" in refused["error"]

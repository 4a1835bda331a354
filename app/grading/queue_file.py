"""Reading a queue of lots from a CSV or XLSX file, as people save them."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import islice
from pathlib import Path

from ..core.errors import Problem, TrayLabError
from ..core.files import read_bytes, read_text
from ..core.i18n import _
from .lot import MAX_MASS_G, Details

MAX_FILE_BYTES = 20 << 20
MAX_ROWS = 20_000
_MAX_COLUMNS = 100
_HEADER_WITHIN = 30
# Earlier spellings win, so "Lot" beats "Name" where a sheet has both.
_HEADINGS = {
    "name": "lot|lotname|lotno|lotnumber|lotid|lotcode|batch|batchno|batchnumber|batchid"
    "|批号|批次|批次号|sampleid|sampleno|样品编号|name|名称|sample|编号",
    "supplier": "supplier|suppliername|vendor|seller|供应商|供货商|供货单位",
    "origin": "origin|placeoforigin|region|产地",
    "product": "producttype|declaredtype|type|variety|cultivar|product"
    "|类型|品种|产品类型|产品|品名",
    "operator": "operator|inspector|检验员|操作员",
    "notes": "notes|note|remarks|remark|comments|comment|备注",
    "mass_g": "samplemass|sampleweight|样品质量|样品重量|mass|weight|质量|重量",
}
_GRAMS = {"g": 1, "gram": 1, "grams": 1, "克": 1, "kg": 1000, "千克": 1000, "公斤": 1000}
_UNIT = "|".join(sorted(_GRAMS, key=len, reverse=True))
_TOTALS = {"total", "totals", "sum", "grandtotal", "subtotal", "合计", "总计"}

Row = Sequence[object]


def read_queue(path: Path, problems: list[Problem]) -> list[Details]:
    """A lot whose mass can't be read is kept without it, and the cell is reported."""
    for rows in _xlsx_tables(path) if zipfile.is_zipfile(path) else _csv_tables(path):
        if len(rows) > MAX_ROWS:
            raise TrayLabError(
                _("A queue holds at most {limit} rows.").format(limit=MAX_ROWS), path
            )
        found = [_columns(row) for row in rows[:_HEADER_WITHIN]]
        headers = [number for number, columns in enumerate(found) if "name" in columns]
        if headers:
            start = max(headers, key=lambda number: len(found[number]))
            return _lots(rows, start, path, problems)
    reason = _(
        "No column is headed “Lot”. The other headings are Supplier, Origin, Product type, "
        "Operator, Notes and Sample mass (g)."
    )
    raise TrayLabError(reason, path)


def parse_mass(text: str, grams_per_unit: int = 1) -> float | None:
    """Grams from text such as `250`, `250,5 g` or `0.25 kg`; None from an empty cell."""
    plain = re.sub(r"[\s']", "", unicodedata.normalize("NFKC", text).casefold()).replace("’", "")
    if plain in ("", "-", "–", "—", "/", "n/a", "na"):
        return None
    unreadable = TrayLabError(_("“{text}” is not a mass. Write it like 250 g.").format(text=text))
    if not (parts := re.fullmatch(rf"\+?([\d.,]+(?:e[+-]?\d+)?)({_UNIT})?", plain)):
        raise unreadable
    number, factor = parts[1], _GRAMS.get(parts[2], grams_per_unit)
    # In kilograms three decimals are usual; in grams they may as well be thousands.
    if factor == 1 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", number):
        reason = _("“{text}” could be thousands or decimals. Write it like 1250 or 1.25.")
        raise TrayLabError(reason.format(text=text))
    if re.fullmatch(r"\d{1,3}(,\d{3})+\.\d*|\d{1,3}(\.\d{3})+,\d*", number):
        number = number.replace(min(",.", key=number.index), "")
    try:
        grams = float(number.replace(",", ".")) * factor
    except ValueError:
        raise unreadable from None
    if not 0 < grams <= MAX_MASS_G:
        raise unreadable
    return round(grams, 6)


def _lots(rows: list[Row], start: int, path: Path, problems: list[Problem]) -> list[Details]:
    columns, lots = _columns(rows[start]), []
    unit = _heading(rows[start][columns["mass_g"]])[1] if "mass_g" in columns else 1
    for number, row in enumerate(rows[start + 1 :], start + 2):
        cells = {name: row[at] if at < len(row) else None for name, at in columns.items()}
        mass = cells.pop("mass_g", None)
        texts = {name: _text(cell) for name, cell in cells.items()}
        blank = not re.search(r"\w", "".join(texts.values()))
        if blank or _heading(texts["name"])[0] in _TOTALS or row == rows[start]:
            continue
        grams = None
        try:
            if not texts["name"]:
                raise TrayLabError(_("The lot has no name, so it is left out."))
            # A number cell has no separators to mistake.
            grams = parse_mass(f"{mass:e}" if type(mass) in (int, float) else _text(mass), unit)
        except TrayLabError as error:
            reason = _("Row {number}: {reason}").format(number=number, reason=error.reason)
            problems.append(Problem(path, reason))
        if texts["name"]:
            lots.append(Details(**texts, mass_g=grams))
    return lots


def _columns(row: Row) -> dict[str, int]:
    headings = [_heading(cell)[0] for cell in row]
    columns = {}
    for detail, spellings in _HEADINGS.items():
        if known := [name for name in spellings.split("|") if name in headings]:
            columns[detail] = headings.index(known[0])
    return columns


def _heading(cell: object) -> tuple[str, int]:
    """A heading's letters, and the grams in the unit that it names."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", _text(cell)).casefold())
    unit = _GRAMS[words.pop()] if len(words) > 1 and words[-1] in _GRAMS else 1
    letters = "".join(word for word in words if word != "in")
    if joined := re.fullmatch(rf"(.*(?:mass|weight|量))({_UNIT})", letters):
        return joined[1], _GRAMS[joined[2]]
    return letters, unit


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    if isinstance(cell, datetime):
        cell = cell.date()
    text = "" if cell is None else unicodedata.normalize("NFC", str(cell))
    text = re.sub(r"[\x00-\x1f]", " ", text)
    # Excel's way of keeping a lot number's leading zeros in a CSV.
    return " ".join(re.sub(r'^="(.*)"$', r"\1", text).split())


def _csv_tables(path: Path) -> Iterable[list[Row]]:
    """The one table, split by whichever usual delimiter shows the most headings."""
    text = read_text(path, MAX_FILE_BYTES)

    def rows(delimiter: str, most: int) -> list[Row]:
        lines = io.StringIO(text, newline=None)
        return list(islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), most))

    def headings(delimiter: str) -> tuple[int, int]:
        found = ((len(_columns(row)), len(row)) for row in rows(delimiter, _HEADER_WITHIN))
        return max(found, default=(0, 0))

    try:
        return [rows(max(",;\t|", key=headings), MAX_ROWS + 1)]
    except csv.Error:
        raise TrayLabError(_("This is not a table. Save the queue as CSV or XLSX."), path) from None


def _xlsx_tables(path: Path) -> Iterable[list[Row]]:
    import openpyxl

    data = io.BytesIO(read_bytes(path, MAX_FILE_BYTES))
    try:
        book = openpyxl.load_workbook(data, read_only=True, data_only=True)
        for sheet in sorted(book.worksheets, key=lambda sheet: sheet is not book.active):
            sheet.reset_dimensions()  # some programs state the wrong size
            rows = list(
                islice(sheet.iter_rows(max_col=_MAX_COLUMNS, values_only=True), MAX_ROWS + 1)
            )
            while rows and not any(rows[-1]):  # formatted but empty
                rows.pop()
            yield list(rows)
    except Exception:  # damage surfaces from zip, zlib, XML and openpyxl's own code, as any kind
        reason = _("This workbook can't be read. Save the queue again, as XLSX or CSV.")
        raise TrayLabError(reason, path) from None

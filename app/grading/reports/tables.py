"""A lot's report, and a list of lots, as tables in XLSX or CSV."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.files import replacing
from ...core.i18n import _, title_of
from ...project.lots import LotEntry
from ..distributions import measure_titles
from ..result import Result, share_text
from ..rules import class_title
from ..shares import Estimate
from ..verdict import verdict_title
from .contents import Contents, moment, remarks, scale_title, scope

MAKER = "TrayLab"
Row = Sequence[str | float | None]


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Iterable[Row]


def report_tables(contents: Contents) -> list[Table]:
    result = contents.result
    return [_summary(contents), _classes(result), _limits(result), _trays(result), _pieces(result)]


def lots_table(entries: Sequence[LotEntry]) -> Table:
    summaries = [entry.summary or {} for entry in entries]
    classes = list(dict.fromkeys(name for summary in summaries for name in summary["counts"]))
    header = [
        _("Lot"), _("Supplier"), _("Origin"), _("Product type"), _("Operator"), _("Graded"),
        _("Verdict"), _("Example rules"), _("Pieces"), _("Sample mass (g)"),
        *_with_interval(_("Defects (%)")),
        *(_("{name} (count)").format(name=class_title(name)) for name in classes),
        *(_("{name} (corrected %)").format(name=class_title(name)) for name in classes),
        _("Report"), _("Warnings"),
    ]  # fmt: skip
    rows = [
        [
            entry.name, entry.supplier, entry.origin, title_of(entry.product), entry.operator,
            moment(entry.graded_at),
            verdict_title(summary["status"], summary["grade"], summary["borderline"]),
            _yes(summary["example_rules"]), summary["total"], summary["sample_mass_g"],
            *_percents(summary["defect_share"] and Estimate(**summary["defect_share"])),
            *(summary["counts"].get(name) for name in classes),
            *(_percent(summary["shares"].get(name, {}).get("value")) for name in classes),
            entry.report, " ".join(summary["warnings"]),
        ]
        for entry, summary in zip(entries, summaries, strict=True)
    ]  # fmt: skip
    return Table(_("Lots"), header, rows)


def brief_header() -> list[str]:
    return [
        _("Graded"), _("Lot"), _("Supplier"), _("Verdict"), _("Pieces"), _("Defects (95%)"),
        _("Report"),
    ]  # fmt: skip


def brief_row(entry: LotEntry) -> list[str]:
    summary = entry.summary or {}
    verdict = verdict_title(summary["status"], summary["grade"], summary["borderline"])
    defects = share_text(Estimate(**summary["defect_share"])) if summary["defect_share"] else ""
    named = [moment(entry.graded_at), entry.name, entry.supplier]
    return [*named, verdict, str(summary["total"]), defects, entry.report or ""]


def write_tables(target: Path, tables: Sequence[Table]) -> None:
    with replacing(target) as draft:
        (_write_xlsx if target.suffix.lower() == ".xlsx" else _write_csv)(draft, tables)


def csv_openings() -> list[str]:
    """How the CSV files that are written here begin."""
    return [f"{MAKER},", ",".join(lots_table([]).header[:7])]


def _summary(contents: Contents) -> Table:
    result = contents.result
    rows = [
        *contents.heading(),
        (_("Verdict"), result.verdict.title),
        (_("Rules"), result.rules_title),
        *((_("Remark"), line) for line in (*result.explanation, *remarks(result))),
        *contents.lot_facts(),
        *contents.sample_facts(),
        *contents.method_facts(),
        (_("Scope"), scope()),
    ]
    return Table(_("Summary"), (MAKER, _("Lot grading report")), rows)


def _classes(result: Result) -> Table:
    header = [
        _("Class"), _("Count"), _("As counted (%)"), *_with_interval(_("Corrected share (%)")),
        *_with_interval(_("By mass, estimated (%)")),
    ]  # fmt: skip
    rows = [
        [c.title, c.count, _percent(c.raw_share), *_percents(c.share), *_percents(c.mass_share)]
        for c in result.classes
        if result.total
    ]
    return Table(_("Classes"), header, rows)


def _limits(result: Result) -> Table:
    header = [_("Grade"), _("Limit"), _("Required"), *_with_interval(_("Measured")), _("Outcome")]
    rows = [
        [title_of(grade), f.subject, f.limit.requirement(), *_rounded(f.measured, 1), f.state_text]
        for grade, findings in result.verdict.findings.items()
        for f in findings
    ]
    return Table(_("Limits"), header, rows)


def _trays(result: Result) -> Table:
    lot = result.lot
    header = [_("Tray"), _("Photo"), _("Pieces"), _("Mass (g)"), _("Scale"), _("SHA-256 beginning")]
    rows = [
        [n + 1, tray.path.name, len(tray.pieces), tray.mass_g, scale_title(lot, n), tray.digest]
        for n, tray in enumerate(lot.trays)
    ]
    return Table(_("Trays"), header, rows)


def _pieces(result: Result) -> Table:
    header = [
        _("Tray"), _("Piece"), _("Class"), _("Read by the model as"), _("Confidence"),
        _("Checked"), _("Added"), "x0", "y0", "x1", "y1", *measure_titles(scaled=True),
        _("Mass, estimated (g)"),
    ]  # fmt: skip
    return Table(_("Pieces"), header, _piece_rows(result))


def _piece_rows(result: Result) -> Iterator[Row]:
    lot = result.lot
    titles = [class_title(name) for name in lot.classes]
    masses = iter(result.sample.masses.tolist() if lot.mass_g and result.total else ())
    for number, tray in enumerate(lot.trays, 1):
        for piece in tray.pieces:
            mass = next(masses, None)
            yield [
                number, piece.number, titles[piece.current], titles[piece.as_read],
                round(float(piece.probabilities.max()), 3),
                _yes(piece.checked is not None), _yes(piece.added),
                *(round(edge, 1) for edge in piece.box),
                *(round(size, 2) if tray.scale else None for size in piece.size.tolist()),
                *(round(value, 1) for value in piece.colour.tolist()),
                mass and round(mass, 4),
            ]  # fmt: skip


def _with_interval(title: str) -> list[str]:
    return [title, _("95% from"), _("95% to")]


def _percent(share: float | None) -> float | None:
    return None if share is None else round(share * 100, 2)


def _percents(share: Estimate | None) -> Row:
    return _rounded(share, 100)


def _rounded(found: Estimate | None, factor: float) -> Row:
    return [round(part * factor, 2) for part in vars(found).values()] if found else [None] * 3


def _yes(flag: bool) -> str:
    return _("yes") if flag else _("no")


def _write_csv(path: Path, tables: Sequence[Table]) -> None:
    # Excel reads UTF-8 only behind a byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        for number, table in enumerate(tables):
            if number:
                writer.writerow([])
            writer.writerow(map(_inert, table.header))
            writer.writerows(map(_inert, row) for row in table.rows)


def _inert(cell: str | float | None) -> str | float | None:
    """A spreadsheet would run such text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith((*"=+-@",)) else cell


def _write_xlsx(path: Path, tables: Sequence[Table]) -> None:
    import xlsxwriter

    with path.open("wb") as file, xlsxwriter.Workbook(file) as book:
        book.set_properties({"author": MAKER})
        bold = book.add_format({"bold": True, "bottom": 1})
        for table in tables:
            sheet = book.add_worksheet(table.title)
            # Left to itself, it turns text into formulas and links.
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.write_row(0, 0, table.header, bold)
            for number, row in enumerate(table.rows, 1):
                sheet.write_row(number, 0, row)
            sheet.freeze_panes(1, 0)
            sheet.autofit(600)

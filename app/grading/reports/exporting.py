"""Writing reports, summaries and the marker sheet where the user asks."""

import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ...core.errors import TrayLabError
from ...core.files import read_bytes, write_bytes
from ...core.i18n import _
from ...project.lots import LotEntry, Report
from ...project.project import Project
from ..result import Result
from .issuing import contents_of, issue, report_file, standing
from .tables import MAKER, csv_openings, lots_table, report_tables, write_tables

TABLE_SUFFIXES = (".xlsx", ".csv")
REPORT_SUFFIXES = (".pdf", *TABLE_SUFFIXES)


def export_report(
    project: Project, result: Result, target: Path, reason: str = ""
) -> Report | None:
    """A PDF is always an issued report. So is a table, if the lot is as it was issued."""
    suffix = target.suffix.lower()
    report, current = standing(project, result.lot)
    if suffix == ".pdf" or reason:
        report, current = issue(project, result, reason), True
    if report and current:
        write_bytes(target, read_bytes(report_file(project, report, suffix)))
        return report
    write_tables(target, report_tables(contents_of(project, result, None)))
    return None


def export_lots(entries: Sequence[LotEntry], target: Path) -> None:
    write_tables(target, [lots_table(entries)])


def check_target(
    project: Project, target: Path, suffixes: Sequence[str], *, confirmed: bool = False
) -> None:
    """Refuse a wrong ending, a frozen report and, unless `confirmed`, another's file."""
    if target.suffix.lower() not in suffixes:
        reason = _("The file's name must end in {endings}.")
        raise TrayLabError(reason.format(endings=", ".join(suffixes)), target)
    if target.parent.parent == project.folder / "reports" and target.stem == target.parent.name:
        raise TrayLabError(_("An issued report is frozen. Choose another name."), target)
    if target.exists() and not confirmed and not _is_ours(target):
        reason = _("This file exists, and TrayLab did not write it. Choose another name.")
        raise TrayLabError(reason, target)


def _is_ours(path: Path) -> bool:
    if path.suffix.lower() == ".xlsx":
        with suppress(KeyError, zipfile.BadZipFile), zipfile.ZipFile(path) as book:
            return f"<cp:lastModifiedBy>{MAKER}<".encode() in book.read("docProps/core.xml")
        return False
    data = read_bytes(path)
    if path.suffix.lower() == ".pdf":
        # A second end marks a signature or a note that was added since.
        return f"/Creator ({MAKER})".encode() in data and data.count(b"%%EOF") == 1
    if path.suffix.lower() in (".png", ".svg"):
        return MAKER.encode() in data[:2000]
    return not data or any(data.startswith(start.encode("utf-8-sig")) for start in csv_openings())

"""Issuing a report freezes it; a later change to the lot is a new report that cites the old."""

import json
import shutil
import stat
import time
from datetime import date
from pathlib import Path

from ...core.errors import TrayLabError
from ...core.files import safe_name
from ...core.i18n import _
from ...imaging.photos import PhotoFile, digest
from ...project.lots import Report, add_report, last_report_serial, reports_of
from ...project.project import Project
from ..distributions import class_colours
from ..grader import kept_model, open_photo
from ..lot import Lot, Tray
from ..result import Result
from ..rule_files import rules_text, save_rules
from .contents import Contents
from .tables import report_tables, write_tables

LABORATORY_SETTING = "laboratory"


def standing(project: Project, lot: Lot) -> tuple[Report | None, bool]:
    """The lot's latest report, and whether the lot is still as that report has it."""
    latest = next(reversed(reports_of(project, lot.id)), None)
    return latest, latest is not None and latest.signature == _signature(lot)


def issue(project: Project, result: Result, reason: str = "") -> Report:
    """The report on the lot as it stands. While the lot is unchanged, that is the one it has,
    unless a `reason` asks for an amendment."""
    lot = result.lot
    _need_trays(lot)
    latest, current = standing(project, lot)
    if latest and current and not reason.strip():
        return latest
    if latest and not reason.strip():
        text = _("The lot has changed since report {number}. Give the reason for the amendment.")
        raise TrayLabError(text.format(number=latest.number))
    folder = _claim_folder(project)
    amends = latest.number if latest else None
    report = Report(lot.id, folder.name, time.time(), amends, reason.strip(), _signature(lot))
    try:
        _freeze(project, contents_of(project, result, report), folder)
        add_report(project, report)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    for file in folder.rglob("*"):
        if file.is_file():
            file.chmod(file.stat().st_mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
    return report


def report_file(project: Project, report: Report, suffix: str = ".pdf") -> Path:
    return report.folder(project) / f"{report.number}{suffix}"


def contents_of(project: Project, result: Result, report: Report | None) -> Contents:
    _need_trays(result.lot)
    return Contents(result, project.setting(LABORATORY_SETTING, ""), report)


def _need_trays(lot: Lot) -> None:
    if not lot.trays:
        raise TrayLabError(_("The lot has no photo yet, so there is nothing to report."))


def _claim_folder(project: Project) -> Path:
    """Making the folder is what reserves a number, even against another process."""
    prefix = f"{date.today().year}-"
    serial = last_report_serial(project, prefix)
    while True:
        serial += 1
        folder = project.folder / "reports" / f"{prefix}{serial:04}"
        if not folder.exists():
            try:
                folder.mkdir(parents=True)
            except FileExistsError:
                continue
            return folder


def _freeze(project: Project, contents: Contents, folder: Path) -> None:
    from .pdf import write_pdf

    lot = contents.lot
    assert lot.model is not None
    (folder / "photos").mkdir()
    copies: dict[Tray, Path] = {}
    for number, tray in enumerate(lot.trays, 1):
        name = f"{number}-{safe_name(tray.path.stem)}{tray.path.suffix}"
        copies[tray] = folder / "photos" / name
        copies[tray].write_bytes(open_photo(project, lot, tray).data)
    shutil.copyfile(kept_model(project, lot.model), folder / "model.onnx")
    if lot.rules:
        save_rules(folder / "rules.toml", lot.rules)
    for suffix in (".xlsx", ".csv"):
        write_tables(folder / f"{folder.name}{suffix}", report_tables(contents))
    colours = class_colours(project, lot.classes)
    write_pdf(
        folder / f"{folder.name}.pdf", contents, colours, lambda tray: PhotoFile(copies[tray])
    )


def _signature(lot: Lot) -> str:
    trays = [
        (
            tray.digest,
            tray.mass_g and float(tray.mass_g),
            tray.scale and tray.scale.matrix,
            tray.accepted,
            [(piece.number, piece.checked, [*map(float, piece.box)]) for piece in tray.pieces],
        )
        for tray in lot.trays
    ]
    details = {**vars(lot.details), "mass_g": float(lot.details.mass_g or 0)}
    made_by = lot.model and lot.model.digest, lot.rules and rules_text(lot.rules)
    return digest(json.dumps([details, made_by, trays]).encode())

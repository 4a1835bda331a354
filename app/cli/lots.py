"""`traylab lots`: the queue, graded lots, corrections, reports and grading's settings."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..core.errors import Problem, TrayLabError, noting
from ..core.i18n import _
from .common import PATH, Outcome, project_argument, reported, table
from .lot_options import (
    apply_options,
    detail_options,
    given_details,
    lot_options,
    result_document,
    result_text,
)

if TYPE_CHECKING:
    from ..grading.grader import Grader
    from ..grading.lot import Lot, PieceKey, Tray
    from ..project.lots import LotEntry
    from ..project.project import Project

_DAY = click.DateTime(["%Y-%m-%d"])
lot_argument = click.argument("name", metavar="LOT")


class _ListByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, *ctx.help_option_names):
            args = ["list", *args]
        return super().parse_args(ctx, args)


@click.group("lots", cls=_ListByDefault, help=_("Queue, search, correct and report on lots."))
def command() -> None:
    pass


@command.command("list", help=_("List graded lots, newest first."))
@project_argument
@click.option(
    "--search", default="", metavar="WORDS", help=_("In details, grade or report number.")
)
@click.option("--since", type=_DAY, metavar="YYYY-MM-DD")
@click.option("--until", type=_DAY, metavar="YYYY-MM-DD")
@click.option("--summary", type=PATH, metavar="FILE", help=_("Write the list as XLSX or CSV."))
@click.option(
    "--trend", type=PATH, metavar="FILE", help=_("Plot defects by supplier as PNG or SVG.")
)
@reported
def list_(
    folder: Path,
    search: str,
    since: datetime | None,
    until: datetime | None,
    summary: Path | None,
    trend: Path | None,
) -> Outcome:
    from ..grading.reports.exporting import TABLE_SUFFIXES, check_target, export_lots
    from ..grading.trend import PLOT_SUFFIXES, plot_trend
    from ..project.lots import search_lots

    with _open(folder) as project:
        entries = search_lots(project, search, since and since.date(), until and until.date())
        if summary:
            check_target(project, summary, TABLE_SUFFIXES)
            export_lots(entries, summary)
        if trend:
            check_target(project, trend, PLOT_SUFFIXES)
            plot_trend(entries, trend)
    return lots_outcome(entries)


@command.command(help=_("Show the queue, after adding the lots in CSV or XLSX files to it."))
@project_argument
@click.argument("files", nargs=-1, type=PATH)
@click.option("--lot", metavar="NAME", help=_("Add one lot, with the details below."))
@detail_options
@reported
def queue(folder: Path, files: tuple[Path, ...], lot: str | None, **options: Any) -> Outcome:
    from ..grading import store
    from ..grading.lot import Details
    from ..grading.queue_file import read_queue
    from ..project.lots import waiting_lots

    problems: list[Problem] = []
    with _open(folder) as project:
        for file in files:
            with noting(problems, file):
                store.enqueue(project, read_queue(file, problems))
        store.enqueue(project, [Details(lot, **given_details(options))] if lot else [])
        waiting = waiting_lots(project)
    fields = ("id", *Details.__dataclass_fields__)
    document = [{field: getattr(entry, field) for field in fields} for entry in waiting]
    header = _("Lot"), _("Supplier"), _("Origin"), _("Product type"), _("Sample mass (g)")
    rows = [(e.name, e.supplier, e.origin, e.product, e.mass_g or "") for e in waiting]
    return Outcome({"queue": document}, table(header, rows), problems)


@command.command(help=_("Show a lot's result. LOT is its name, or # and its id."))
@project_argument
@lot_argument
@reported
def show(folder: Path, name: str) -> Outcome:
    from ..grading.result import Result
    from ..project.lots import reports_of

    with _open(folder) as project:
        result = Result(_lot(project, name))
        reports = [
            {"number": r.number, "amends": r.amends, "folder": r.folder(project)}
            for r in reports_of(project, result.lot.id)
        ]
    return Outcome(result_document(result) | {"reports": reports}, result_text(result))


@command.command(help=_("Change a lot. Trays count from 1, and a PIECE is written TRAY:NUMBER."))
@project_argument
@lot_argument
@click.option("--rename", metavar="NAME")
@click.option("--check", type=(str, str), multiple=True, metavar="PIECE CLASS")
@click.option("--confirm", multiple=True, metavar="PIECE", help=_("Confirm the model's reading."))
@click.option("--remove-piece", multiple=True, metavar="PIECE")
@click.option("--add-piece", type=(int, float, float), multiple=True, metavar="TRAY X Y")
@click.option("--add-photo", type=PATH, multiple=True, metavar="PHOTO")
@click.option("--retake", type=(int, PATH), multiple=True, metavar="TRAY PHOTO")
@click.option(
    "--regrade", is_flag=True, help=_("Read it afresh, by the project's model and rules.")
)
@click.option("--remove-tray", type=int, multiple=True, metavar="TRAY")
@lot_options
@click.option("--fix-scale", is_flag=True, help=_("Use this scale for later photos of its size."))
@click.option("--teach", is_flag=True, help=_("Send the checked pieces to the training data."))
@reported
def edit(folder: Path, name: str, **options: Any) -> Outcome:
    from ..grading import edits, store
    from ..grading.grader import Grader, fix_scale
    from ..grading.rule_files import load_rules
    from ..grading.teaching import send_to_training

    problems: list[Problem] = []
    with _open(folder) as project:
        grader, stored = Grader(project), _lot(project, name)
        lot = _edit_trays(grader, _edit_pieces(grader, stored, options), options, problems)
        lot = apply_options(
            grader, edits.describe(lot, name=options["rename"] or lot.details.name), options
        )
        if options["rules"]:
            lot = replace(lot, rules=load_rules(options["rules"]))
        result = store.save(project, lot, stored)
        if options["fix_scale"]:
            fix_scale(project, _tray(lot, 1))
        taught = send_to_training(project, lot) if options["teach"] else 0
    return Outcome(result_document(result) | {"taught": taught}, result_text(result), problems)


@command.command(help=_("Write a lot's report as PDF, XLSX or CSV. A PDF is issued and frozen."))
@project_argument
@lot_argument
@click.argument("file", type=PATH)
@click.option("--amend", default="", metavar="REASON", help=_("Issue an amendment of its report."))
@reported
def report(folder: Path, name: str, file: Path, amend: str) -> Outcome:
    from ..grading.reports.exporting import REPORT_SUFFIXES, check_target, export_report
    from ..grading.result import Result

    with _open(folder) as project:
        check_target(project, file, REPORT_SUFFIXES)
        issued = export_report(project, Result(_lot(project, name)), file, amend)
    numbers = {"report_number": issued and issued.number, "amends": issued and issued.amends}
    return Outcome({"report": file, **numbers}, str(file))


@command.command(help=_("Delete a lot on which no report was issued."))
@project_argument
@lot_argument
@reported
def delete(folder: Path, name: str) -> Outcome:
    from ..project.lots import delete_lots

    with _open(folder) as project:
        lot = _lot(project, name)
        delete_lots(project, [lot.id])
    return Outcome({"deleted": lot.id}, _("Deleted lot {name}.").format(name=lot.details.name))


@command.command(help=_("Show or set the project's grading model, rules and laboratory."))
@project_argument
@click.option("--model", type=PATH, metavar="FILE")
@click.option("--rules", type=PATH, metavar="FILE")
@click.option("--laboratory", metavar="NAME", help=_("As reports name it."))
@click.option("--forget-scale", is_flag=True, help=_("Stop using the fixed scale."))
@click.option("--save-rules", type=PATH, metavar="FILE", help=_("Write the rules to a new file."))
@click.option("--marker-sheet", type=PATH, metavar="FILE", help=_("Write the sheet as a PDF."))
@click.option("--paper", type=click.Choice(["A4", "A3", "Letter"]), default="A4")
@reported
def setup(folder: Path, **options: Any) -> Outcome:
    from ..grading import grader, rule_files
    from ..grading.reports.issuing import LABORATORY_SETTING

    with _open(folder) as project:
        if options["rules"]:
            rule_files.set_project_rules(project, rule_files.load_rules(options["rules"]))
        if options["model"]:
            grader.choose_model(project, options["model"])
        if options["laboratory"] is not None:
            project.set_setting(LABORATORY_SETTING, options["laboratory"])
        if options["forget_scale"]:
            grader.fix_scale(project, None)
        _write_setup_files(project, options)
        model, rules = grader.grading_model(project), rule_files.project_rules(project)
        laboratory = project.setting(LABORATORY_SETTING, "")
    document = {"model": model, "laboratory": laboratory}
    lines = [f"{_('Model')}: {model or '–'}", f"{_('Laboratory')}: {laboratory or '–'}", ""]
    lines.append(rule_files.rules_text(rules) if rules else _("No rules"))
    return Outcome(
        document | {"rules": rules and rule_files.rules_document(rules)}, "\n".join(lines)
    )


def lots_outcome(entries: Sequence["LotEntry"], problems: Sequence[Problem] = ()) -> Outcome:
    from ..grading.reports.tables import brief_header, brief_row

    documents = [
        {key: value for key, value in vars(entry).items() if key != "summary"}
        | (entry.summary or {})
        | {"graded_at": datetime.fromtimestamp(entry.graded_at or 0).astimezone().isoformat()}
        for entry in entries
    ]
    rows = [(f"#{entry.id}", *brief_row(entry)) for entry in entries]
    return Outcome({"lots": documents}, table(("", *brief_header()), rows), problems)


def _write_setup_files(project: "Project", options: dict[str, Any]) -> None:
    from ..grading.reports.exporting import check_target
    from ..grading.rule_files import project_rules, save_rules

    if target := options["save_rules"]:
        if (rules := project_rules(project)) is None:
            raise TrayLabError(_("This project has no rules."), project.folder)
        check_target(project, target, [".toml"])
        save_rules(target, rules)
    if target := options["marker_sheet"]:
        from ..grading.reports.sheet_pdf import write_marker_sheet

        check_target(project, target, [".pdf"])
        write_marker_sheet(target, options["paper"])


def _edit_pieces(grader: "Grader", lot: "Lot", options: dict[str, Any]) -> "Lot":
    from ..grading import edits

    for number, x, y in options["add_piece"]:
        lot = grader.add_piece(lot, _tray(lot, number).digest, x, y)
    for piece, name in options["check"]:
        if name not in lot.classes:
            reason = _("The model has no class “{name}”. Its classes are {classes}.")
            raise TrayLabError(reason.format(name=name, classes=", ".join(lot.classes)))
        lot = edits.check(lot, [_key(lot, piece)], lot.classes.index(name))
    lot = edits.check(lot, [_key(lot, piece) for piece in options["confirm"]])
    return edits.remove_pieces(lot, [_key(lot, piece) for piece in options["remove_piece"]])


def _edit_trays(
    grader: "Grader", lot: "Lot", options: dict[str, Any], problems: list[Problem]
) -> "Lot":
    from ..grading import edits

    for number, photo in options["retake"]:
        lot = grader.retake(lot, _tray(lot, number).digest, photo)
    if options["add_photo"]:
        lot = grader.add_photos(lot, options["add_photo"], problems)
    for tray in [_tray(lot, number) for number in options["remove_tray"]]:
        lot = edits.remove_tray(lot, tray.digest)
    return grader.regrade(lot) if options["regrade"] else lot


def _open(folder: Path) -> "Project":
    from ..project.project import Project

    return Project.open(folder)


def _lot(project: "Project", name: str) -> "Lot":
    from ..grading import store
    from ..project.lots import lot_named

    by_id = int(name[1:]) if name[:1] == "#" and name[1:].isdecimal() and len(name) < 18 else None
    if lot_id := lot_named(project, name) or by_id:
        return store.load(project, lot_id)
    raise TrayLabError(_("There is no lot named “{name}”.").format(name=name), project.folder)


def _tray(lot: "Lot", number: int) -> "Tray":
    if not 1 <= number <= len(lot.trays):
        raise TrayLabError(_("The lot has no tray {number}.").format(number=number))
    return lot.trays[number - 1]


def _key(lot: "Lot", piece: str) -> "PieceKey":
    tray, _colon, number = piece.partition(":")
    if tray.isdecimal() and number.isdecimal():
        key = _tray(lot, int(tray)).digest, int(number)
        if key in lot.keys:
            return key
    raise TrayLabError(_("The lot has no piece {piece}. Write it like 1:25.").format(piece=piece))

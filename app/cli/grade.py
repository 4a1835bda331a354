"""`traylab grade`: photos of trays to a verdict and a report."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..core.errors import Problem, TrayLabError, noting
from ..core.i18n import _
from .common import PATH, Outcome, photos_argument, progress_bar, project_argument, reported
from .lot_options import apply_options, lot_options, result_document, result_text

if TYPE_CHECKING:
    from ..grading.grader import Grader
    from ..grading.lot import Lot
    from ..grading.result import Result


@click.command("grade", help=_("Grade the photos as one lot, and record it."))
@project_argument
@photos_argument
@click.option(
    "--model", type=PATH, metavar="FILE", help=_("A model file; the project's by default.")
)
@click.option("--lot", metavar="NAME", help=_("The lot's name. A queued lot brings its details."))
@click.option("--next", "take_next", is_flag=True, help=_("Grade the next lot in the queue."))
@click.option("--report", type=PATH, metavar="FILE", help=_("Write a PDF, XLSX or CSV report."))
@lot_options
@click.option(
    "--batch",
    type=click.Choice(["photo", "folder"]),
    help=_("One lot for each photo or each subfolder. The report is then a summary table."),
)
@click.option(
    "--watch",
    is_flag=True,
    help=_("Grade each photo that arrives in a folder as the next lot, until Ctrl+C."),
)
@reported
def command(folder: Path, photos: tuple[Path, ...], **options: Any) -> Outcome:
    from ..grading.grader import Grader
    from ..grading.reports.exporting import REPORT_SUFFIXES, TABLE_SUFFIXES, check_target
    from ..grading.rule_files import load_rules
    from ..project.project import Project

    several = options["batch"] or options["watch"]
    suffixes, report = TABLE_SUFFIXES if several else REPORT_SUFFIXES, options["report"]
    if report and report.suffix.lower() not in suffixes:
        raise click.UsageError(
            _("--report must end in {endings}.").format(endings=", ".join(suffixes))
        )
    if sum(bool(options[name]) for name in ("lot", "take_next", "batch", "watch")) > 1:
        raise click.UsageError(_("Give only one of --lot, --next, --batch and --watch."))
    if options["watch"] and len(photos) > 1:
        raise click.UsageError(_("--watch takes one folder."))
    rules = load_rules(options["rules"]) if options["rules"] else None
    # Someone who was handed only a model file has no project yet.
    fresh = options["model"] and options["model"].is_file() and not folder.exists()
    with Project.create(folder) if fresh else Project.open(folder) as project:
        if report:
            check_target(project, report, suffixes)
        grader = Grader(project, options["model"], rules)
        grader.prepare()
        return (_grade_several if several else _grade_one)(grader, list(photos), options)


def _grade_one(grader: "Grader", photos: list[Path], options: dict[str, Any]) -> Outcome:
    from ..grading import store
    from ..grading.reports.exporting import export_report
    from ..grading.result import Result
    from ..sources.folder import photo_paths

    problems: list[Problem] = []
    lot = grader.next_lot() if options["take_next"] else grader.lot(options["lot"] or "")
    if options["take_next"] and not lot.id:
        raise TrayLabError(_("No lot is waiting in the queue."))
    with progress_bar(_("Grading")) as progress:
        lot = grader.add_photos(lot, photo_paths(photos, problems), problems, progress)
    if not lot.trays:
        problems = problems or [Problem(photos[0], _("This is not a photo."))]
        return Outcome(result_document(Result(lot)), _("Nothing was graded."), problems)
    result, report = store.save(grader.project, apply_options(grader, lot, options)), None
    if target := options["report"]:
        with noting(problems, target):
            report = export_report(grader.project, result, target)
    document = result_document(result) | {
        "report": target,
        "report_number": report and report.number,
    }
    return Outcome(document, result_text(result), problems)


def _grade_several(grader: "Grader", photos: list[Path], options: dict[str, Any]) -> Outcome:
    from ..grading.batch import grade_arrivals, grade_batch
    from ..grading.reports.exporting import export_lots
    from ..project.lots import lots_by_id
    from .lots import lots_outcome

    problems: list[Problem] = []
    amend: Callable[[Lot], Lot] = partial(apply_options, grader, options=options)
    ids: list[int] = []
    if options["watch"]:
        with suppress(KeyboardInterrupt):
            for result in _announced(grade_arrivals(grader, photos[0], problems, amend), problems):
                ids.append(result.lot.id)
    else:
        with progress_bar(_("Grading")) as progress:
            results = grade_batch(grader, photos, options["batch"], problems, progress, amend)
            ids = [result.lot.id for result in results]
    entries = lots_by_id(grader.project, ids)
    if target := options["report"]:
        with noting(problems, target):
            export_lots(entries, target)
    return lots_outcome(entries, problems)


def _announced(arrivals: Iterable["Result | None"], problems: list[Problem]) -> Iterator["Result"]:
    """Say at once what came of each photo, since watching has no end to wait for."""
    told = 0
    for result in arrivals:
        for problem in problems[told:]:
            click.echo(str(problem), err=True)
        told = len(problems)
        if result:
            click.echo(f"{result.lot.details.name}: {result.verdict.title}", err=True)
            yield result

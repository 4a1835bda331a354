"""`traylab studies`"""

import sys
import time
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import click

from ..core.errors import Problem, TrayLabError, noting
from ..core.i18n import _
from ..core.progress import Cancelled
from ..project.project import Project
from ..studies.estimate import estimate_text
from ..studies.exporting import export_study
from ..studies.running import run_study
from ..studies.study import Arm, Study, delete_study, list_studies, load_study
from ..studies.summary import document, rows_of
from ..studies.tables import Table, remarks, state_text, tables_of
from .common import PATH, Outcome, progress_bar, project_argument, reported, table

ray_option = click.option("--ray", metavar="ADDRESS", help=_("Train on this Ray cluster."))
out_option = click.option("--out", type=PATH, help=_("Export tables and figures into this folder."))


@click.command(help=_("List a project's studies, or show, resume, export or delete one."))
@project_argument
@click.argument("number", metavar="[STUDY]", type=int, required=False)
@click.option("--resume", is_flag=True, help=_("Do the runs that have not finished."))
@click.option("--delete", is_flag=True, help=_("Delete it, with the runs that it trained."))
@ray_option
@out_option
@reported
def command(
    folder: Path, number: int | None, resume: bool, delete: bool, ray: str | None, out: Path | None
) -> Outcome:
    if number is None and (resume or delete or out):
        raise click.UsageError(_("Give the number of the study."))
    with Project.open(folder) as project:
        if number is None:
            return _listing(list_studies(project))
        study, problems = load_study(project, number), list[Problem]()
        if delete:
            delete_study(project, study)
            return Outcome({"deleted": number}, _("Deleted study {id}.").format(id=number))
        if resume:
            study, problems = carry_out(project, study, ray)
    return study_outcome(study, out, problems)


def carry_out(project: Project, study: Study, ray: str | None) -> tuple[Study, list[Problem]]:
    estimate = estimate_text(len(study.waiting), sum(arm.seconds for arm in study.waiting))
    click.echo(f"{study.title} ({estimate})", err=True)
    try:
        # Ray prints its news to standard output, which must hold only the result.
        with redirect_stdout(sys.stderr), progress_bar(study.title) as progress:
            return run_study(project, study.id, progress, _print_rows, ray)
    except (Cancelled, KeyboardInterrupt):
        reason = _("Cancelled. Give the same command to go on with study {id}.")
        raise TrayLabError(reason.format(id=study.id)) from None


def study_outcome(study: Study, out: Path | None, problems: Sequence[Problem]) -> Outcome:
    shown = [own for own in tables_of(study) if own.name != "classes"]
    parts = [f"{study.title}\n" + "\n".join(remarks(study))]
    parts += [f"{own.title}\n{table(own.header, own.texts())}" for own in shown]
    files, problems = [], list(problems)
    if out:
        with noting(problems, out):
            files = export_study(study, out)
            parts.append(_("Tables and figures are in {folder}.").format(folder=files[0].parent))
    return Outcome(document(study) | {"files": files}, "\n\n".join(parts), problems)


def _print_rows(study: Study, arm: Arm) -> None:
    """The few cells that say how it went. The whole table follows at the end."""
    told = ("label", "fold", "seed", "condition", "strength", "cascade", "engine", "batch")
    keys = (*told, study.score, "per_second", "error")
    for row in rows_of(study, [arm]):
        brief = Table("", "", [{key: row.get(key) for key in keys}])
        label, *cells = zip(brief.header, brief.texts()[0], strict=True)
        click.echo(f"{label[1]}: " + ", ".join(map(" ".join, cells)), err=True)


def _listing(studies: list[Study]) -> Outcome:
    listed = [{"study": s.id, "kind": s.request.kind, "finished": not s.waiting} for s in studies]
    rows = [
        (
            s.id,
            s.request.kind,
            time.strftime("%m-%d %H:%M", time.localtime(s.created_at)),
            state_text(s),
        )
        for s in studies
    ]
    text = table((_("Study"), _("Kind"), _("Started"), _("State")), rows)
    return Outcome(
        {"studies": listed}, text if rows else _("No studies yet. See `traylab study -h`.")
    )

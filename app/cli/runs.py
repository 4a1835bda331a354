"""`traylab runs`"""

from pathlib import Path
from typing import Any

import click

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..project.project import Project
from ..project.runs import Run, stored_run
from ..runs import detection_wording, manage, wording
from .common import PATH, Outcome, project_argument, reported, table


@click.command(help=_("List a project's runs, or show one and put its model to use."))
@project_argument
@click.argument("run_id", metavar="[RUN]", type=int, required=False)
@click.option(
    "--use-for",
    type=click.Choice(["grading", "suggestions"]),
    multiple=True,
    help=_("Make its model the project's."),
)
@click.option("--save", type=PATH, help=_("Copy its model to this file or folder."))
@click.option(
    "--cell", nargs=2, metavar="TRUE PREDICTED", help=_("List a confusion matrix cell's pieces.")
)
@click.option("--mistakes", is_flag=True, help=_("List a detector's misses and false finds."))
@click.option("--explain", type=int, metavar="PIECE", help=_("Draw Grad-CAM for this piece's id."))
@click.option("--class", "class_name", help=_("The class to explain; else the predicted one."))
@click.option("--out", type=PATH, help=_("The picture that --explain writes."))
@click.option("--delete", is_flag=True, help=_("Delete it, and its model unless that is in use."))
@reported
def command(folder: Path, run_id: int | None, **actions: Any) -> Outcome:
    with Project.open(folder) as project:
        runs = manage.list_runs(project)
        if run_id is not None:
            run = {run.id: run for run in runs}.get(run_id) or stored_run(project, run_id)
            return _act(project, run, **actions)
    if any(actions.values()):
        raise click.UsageError(_("Say which run."))
    text = table(wording.run_header(), map(wording.run_row, runs))
    return Outcome({"runs": [run_document(run) for run in runs]}, text)


def run_document(run: Run) -> dict[str, Any]:
    return {"run": run.id, **{key: value for key, value in vars(run).items() if key != "id"}}


def run_text(run: Run) -> str:
    lines = [wording.run_title(run), wording.method(run), wording.headline(run), *run.notices]
    if rows := wording.score_rows(run.scores or {}):
        lines += ["", table(wording.score_header(), rows), ""]
    elif (scores := run.scores or {}).get("pieces") and "map50" in scores:
        classes = table(detection_wording.score_header(), detection_wording.score_rows(scores))
        lines += [*detection_wording.finding_lines(scores), "", classes, ""]
    if run.model:
        lines.append(_("Model: {path}").format(path=run.model))
    return "\n".join(lines)


def _act(
    project: Project,
    run: Run,
    use_for: tuple[str, ...],
    save: Path | None,
    cell: tuple[str, str] | None,
    mistakes: bool,
    explain: int | None,
    class_name: str | None,
    out: Path | None,
    delete: bool,
) -> Outcome:
    for purpose in use_for:
        manage.use_model(project, run, "grading" if purpose == "grading" else "suggestion")
    if save:
        target = save / manage.model_of(run).name if save.is_dir() else save
        manage.save_model(run, _free(target))
    if delete:
        manage.delete_run(project, run.id)
        return Outcome({"deleted": run.id}, _("Deleted run {run}.").format(run=run.id))
    if mistakes:
        return _mistakes(project, run)
    if (cell or explain is not None) and "accuracy" not in (run.scores or {}):
        raise TrayLabError(_("Run {run} is not a finished classifier.").format(run=run.id))
    if cell:
        return _cell(project, run, cell)
    if explain is not None:
        return _explain(project, run, explain, class_name, out or Path(f"piece-{explain}.png"))
    return Outcome(run_document(run), run_text(run))


def _mistakes(project: Project, run: Run) -> Outcome:
    from ..runs.detection import mistakes_of

    found = mistakes_of(project, run)
    rows = [(path.name, m.kind, m.true or "", m.found or "") for path, m in found]
    text = table([_("Photo"), _("Mistake"), _("True class"), _("Found as")], rows)
    return Outcome({"mistakes": [{"path": path, **m._asdict()} for path, m in found]}, text)


def _cell(project: Project, run: Run, names: tuple[str, str]) -> Outcome:
    found = manage.cell_pieces(project, run, *(manage.class_index(run, name) for name in names))
    pieces = [{"id": p.id, "path": path, "box": p.box, "score": p.score} for path, p in found]
    rows = [(piece.id, f"{piece.score:.0%}", path) for path, piece in found]
    return Outcome({"pieces": pieces}, table((_("Piece"), _("Confidence"), _("Photo")), rows))


def _explain(project: Project, run: Run, piece_id: int, name: str | None, out: Path) -> Outcome:
    from ..imaging.photos import write_photo
    from ..runs.explain import Explainer

    target = _free(out.resolve().with_suffix(".png"))
    with Explainer(project, run) as explainer:
        shown = explainer.explain(piece_id, None if name is None else manage.class_index(run, name))
    write_photo(target, shown.side_by_side())
    document = {"picture": target, "class": shown.class_name, "score": shown.score}
    return Outcome(document, str(target))


def _free(path: Path) -> Path:
    if path.exists():
        raise TrayLabError(_("There is a file here already. Choose another name."), path)
    return path

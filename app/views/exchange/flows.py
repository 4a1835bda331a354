"""What the File menu's import, export and hand-over commands do.

Dialogs load on first use, so that a folder which raises no question opens at once.
"""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ...core.errors import Problem
from ...core.i18n import _
from ...core.progress import Progress
from ...project.importing import Import, ImportOptions, Questions, summary
from ...project.importing_store import ImportResult
from ..workbench import Workbench

if TYPE_CHECKING:
    from ...project.augmenting import Augmenting
    from ...project.colleagues import HandOver
    from ...project.exporting import ExportResult

T = TypeVar("T")

_FIRST_PAINT_S = 0.08  # for so long, the window has the interpreter to itself
_SPARE_CORES = max(1, min((os.cpu_count() or 1) - 1, 4))


def import_photos(
    bench: Workbench,
    paths: Sequence[Path],
    labels: Path | None = None,
    options: ImportOptions | None = None,
) -> None:
    project = bench.project
    chosen = replace(options or ImportOptions(), threads=_SPARE_CORES, undoable=True)

    def begin(progress: Progress) -> tuple[Import, Questions | None]:
        planned = Import(project, paths, labels)
        questions = planned.questions(chosen.sorting)
        if questions != Questions():
            return planned, questions
        _run(bench, planned, chosen, progress)
        return planned, None

    def go_on(outcome: tuple[Import, Questions | None]) -> None:
        planned, questions = outcome
        if questions:
            _ask(bench, planned, questions, chosen)
        else:
            _imported(bench, planned.result)

    _start(bench, begin, go_on)


def _start(bench: Workbench, work: Callable[[Progress], T], on_done: Callable[[T], None]) -> None:
    def ended() -> None:
        if job.cancelled:
            bench.notify(_("Import stopped. Open the same folder again to bring in the rest."))

    job = bench.jobs.start(_("Importing"), work, on_done, on_end=ended)


def _run(
    bench: Workbench, planned: Import, options: ImportOptions, progress: Progress
) -> ImportResult:
    """Runs on the job's thread, and turns to the first new photo as soon as it is stored."""
    turned = False

    def show() -> None:
        if bench.has_project and bench.project is planned.project:
            bench.show_photo(planned.result.first_photo_id)

    def report(done: float, total: float) -> None:
        nonlocal turned
        if not turned and planned.result.photos:
            bench.jobs.relay.post(show)
            time.sleep(_FIRST_PAINT_S)
        turned = True  # never later, when the user may be at work on another photo
        progress(done, total)

    return planned.run(options, report)


def _ask(bench: Workbench, planned: Import, questions: Questions, options: ImportOptions) -> None:
    from .questions import ClassMapDialog, SortingDialog

    def run(**answers: Any) -> None:
        work = partial(_run, bench, planned, replace(options, **answers))
        _start(bench, work, partial(_imported, bench))

    if questions.class_folders:
        SortingDialog(bench, questions.class_folders, options.sorting, run).open()
    else:
        ClassMapDialog(bench, questions, run).open()


def _imported(bench: Workbench, result: ImportResult) -> None:
    bench.notify(summary(result))
    notes = list(result.notes)
    if result.doubtful:
        note = _("Photos that the finder was unsure of: {count}. Check them in Review.")
        notes.insert(0, note.format(count=result.doubtful))
    _tell(bench, result.problems, notes)
    if result.differences:
        from .differences import DifferencesDialog

        DifferencesDialog(bench, result.differences).open()


def _tell(bench: Workbench, problems: Sequence[Problem], notes: Sequence[str]) -> None:
    if not notes:
        bench.show_problems(problems)
    elif len(lines := [*map(str, problems), *notes]) == 1:
        bench.warn(lines[0])
    else:
        text = _("{first} (and {count} more)").format(first=lines[0], count=len(lines) - 1)
        bench.warn(text, lines)


def _show_written(bench: Workbench, lines: list[str], result: "ExportResult | HandOver") -> None:
    if result.problems:
        bench.notify(lines[0])
        _tell(bench, result.problems, lines)
    else:
        bench.folder_written.emit(" ".join(lines), result.folder)


def import_labels(bench: Workbench) -> None:
    from .forms import ImportDialog

    ImportDialog(bench, partial(import_photos, bench)).open()


def export_dataset(bench: Workbench, augmenting: "Augmenting | None" = None) -> None:
    from ...project import exporting
    from .forms import ExportDialog

    def report(result: exporting.ExportResult) -> None:
        _show_written(bench, [exporting.summary(result), *result.notes], result)

    def start(out: Path, options: exporting.ExportOptions) -> None:
        options = replace(options, augmenting=augmenting)
        work = partial(exporting.export_dataset, bench.project, out, options)
        bench.jobs.start(_("Exporting"), work, report)

    def count(progress: Progress) -> dict[bool, exporting.Readiness]:
        return {also: exporting.readiness(project, also) for also in (False, True)}

    def ask(ready: dict[bool, exporting.Readiness]) -> None:
        dialog = ExportDialog(bench, ready, start)
        if augmenting:  # splitting afterwards would put copies of one photo on both sides
            dialog.split.setChecked(True)
        dialog.open()

    project = bench.project
    bench.jobs.start(_("Counting photos"), count, ask)


def hand_over(bench: Workbench, photo_ids: Sequence[int]) -> None:
    from ...project import colleagues, listing
    from .forms import HandOverDialog

    def report(result: colleagues.HandOver) -> None:
        _show_written(bench, [colleagues.summary(result)], result)

    def start(ids: Sequence[int], folder: Path) -> None:
        work = partial(colleagues.hand_over, bench.project, ids, folder)
        bench.jobs.start(_("Copying photos"), work, report)

    project, not_done = bench.project, listing.PhotoFilter(states=listing.NOT_DONE)
    bench.jobs.start(
        _("Counting photos"),
        lambda progress: listing.photo_ids(project, not_done).tolist(),
        lambda unfinished: HandOverDialog(bench, photo_ids, unfinished, start).open(),
    )

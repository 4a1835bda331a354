"""What the File menu's import, export and hand-over commands do.

Dialogs load on first use, so that a folder which raises no question opens at once.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...core.errors import Problem
from ...core.i18n import _
from ...core.progress import Progress
from ...project.importing import Import, ImportOptions, Questions, summary
from ...project.importing_store import ImportResult
from ..workbench import Workbench

_SPARE_CORES = max(1, min((os.cpu_count() or 1) - 1, 4))


def import_photos(
    bench: Workbench,
    paths: Sequence[Path],
    labels: Path | None = None,
    options: ImportOptions | None = None,
) -> None:
    project = bench.project
    chosen = replace(options or ImportOptions(), threads=_SPARE_CORES)

    def begin(progress: Progress) -> tuple[Import, Questions | None]:
        planned = Import(project, paths, labels)
        questions = planned.questions(chosen.sorting)
        if questions != Questions():
            return planned, questions
        planned.run(chosen, progress)
        return planned, None

    def go_on(outcome: tuple[Import, Questions | None]) -> None:
        planned, questions = outcome
        if questions:
            _ask(bench, planned, questions, chosen)
        else:
            _imported(bench, planned.result)

    bench.jobs.start(_("Importing"), begin, go_on)


def _ask(bench: Workbench, planned: Import, questions: Questions, options: ImportOptions) -> None:
    from .questions import ClassMapDialog, SortingDialog

    def run(**answers: object) -> None:
        work = partial(planned.run, replace(options, **answers))  # type: ignore[arg-type]
        bench.jobs.start(_("Importing"), work, partial(_imported, bench))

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


def import_labels(bench: Workbench) -> None:
    from .forms import ImportDialog

    ImportDialog(bench, partial(import_photos, bench)).open()


def export_dataset(bench: Workbench) -> None:
    from ...project import exporting
    from .forms import ExportDialog

    def report(result: exporting.ExportResult) -> None:
        bench.notify(text := exporting.summary(result))
        _tell(bench, result.problems, [f"{text} {' '.join(result.notes)}"] if result.notes else [])

    def start(out: Path, options: exporting.ExportOptions) -> None:
        work = partial(exporting.export_dataset, bench.project, out, options)
        bench.jobs.start(_("Exporting"), work, report)

    ExportDialog(bench, start).open()


def hand_over(bench: Workbench, photo_ids: Sequence[int]) -> None:
    from ...project import colleagues
    from .forms import HandOverDialog

    def report(result: colleagues.HandOver) -> None:
        bench.notify(colleagues.summary(result))
        bench.show_problems(result.problems)

    def start(ids: Sequence[int], folder: Path) -> None:
        work = partial(colleagues.hand_over, bench.project, ids, folder)
        bench.jobs.start(_("Copying photos"), work, report)

    HandOverDialog(bench, photo_ids, start).open()

"""The two ends of an SA-SRYOLOv8 run: a detector's, with a generator to score as well."""

import shutil
from dataclasses import replace
from typing import Any

from ..core.i18n import _
from ..core.progress import Progress, part
from ..inference.model_file import read_info
from ..inference.restorer import DEFAULT_MODE, checked_mode, open_restorer
from ..project.project import Project
from . import detection
from .frozen import Frozen, RunFiles
from .restoration import score_held_out
from .settings import RunSettings
from .unlabelled import Scored

PARTS = "parts"
"""The folder of a run that holds its two networks until they are one file."""


def freeze(project: Project, settings: RunSettings) -> tuple[Frozen, list[str]]:
    mode = checked_mode(settings.options.get("restoration", DEFAULT_MODE))
    options = settings.options | {"restoration": mode}
    frozen, notices = detection.freeze(project, replace(settings, options=options))
    if "restoration" not in settings.options:
        notices.append(
            _("Restoring is off, as it can lower the scores. Turn it on in the run's results.")
        )
    return frozen, notices


def finish(
    project: Project, files: RunFiles, frozen: Frozen, outcome: dict[str, Any], progress: Progress
) -> Scored:
    scores, problems = detection.finish(project, files, frozen, outcome, part(progress, 0, 0.7))
    if read_info(files.draft).restoration:
        restorer, closing = open_restorer(files.draft), part(progress, 0.7, 1)
        scores["restoration"] = score_held_out(restorer, project.folder, frozen, closing)[0]
    shutil.rmtree(files.folder / PARTS, ignore_errors=True)
    return scores, problems

"""`traylab enhance`."""

from pathlib import Path
from typing import Any

import click

from ..core.errors import Problem
from ..core.i18n import _
from ..imaging.enhance_files import enhance_files
from ..imaging.preset import Preset
from ..sources.folder import photo_paths
from .common import PATH, Outcome, photos_argument, progress_bar, reported
from .preset_options import preset_from, preset_options


@click.command(help=_("Enhance photos as the goji paper does, and write DIR/<stem>.png."))
@photos_argument
@click.option("--out", type=PATH, required=True, metavar="DIR", help=_("The folder to write to."))
@click.option("--project", type=PATH, help=_("The project whose preset --preset names."))
@preset_options
@reported
def command(photos: tuple[Path, ...], out: Path, project: Path | None, **options: Any) -> Outcome:
    preset = _stored(project, options) if project else preset_from(options)
    problems: list[Problem] = []
    paths = photo_paths(photos, problems)
    with progress_bar(_("Enhancing")) as progress:
        result = enhance_files(paths, out, preset, progress)
    written = [{"path": photo, "enhanced": target} for photo, target in result.written.items()]
    text = _("Photos enhanced into {folder}: {count}.").format(folder=out, count=len(written))
    return Outcome(
        {"photos": written, "preset": preset.to_dict()}, text, problems + result.problems
    )


def _stored(folder: Path, options: dict[str, Any]) -> Preset:
    from ..project.project import Project

    with Project.open(folder) as project:
        return preset_from(options, project)

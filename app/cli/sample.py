from pathlib import Path

import click

from ..core.i18n import _
from ..runs.sample import write_sample
from .common import PATH, Outcome, progress_bar, reported


@click.command("sample", help=_("Write the sample project: rendered star anise trays and a model."))
@click.argument("folder", metavar="DIR", type=PATH)
@reported
def command(folder: Path) -> Outcome:
    with progress_bar(_("Rendering the sample project")) as progress:
        write_sample(folder, progress)
    return Outcome({"project": folder}, _("Made {folder}.").format(folder=folder))

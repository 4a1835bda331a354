"""`traylab launcher`."""

import click

from ..core.i18n import _
from .common import Outcome, reported


@click.command(help=_("Put TrayLab in this computer's applications menu."))
@click.option("--remove", is_flag=True, help=_("Take it out again."))
@reported
def command(remove: bool) -> Outcome:
    from ..views.launcher import add_launcher, remove_launcher

    path = remove_launcher() if remove else add_launcher()
    text = _("TrayLab is out of the applications menu.") if remove else _("Wrote {file}.")
    return Outcome({"launcher": path, "present": not remove}, text.format(file=path))

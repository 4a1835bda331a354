import os
import sys
from pathlib import Path

import click

from ..core.i18n import _


@click.command("open", help=_("Open the window, on a project or a folder of photos if given."))
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
def command(path: Path | None) -> None:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        click.echo(_("There is no display for the window. See `traylab --help`."), err=True)
        sys.exit(1)
    from ..views.application import run

    sys.exit(run(path))

"""The `traylab` command. A command's module is imported only when it is called."""

import io
import sys
from importlib import import_module
from pathlib import Path

import click

from ..core.i18n import _

COMMANDS = {
    "open": "open",
    "sample": "sample",
    "new": "new",
    "import": "import_",
    "export": "export",
    "hand-over": "hand_over",
    "info": "info",
    "classes": "classes",
    "group": "group",
    "relink": "relink",
    "thin": "thin",
    "augment": "augment",
    "fuse": "fuse",
    "restore": "restore",
    "find": "find",
    "suggest": "suggest",
    "review": "review",
    "capture": "capture",
    "enhance": "enhance",
    "preset": "preset",
    "models": "models",
    "train": "train",
    "runs": "runs",
    "study": "study",
    "studies": "studies",
    "evaluate": "evaluate",
    "predict": "predict",
    "grade": "grade",
    "lots": "lots",
    "launcher": "launcher",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return import_module(f".{COMMANDS[cmd_name]}", __package__).command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0] not in COMMANDS and Path(args[0]).exists()):
            args = ["open", *args]
        return super().parse_args(ctx, args)


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    help=_(
        "From a photo of a tray to labels, a trained model and a lot grade.\n\n"
        "With no command, or with only a project or a folder of photos, it opens the window."
    ),
)
@click.version_option(package_name="traylab", prog_name="TrayLab")
def traylab() -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A Chinese class name must not end a command on a console that can't show it.
            stream.reconfigure(errors="backslashreplace")
    traylab(prog_name="traylab")

"""What every command shares: `--json`, progress, error messages and the exit status."""

import functools
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from ..core.errors import Problem, TrayLabError, as_error
from ..core.i18n import _
from ..core.progress import Progress, silent

PATH = click.Path(path_type=Path, resolve_path=True)
project_argument = click.argument("folder", metavar="PROJECT", type=PATH)
restoration_option = click.option(
    "--restoration",
    type=click.Choice(["auto", "always", "never"]),
    help=_("For sa-sryolov8: when a photo is restored first. auto restores blurred ones."),
)
photos_argument = click.argument("photos", nargs=-1, required=True, type=PATH)


@dataclass
class Outcome:
    document: dict[str, Any]
    """Printed under `--json`. Paths may be left as they are."""
    text: str
    problems: Sequence[Problem] = field(default_factory=list)


def reported(function: Callable[..., Outcome]) -> Callable[..., None]:
    """Give a command `--json`, print its outcome, and exit with 1 if anything failed."""

    @click.option("--json", "as_json", is_flag=True, help=_("Print one JSON document."))
    @functools.wraps(function)
    def run(as_json: bool, **arguments: Any) -> None:
        try:
            outcome = function(**arguments)
        except (TrayLabError, OSError) as failure:
            error = as_error(failure)
            click.echo(str(error), err=True)
            if as_json:
                problem = {"file": error.file, "reason": error.reason}
                click.echo(json.dumps({"error": str(error), "problems": [problem]}, default=str))
            sys.exit(1)
        for skipped in outcome.problems:
            click.echo(str(skipped), err=True)
        document = {**outcome.document, "problems": [vars(p) for p in outcome.problems]}
        click.echo(json.dumps(document, default=str) if as_json else outcome.text)
        sys.exit(1 if outcome.problems else 0)

    return run


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    import rich.console
    import rich.markup
    import rich.progress

    with rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(rich.markup.escape(title), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns of plain text."""
    from rich.cells import cell_len, set_cell_size

    lines = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(set_cell_size, line, widths)).rstrip() for line in lines)

"""Times every feature through the window, the command line and Python, at two sizes.

python benchmarks/everything.py WORK [--area labelling|grading|training]... [--json]

Inputs are rendered once and kept in WORK. With no display, the window runs off screen. The table
marks a time that grows more than twelvefold with ten times the work, and a stall of over 50 ms.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import click

AREAS = ("labelling", "grading", "training")
TIMES = (1, 10)
MOST_GROWTH, LONGEST_STALL_MS = 12, 50
HEADER = "Feature", "Through", "Usual size", "s", "Ten times", "s", "Growth", "Stall, ms"
Measure = dict[str, Any]


@click.command(help=__doc__)
@click.argument("work", type=click.Path(path_type=Path, resolve_path=True))
@click.option("--area", "areas", multiple=True, default=AREAS, type=click.Choice(AREAS))
@click.option("--json", "as_json", is_flag=True)
def main(work: Path, areas: tuple[str, ...], as_json: bool) -> None:
    work.mkdir(parents=True, exist_ok=True)
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    for area in areas:
        usual, large = (measured(area, work, times) for times in TIMES)
        pairs = [(usual[key], large[key]) for key in usual]
        click.echo(
            json.dumps({area: pairs}) if as_json else f"## {area.title()}\n\n{table(pairs)}\n"
        )


def measured(area: str, work: Path, times: int) -> dict[tuple[str, str], Measure]:
    script = Path(__file__).with_name(f"scale_{area}.py")
    command = [sys.executable, str(script), str(work), "--times", str(times)]
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return {(measure["feature"], measure["through"]): measure for measure in map(json.loads, lines)}


def table(pairs: list[tuple[Measure, Measure]]) -> str:
    """In Markdown, with each feature's interfaces together."""
    features = [usual["feature"] for usual, _large in pairs]
    ordered = sorted(pairs, key=lambda pair: features.index(pair[0]["feature"]))
    rule = "---", "---", *["--:"] * 6
    return "\n".join(f"| {' | '.join(own)} |" for own in (HEADER, rule, *map(cells, ordered)))


def cells(pair: tuple[Measure, Measure]) -> list[str]:
    usual, large = pair
    growth = large["seconds"] / max(usual["seconds"], 1e-3)
    stalls = [marked(own["freeze_ms"], LONGEST_STALL_MS) for own in pair if "freeze_ms" in own]
    sizes = [cell for own in pair for cell in (own["size"], f"{own['seconds']:.3g}")]
    about = usual["feature"], usual["through"]
    return [*about, *sizes, marked(round(growth, 1), MOST_GROWTH), ", ".join(stalls)]


def marked(value: float, limit: float) -> str:
    return f"**{value:g}**" if value > limit else f"{value:g}"


if __name__ == "__main__":
    main()

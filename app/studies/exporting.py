"""A study's tables and figures as files."""

from pathlib import Path

from ..core.errors import TrayLabError
from ..core.files import unused_path, write_bytes
from ..core.i18n import _
from ..core.progress import Progress, silent, track
from ..grading.reports import tables as sheets
from .figures import charts_of, rendered
from .study import Study
from .tables import COLUMNS, Table, remarks, tables_of

_LATEX_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " "}
    | {"[": "{[}", "*": "{*}"}  # at the start of a row, they would be read as part of the last
)


def export_study(study: Study, folder: Path, progress: Progress = silent) -> list[Path]:
    """Into a new folder inside `folder`, so that nothing there is overwritten."""
    tables = tables_of(study)
    if not tables:
        raise TrayLabError(_("This study has no rows yet. Resume it first."))
    target = unused_path(folder / f"study-{study.id}-{study.request.kind}")
    book = [sheets.Table(table.title, table.header, table.values()) for table in tables]
    for table, sheet in zip(tables, book, strict=True):
        sheets.write_tables(target / f"{table.name}.csv", [sheet])
        write_bytes(target / f"{table.name}.tex", latex(study, table).encode())
    method = sheets.Table(_("Method"), [study.title], [[line] for line in remarks(study)])
    sheets.write_tables(target / "tables.xlsx", [*book, method])
    for chart in track(charts_of(study), progress):
        for format in ("svg", "png"):
            write_bytes(target / f"{chart.name}.{format}", rendered(chart, study, format))
    return sorted(target.iterdir())


def latex(study: Study, table: Table) -> str:
    def line(cells: list[str]) -> str:
        return " & ".join(cell.translate(_LATEX_ESCAPES) for cell in cells) + r" \\"

    caption = " ".join([f"{study.title}. {table.title}.", *remarks(study)])
    alignment = "".join("l" if COLUMNS[key].factor is None else "r" for key in table.keys)
    lines = [
        r"% Needs \usepackage{booktabs} and \usepackage{adjustbox}.",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{caption.translate(_LATEX_ESCAPES)}}}",
        r"\begin{adjustbox}{max width=\linewidth}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        line(table.header),
        r"\midrule",
        *map(line, table.texts()),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{adjustbox}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"

"""Fonts, text styles and tables for ReportLab."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from reportlab.lib import colors
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFError, TTFont
from reportlab.platypus import Paragraph, Table, paragraph

from ...core.fonts import chinese_fonts

INK, QUIET, RULE = (colors.HexColor(code) for code in ("#1c2024", "#60666d", "#cfd3d8"))
REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"
_READERS_OWN_FONT = "STSong-Light"

paragraph.ALL_CANNOT_START += "，；：？！”%"  # its list of marks that begin no line is for Japanese


def text(
    words: object, size: float = 8.5, *, bold: bool = False, colour: Any = INK, **style: Any
) -> Paragraph:
    """Plain words, never markup, with each character in a font that has it."""
    known = latin_fonts()
    runs = [
        (latin, escape("".join(run)).replace("\n", "<br/>"))
        for latin, run in groupby(_printable(str(words)), lambda c: c == "\n" or ord(c) in known)
    ]
    markup = "".join(
        run if latin else f'<font name="{_chinese_font()}">{run}</font>' for latin, run in runs
    )
    look = {"fontSize": size, "leading": size * 1.35, "textColor": colour, **style}
    if not all(latin for latin, _run in runs):
        look["wordWrap"] = "CJK"  # Chinese has no spaces to break its lines at
    return Paragraph(markup, ParagraphStyle("text", fontName=BOLD if bold else REGULAR, **look))


def heading(words: str) -> Paragraph:
    return text(words, 10.5, bold=True, spaceBefore=11, spaceAfter=3, keepWithNext=True)


def grid(rows: Sequence[Sequence[Any]], widths: Sequence[float], *style: tuple[Any, ...]) -> Table:
    """A table with no lines of its own. Strings become plain text."""
    cells = [[text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    padding = {"LEFT": 0, "RIGHT": 5, "TOP": 1.8, "BOTTOM": 1.8}
    plain = [(f"{side}PADDING", (0, 0), (-1, -1), room) for side, room in padding.items()]
    plain.append(("VALIGN", (0, 0), (-1, -1), "TOP"))  # type: ignore[arg-type]
    return Table(cells, widths, style=[*plain, *style], hAlign="LEFT", splitInRow=1)


def ruled(
    header: Sequence[str],
    rows: Sequence[Sequence[Any]],
    widths: Sequence[float],
    *style: tuple[Any, ...],
) -> Table:
    titles = [text(title, 7.5, colour=QUIET) for title in header]
    lines = ("LINEBELOW", (0, 0), (-1, 0), 0.7, INK), ("LINEBELOW", (0, -1), (-1, -1), 0.4, RULE)
    table = grid([titles, *rows], widths, ("VALIGN", (0, 0), (-1, 0), "BOTTOM"), *lines, *style)
    table.repeatRows = 1
    return table


@cache
def latin_fonts() -> dict[int, int]:
    """Registers DejaVu, which Matplotlib brings to every system, and returns its characters."""
    spec = find_spec("matplotlib")  # importing it would cost half a second
    assert spec is not None and spec.origin is not None
    folder = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf"
    fonts = [TTFont(name, folder / f"{name}.ttf") for name in (REGULAR, BOLD)]
    for font in fonts:
        pdfmetrics.registerFont(font)
    return fonts[0].face.charToGlyph


@cache
def _chinese_font() -> str:
    """An installed font, embedded; failing that, the one that PDF readers supply. Either way the
    text is stored as Unicode, so it can be searched for."""
    for path in chinese_fonts():
        with suppress(TTFError, OSError):  # it embeds only TrueType outlines
            pdfmetrics.registerFont(TTFont("Chinese", path))
            return "Chinese"
    pdfmetrics.registerFont(UnicodeCIDFont(_READERS_OWN_FONT))
    return _READERS_OWN_FONT


def _printable(words: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else " " for c in words)

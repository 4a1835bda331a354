"""The report that an inspector signs. It needs no display."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from reportlab import rl_config
from reportlab.lib.colors import HexColor
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    BaseDocTemplate,
    CondPageBreak,
    Flowable,
    Frame,
    KeepTogether,
    PageTemplate,
    Spacer,
)

from ...core.files import replacing
from ...core.i18n import _, title_of
from ...imaging.photos import PhotoFile
from ..distributions import distributions
from ..findings import Finding, State
from ..lot import Tray, TrayPiece
from ..result import Result, share_text
from ..verdict import Status, Verdict
from . import figures
from .contents import Contents, Facts, remarks, scale_title, scope
from .tables import MAKER
from .typesetting import INK, QUIET, RULE, grid, heading, ruled, text

_MARGIN = 18 * mm
_WIDTH = A4[0] - 2 * _MARGIN
_CROPS_PER_CLASS = 8
_GOOD, _OPEN, _BAD = (HexColor(code) for code in ("#17703f", "#9a5b00", "#b3261e"))

rl_config.useA85 = 0  # it is done in Python, which is slow, and only makes photos larger


def write_pdf(
    target: Path, contents: Contents, colours: Sequence[str], photo_of: Callable[[Tray], PhotoFile]
) -> None:
    result = contents.result
    story = [
        *_top(contents),
        _verdict(result),
        Spacer(0, 6),
        _side_by_side(contents.lot_facts(), contents.sample_facts()),
        *_results(result, colours),
        *_limits(result),
        heading(_("Method")),
        _facts([fact for fact in contents.method_facts() if fact[1]]),
        _signature(),
        CondPageBreak(120 * mm),
        *_distributions(result, colours),
        *_photos(result, colours, photo_of),
    ]
    number = contents.report.number if contents.report else ""
    footer = _("Report {number}, lot {lot}").format(number=number, lot=result.lot.details.name[:50])
    frame = Frame(_MARGIN, _MARGIN, _WIDTH, A4[1] - _MARGIN - 14 * mm, 0, 0, 0, 0)
    with replacing(target) as draft:
        document = BaseDocTemplate(
            str(draft), pagesize=A4, title=footer, author=contents.laboratory, creator=MAKER
        )
        document.addPageTemplates(PageTemplate(frames=[frame]))
        document.build(story, canvasmaker=partial(_NumberedCanvas, footer))


class _NumberedCanvas(Canvas):
    """Each page refers to a footer that is drawn last, when the number of pages is known."""

    def __init__(self, footer: str, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._footer = footer

    def showPage(self) -> None:
        self.doForm(f"footer{self.getPageNumber()}")
        super().showPage()

    def save(self) -> None:
        pages = self.getPageNumber() - 1
        for page in range(1, pages + 1):
            count = _("Page {page} of {pages}").format(page=page, pages=pages)
            self.beginForm(f"footer{page}")
            for words, style in ((self._footer, {}), (count, {"alignment": TA_RIGHT})):
                line = text(words, 7, colour=QUIET, **style)
                line.wrapOn(self, _WIDTH, _MARGIN)
                line.drawOn(self, _MARGIN, 10 * mm)
            self.endForm()
        super().save()


def _top(contents: Contents) -> Iterator[Flowable]:
    (laboratory_title, laboratory), *facts = contents.heading()
    left = [
        text(_("Lot grading report"), 17, bold=True),
        text(f"{laboratory_title}: {laboratory or '–'}", 9, colour=QUIET),
    ]
    right = [text(f"{title} {value}", 9, alignment=TA_RIGHT) for title, value in facts[:2]]
    edges = ("LINEBELOW", (0, 0), (-1, 0), 1, INK), ("BOTTOMPADDING", (0, 0), (-1, 0), 6)
    yield grid([[left, right]], [_WIDTH * 0.65, _WIDTH * 0.35], *edges)
    if facts[2:]:
        yield _facts(facts[2:])
    yield Spacer(0, 8)


def _verdict(result: Result) -> Flowable:
    colour = _verdict_colour(result.verdict)
    lines = [
        text(result.verdict.title, 16, bold=True, colour=colour),
        text(_("Rules: {rules}").format(rules=result.rules_title), colour=QUIET),
        *map(text, result.explanation),
        *(text(remark, colour=_OPEN) for remark in remarks(result)),
    ]
    whole = (0, 0), (-1, -1)
    return grid(
        [[lines]],
        [_WIDTH],
        ("BACKGROUND", *whole, HexColor("#f5f6f7")),
        ("LINEBEFORE", *whole, 3, colour, "butt"),
        ("LEFTPADDING", *whole, 10),
        *((f"{side}PADDING", *whole, 6) for side in ("TOP", "BOTTOM")),
    )


def _verdict_colour(verdict: Verdict) -> Any:
    if verdict.borderline:
        return _OPEN
    return {Status.GRADED: _GOOD, Status.MEETS_NONE: _BAD}.get(verdict.status, INK)


def _facts(facts: Facts) -> Flowable:
    rows = [[text(title, 8, colour=QUIET), text(value, 8)] for title, value in facts]
    return grid(rows, [28 * mm, _WIDTH - 28 * mm])


def _side_by_side(left: Facts, right: Facts) -> Flowable:
    rows = [
        [cell for title, value in pair for cell in (text(title, colour=QUIET), value or "–")]
        for pair in zip(left, right, strict=True)
    ]
    return grid(rows, [28 * mm, _WIDTH / 2 - 33 * mm, 28 * mm, _WIDTH / 2 - 23 * mm])


def _results(result: Result, colours: Sequence[str]) -> Iterator[Flowable]:
    if not result.total:
        return
    by_mass = [_("By mass, estimated (95%)")] if result.lot.mass_g else []
    widths = [4 * mm, 34 * mm, 11 * mm, 18 * mm, 35 * mm, *(39 * mm for _title in by_mass)]
    bar = _WIDTH - sum(widths)
    header = ["", _("Class"), _("Count"), _("As counted"), _("Corrected share (95%)"), *by_mass]
    rows = [
        [
            figures.swatch(colour),
            row.title,
            str(row.count),
            f"{row.raw_share:.1%}",
            share_text(row.share),
            *([share_text(row.mass_share)] if row.mass_share else []),
            figures.share_bar(row.share, row.raw_share, colour, bar),
        ]
        for row, colour in zip(result.classes, colours, strict=True)
    ]
    yield heading(_("Results"))
    yield ruled([*header, _("0 to 100%; ○ counted")], rows, [*widths, bar])


def _limits(result: Result) -> Iterator[Flowable]:
    rules, rows, lines = result.lot.rules, list[list[Any]](), []
    if rules is None:
        return
    for grade in rules.grades:
        lines.append(("LINEABOVE", (0, len(rows) + 1), (-1, len(rows) + 1), 0.4, RULE))
        unjudged = [Finding(limit, State.UNMEASURED) for limit in grade.limits]
        cells = [_finding(f) for f in result.verdict.findings.get(grade.name, unjudged)]
        name = text(title_of(grade.name), bold=grade.name == result.verdict.grade)
        rows += [[name if n == 0 else "", *row] for n, row in enumerate(cells or [[""] * 4])]
    header = [_("Grade"), _("Limit"), _("Required"), _("Measured (95%)"), _("Outcome")]
    yield heading(_("Rules: {rules}").format(rules=result.rules_title))
    yield ruled(header, rows, [w * mm for w in (22, 49, 27, 42, 34)], *lines[1:])


def _finding(finding: Finding) -> list[Any]:
    colour = {State.HOLDS: _GOOD, State.FAILS: _BAD}.get(finding.state, QUIET)
    outcome = text(finding.state_text, colour=_OPEN if finding.borderline else colour)
    return [finding.subject, finding.limit.requirement(), finding.measured_text, outcome]


def _signature() -> Flowable:
    titles = [
        text(title, 7.5, colour=QUIET) for title in (_("Inspector"), _("Signature"), _("Date"))
    ]
    lines = [("LINEABOVE", (column, 0), (column, 0), 0.6, INK) for column in (0, 2, 4)]
    widths = [w * mm for w in (58, 8, 62, 8, 38)]
    blanks = grid([[titles[0], "", titles[1], "", titles[2]]], widths, *lines)
    return KeepTogether([Spacer(0, 6), text(scope(), bold=True), Spacer(0, 11 * mm), blanks])


def _distributions(result: Result, colours: Sequence[str]) -> Iterator[Flowable]:
    cells = [
        [
            text(f"{found.title}: {found.mean:.1f} ± {found.deviation:.1f}", 7.5),
            figures.histogram(found, colours, _WIDTH / 3 - 6 * mm),
        ]
        for found in distributions(result.sample)
    ]
    if cells:
        yield heading(_("Size and colour, with mean and standard deviation"))
        yield grid([cells[n : n + 3] for n in range(0, len(cells), 3)], [_WIDTH / 3] * 3)


def _photos(
    result: Result, colours: Sequence[str], photo_of: Callable[[Tray], PhotoFile]
) -> Iterator[Flowable]:
    lot, chosen = result.lot, _examples(result)
    strips: dict[int, list[np.ndarray]] = {}
    trays = []
    for position, tray in enumerate(lot.trays):
        rgb = photo_of(tray).decode(figures.PHOTO_SIDE / max(tray.width, tray.height))
        pieces = [piece for piece in tray.pieces if piece in chosen]
        for piece, crop in zip(pieces, figures.crops(rgb, tray, pieces), strict=True):
            strips.setdefault(piece.current, []).append(crop)
        shown = figures.picture(figures.annotated(rgb, tray, colours), _WIDTH, 100 * mm)
        title = _("Tray {number}: {photo}").format(number=position + 1, photo=tray.path.name)
        caption = text(_caption(result, position), 7.5, colour=QUIET, spaceAfter=3)
        trays.append(KeepTogether([heading(title), caption, shown]))
    rows = [
        [
            figures.swatch(colours[position]),
            result.classes[position].title,
            _strip(strips[position]),
        ]
        for position in sorted(strips)
    ]
    if rows:
        yield heading(_("Sample pieces of each class"))
        yield grid(rows, [4 * mm, 34 * mm, _WIDTH - 38 * mm])
    yield from trays


def _caption(result: Result, position: int) -> str:
    tray = result.lot.trays[position]
    caption = _(
        "Pieces: {pieces}. Mass: {mass}. Scale: {scale}. "
        "Outlines have their class's colour; a white dot marks a checked piece."
    )
    mass = f"{tray.mass_g:g} g" if tray.mass_g else "–"
    return caption.format(
        pieces=len(tray.pieces), mass=mass, scale=scale_title(result.lot, position)
    )


def _examples(result: Result) -> set[TrayPiece]:
    """Of each class, pieces spread evenly through the sample, so as not to show only the best."""
    pieces, chosen = result.lot.pieces, set[TrayPiece]()
    for position in range(len(result.classes)):
        rows = np.flatnonzero(result.sample.tally.current == position)
        count = min(len(rows), _CROPS_PER_CLASS)
        chosen.update(pieces[rows[n * len(rows) // count]] for n in range(count))
    return chosen


def _strip(crops: list[np.ndarray]) -> Flowable:
    spaced = np.pad(np.array(crops), ((0, 0), (0, 0), (0, 6), (0, 0)), constant_values=255)
    return figures.picture(np.hstack(list(spaced)), _WIDTH, 15 * mm)

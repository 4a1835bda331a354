"""The marker sheet, ready to print."""

from pathlib import Path

import numpy as np
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from ...core.files import replacing
from ...core.i18n import _
from ..marker_sheet import MARKER_MM, SHEETS, marker_cells
from .tables import MAKER
from .typesetting import QUIET, text


def write_marker_sheet(target: Path, paper: str = "A4") -> None:
    sheet = SHEETS[paper]
    with replacing(target) as draft:
        page = Canvas(str(draft), (sheet.width * mm, sheet.height * mm))
        page.setCreator(MAKER)
        page.setViewerPreference("PrintScaling", "None")
        black = page.beginPath()  # one path, so that no seams show between cells
        for marker_id, (left, top, *_rest) in sheet.markers.items():
            cells = marker_cells(marker_id)
            side = MARKER_MM / len(cells)
            for row, column in np.argwhere(cells == 0).tolist():
                x, y = left + column * side, sheet.height - top - (row + 1) * side
                black.rect(x * mm, y * mm, side * mm, side * mm)
        page.drawPath(black, stroke=0, fill=1)
        left, bottom = sheet.caption[0] * mm, (sheet.height - sheet.caption[3]) * mm
        right = left + 100 * mm
        page.setStrokeColor(QUIET)
        page.setLineWidth(0.4)
        page.lines(
            [(left, bottom, right, bottom), *((x, bottom, x, bottom + 5) for x in (left, right))]
        )
        words = _(
            "TrayLab marker sheet, {paper}. Print at 100%: the line below must be 100 mm long. "
            "Keep the sheet flat, and its markers uncovered and in the photo."
        )
        caption = text(words.format(paper=paper), 6.5, colour=QUIET)
        caption.wrapOn(page, 100 * mm, 10 * mm)
        caption.drawOn(page, left, bottom + 7)
        page.save()

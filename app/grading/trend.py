"""Defect share over time, by supplier."""

from collections.abc import Sequence
from datetime import datetime
from itertools import cycle
from pathlib import Path

import numpy as np

from ..core.classes import PALETTE
from ..core.errors import TrayLabError
from ..core.files import replacing
from ..core.fonts import figure_fonts
from ..core.i18n import _
from ..project.lots import LotEntry
from .reports.tables import MAKER
from .verdict import Status

PLOT_SUFFIXES = (".png", ".svg")
Lines = dict[str, np.ndarray]


def trend(entries: Sequence[LotEntry], class_name: str | None = None) -> Lines:
    """For each supplier, rows of time, share, low and high, in percent and oldest first.

    The share is that of one class, or else of all that the lot's rules count as defects.
    """
    points: dict[str, list[tuple[float, ...]]] = {}
    for entry in entries:
        if not entry.summary or entry.summary["status"] == Status.WITHHELD:
            continue
        share = (
            entry.summary["shares"].get(class_name) if class_name else entry.summary["defect_share"]
        )
        if share:
            point = (entry.graded_at or 0, *(100 * share[key] for key in ("value", "low", "high")))
            points.setdefault(entry.supplier or _("No supplier"), []).append(point)
    return {supplier: np.array(sorted(points[supplier])) for supplier in sorted(points)}


def plot_trend(entries: Sequence[LotEntry], target: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    if not (lines := trend(entries)):
        raise TrayLabError(_("None of these lots has rules that name a defect."))
    fonts = figure_fonts()
    with rc_context({"text.parse_math": False, "font.family": fonts}), replacing(target) as draft:
        figure = Figure((8, 4), dpi=150, layout="constrained")
        axes, drawn = figure.subplots(), []
        for colour, (moments, share, low, high) in zip(
            cycle(PALETTE), (p.T for p in lines.values())
        ):
            days = np.array([datetime.fromtimestamp(moment) for moment in moments])
            drawn.append(
                axes.errorbar(days, share, (share - low, high - share), fmt="o-", color=colour)
            )
        axes.set_ylabel(_("Defects (%)"))
        axes.set_ylim(bottom=0)
        figure.legend([bars.lines[0] for bars in drawn], list(lines), loc="outside right upper")
        figure.autofmt_xdate()
        figure.savefig(draft, metadata={"Creator": MAKER})

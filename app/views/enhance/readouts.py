"""Histograms, colorfulness and clipping, before and after."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ...core.i18n import _
from ...imaging.enhance_preview import Levels
from ...imaging.preset import SLIDER_RANGES
from ...imaging.quality import CLIPPED_ABOVE
from ...workers.preview import Answer
from ..widgets.basics import column, row
from ..widgets.meter import Meter

_CHANNEL_COLOURS = ("#e5484d", "#30a46c", "#3e8ef7")
_BINS = 64


class Histogram(QWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumWidth(100)
        self.setToolTip(_("Red, green and blue levels from 0 to 255, on a square-root scale."))
        self.title = title
        self.levels: Levels | None = None

    def show_levels(self, levels: Levels | None) -> None:
        if levels is not self.levels:
            self.levels = levels
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            painter.setPen(self.palette().placeholderText().color())
            painter.drawText(self.rect().adjusted(4, 1, 0, 0), self.title)
            if self.levels is None:
                return
            # The ground fills a few levels, and would flatten the pieces on a linear scale.
            heights = np.sqrt(self.levels.histograms.reshape(3, _BINS, -1).sum(axis=2))
            ys = (self.height() - 1) * (1 - heights / heights.max())
            xs = np.linspace(0, self.width() - 1, _BINS).tolist()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, line in zip(_CHANNEL_COLOURS, ys.tolist(), strict=True):
                painter.setPen(QPen(QColor(colour), 0))
                painter.drawPolyline(list(map(QPointF, xs, line)))


class Readouts(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.before, self.after = Histogram(_("Before")), Histogram(_("After"))
        self.colorfulness = Meter(
            _("Colorfulness"), _("As it reaches the cap, which is marked. Above it, colours fade.")
        )
        self.clipped = Meter(
            _("Clipped"), _("Pixels that are black or have a channel at its top, before and after.")
        )
        layout = row(self.before, self.after, column(self.colorfulness, self.clipped))
        for index in (0, 1):
            layout.setStretch(index, 1)
        self.setLayout(layout)

    def clear(self) -> None:
        for histogram in (self.before, self.after):
            histogram.show_levels(None)
        for meter in (self.colorfulness, self.clipped):
            meter.clear()

    def show_answer(self, answer: Answer) -> None:
        found, preset = answer.rendering, answer.request.preset
        self.before.show_levels(found.before)
        self.after.show_levels(found.after)
        cap, top = preset.colorfulness_cap, SLIDER_RANGES["colorfulness_cap"][1]
        capped = preset.use_cap and found.colorfulness > cap
        words = _("{value:.0f}, cut to {cap:.0f}") if capped else _("{value:.0f}, cap {cap:.0f}")
        text = (words if preset.use_cap else "{value:.0f}").format(
            value=found.colorfulness, cap=cap
        )
        limit = cap / top if preset.use_cap else None
        self.colorfulness.show_reading(text, found.colorfulness / top, limit, capped)
        before, after = found.before.clipped, found.after.clipped
        text = f"{before:.1%} → {after:.1%}"
        self.clipped.show_reading(text, after / (4 * CLIPPED_ABOVE), 0.25, after > CLIPPED_ABOVE)

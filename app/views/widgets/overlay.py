"""Painting pieces over a photo."""

from collections.abc import Collection, Mapping, Sequence
from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from shiboken6 import wrapInstance

from ...core.boxes import Box
from ...core.classes import UNCLASSED_COLOUR
from ...core.i18n import title_of
from ...core.pieces import Piece, boxes_of

CAPTION_FROM_PX = 60
MOST_CAPTIONS = 150


def as_rect(box: Box) -> QRectF:
    return QRectF(box[0], box[1], box[2] - box[0], box[3] - box[1])


def draw_boxes(painter: QPainter, boxes: np.ndarray) -> None:
    """Qt reads the array as its own rectangles, since making each takes longer than drawing it."""
    rects = np.empty((len(boxes), 4), np.float64)
    rects[:, :2], rects[:, 2:] = boxes[:, :2], boxes[:, 2:] - boxes[:, :2]
    dot = 1 / painter.deviceTransform().m11()
    # On a fine screen one thin line is too faint, and two are cheaper than a wide one.
    lines = max(round(painter.device().devicePixelRatioF()), 1)
    for _line in range(lines if len(rects) else 0):
        painter.drawRects(cast(QRectF, wrapInstance(rects.ctypes.data, QRectF)), len(rects))
        rects += -dot, -dot, 2 * dot, 2 * dot


def thin_pen(colour: QColor | str, *, dashed: bool = False) -> QPen:
    """One pixel wide and not antialiased: anything else costs several times as much."""
    pen = QPen(QColor(colour), 0)
    if dashed:
        pen.setDashPattern([4, 2])
    return pen


class Overlay:
    """Pieces sorted into one batch a pen, since a call for each box is ten times slower."""

    def __init__(
        self,
        pieces: Sequence[Piece] = (),
        colours: Mapping[str, str] | None = None,
        *,
        dash_suggested: bool = False,
    ) -> None:
        self.pieces = pieces
        self.boxes = boxes_of(pieces)
        known = colours or {}
        looks = [
            (known.get(p.class_name or "", UNCLASSED_COLOUR), dash_suggested and not p.confirmed)
            for p in pieces
        ]
        number = {look: index for index, look in enumerate(dict.fromkeys(looks))}
        self._pens = [thin_pen(colour, dashed=dashed) for colour, dashed in number]
        self._pen_of = np.array([number[look] for look in looks], int)

    def within(self, area: QRectF) -> np.ndarray:
        """A mask of the pieces that reach into an area of the photo."""
        x0, y0, x1, y1 = self.boxes.T
        across = (x1 >= area.left()) & (x0 <= area.right())
        return across & (y1 >= area.top()) & (y0 <= area.bottom())

    def paint(self, painter: QPainter, area: QRectF, skip: Collection[int] = ()) -> None:
        """`painter` works in photo pixels; `skip` holds indices."""
        wanted = self.within(area)
        wanted[list(skip)] = False
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for index, pen in enumerate(self._pens):
            painter.setPen(pen)
            draw_boxes(painter, self.boxes[wanted & (self._pen_of == index)])

    def paint_captions(
        self, painter: QPainter, in_view: QRectF, area: QRectF, skip: Collection[int] = ()
    ) -> None:
        """Name the pieces, once few and large enough, so that colour is never the only cue."""
        to_screen = painter.transform()
        scale = to_screen.m11()
        wanted = self.within(in_view)
        widths = (self.boxes[wanted, 2] - self.boxes[wanted, 0]) * scale
        if not 0 < len(widths) <= MOST_CAPTIONS or widths.mean() < CAPTION_FROM_PX:
            return
        wanted &= self.within(area.adjusted(0, 0, 0, 24 / scale))
        wanted[list(skip)] = False
        painter.save()
        painter.resetTransform()
        metrics = painter.fontMetrics()
        for index in np.flatnonzero(wanted).tolist():
            rect = to_screen.mapRect(as_rect(self.pieces[index].box))
            text = metrics.elidedText(
                caption(self.pieces[index]), Qt.TextElideMode.ElideRight, int(rect.width()) - 4
            )
            colour = self._pens[self._pen_of[index]].color()
            size = metrics.horizontalAdvance(text) + 4, metrics.height()
            painter.fillRect(QRectF(rect.left(), rect.top() - size[1], *size), colour)
            painter.setPen(QColor("black" if colour.lightness() > 100 else "white"))
            painter.drawText(rect.topLeft() + QPointF(2, -metrics.descent()), text)
        painter.restore()


def caption(piece: Piece) -> str:
    if piece.class_name is None:
        return "?"
    sure = piece.confirmed or piece.score is None
    title = title_of(piece.class_name)
    return title if sure else f"{title} {piece.score:.0%}"

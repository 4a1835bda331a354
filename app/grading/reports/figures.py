"""The pictures of a PDF report: share bars, histograms, annotated photos and crops."""

import io
from collections.abc import Sequence

import cv2
import numpy as np
from reportlab.graphics.shapes import Circle, Drawing, Line, Rect, String
from reportlab.lib.colors import HexColor
from reportlab.platypus import Image

from ...core.pieces import Piece
from ...imaging.crops import CropSpec, prepare_crops
from ...imaging.photos import shrink
from ..distributions import Distribution
from ..lot import Tray, TrayPiece
from ..shares import Estimate
from .typesetting import INK, QUIET, REGULAR, RULE

PHOTO_SIDE = 1800
_CROP = CropSpec(128, "keep", "square", balance=False)


def swatch(colour: str) -> Drawing:
    return Drawing(7, 10, Rect(0, 1, 7, 7, fillColor=HexColor(colour), strokeColor=None))


def share_bar(share: Estimate, raw: float, colour: str, width: float) -> Drawing:
    """The corrected share as a bar, its interval as a whisker, and the count as a ring."""
    low, high = share.low * width, share.high * width
    return Drawing(
        width,
        10,
        Rect(0, 0, width, 8, fillColor=HexColor("#f1f2f4"), strokeColor=None),
        Rect(0, 0, share.value * width, 8, fillColor=HexColor(colour), strokeColor=None),
        Line(low, 4, high, 4, strokeColor=INK, strokeWidth=0.7),
        *(Line(end, 1.5, end, 6.5, strokeColor=INK, strokeWidth=0.7) for end in (low, high)),
        Circle(raw * width, 4, 1.5, fillColor=HexColor("#ffffff"), strokeWidth=0.5),
    )


def histogram(found: Distribution, colours: Sequence[str], width: float) -> Drawing:
    floor, height, step = 10, 42, width / found.counts.shape[1]
    drawing = Drawing(width, floor + height + 2, Line(0, floor, width, floor, strokeColor=RULE))
    heights = found.counts * height / found.counts.sum(axis=0).max()
    bottoms = floor + heights.cumsum(axis=0) - heights
    for row, column in zip(*np.nonzero(heights), strict=True):
        place = column * step, bottoms[row, column], step - 0.6, heights[row, column]
        drawing.add(Rect(*map(float, place), fillColor=HexColor(colours[row]), strokeColor=None))
    look = {"fontName": REGULAR, "fontSize": 6.5, "fillColor": QUIET}
    for part, anchor in ((0, "start"), (0.5, "middle"), (1, "end")):
        value = found.edges[0] + part * np.ptp(found.edges)
        label = f"{value:.0f}" if abs(value) >= 100 else f"{value:.1f}"
        drawing.add(String(part * width, 1, label, textAnchor=anchor, **look))
    return drawing


def annotated(rgb: np.ndarray, tray: Tray, colours: Sequence[str]) -> np.ndarray:
    """The photo with each piece outlined in its class's colour, and a dot on the checked ones."""
    canvas = shrink(rgb, PHOTO_SIDE).copy()
    if max(canvas.shape) < PHOTO_SIDE / 2:  # so that outlines stay thin on a small photo
        canvas = cv2.resize(canvas, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    zoom = canvas.shape[1] / tray.width
    for piece in tray.pieces:
        colour, points = tuple(bytes.fromhex(colours[piece.current][1:])), piece.outline * zoom
        cv2.polylines(canvas, [(points * 8).astype(np.int32)], True, colour, 2, cv2.LINE_AA, 3)
        if piece.checked is not None:
            middle = points.mean(axis=0).astype(int).tolist()
            cv2.circle(canvas, middle, 5, (255, 255, 255), -1, cv2.LINE_AA)
    return canvas


def crops(rgb: np.ndarray, tray: Tray, pieces: Sequence[TrayPiece]) -> np.ndarray:
    return prepare_crops(rgb, [Piece(p.box) for p in pieces], _CROP, rgb.shape[1] / tray.width)


def picture(rgb: np.ndarray, width: float, height: float) -> Image:
    """As large as fits in `width` and `height`."""
    jpeg = cv2.imencode(
        ".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 88]
    )
    zoom = min(width / rgb.shape[1], height / rgb.shape[0])
    size = rgb.shape[1] * zoom, rgb.shape[0] * zoom
    return Image(io.BytesIO(jpeg[1].tobytes()), *size, hAlign="LEFT")

"""From a photo to a tray: find the pieces, class them, measure them, and judge the photo."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..core.pieces import Piece, boxes_of
from ..imaging import quality
from ..imaging.balance import apply_gains, balance_gains, ground_colour
from ..imaging.photos import PhotoFile, digest
from ..inference.finder import find_at
from ..inference.model import Model
from ..inference.outline import outline
from .lot import Scale, Tray, TrayPiece
from .marker_sheet import find_sheet
from .measuring import in_millimetres, lab_colours, size_of, surface_pixels
from .tips import with_tips

_SURVEY_SIDE = 1000
_REDUCTIONS = (8, 4, 2, 1)
_DARKEST_HIGHLIGHTS = 55
_MOST_BLOWN = 0.25
_OUTLINE_TOLERANCE = 0.004


class TrayPhoto(PhotoFile):
    """Finding, classing and measuring each ask for pixels, and no size is decoded twice."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.digest = digest(self.data)
        self._decoded: dict[int, np.ndarray] = {}

    def decode(self, at_least: float = 1.0) -> np.ndarray:
        reduction = next((by for by in _REDUCTIONS if 1 / by >= at_least), 1)
        if reduction not in self._decoded:
            rgb = self._decoded[reduction] = super().decode(at_least)
            if reduction > 1 and rgb.shape[1] == self.width:  # a format that has one size only
                self._decoded = dict.fromkeys(_REDUCTIONS, rgb)
        return self._decoded[reduction]

    def survey(self) -> tuple[np.ndarray, float]:
        """Enough pixels to judge the photo by, and their scale."""
        rgb = self.decode(_SURVEY_SIDE / max(self.width, self.height))
        return rgb, rgb.shape[1] / self.width


def read_tray(photo: TrayPhoto, model: Model) -> Tray:
    rgb, zoom = photo.survey()
    with ThreadPoolExecutor(1) as aside:  # the finder's first looks leave a core free
        marked, sharpness = (
            aside.submit(find_sheet, rgb, zoom),
            aside.submit(quality.sharpness, rgb),
        )
        found = model.find_file(photo)
    sheet, scale = marked.result() or (None, None)
    if sheet and scale and found:
        boxes = boxes_of(found)
        printed = sheet.on_print(in_millimetres((boxes[:, :2] + boxes[:, 2:]) / 2, scale))
        found = [piece for piece, is_print in zip(found, printed, strict=True) if not is_print]
    pieces = _read_pieces(photo, model, found, scale)
    flaws = _flaws(rgb, zoom, pieces, sharpness.result()) if pieces else ()
    return Tray(photo.path, photo.digest, photo.width, photo.height, pieces, None, scale, flaws)


def piece_at(photo: TrayPhoto, model: Model, tray: Tray, x: float, y: float) -> TrayPiece:
    """A piece that the finder missed; where it still sees none, a box of the usual size."""
    if not (0 <= x < tray.width and 0 <= y < tray.height):
        raise TrayLabError(_("That point lies outside the photo."), tray.path)
    if any(cv2.pointPolygonTest(piece.outline, (x, y), False) >= 0 for piece in tray.pieces):
        raise TrayLabError(_("That piece is counted already."))
    rgb = photo.decode()
    known = [Piece(piece.box, outline=piece.outline) for piece in tray.pieces]
    piece = find_at(rgb, x, y, known)
    if piece is None:
        boxes = boxes_of(known)
        half = np.median(boxes[:, 2:] - boxes[:, :2]) / 2 if known else max(rgb.shape) / 40
        right, bottom = min(x + half, tray.width), min(y + half, tray.height)
        piece = Piece((max(x - half, 0.0), max(y - half, 0.0), right, bottom))
    # The others come along because the model judges light and size by the whole tray.
    *_others, new = _read_pieces(photo, model, [*known, *outline(rgb, [piece])], tray.scale)
    number = max((piece.number for piece in tray.pieces), default=0) + 1
    return replace(new, number=number, added=True)


def _read_pieces(
    photo: TrayPhoto, model: Model, found: Sequence[Piece], scale: Scale | None
) -> tuple[TrayPiece, ...]:
    if not found:
        return ()
    readings = model.classify_file(photo, found)
    rgb, zoom = photo.survey()
    outlines = with_tips(photo, [np.asarray(piece.outline, np.float32) for piece in found])
    gains = balance_gains(ground_colour(rgb, boxes_of(found) * zoom))
    colours = lab_colours(apply_gains(surface_pixels(rgb, outlines, zoom), gains))
    probabilities = readings.probabilities.astype(np.float32)
    return tuple(
        TrayPiece(
            number=row + 1,
            box=piece.box,
            outline=_simplified(outlines[row]),
            probabilities=probabilities[row],
            size=size_of(outlines[row], scale),
            colour=colours[row],
            unknown=bool(readings.unknown[row]),
        )
        for row, piece in enumerate(found)
    )


def _simplified(outline: np.ndarray) -> np.ndarray:
    """Fewer points, since a lot may have to keep those of a thousand photos."""
    tolerance = _OUTLINE_TOLERANCE * cv2.contourArea(outline) ** 0.5
    return cv2.approxPolyDP(outline, tolerance, closed=True)[:, 0]


def _flaws(
    rgb: np.ndarray, zoom: float, pieces: Sequence[TrayPiece], sharpness: float
) -> tuple[str, ...]:
    """Exposure is judged on the pieces: a blown or black ground does no harm."""
    surface = surface_pixels(rgb, [piece.outline for piece in pieces], zoom)
    glimpse = cv2.resize(rgb, (160, 120), interpolation=cv2.INTER_NEAREST)
    brightest = max(np.quantile(pixels.max(axis=2), 0.98) for pixels in (surface, glimpse))
    if brightest < _DARKEST_HIGHLIGHTS:
        return ("dark",)
    flaws = {
        "blurred": sharpness < quality.BLURRED_BELOW,
        "bright": quality.clipping(surface)[1] > _MOST_BLOWN,
    }
    return tuple(name for name, present in flaws.items() if present)

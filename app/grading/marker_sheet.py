"""The printable marker sheet: where its markers lie, and finding it on a photo."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from ..core.boxes import Box
from ..imaging.photos import shrink
from .lot import Scale

MARKER_MM = 20.0
MARGIN_MM = 10.0
FEWEST_MARKERS = 3
_SEARCH_SIDE = 1600
_BORDER_CELLS = 1
_MOST_MISFIT_MM = 1.5


@dataclass(frozen=True)
class Sheet:
    """Landscape, in millimetres from its top left corner. The markers' ids tell the paper size."""

    width: float
    height: float
    first_id: int

    @property
    def markers(self) -> dict[int, Box]:
        lefts = (MARGIN_MM, (self.width - MARKER_MM) / 2, self.width - MARGIN_MM - MARKER_MM)
        tops = (MARGIN_MM, self.height - MARGIN_MM - MARKER_MM)
        boxes = [(x, y, x + MARKER_MM, y + MARKER_MM) for y in tops for x in lefts]
        return dict(enumerate(boxes, self.first_id))

    @property
    def caption(self) -> Box:
        left = MARGIN_MM + MARKER_MM + 4
        return left, self.height - MARGIN_MM - 12, left + 101, self.height - MARGIN_MM

    def on_print(self, points: np.ndarray) -> np.ndarray:
        """Which points lie on a marker or the caption, where a finder may see a piece."""
        zones = np.array([*self.markers.values(), self.caption])
        inside = (points[:, None] >= zones[:, :2]) & (points[:, None] <= zones[:, 2:])
        return np.count_nonzero(inside.all(axis=2), axis=1) > 0


SHEETS = {"A4": Sheet(297, 210, 0), "A3": Sheet(420, 297, 10), "Letter": Sheet(279.4, 215.9, 20)}


def marker_cells(marker_id: int) -> np.ndarray:
    """A marker's grid, border included: 0 for black, 255 for white."""
    dictionary = _dictionary()
    return dictionary.generateImageMarker(marker_id, dictionary.markerSize + 2 * _BORDER_CELLS)


def find_sheet(rgb: np.ndarray, scale: float = 1.0) -> tuple[Sheet, Scale] | None:
    """`scale` is the size of `rgb` against the photo whose pixels the result measures."""
    grey = shrink(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), _SEARCH_SIDE)
    scale *= grey.shape[1] / rgb.shape[1]
    corners, ids, _rejected = _detector().detectMarkers(grey)
    seen = {} if ids is None else dict(zip(np.ravel(ids).tolist(), corners, strict=True))
    for sheet in SHEETS.values():
        markers = {key: box for key, box in sheet.markers.items() if key in seen}
        if len(markers) < FEWEST_MARKERS or len({box[1] for box in markers.values()}) < 2:
            continue
        pixels = (np.concatenate([seen[key].reshape(4, 2) for key in markers]) + 0.5) / scale
        printed = np.array(list(markers.values()))[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 2)
        matrix, _used = cv2.findHomography(pixels, printed)
        if matrix is not None:
            misfit = cv2.perspectiveTransform(pixels[None], matrix)[0] - printed
            if np.abs(misfit).max() < _MOST_MISFIT_MM:  # else it is folded, or there are two
                return sheet, Scale("sheet", tuple(matrix.ravel().tolist()))
    return None


@cache
def _dictionary() -> cv2.aruco.Dictionary:
    return cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_5X5_50)


def _detector() -> cv2.aruco.ArucoDetector:
    settings = cv2.aruco.DetectorParameters()
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    # One threshold window instead of three: markers are large, plain and on white.
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = 23
    settings.minMarkerPerimeterRate = 0.05
    return cv2.aruco.ArucoDetector(_dictionary(), settings)

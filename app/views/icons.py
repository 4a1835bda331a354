"""Material Design icons, drawn from the font that QtAwesome ships.

Its own code is never imported: that would load every class of Qt, and stall the window.
"""

import json
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPixmap

# Qt shrinks it to each use. The largest is 32 pixels, on a screen of triple density.
_SIDE, _GLYPH_SIDE = 96, 84


@cache
def icon(name: str, colour: str = "#808080") -> QIcon:
    """The default grey reads on both themes."""
    font, codes = _font()
    pixmap = QPixmap(_SIDE, _SIDE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(pixmap.rect(), Qt.AlignmentFlag.AlignCenter, chr(int(codes[name], 16)))
    return QIcon(pixmap)


@cache
def _font() -> tuple[QFont, dict[str, str]]:
    folder = Path(str(distribution("QtAwesome").locate_file("qtawesome/fonts")))
    files = {file.suffix: file for file in folder.glob("materialdesignicons6-*")}
    number = QFontDatabase.addApplicationFontFromData(files[".ttf"].read_bytes())
    font = QFont(QFontDatabase.applicationFontFamilies(number))
    font.setPixelSize(_GLYPH_SIDE)
    return font, json.loads(files[".json"].read_bytes())

"""Several pictures side by side in one, each under its caption."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..core.fonts import chinese_fonts

_GAP, _CAPTION, _FONT_SIZE = 8, 24, 14


def contact_sheet(
    pictures: Sequence[tuple[str, np.ndarray]], columns: int, side: int
) -> np.ndarray:
    """Each picture is fitted to `side` pixels. One that is enlarged keeps its square pixels."""
    height, width = pictures[0][1].shape[:2]
    size = [max(1, round(length * side / max(width, height))) for length in (width, height)]
    across, down = side + _GAP, size[1] + _CAPTION + _GAP
    rows = -(-len(pictures) // columns)
    sheet = Image.new("RGB", (columns * across + _GAP, rows * down + _GAP), "white")
    pen, font = ImageDraw.Draw(sheet), _font("".join(caption for caption, _rgb in pictures))
    for index, (caption, rgb) in enumerate(pictures):
        left, top = _GAP + index % columns * across, _GAP + index // columns * down
        method = Image.Resampling.NEAREST if rgb.shape[1] < size[0] else Image.Resampling.BOX
        sheet.paste(Image.fromarray(rgb).resize((size[0], size[1]), method), (left, top + _CAPTION))
        pen.text((left, top + 3), caption, "black", font)
    return np.array(sheet)


def _font(text: str) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    if not text.isascii() and chinese_fonts():  # Pillow's own has Latin letters only
        return ImageFont.truetype(chinese_fonts()[0], _FONT_SIZE)
    return ImageFont.load_default(_FONT_SIZE)

"""Several pictures side by side in one, each under its caption."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

_GAP, _CAPTION = 8, 24


def contact_sheet(
    pictures: Sequence[tuple[str, np.ndarray]], columns: int, side: int
) -> np.ndarray:
    """Each picture is fitted to `side` pixels. One that is enlarged keeps its square pixels."""
    height, width = pictures[0][1].shape[:2]
    size = [max(1, round(length * side / max(width, height))) for length in (width, height)]
    across, down = side + _GAP, size[1] + _CAPTION + _GAP
    rows = -(-len(pictures) // columns)
    sheet = Image.new("RGB", (columns * across + _GAP, rows * down + _GAP), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    for index, (caption, rgb) in enumerate(pictures):
        left, top = _GAP + index % columns * across, _GAP + index // columns * down
        method = Image.Resampling.NEAREST if rgb.shape[1] < size[0] else Image.Resampling.BOX
        sheet.paste(Image.fromarray(rgb).resize((size[0], size[1]), method), (left, top + _CAPTION))
        pen.text((left, top + 3), caption, "black", font)
    return np.array(sheet)

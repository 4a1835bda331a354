"""Things on a tray that are not pieces."""

import math
import string

import cv2
import numpy as np

from .paint import (
    Rng,
    any_colour,
    blur,
    clouds,
    grey,
    hsv,
    log_uniform,
    noise,
    pick,
    rotation,
    size_of,
    stain,
    stroked,
    thrice,
    wander,
)  # fmt: skip

_LETTERS = list(string.ascii_letters + string.digits * 4 + "  -.#/")
_FONTS = (
    cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_TRIPLEX,
    cv2.FONT_HERSHEY_SCRIPT_SIMPLEX,
)  # fmt: skip


def add_things(rng: Rng, picture: np.ndarray, room: np.ndarray, length: float) -> None:
    """Lay down rulers, cards, markers and writing, and take their place out of `room`."""
    for _ in range(rng.integers(1, 4)):
        draw, low, high = pick(rng, _THINGS)
        extent = np.clip(length * log_uniform(rng, low, high), 30, max(room.shape) * high / 12)
        _lay(rng, picture, room, draw(rng), float(extent))


def add_marks(rng: Rng, picture: np.ndarray, girth: float) -> None:
    """Dust, fibres, scratches, creases and stains. Dust is far smaller than `girth`."""
    size = size_of(picture)
    if rng.random() < 0.7:
        specks = np.zeros(size[::-1], np.uint8)
        for x, y in rng.random((int(log_uniform(rng, 3, 200)), 2)) * size * 16:
            radii = min(girth, 60) * log_uniform(rng, 0.015, 0.09) * rng.uniform(0.5, 1.3, 2) * 16
            centre, tone = (int(x), int(y)), int(rng.integers(60, 255))
            angle, half = rng.uniform(0, 180), radii.astype(int).tolist()
            cv2.ellipse(specks, centre, half, angle, 0, 360, tone, -1, cv2.LINE_AA, 4)
        stain(picture, hsv(0.09, rng.uniform(0, 0.6), rng.random()), specks / np.float32(255))
    if rng.random() < 0.4:
        hairs = [
            wander(rng, rng.random(2) * size, log_uniform(rng, 8, 150), rng.uniform(0, 0.2), turn)
            for turn in rng.uniform(0, 7, rng.integers(1, 12))
        ]
        stain(picture, grey(rng, 0, 1), stroked(size, hairs, rng.uniform(0.15, 0.7)))
    if rng.random() < 0.35:
        folds = [
            wander(rng, rng.random(2) * size, max(size), 0.01, turn)
            for turn in rng.uniform(0, 7, rng.integers(1, 7))
        ]
        ridge = blur(stroked(size, folds, 2), log_uniform(rng, 0.7, 5))
        picture *= thrice(1 + rng.uniform(0.1, 0.5) * (ridge - np.roll(ridge, 2, (0, 1))))
    if rng.random() < 0.3:
        spots = clouds(rng, size, log_uniform(rng, 15, 100)) - rng.uniform(0.8, 1.8)
        stain(
            picture, any_colour(rng), (spots * rng.uniform(0.3, 2)).clip(0, rng.uniform(0.05, 0.25))
        )


def _blank(width: int, height: int, colour: np.ndarray, cover: int = 255) -> np.ndarray:
    return np.full((height, width, 4), _ink(colour, cover), np.uint8)


def _ink(colour: np.ndarray, cover: int = 255) -> tuple[int, ...]:
    return (*(int(value) for value in (colour * 255).clip(0, 255)), cover)


def _write(
    rng: Rng, sheet: np.ndarray, text: str, at: tuple[int, int], height: float, ink: tuple[int, ...]
) -> None:
    mask = np.zeros(sheet.shape[:2], np.uint8)
    weight = max(round(height * rng.uniform(0.05, 0.2)), 1)
    cv2.putText(mask, text, at, pick(rng, _FONTS), height / 22, 255, weight)
    sheet[mask > 100] = ink


def _words(rng: Rng, most: int) -> str:
    return "".join(rng.choice(_LETTERS, rng.integers(2, most)))


def _ruler(rng: Rng) -> np.ndarray:
    colour = pick(rng, [grey(rng, 0.5, 1), grey(rng, 0.8, 1), any_colour(rng)])
    height, step = int(rng.integers(40, 110)), int(rng.integers(4, 10))
    sheet = _blank(640, height, colour, pick(rng, [255, 255, 70]))
    ink = _ink(grey(rng, 0, 0.2) if colour.mean() > 0.4 else grey(rng, 0.8, 1))
    for number, x in enumerate(range(12, 630, step)):
        tick = height * (0.42 if number % 10 == 0 else 0.3 if number % 5 == 0 else 0.2)
        cv2.line(sheet, (x, 0), (x, int(tick)), ink, 1 + (step > 6))
        if number % 10 == 0:
            _write(rng, sheet, str(number // 10), (x - 6, int(height * 0.75)), height / 4.5, ink)
    if rng.random() < 0.3:  # a scale bar of alternating blocks
        for x in range(12, 630, step * 20):
            sheet[int(height * 0.55) :, x : x + step * 10] = ink
    return sheet


def _colour_card(rng: Rng) -> np.ndarray:
    columns, rows = pick(rng, [(6, 4), (6, 4), (6, 4), (4, 3), (8, 2), (9, 1), (7, 5), (10, 6)])
    cell, gap, margin = 44, int(rng.integers(0, 13)), int(rng.integers(4, 45))
    dark = rng.random() < 0.75
    frame, ink = (grey(rng, 0.02, 0.2), grey(rng, 0.7, 1))[:: 1 if dark else -1]
    sheet = _blank(columns * cell + 2 * margin - gap, rows * cell + 2 * margin - gap, frame)
    round_patches = rng.random() < 0.08
    for row, column in np.ndindex(rows, columns):
        vivid = hsv(rng.random(), rng.uniform(0.3, 0.95), rng.uniform(0.3, 0.98))
        colour = hsv(0, 0, 0.95 - 0.85 * column / columns) if row == 3 else vivid
        x, y, side = margin + column * cell, margin + row * cell, cell - gap
        if round_patches:
            cv2.circle(sheet, (x + side // 2, y + side // 2), side // 2, _ink(colour), -1)
        else:
            sheet[y : y + side, x : x + side] = _ink(colour)
    if margin > 14:
        _write(rng, sheet, _words(rng, 24), (margin, margin - 5), margin / 3, _ink(ink))
        sheet[-margin // 2 : -3, margin:-margin:5] = _ink(ink)
    return sheet


def _marker(rng: Rng) -> np.ndarray:
    """A fiducial square, a QR code, a chessboard or a bar code."""
    style = pick(rng, ["fiducial", "fiducial", "qr", "chess", "bars"])
    cells = {
        "fiducial": np.pad(rng.random((rng.integers(4, 7),) * 2) < 0.5, 1),
        "qr": rng.random((25, 25)) < 0.5,
        "chess": np.indices(rng.integers(2, 9, 2).tolist()).sum(axis=0) % 2 == 0,
        "bars": np.tile(rng.random(60) < 0.5, (28, 1)),
    }[style]
    white = np.kron(cells, np.ones((200 // max(cells.shape),) * 2, bool))
    white = np.pad(white, rng.integers(1, 40), constant_values=True)
    sheet = _blank(*size_of(white), grey(rng, 0.8, 1), pick(rng, [0, 255]))
    sheet[~white] = _ink(grey(rng, 0.02, 0.2))
    return sheet


def _writing(rng: Rng) -> np.ndarray:
    """Print or handwriting, on a slip of paper or straight on the ground."""
    lines = int(rng.integers(1, 4))
    slip = grey(rng, 0.8, 1) if rng.random() < 0.7 else hsv(rng.random(), 0.45, 0.95)
    ink = _ink(hsv(pick(rng, [0, 0.63, 0.63]), rng.random(), rng.uniform(0.03, 0.5)))
    on_slip = rng.random() < 0.55
    sheet = _blank(300, 30 + 56 * lines, slip, 255 * on_slip)
    if not on_slip:
        sheet[..., :3] = ink[:3]
    for line in range(lines):
        if rng.random() < 0.65:
            _write(rng, sheet, _words(rng, 11), (14, 58 + 56 * line), rng.uniform(18, 40), ink)
            continue
        strokes = [
            wander(rng, (float(x), 42 + 56 * line), rng.uniform(35, 90), 0.3, rng.uniform(0, 7))
            for x in np.repeat(np.arange(30, rng.integers(90, 290), 36), 2)
        ]
        sheet[stroked(size_of(sheet), strokes, rng.uniform(2, 6)) > 0.5] = ink
    if rng.random() < 0.25:  # strokes that swell and thin, as a pen's or a brush's do
        sheet = cv2.resize(sheet, None, fx=1, fy=rng.uniform(0.5, 1), interpolation=cv2.INTER_AREA)
        nib = np.eye(int(rng.integers(2, 7)), dtype=np.uint8)
        sheet = (cv2.erode if on_slip else cv2.dilate)(sheet, nib)
    return sheet


# Each with the least and the most of its length, in piece lengths.
_THINGS = (
    (_ruler, 4, 18), (_colour_card, 2.5, 11), (_colour_card, 2.5, 11), (_marker, 1, 5),
    (_writing, 2, 9), (_writing, 2, 9),
)  # fmt: skip


def _lay(rng: Rng, picture: np.ndarray, room: np.ndarray, sheet: np.ndarray, extent: float) -> None:
    size = size_of(picture)
    scale = extent / max(sheet.shape)
    sheet = cv2.resize(sheet, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    sheet = blur(sheet, rng.uniform(0.5, 1.6)) if rng.random() < 0.3 else sheet
    square = rng.integers(4) * math.pi / 2 + rng.normal(0, 0.05)
    turn = rotation(square if rng.random() < 0.75 else rng.uniform(0, 7))
    centre = rng.beta(0.7, 0.7, 2) * 0.84 * np.array(size) + 0.08 * np.array(size)
    warp = np.column_stack([turn, centre - turn @ size_of(sheet) / 2])
    laid = cv2.warpAffine(np.pad(sheet, ((1, 1), (1, 1), (0, 0))), warp, size) * np.float32(1 / 255)
    cover = cv2.extractChannel(laid, 3)
    shadow = np.roll(blur(cover, 1.5), rng.integers(-2, 3, 2), (0, 1)) * rng.uniform(0, 0.4)
    picture *= thrice((1 - shadow) * (1 - cover))
    picture += cv2.cvtColor(laid, cv2.COLOR_RGBA2RGB) * thrice(
        cover * (1 + 0.03 * noise(rng, size, 60))
    )
    whole = cv2.warpAffine(np.ones(sheet.shape[:2], np.uint8), warp, size)
    room &= whole == 0

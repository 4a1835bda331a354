"""Trays of coloured ovals, which a detector learns in a hundred steps."""

import cv2
import numpy as np

from traylab.core.pieces import Piece
from traylab.imaging.photos import PhotoFile, write_photo

COLOURS = {"red": (170, 50, 40), "green": (60, 140, 50)}


def disc_tray(seed, size=(320, 256), count=20, length=28, colours=COLOURS):
    rng = np.random.default_rng(seed)
    rgb = np.full((size[1], size[0], 3), 220, np.uint8)
    pitch = round(length * 1.45)
    columns, rows = size[0] // pitch, size[1] // pitch
    pieces = []
    for place in rng.choice(columns * rows, count, replace=False):
        middle = (np.array([place % columns, place // columns]) + rng.uniform(0.4, 0.6, 2)) * pitch
        (x, y), (a, b) = middle.astype(int), (rng.uniform(0.42, 0.52, 2) * length).astype(int)
        name = str(rng.choice(list(colours)))
        cv2.ellipse(rgb, (x, y), (a, b), 0, 0, 360, colours[name], -1, cv2.LINE_AA)
        box = tuple(map(float, (x - a, y - b, x + a + 1, y + b + 1)))
        pieces.append(Piece(box, name, confirmed=True))
    return rgb, pieces


def add_tray(project, name, rgb, pieces, **how):
    path = project.folder.with_name(f"{name}.png")
    write_photo(path, rgb)
    with project.edit() as edit:
        (photo_id,) = edit.add_photos([PhotoFile(path).facts()], **{"done": True} | how)
        edit.add_pieces(photo_id, pieces)
    return path

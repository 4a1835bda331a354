"""Trays of plain ovals, quick to draw, whose classes differ in just the way a test wants."""

from dataclasses import replace

import cv2
import numpy as np
from making import add_photo

from traylab.core.pieces import Piece
from traylab.imaging.photos import write_photo

PAPER = (215, 215, 215)
# Each class's colour, and its half length and half width in pixels.
BY_COLOUR = {"good": ((170, 50, 40), (14, 10)), "bad": ((110, 120, 40), (14, 10))}
BY_SIZE = {"good": ((150, 80, 40), (17, 12)), "bad": ((150, 80, 40), (12, 8.5))}


def bead_tray(seed, names=("good", "bad") * 10, kinds=BY_COLOUR, ground=PAPER, zoom=1.0):
    random, cell = np.random.default_rng(seed), 48 * zoom
    columns = min(len(names), 5)
    shape = round(cell * -(-len(names) // columns)), round(cell * columns)
    rgb, pieces = np.full((*shape, 3), ground, np.float32), []
    for place, name in enumerate(random.permutation(names).tolist()):
        colour, axes = kinds[name]
        centre = (np.array(divmod(place, columns)[::-1]) + random.uniform(0.42, 0.58, 2)) * cell
        axes = np.multiply(axes, 2 * zoom * random.uniform(0.96, 1.04))
        mask = cv2.ellipse(np.zeros(shape, "u1"), (centre, axes, random.uniform(0, 180)), 1, -1)
        rgb[mask > 0] = np.multiply(colour, random.uniform(0.93, 1.07, 3))
        x, y, wide, tall = cv2.boundingRect(mask)
        pieces.append(Piece((x, y, x + wide, y + tall), name, confirmed=True))
    rgb += random.normal(0, 2, rgb.shape)
    return cv2.GaussianBlur(rgb, (0, 0), 0.6).clip(0, 255).astype(np.uint8), pieces


def add_beads(project, seed, change=None, photo=None, **options):
    """`change` holds fields to set on every piece. Gives the photo's id and the true pieces."""
    rgb, pieces = bead_tray(seed, **options)
    path = project.folder / f"beads-{seed}.png"
    write_photo(path, rgb)
    stored = [replace(piece, **(change or {})) for piece in pieces]
    return add_photo(project, path, stored, **(photo or {})), pieces


UNLABELLED = {"class_name": None, "confirmed": False}


def names(pieces):
    return [piece.class_name for piece in pieces]

"""Drawn berries that any network can tell apart in a few steps."""

import cv2
import numpy as np
from making import add_photo, labelled

from traylab.core.groups import Grouping
from traylab.imaging.photos import write_photo
from traylab.project.splits import set_grouping

COLOURS = {"good": (190, 50, 40), "bad": (70, 110, 40), "odd": (60, 50, 150)}


def draw_berries(path, names, seed, cell=48, ground=(225, 225, 220)):
    """Four to a row. Returns their pieces."""
    rng = np.random.default_rng(seed)
    rows, columns = -(-len(names) // 4), min(len(names), 4)
    rgb = np.full((rows * cell, columns * cell, 3), ground, np.uint8)
    pieces = []
    for index, name in enumerate(names):
        x, y = (index % 4 * cell + cell // 2, index // 4 * cell + cell // 2)
        a, b = (cell * rng.uniform(0.22, 0.34, 2)).astype(int).tolist()
        colour = (np.array(COLOURS[name]) * rng.uniform(0.85, 1.15)).tolist()
        cv2.ellipse(rgb, (x, y), (a, b), 0, 0, 360, colour, -1)
        pieces.append(labelled((x - a, y - b, x + a + 1, y + b + 1), name))
    write_photo(path, (rgb + rng.normal(0, 3, rgb.shape)).clip(0, 255).astype(np.uint8))
    return pieces


def add_berries(project, photos, *, cell=48, ground=(225, 225, 220), **options):
    """A photo, which is a group of its own, for each list of class names."""
    set_grouping(project, Grouping("photo"))
    for names in photos:
        number = len(project.photos())
        path = project.folder / "captures" / f"berries-{number}.png"
        add_photo(project, path, draw_berries(path, names, number, cell, ground), **options)

"""Rendered turntable frames and trays, for the tests of thinning and restoration."""

from dataclasses import replace

import cv2
import numpy as np

from traylab.core.boxes import bounds
from traylab.imaging.photos import PhotoFile, write_photo
from traylab.imaging.render import render_tray


def add_photo(project, path, rgb, pieces=(), **facts):
    write_photo(path, rgb)
    with project.edit() as edit:
        (id,) = edit.add_photos([PhotoFile(path).facts()], done=bool(pieces), **facts)
        edit.add_pieces(id, pieces)
    return id


def add_turntable(project, folder, specimen, angles, class_name="good", **facts):
    """One rendered star anise, turned about its centre, with fresh sensor noise in each frame."""
    tray = render_tray(specimen, size=(192, 192), count=1, length=90)
    (piece,) = tray.pieces
    centre = piece.outline.mean(axis=0).tolist()
    rng, ids = np.random.default_rng(specimen), []
    for number, angle in enumerate(angles):
        turn = cv2.getRotationMatrix2D(centre, angle, 1)
        turn[:, 2] += 96 - np.array(centre)
        frame = cv2.warpAffine(tray.rgb, turn, (192, 192), borderMode=cv2.BORDER_REPLICATE)
        noisy = (frame + rng.normal(0, 2, frame.shape)).clip(0, 255).astype(np.uint8)
        box = bounds(piece.outline @ turn[:, :2].T + turn[:, 2])
        own = replace(piece, box=box, outline=None, class_name=class_name)
        path = folder / f"specimen-{specimen}" / f"frame-{number}.png"
        ids.append(add_photo(project, path, noisy, [own] if class_name else [], **facts))
    return ids


def add_trays(project, folder, seeds, size=(384, 288), count=12, **facts):
    trays = {seed: render_tray(seed, size=size, count=count, length=40) for seed in seeds}
    return [
        add_photo(project, folder / f"tray-{seed}.png", tray.rgb, tray.pieces, **facts)
        for seed, tray in trays.items()
    ]

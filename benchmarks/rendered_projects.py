"""Labelled projects of rendered trays, for benchmarks in which only their size matters."""

from pathlib import Path
from typing import Any

import numpy as np

from traylab.core.groups import Grouping
from traylab.core.pieces import boxes_of
from traylab.imaging.photos import write_photo
from traylab.imaging.render import STAR_ANISE_CLASSES, render_tray
from traylab.project.importing import import_photos
from traylab.project.project import Project
from traylab.project.splits import set_grouping

PIECES_A_TRAY = 100


def rendered_project(work: Path, photos: int) -> Path:
    """A few trays, each in many shades. It is made the first time that it is asked for."""
    folder, source = work / f"rendered-{photos}", work / f"rendered-{photos}-photos"
    if folder.exists():
        return folder
    trays = [render_tray(seed, size=(800, 600), count=PIECES_A_TRAY) for seed in range(4)]
    for number in range(photos):
        tray, path = trays[number % len(trays)], source / f"tray-{number}.jpg"
        write_photo(path, (tray.rgb * (1 - 0.4 * number / photos)).astype(np.uint8))
        labels = [STAR_ANISE_CLASSES.index(piece.class_name) for piece in tray.pieces]
        write_yolo(path.with_suffix(".txt"), boxes_of(tray.pieces), labels, tray.rgb.shape[1::-1])
    (source / "classes.txt").write_text("\n".join(STAR_ANISE_CLASSES))
    with Project.open_or_create(folder.with_suffix(".draft")) as project:
        import_photos(project, [source])
        set_grouping(project, Grouping("photo"))
    return project.folder.rename(folder)


def write_yolo(path: Path, boxes: np.ndarray, labels: Any, size: tuple[int, ...]) -> None:
    shares = boxes / (size * 2)
    middles, sides = (shares[:, :2] + shares[:, 2:]) / 2, shares[:, 2:] - shares[:, :2]
    np.savetxt(path, np.column_stack([labels, middles, sides]), "%g")

"""Folders of rendered trays with VOC files, and large projects, for the labelling benchmarks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from traylab.core.batches import batches
from traylab.core.pieces import Piece
from traylab.formats import voc
from traylab.formats.labels import LabelledPhoto
from traylab.imaging.photos import PhotoFile, write_photo
from traylab.imaging.render import STAR_ANISE_CLASSES, render_tray
from traylab.project.project import Project
from traylab.project.rows import piece_row
from traylab.project.schema.labels import pieces

_MOST_LINKS = 1000  # what NTFS allows


def once(folder: Path, make: Callable[..., object], *arguments: object) -> Path:
    """`folder`, made by `make(folder, *arguments)` unless an earlier run finished it."""
    if not (mark := folder.with_suffix(".made")).exists():
        folder.mkdir(parents=True, exist_ok=True)
        make(folder, *arguments)
        mark.touch()
    return folder


def write_copies(folder: Path, copies: int, rgb: np.ndarray, own: Sequence[Piece]) -> None:
    """Each copy has bytes of its own, so that no cache can serve two."""
    jpeg, xml = _encoded(folder, rgb, own)
    for number in range(copies):
        (folder / f"t{number:05}.jpg").write_bytes(jpeg + b"%d" % number)
        (folder / f"t{number:05}.xml").write_bytes(xml)


def write_trays(folder: Path, copies: int, count: int, size: tuple[int, int]) -> None:
    tray = render_tray(count, size=size, count=count, layout="rows")
    write_copies(folder, copies, tray.rgb, tray.pieces)


def write_crowded(folder: Path, copies: int, count: int) -> None:
    """12 MP trays, each tiled from ten like parts."""
    tile = render_tray(0, size=(800, 1500), count=count // 10)
    tiled = [
        replace(piece, box=tuple(np.add(piece.box, corner * 2)))
        for corner in product(range(0, 4000, 800), (0, 1500))
        for piece in tile.pieces
    ]
    write_copies(folder, copies, np.tile(tile.rgb, (2, 5, 1)), tiled)


def write_singles(folder: Path, count: int) -> None:
    """A folder a class, with one piece a photo."""
    for seed, name in enumerate(STAR_ANISE_CLASSES):
        tray = render_tray(seed, size=(256, 256), count=1, shares={name: 1}, length=150)
        write_copies(folder / name, count // len(STAR_ANISE_CLASSES), tray.rgb, ())
        for labels in (folder / name).glob("*.xml"):
            labels.unlink()


def write_linked(folder: Path, copies: int, count: int) -> None:
    """Hard links to a small tray, and beside their folder a project that lists them.

    Every other photo is done, and the rest hold suggestions.
    """
    tray = render_tray(0, size=(320, 240), count=count, shares=dict.fromkeys(STAR_ANISE_CLASSES, 1))
    jpeg, xml = _encoded(folder, tray.rgb, tray.pieces)
    random = np.random.default_rng(0)
    with Project.create(folder.with_suffix(".project"), classes=STAR_ANISE_CLASSES) as project:
        for numbers in batches(range(copies), _MOST_LINKS):
            first, *rest = paths = [folder / f"t{number:06}.jpg" for number in numbers]
            for suffix, data in ((".jpg", jpeg + b"%d" % numbers[0]), (".xml", xml)):
                first.with_suffix(suffix).write_bytes(data)
                for path in rest:
                    path.with_suffix(suffix).hardlink_to(first.with_suffix(suffix))
            facts = PhotoFile(first).facts()
            with project.edit() as edit:
                bare = [replace(piece, outline=None) for piece in tray.pieces]
                rows = [piece_row(piece, edit.class_id(piece.class_name)) for piece in bare]
                stored = [
                    row | {"photo_id": id, "confirmed": id % 2 == 0, "score": random.random()}
                    for id in edit.add_photos([replace(facts, path=p) for p in paths], done=True)
                    for row in rows
                ]
                edit.connection.execute(pieces.insert(), stored)


def _encoded(folder: Path, rgb: np.ndarray, own: Sequence[Piece]) -> tuple[bytes, bytes]:
    write_photo(draft := folder / "draft.jpg", rgb, quality=90)
    jpeg = draft.read_bytes()
    draft.unlink()
    files = dict(voc.files([LabelledPhoto("t.jpg", rgb.shape[1], rgb.shape[0], own)], []))
    return jpeg, files["Annotations/t.xml"].encode()

"""Small photos and projects for tests."""

import numpy as np

from traylab.core.pieces import Piece
from traylab.imaging.photos import PhotoFile, write_photo


def noise_photo(path, seed=0, size=(400, 300)):
    write_photo(path, np.random.default_rng(seed).integers(0, 256, (*size[::-1], 3), np.uint8))
    return path


def add_photo(project, path, pieces=(), **options):
    with project.edit() as edit:
        (photo_id,) = edit.add_photos([PhotoFile(path).facts()], **options)
        edit.add_pieces(photo_id, pieces)
    return photo_id


def labelled(box, class_name="good"):
    return Piece(box, class_name, confirmed=True)


def contents(project):
    photos = project.photos()
    return project.classes(), photos, [project.pieces(photo.id) for photo in photos]

"""Small photos and label files, as other tools write them."""

import zlib
from xml.sax.saxutils import escape

import numpy as np
from PIL import Image, ImageOps

from traylab.project.importing import ImportOptions, import_photos

BOX = (10, 8, 34, 24)
RED = (220, 20, 20)
# What turns upright pixels into those stored under each EXIF orientation.
_STORED = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}


def picture(size=(80, 48), seed=0):
    """Grey noise with a red patch at BOX."""
    grey = np.random.default_rng(seed).integers(150, 200, (size[1], size[0], 1), np.uint8)
    rgb = grey.repeat(3, axis=2)
    rgb[BOX[1] : BOX[3], BOX[0] : BOX[2]] = RED
    return Image.fromarray(rgb)


def photo(path, size=(80, 48), orientation=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    image = picture(size, zlib.crc32("/".join(path.parts[-3:]).encode()))
    exif = Image.Exif()
    if orientation != 1:
        image = image.transpose(_STORED[orientation])
        exif[274] = orientation
    image.save(path, exif=exif, quality=95, subsampling=0)
    return path


def red_box(path, apply_exif):
    with Image.open(path) as image:
        rgb = np.asarray((ImageOps.exif_transpose(image) if apply_exif else image).convert("RGB"))
    return red_bounds(rgb)


def red_bounds(rgb):
    ys, xs = np.nonzero(rgb[..., 0].astype(int) - rgb[..., 1] > 100)
    return xs.min(), ys.min(), xs.max() + 1, ys.max() + 1


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def voc_text(*pieces, size=(80, 48), name="", extra=""):
    objects = "".join(
        f"<object>\n<name>{escape(label)}</name>\n{extra}<bndbox><xmin>{x0}</xmin><ymin>{y0}</ymin>"
        f"<xmax>{x1}</xmax><ymax>{y1}</ymax></bndbox>\n</object>\n"
        for label, (x0, y0, x1, y1) in pieces
    )
    return (
        f"<annotation>\n<filename>{name}</filename>\n<size><width>{size[0]}</width>"
        f"<height>{size[1]}</height></size>\n{objects}</annotation>\n"
    )


def labelled(path, *pieces, size=(80, 48)):
    """A photo with a VOC file beside it."""
    write(path.with_suffix(".xml"), voc_text(*pieces, size=size, name=path.name))
    return photo(path, size)


def bring(project, *paths, labels=None, **options):
    return import_photos(project, paths, labels, ImportOptions(**options))


def held(project, key=lambda path: path.name):
    return {
        key(photo.path): [(piece.class_name, piece.box) for piece in project.pieces(photo.id)]
        for photo in project.photos()
    }


def states(project):
    return {photo.path.name: photo.state for photo in project.photos()}


def class_names(project):
    return [one.name for one in project.classes()]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

"""The photos and crops that an export writes."""

import io
from collections.abc import Iterable, Sequence
from math import ceil
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from ..core.files import safe_name
from ..core.pieces import Piece
from ..imaging.photos import PhotoFile, write_photo
from .layout import name_key

_WIDELY_READ = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")


def distinct_names(paths: Sequence[Path], *, keep_suffixes: bool = False) -> list[str]:
    """Each photo's own name, with its folder's put before it where a stem is taken."""
    own = [safe_name(path.stem) for path in paths]
    reserved = {name_key(stem) for stem in own}
    taken = {"classes"}  # classes.txt lies among the YOLO labels
    names = []
    for path, stem in zip(paths, own, strict=True):
        if name_key(stem) in taken:
            stem = base = safe_name(f"{path.parent.name}_{path.stem}")
            number = 1
            while name_key(stem) in taken or name_key(stem) in reserved:
                number += 1
                stem = f"{base}-{number}"
        taken.add(name_key(stem))
        kept = keep_suffixes or path.suffix.lower() in _WIDELY_READ
        names.append(stem + (path.suffix if kept else ".jpg"))
    return names


def write_copy(photo: PhotoFile, target: Path) -> None:
    """The same bytes, unless another program might see other pixels than we do.

    Readers disagree about EXIF orientation, so a turned photo is written upright, with no EXIF.
    """
    with Image.open(io.BytesIO(photo.data)) as header:
        turned = header.getexif().get(ExifTags.Base.Orientation, 1) not in (0, 1)
        plain = header.format != "HEIF" and not header.mode.startswith(("I", "F", "CMYK"))
    if plain and not turned:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(photo.data)
    else:
        write_photo(target, photo.decode(), quality=98)


def write_crops(
    photo: PhotoFile, pieces: Sequence[Piece], targets: Sequence[Path], *, cut_out: bool
) -> None:
    """Each piece's box as photographed, or the goji paper's 224-pixel piece on black."""
    if not pieces:
        return
    crops: Iterable[np.ndarray]
    if cut_out:
        from ..imaging.crops import CropSpec, crops_from_file

        crops = crops_from_file(photo, pieces, CropSpec.cut_out())
    else:
        rgb, boxes = photo.decode(), (piece.box for piece in pieces)
        crops = (rgb[int(y0) : ceil(y1), int(x0) : ceil(x1)] for x0, y0, x1, y1 in boxes)
    for crop, target in zip(crops, targets, strict=True):
        write_photo(target, crop)

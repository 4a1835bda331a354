"""What the names of a dataset's folders and files mean."""

import re
import unicodedata
from functools import lru_cache
from pathlib import Path, PurePath

from ..core.photos import Split

PHOTO_FOLDERS = frozenset({"images", "jpegimages", "image", "img", "imgs", "photos"})
LABEL_FOLDERS = frozenset({"labels", "annotations", "annotation", "label", "xml", "xmls"})
_PLAIN_FOLDERS = PHOTO_FOLDERS | LABEL_FOLDERS
_SPLIT = re.compile(
    r"(?:obj_|instances_|_)?(train|val|test)(?:ing|id|idation)?(?:_?set|_data|\d{4})?", re.I
)
_SPLITS: dict[str, Split] = {"train": "train", "val": "val", "test": "test"}


def name_key(name: str) -> str:
    """Names that Windows or macOS would take for one give the same key."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).lower()


def stem_key(name: str) -> str:
    return name_key(name.rpartition(".")[0] or name)


def split_named(name: str) -> Split | None:
    found = _SPLIT.fullmatch(name)
    return _SPLITS[found[1].lower()] if found else None


def is_structural(name: str) -> bool:
    """Whether a folder's name is part of a dataset's layout, and so is no class or batch."""
    return name.lower() in _PLAIN_FOLDERS or split_named(name) is not None


def class_folder(folder: Path) -> Path:
    """The folder whose name is the class of the photos in `folder`."""
    return next((f for f in (folder, *folder.parents) if not is_structural(f.name)), folder)


@lru_cache(maxsize=4096)
def _telling_parts(folder: PurePath) -> frozenset[str]:
    parts = (split_named(part) or name_key(part) for part in folder.parts)
    return frozenset(parts) - _PLAIN_FOLDERS


def distance(first: PurePath, second: PurePath) -> int:
    """How many folder names two paths don't share: 0 from images/x to labels/x, 2 to labels/y."""
    return len(_telling_parts(first) ^ _telling_parts(second))

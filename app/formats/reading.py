"""Telling a label file's format from what is in it."""

from collections.abc import Sequence
from pathlib import Path

from ..core.errors import TrayLabError
from ..core.files import read_text
from ..core.i18n import _
from . import coco, cvat, labelme, voc, yolo
from .labels import MALFORMED, LabelFile
from .text import read_json, read_xml

LABEL_SUFFIXES = (".xml", ".json", ".txt")
"""Where one photo has several label files, the first of these wins, as in labelImg."""


def read_labels(
    file: Path, yolo_names: Sequence[str | None] | None = None, *, yolo_expected: bool = False
) -> LabelFile | None:
    """None for a sound file that is in no format of ours."""
    suffix = file.suffix.lower()
    try:
        if suffix == ".xml":
            root = read_xml(file)
            return voc.read(root, file) or cvat.read(root, file)
        if suffix == ".json":
            document = read_json(file)
            return labelme.read(document, file) or coco.read(document, file)
    except MALFORMED:
        reason = _("A photo, class or box in it lacks its id or name. Export the labels again.")
        raise TrayLabError(reason, file) from None
    return yolo.read(read_text(file), file, yolo_names, yolo_expected) if suffix == ".txt" else None

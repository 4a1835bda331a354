"""CVAT for images 1.1: one XML file for many photos."""

from pathlib import Path

import cv2
import numpy as np
from lxml import etree

from ..core.boxes import bounds
from ..core.errors import TrayLabError
from ..core.i18n import _
from .labels import LabelFile, PhotoLabels
from .text import clean_name, number


def read(root: etree._Element, file: Path) -> LabelFile | None:
    if root.tag != "annotations":
        return None
    if root.find("track") is not None:
        raise TrayLabError(_("These are video tracks. Export them as “CVAT for images”."), file)
    photos = []
    for image in root.iterchildren("image"):
        labels = PhotoLabels(file, image.get("name", ""))
        labels.state_size(image.get("width"), image.get("height"))
        for position, shape in enumerate(image, 1):
            with labels.reading_piece(position):
                _read_shape(shape, labels)
        photos.append(labels)
    declared = root.iterfind("meta//labels/label")
    names = (label.findtext("name") for label in declared if label.findtext("type") != "tag")
    return LabelFile(photos, list(filter(None, map(clean_name, names))), is_dataset=True)


def _read_shape(shape: etree._Element, labels: PhotoLabels) -> None:
    def numbers(*keys: str) -> list[float]:
        return [number(shape.get(key)) for key in keys]

    name, angle = shape.get("label"), number(shape.get("rotation", 0))
    flag = shape.findtext("attribute[@name='difficult']") or ""
    difficult = flag.strip().lower() in ("1", "true")
    if shape.tag == "box" and not angle:
        labels.add(numbers("xtl", "ytl", "xbr", "ybr"), name, difficult=difficult)
    elif shape.tag == "box":
        x0, y0, x1, y1 = numbers("xtl", "ytl", "xbr", "ybr")
        corners = cv2.boxPoints((((x0 + x1) / 2, (y0 + y1) / 2), (x1 - x0, y1 - y0), angle))
        labels.add(bounds(corners), name, difficult=difficult)
    elif shape.tag == "polygon":
        points = [point.split(",") for point in shape.attrib["points"].split(";")]
        labels.add_outline(points, name, difficult=difficult)
    elif shape.tag == "ellipse":
        x, y, across, down = numbers("cx", "cy", "rx", "ry")
        turn = np.linspace(0, 2 * np.pi, 48, endpoint=False)
        rim = (across * np.cos(turn) + 1j * down * np.sin(turn)) * np.exp(1j * np.radians(angle))
        labels.add_outline(np.c_[x + rim.real, y + rim.imag], name, difficult=difficult)
    elif shape.tag == "mask":
        x, y, width, height = numbers("left", "top", "width", "height")
        labels.add((x, y, x + width, y + height), name, difficult=difficult)
    elif shape.tag != "tag":
        fault = _("A “{kind}” shape encloses no piece and was left out.")
        labels.lose(fault.format(kind=shape.tag))

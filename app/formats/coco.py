"""COCO: one JSON file for many photos."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..core.i18n import _
from ..core.pieces import Piece
from .labels import LabelFile, LabelledPhoto, PhotoLabels, as_points
from .text import clean_name, number


def read(document: Any, file: Path) -> LabelFile | None:
    if not (isinstance(document, dict) and {"images", "annotations"} <= document.keys()):
        return None
    categories = document.get("categories") or []
    names = {_id(category["id"]): clean_name(category["name"]) for category in categories}
    photos = {}
    for image in document["images"]:
        labels = photos[_id(image["id"])] = PhotoLabels(file, str(image["file_name"]).strip())
        labels.state_size(image.get("width"), image.get("height"))
    for position, annotation in enumerate(document["annotations"], 1):
        # An annotation of a photo that is not listed is what is left when a dataset is cut down.
        if owner := photos.get(_id(annotation["image_id"])):
            with owner.reading_piece(position):
                _read_annotation(annotation, owner, names)
    # Roboflow lists the dataset itself as a category above the true ones.
    used = {piece.class_name for labels in photos.values() for piece in labels.pieces}
    headings = {c.get("supercategory") for c in categories if c.get("supercategory") != c["name"]}
    ordered = (names[key] for key in sorted(names, key=lambda key: key.zfill(20)))
    classes = [name for name in ordered if name and (name in used or name not in headings)]
    return LabelFile(list(photos.values()), classes, is_dataset=True)


def _id(value: Any) -> str:
    """Scripts write one id as 1, 1.0 and "1"."""
    return str(value).strip().removesuffix(".0")


def _read_annotation(
    annotation: dict[str, Any], labels: PhotoLabels, names: dict[str, str | None]
) -> None:
    category = _id(annotation.get("category_id"))
    name = names.get(category)
    if name is None:
        fault = _("Class id {id} is not in the class list. Its pieces came in without a class.")
        labels.faults.append(fault.format(id=category))
    attributes = annotation.get("attributes")
    difficult = isinstance(attributes, dict) and attributes.get("difficult") in (1, "true", "1")
    segmentation = annotation.get("segmentation")
    parts = [as_points(p) for p in segmentation if p] if isinstance(segmentation, list) else []
    if annotation.get("bbox"):
        x, y, width, height = map(number, annotation["bbox"][:4])
        largest = max(parts, key=len, default=np.empty(0)).astype(np.float32)
        outline = largest if len(largest) > 2 else None
        labels.add((x, y, x + width, y + height), name, outline=outline, difficult=difficult)
    else:
        labels.add_outline(np.concatenate(parts), name, difficult=difficult)


def photo_folder(split: str | None) -> str:
    return f"images/{split}" if split else "images"


def files(photos: Sequence[LabelledPhoto], classes: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The path and text of every file of the dataset but its photos."""
    for split in {photo.split for photo in photos}:
        chosen = [photo for photo in photos if photo.split == split]
        # Escaped to ASCII, because pycocotools opens the file in the PC's own encoding.
        text = "".join(json.JSONEncoder().iterencode(_document(chosen, classes)))
        yield f"annotations/instances_{split or 'default'}.json", text


def _document(photos: Sequence[LabelledPhoto], classes: Sequence[str]) -> dict[str, Any]:
    ids = {name: position for position, name in enumerate(classes, 1)}
    pieces = [(n, piece) for n, photo in enumerate(photos, 1) for piece in photo.pieces]
    return {
        "info": {"description": "Exported from TrayLab"},
        "licenses": [],
        "categories": [{"id": n, "name": name, "supercategory": ""} for name, n in ids.items()],
        "images": [
            {"id": n, "file_name": photo.name, "width": photo.width, "height": photo.height}
            for n, photo in enumerate(photos, 1)
        ],
        "annotations": [
            {"id": n, "image_id": image, "category_id": ids[p.class_name or ""], **_geometry(p)}
            for n, (image, p) in enumerate(pieces, 1)
        ],
    }


def _geometry(piece: Piece) -> dict[str, Any]:
    x0, y0, x1, y1 = (round(edge, 2) for edge in piece.box)
    area, segmentation = (x1 - x0) * (y1 - y0), []
    if piece.outline is not None and len(piece.outline) > 2:
        area = cv2.contourArea(piece.outline)
        segmentation = [piece.outline.astype(float).round(2).ravel().tolist()]
    return {
        "bbox": [x0, y0, round(x1 - x0, 2), round(y1 - y0, 2)],
        "area": round(area, 2),
        "segmentation": segmentation,
        "iscrowd": 0,
        "attributes": {"difficult": piece.difficult},
    }

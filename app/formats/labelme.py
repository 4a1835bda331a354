"""labelme and X-AnyLabeling: one JSON file a photo."""

from pathlib import Path
from typing import Any

import numpy as np

from ..core.boxes import bounds
from ..core.i18n import _
from .labels import LabelFile, PhotoLabels, as_points, require_few

_BOXES = ("rectangle", "mask")
_OUTLINES = ("polygon", "rotation", "oriented_rectangle", "quadrilateral")


def read(document: Any, file: Path) -> LabelFile | None:
    if not (isinstance(document, dict) and isinstance(document.get("shapes"), list)):
        return None
    labels = PhotoLabels(file, str(document.get("imagePath") or ""))
    labels.state_size(document.get("imageWidth"), document.get("imageHeight"))
    require_few(len(document["shapes"]), file)
    for position, shape in enumerate(document["shapes"], 1):
        with labels.reading_piece(position):
            _read_shape(shape, labels)
    return LabelFile([labels])


def _read_shape(shape: dict[str, Any], labels: PhotoLabels) -> None:
    kind, name = shape.get("shape_type") or "polygon", shape.get("label")
    points = as_points(shape["points"])
    difficult = bool(shape.get("difficult") or (shape.get("flags") or {}).get("difficult"))
    if kind in _BOXES:
        labels.add(bounds(points), name, difficult=difficult)
    elif kind in _OUTLINES:
        labels.add_outline(points, name, difficult=difficult)
    elif kind == "circle":
        centre, rim = points
        radius = np.linalg.norm(rim - centre)
        labels.add((*(centre - radius), *(centre + radius)), name, difficult=difficult)
    else:
        labels.lose(_("A “{kind}” shape encloses no piece and was left out.").format(kind=kind))

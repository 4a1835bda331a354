"""What could spoil a data set: lopsided classes, odd boxes, duplicates and missing files."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..core.boxes import pairs_above
from ..core.i18n import _
from ..core.progress import Progress, part, silent, track
from ..inference.samples import rows_by
from .photo_edits import file_condition
from .review_index import PieceIndex

FEW_EXAMPLES = 20
TINY_BOX = 8
_SIZE_BINS = 24
_SAME_PIECE_IOU = 0.85


@dataclass(frozen=True)
class Finding:
    kind: str
    """`missing`, `changed`, `duplicate`, `doubled`, `tiny`, `doubtful` or `few`."""
    text: str
    path: Path | None = None
    photo_id: int = 0
    piece_id: int = 0


@dataclass(frozen=True)
class Health:
    confirmed: dict[str, int]
    suggested: dict[str, int]
    size_edges: list[float]
    """Of the bins of `size_counts`: the longer side of a box, in pixels."""
    size_counts: list[int]
    findings: list[Finding]


def check_health(index: PieceIndex, progress: Progress = silent) -> Health:
    names = [known.name for known in index.classes]
    confirmed, suggested = (
        dict(zip(names, np.bincount(own, minlength=len(names)).tolist(), strict=True))
        for rows in (index.labelled, ~index.labelled & (index.positions >= 0))
        for own in [index.positions[rows]]
    )
    counts, edges = np.histogram(index.lengths, _SIZE_BINS)
    few = _("“{name}” has {count} confirmed pieces. A model needs about {enough} or more.")
    findings = [
        *_files(index, part(progress, 0, 0.5)),
        *(
            Finding("few", few.format(name=name, count=count, enough=FEW_EXAMPLES))
            for name, count in confirmed.items()
            if count < FEW_EXAMPLES
        ),
        *_duplicates(index),
        *_boxes(index, part(progress, 0.5, 1)),
    ]
    return Health(confirmed, suggested, edges.tolist(), counts.tolist(), findings)


def _files(index: PieceIndex, progress: Progress) -> Iterator[Finding]:
    texts = {
        "missing": _("The file is missing. Relink the folder that it moved to."),
        "changed": _("The file has changed since it was labelled."),
        "doubtful": _("The finder was unsure here. Check the boxes and mark the photo done."),
    }
    for photo in track(index.photos.values(), progress):
        kind: str = file_condition(photo)
        kind = "doubtful" if kind == "whole" and photo.doubtful else kind
        if kind in texts:
            yield Finding(kind, texts[kind], photo.path, photo.id)


def _duplicates(index: PieceIndex) -> Iterator[Finding]:
    copies = defaultdict(list)
    for _id, photo in sorted(index.photos.items()):
        copies[photo.digest].append(photo)
    for first, *others in copies.values():
        for photo in others:
            text = _("A duplicate of {path}.").format(path=first.path)
            yield Finding("duplicate", text, photo.path, photo.id)


def _boxes(index: PieceIndex, progress: Progress) -> Iterator[Finding]:
    texts = {
        "doubled": _("Two boxes lie on one piece."),
        "tiny": _("A box is under {size} pixels, perhaps a slip.").format(size=TINY_BOX),
    }
    for rows in track(rows_by(index.photo_ids), progress):
        photo, boxes = index.photos.get(int(index.photo_ids[rows[0]])), index.boxes[rows]
        pairs = pairs_above(boxes, boxes, _SAME_PIECE_IOU) if len(rows) > 1 else []
        odd = {
            "doubled": rows[sorted({second for first, second in pairs if first < second})],
            "tiny": rows[index.lengths[rows] < TINY_BOX],
        }
        for kind, found in odd.items():
            if photo and len(found):
                yield Finding(kind, texts[kind], photo.path, photo.id, int(index.ids[found[0]]))

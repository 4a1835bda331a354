"""YOLO: one text file a photo, a row a piece, in shares of the photo's size."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..core.i18n import _
from .labels import MALFORMED, LabelFile, LabelledPhoto, PhotoLabels, require_few
from .text import number

_ROW_START = re.compile(r"""["\s]*-?\d+(\.0*(e\+00)?)?["\s,;]+-?[\d.]""")
_LARGEST_FRACTION = 1.5  # beyond it, a row is in pixels or holds key points


def read(
    text: str, file: Path, names: Sequence[str | None] | None, expected: bool
) -> LabelFile | None:
    """With no `names`, a class is called by its id. Prose is a fault only where `expected`."""
    rows = [(n, row) for n, line in enumerate(text.splitlines(), 1) if (row := _content(line))]
    if rows and not expected and not any(_ROW_START.match(row) for _n, row in rows):
        return None
    require_few(len(rows), file)
    labels = PhotoLabels(file, in_fractions=True)
    for line, row in rows:
        try:
            _read_row([number(cell) for cell in _cells(row)], labels, names)
        except MALFORMED:
            fault = _(
                "Line {line} was left out. A YOLO row is a class id, then a box or a polygon"
                " in numbers from 0 to 1."
            )
            labels.lose(fault.format(line=line))
    return LabelFile([labels])


def _content(line: str) -> str:
    return line.partition("#")[0].strip(" \t\x1a\xa0,;")


def _cells(row: str) -> list[str]:
    """Commas part the cells only where nothing else does; elsewhere they are decimal marks."""
    cells = row.replace(";", " ").replace(", ", " ").replace('"', "").split()
    return cells if len(cells) > 1 else cells[0].split(",")


def _read_row(row: list[float], labels: PhotoLabels, names: Sequence[str | None] | None) -> None:
    class_id, *values = row
    score = values.pop() if len(values) % 2 else None
    if not class_id.is_integer() or len(values) < 4 or max(map(abs, values)) > _LARGEST_FRACTION:
        raise ValueError(row)
    score = score if score is not None and 0 <= score <= 1 else None  # else a tracker's id
    name = _class_name(int(class_id), names)
    if name is None:
        fault = _("Class id {id} is not in the class list. Its pieces came in without a class.")
        labels.faults.append(fault.format(id=int(class_id)))
    if len(values) > 4:
        labels.add_outline(values, name, score=score)
    else:
        x, y, width, height = values
        box = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        labels.add(box, name, score=score)


def _class_name(class_id: int, names: Sequence[str | None] | None) -> str | None:
    if names is None:
        return str(class_id)
    return names[class_id] if 0 <= class_id < len(names) else None


def photo_folder(split: str | None) -> str:
    return f"images/{split}" if split else "images"


def files(photos: Sequence[LabelledPhoto], classes: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The path and text of every file of the dataset but its photos."""
    ids = {name: position for position, name in enumerate(classes)}
    splits = {photo.split for photo in photos}
    class_list = "".join(f"{name}\n" for name in classes)
    yield "data.yaml", _data_yaml(splits, classes)
    yield "classes.txt", class_list
    for split in splits:  # labelImg looks for the list beside the labels
        yield f"{_label_folder(split)}/classes.txt", class_list
    for photo in photos:
        yield f"{_label_folder(photo.split)}/{photo.stem}.txt", "".join(_rows(photo, ids))


def _label_folder(split: str | None) -> str:
    return f"labels/{split}" if split else "labels"


def _rows(photo: LabelledPhoto, ids: dict[str, int]) -> Iterator[str]:
    for piece in photo.pieces:
        x0, y0, x1, y1 = (round(edge, 2) for edge in piece.box)
        x, y = (x0 + x1) / 2 / photo.width, (y0 + y1) / 2 / photo.height
        width, height = (x1 - x0) / photo.width, (y1 - y0) / photo.height
        yield f"{ids[piece.class_name or '']} {x:.8f} {y:.8f} {width:.8f} {height:.8f}\n"


def _data_yaml(splits: set[str | None], classes: Sequence[str]) -> str:
    """It has no `path`, so Ultralytics looks beside it and the dataset can be moved."""
    import yaml

    folders: dict[str, str] = {s: photo_folder(s) for s in ("train", "val", "test") if s in splits}
    everything = next(iter(folders.values()), photo_folder(None))
    document = {"train": everything, "val": everything, **folders}
    text = yaml.safe_dump(
        {**document, "nc": len(classes), "names": dict(enumerate(classes))},
        allow_unicode=True,
        sort_keys=False,
    )
    if document["train"] == document["val"]:
        return "# train and val are the same photos. Export with a split for true scores.\n" + text
    return text

"""Pascal VOC: one XML file a photo. Its numbers are read and written unshifted, as in labelImg."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lxml import etree

from .labels import LabelFile, LabelledPhoto, PhotoLabels, require_few
from .text import decimal

_EDGES = ("xmin", "ymin", "xmax", "ymax")


def read(root: etree._Element, file: Path) -> LabelFile | None:
    if root.tag != "annotation":
        return None
    labels = PhotoLabels(file, (root.findtext("filename") or "").strip())
    labels.state_size(root.findtext("size/width"), root.findtext("size/height"))
    require_few(len(objects := root.findall("object")), file)
    for position, element in enumerate(objects, 1):
        with labels.reading_piece(position):
            _read_object({child.tag: child for child in element}, labels)
    return LabelFile([labels])


def _read_object(children: dict[str, etree._Element], labels: PhotoLabels) -> None:
    """Only the object's own children count: a <part> has a name and a box too."""
    name = children["name"].text if "name" in children else None
    flag = children["difficult"].text if "difficult" in children else None
    edges = {edge.tag: edge.text for edge in children["bndbox"]}
    difficult = (flag or "").strip().lower() in ("1", "true")
    labels.add([edges[edge] for edge in _EDGES], name, difficult=difficult)


def photo_folder(split: str | None) -> str:
    return "JPEGImages"


def files(photos: Sequence[LabelledPhoto], classes: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The path and text of every file of the dataset but its photos."""
    yield "classes.txt", "".join(f"{name}\n" for name in classes)
    for photo in photos:
        yield f"Annotations/{photo.stem}.xml", _annotation(photo)
    for split in {photo.split for photo in photos}:
        stems = "".join(f"{photo.stem}\n" for photo in photos if photo.split == split)
        yield f"ImageSets/Main/{split or 'default'}.txt", stems


def _annotation(photo: LabelledPhoto) -> str:
    root = etree.Element("annotation")
    _append(root, folder=photo_folder(photo.split), filename=photo.name)
    _append(etree.SubElement(root, "size"), width=photo.width, height=photo.height, depth=3)
    _append(root, segmented=0)
    for piece in photo.pieces:
        x0, y0, x1, y1 = piece.box
        element = etree.SubElement(root, "object")
        _append(
            element,
            name=piece.class_name,
            pose="Unspecified",
            truncated=int(min(x0, y0, photo.width - x1, photo.height - y1) <= 0),
            difficult=int(piece.difficult),
        )
        edges = dict(zip(_EDGES, map(decimal, piece.box), strict=True))
        _append(etree.SubElement(element, "bndbox"), **edges)
    return etree.tostring(root, encoding="unicode", pretty_print=True)


def _append(parent: etree._Element, **children: object) -> None:
    for tag, value in children.items():
        etree.SubElement(parent, tag).text = str(value)

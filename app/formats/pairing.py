"""Finding each photo's labels, one photo at a time, reading no more than that takes."""

import filecmp
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PureWindowsPath

from ..core.batches import batches
from ..core.errors import Problem, TrayLabError, noting
from ..core.i18n import _
from ..sources.folder import PHOTO_SUFFIXES, is_photo
from .class_lists import class_list_names, read_class_list
from .labels import PhotoLabels
from .layout import LABEL_FOLDERS, distance, is_structural, name_key, split_named, stem_key
from .reading import LABEL_SUFFIXES, read_labels
from .survey import Survey

_PROMISING = re.compile("annotation|label|coco|instances", re.IGNORECASE)


@dataclass
class _Claim:
    """A label file, or a dataset's entry, that bears a photo's stem."""

    place: Path
    """The folder that it speaks of."""
    name: str
    entry: PhotoLabels | None = None
    classes: Sequence[str] = ()


@dataclass
class _Index:
    claims: dict[str, list[_Claim]] = field(default_factory=lambda: defaultdict(list))
    unmatched: list[Path] = field(default_factory=list)


class LabelLookup:
    """`photos` are the file names by folder of every photo that may be asked about.

    `own_classes` name the ids of YOLO files that come with no class list.
    """

    def __init__(
        self,
        survey: Survey,
        photos: dict[Path, list[str]],
        problems: list[Problem],
        own_classes: Sequence[str] = (),
    ) -> None:
        self.declared: dict[str, None] = {}
        """The classes listed by the datasets met so far, in their order."""
        self.without_class_list: Path | None = None
        self._survey = survey
        self._photos = photos
        self._problems = problems
        self.names_by_position = own_classes or None
        self._used: dict[Path, bool] = {}
        self._keys: dict[Path, dict[str, str]] = {}
        self._class_lists: dict[Path, Sequence[str | None] | None] = {}

    def labels_for(self, photo: Path) -> PhotoLabels | None:
        """Raises if the photo has a label file that is broken, or that may be another's."""
        named = self._from_index(self._named, photo) if self._survey.named else None
        if named or photo.parent not in self._survey.found:
            return named
        return self._from_beside(photo) or self._from_index(self._found, photo)

    def unmatched(self) -> list[Path]:
        """A label file for each set of labels that was seen to have no photo."""
        built = (self.__dict__.get(name) for name in ("_named", "_found"))
        strays = [file for index in built if index for file in index.unmatched]
        return strays + [file for file, used in self._used.items() if not used]

    def _from_beside(self, photo: Path) -> PhotoLabels | None:
        folder, stem = photo.parent, stem_key(photo.name)
        files = self._files_in(folder)
        for key in (name_key(photo.name), stem):
            for name in filter(None, (files.get(key + suffix) for suffix in LABEL_SUFFIXES)):
                rivals = self._photos_beside(folder, key) if key == stem else [photo]
                if labels := self._accept(_Claim(folder, name), photo, rivals or [photo]):
                    return labels
        return None

    def _from_index(self, index: _Index, photo: Path) -> PhotoLabels | None:
        stem, folder = stem_key(photo.name), photo.parent
        claims = index.claims.get(name_key(photo.name), []) + index.claims.get(stem, [])
        for claim in sorted(claims, key=lambda c: (distance(c.place, folder), _preference(c))):
            if self._is_anothers(claim, photo):
                if not claim.entry:
                    self._used.setdefault(claim.place / claim.name, False)
                continue
            namesakes = [f / name for f, name in self._by_stem.get(stem, ())] or [photo]
            nearest = min(distance(claim.place, path.parent) for path in namesakes)
            rivals = [p for p in namesakes if distance(claim.place, p.parent) == nearest]
            if photo in rivals and (labels := self._accept(claim, photo, rivals)):
                self._used[labels.file] = True
                return labels
        return None

    def _is_anothers(self, claim: _Claim, photo: Path) -> bool:
        """Whether it speaks of a photo of the same name elsewhere, imported or not."""
        if not distance(claim.place, photo.parent):
            return False
        homes = [claim.place, photo.parent.parent / claim.place.name]
        others = (p for home in homes for p in self._photos_beside(home, stem_key(photo.name)))
        return any(not filecmp.cmp(other, photo, shallow=False) for other in others)

    def _accept(self, claim: _Claim, photo: Path, rivals: list[Path]) -> PhotoLabels | None:
        labels = claim.entry or self._read(claim.place / claim.name)
        if labels is None:
            return None
        if len(rivals) > 1:
            stated = name_key(PureWindowsPath(labels.photo_name).name)
            names = (stated, stem_key(claim.name))
            rivals = [path for path in rivals if name_key(path.name) in names] or rivals
        if photo not in rivals:
            return None
        if len(rivals) > 1:
            reason = _(
                "These labels could belong to {first} or to {second}, so neither got them."
                " Give each photo and its label file a name of their own."
            )
            raise TrayLabError(reason.format(first=rivals[0], second=rivals[1]), labels.file)
        self.declared.update(dict.fromkeys(claim.classes))
        return labels

    def _read(self, file: Path) -> PhotoLabels | None:
        listed = self._class_list(file.parent)
        is_yolo = file.suffix.lower() == ".txt"
        if is_yolo and class_list_names([file.name]):
            return None
        expected = bool(listed) or file.parent.name.lower() in LABEL_FOLDERS
        content = read_labels(file, listed or self.names_by_position, yolo_expected=expected)
        if content is None or len(content.photos) != 1:
            return None
        if is_yolo and not listed and content.photos[0].pieces:
            self.without_class_list = self.without_class_list or file.parent
        self.declared.update(dict.fromkeys(filter(None, listed or content.classes)))
        return content.photos[0]

    def _class_list(self, folder: Path) -> Sequence[str | None] | None:
        """The nearest list in the folder or above it, without leaving the dataset."""
        if folder not in self._class_lists:
            names: Sequence[str | None] | None = None
            for name in class_list_names(self._survey.listing(folder)):
                with noting(self._problems, folder / name):
                    names = names or read_class_list(folder / name)
            parent = folder.parent
            inside = is_structural(folder.name) or self._survey.covers(parent)
            if not names and parent != folder and (inside or folder == self._survey.labels):
                names = self._class_list(parent)
            self._class_lists[folder] = names or None
        return self._class_lists[folder]

    def _files_in(self, folder: Path) -> dict[str, str]:
        if folder not in self._keys:
            self._keys[folder] = {}
            for names in batches(self._survey.listing(folder)):
                keys = name_key("/".join(names)).split("/")  # one call is five times quicker
                self._keys[folder].update(zip(keys, names, strict=True))
        return self._keys[folder]

    def _photos_beside(self, folder: Path, stem: str) -> list[Path]:
        files = self._files_in(folder)
        return [folder / files[stem + end] for end in PHOTO_SUFFIXES if stem + end in files]

    @cached_property
    def _by_stem(self) -> dict[str, list[tuple[Path, str]]]:
        by_stem = defaultdict(list)
        for folder, names in self._photos.items():
            for name in names:
                by_stem[stem_key(name)].append((folder, name))
        return by_stem

    @cached_property
    def _named(self) -> _Index:
        return self._index(self._survey.named, with_sidecars=True)

    @cached_property
    def _found(self) -> _Index:
        return self._index(self._survey.found, with_sidecars=False)

    def _index(self, folders: dict[Path, list[str]], with_sidecars: bool) -> _Index:
        index = _Index()
        for folder, name in _label_files(folders):
            key = stem_key(name)
            if (stem_key(key) if is_photo(key) else key) in self._by_stem:
                if with_sidecars or not self._photos_beside(folder, key):
                    index.claims[key].append(_Claim(folder, name))
            elif not name.lower().endswith(".txt") and not self._photos_beside(folder, key):
                # Named after no photo, so it may be one file for many.
                asked_for = with_sidecars or self._survey.covers(folder)
                # What merely lies near the photos is no fault, unless its name promises labels.
                promising = asked_for or _PROMISING.search(f"{folder.name}/{name}")
                with noting(self._problems if promising else [], folder / name):
                    strays = self._add_dataset(folder / name, index)
                    index.unmatched += [folder / name] * (strays if asked_for else 0)
        return index

    def _add_dataset(self, file: Path, index: _Index) -> int:
        """Returns how many of its photos are not here."""
        content, strays = read_labels(file), 0
        split = split_named(file.stem) or ""
        for entry in content.photos if content else ():
            stated = PureWindowsPath(entry.photo_name)
            if content and content.is_dataset and stem_key(stated.name) in self._by_stem:
                folders = stated.parent.parts[1 if stated.anchor else 0 :]
                claim = _Claim(file.parent.joinpath(split, *folders), file.name, entry)
                claim.classes = content.classes
                index.claims[stem_key(stated.name)].append(claim)
            else:
                strays += 1
        return strays


def _label_files(folders: dict[Path, list[str]]) -> Iterator[tuple[Path, str]]:
    for folder, names in folders.items():
        yield from ((folder, name) for name in names if name.lower().endswith(LABEL_SUFFIXES))


def _preference(claim: _Claim) -> tuple[int, str]:
    return LABEL_SUFFIXES.index(Path(claim.name).suffix.lower()), claim.name

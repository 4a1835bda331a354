"""The split that a dataset's layout gives each photo."""

from contextlib import suppress
from pathlib import Path, PureWindowsPath

from ..core.errors import TrayLabError
from ..core.files import read_text
from ..core.photos import Split
from ..sources.folder import is_photo
from .layout import is_structural, name_key, split_named, stem_key
from .survey import Survey


class StatedSplits:
    """Folders or lists called train, val and test. One alone is just a name, and splits nothing."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._by_folder: dict[Path, tuple[Split | None, dict[str, Split]]] = {}
        self._lists: dict[Path, dict[str, Split]] = {}

    def of(self, photo: Path) -> Split | None:
        folder = photo.parent
        if folder not in self._by_folder:
            split = self._from_folders(folder)
            self._by_folder[folder] = split, {} if split else self._from_lists(folder)
        split, listed = self._by_folder[folder]
        return split or listed.get(stem_key(photo.name))

    def _from_folders(self, folder: Path) -> Split | None:
        for inner in (folder, *folder.parents)[:3]:
            if split := split_named(inner.name):
                beside = {split_named(name) for name in _names_in(inner.parent)}
                if "train" in beside and len(beside - {None}) > 1:
                    return split
        return None

    def _from_lists(self, folder: Path) -> dict[str, Split]:
        """VOC's ImageSets/Main, and Darknet's train.txt and valid.txt above the photos."""
        if not (is_structural(folder.name) or self._survey.covers(folder.parent)):
            return {}
        return self._read(folder.parent / "ImageSets" / "Main") or self._read(folder.parent)

    def _read(self, folder: Path) -> dict[str, Split]:
        if folder not in self._lists:
            names = (name for name in self._survey.listing(folder) if name.endswith(".txt"))
            files = {split: folder / n for n in names if (split := split_named(n[:-4]))}
            listed = self._lists[folder] = {}
            if "train" in files and len(files) > 1:
                # Train comes last, since a photo listed twice has been trained on.
                for side in sorted(files, key=lambda name: name == "train"):
                    with suppress(TrayLabError, OSError):
                        lines = read_text(files[side]).splitlines()
                        listed.update(dict.fromkeys(map(_listed_stem, lines), side))
        return self._lists[folder]


def _names_in(folder: Path) -> list[str]:
    return [entry.name for entry in folder.glob("*")]


def _listed_stem(line: str) -> str:
    name = PureWindowsPath(line.strip()).name
    return stem_key(name) if is_photo(name) else name_key(name)

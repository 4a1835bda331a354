"""Asking for files and folders. Each kind of question starts where it was last answered."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from ...core.files import safe_name, unused_path
from ...core.i18n import _
from ...core.user import preference, projects_folder, set_preference
from ...sources.folder import PHOTO_SUFFIXES

_LAST_FOLDERS = "grading_folders"


def ask_model(parent: QWidget) -> Path | None:
    return _ask_file(parent, "model", _("Choose the model file"), _("Models (*.onnx)"))


def ask_rules(parent: QWidget, title: str = "") -> Path | None:
    """Rules come with a model, so they are looked for beside it."""
    return _ask_file(parent, "model", title or _("Choose the rule file"), _("Rules (*.toml)"))


def ask_queue(parent: QWidget) -> Path | None:
    kinds = _("Tables (*.csv *.xlsx *.tsv *.txt)")
    return _ask_file(parent, "queue", _("Add lots to the queue"), kinds)


def ask_photos(parent: QWidget) -> list[Path]:
    kinds = _("Photos ({patterns})").format(patterns=" ".join(f"*{s}" for s in PHOTO_SUFFIXES))
    title = _("Choose photos of trays")
    chosen, _kind = QFileDialog.getOpenFileNames(parent, title, str(_last("photos")), kinds)
    return _answered("photos", *chosen)


def ask_photo_folder(parent: QWidget) -> Path | None:
    chosen = QFileDialog.getExistingDirectory(parent, _("Grade a folder"), str(_last("photos")))
    return next(iter(_answered("photos", chosen)), None)


def ask_target(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` gives each ending's title, the default first."""
    filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    start = _last("saved") / f"{safe_name(name)}{next(iter(kinds))}"
    chosen, kind = QFileDialog.getSaveFileName(parent, title, str(start), ";;".join(filters))
    if not chosen:
        return None
    (path,), suffix = _answered("saved", chosen), filters.get(kind, start.suffix)
    # The dialog asked before replacing the name as typed, but not that name with an ending.
    return path if path.suffix.lower() in kinds else unused_path(path.with_name(path.name + suffix))


def _ask_file(parent: QWidget, question: str, title: str, kinds: str) -> Path | None:
    chosen, _kind = QFileDialog.getOpenFileName(parent, title, str(_last(question)), kinds)
    return next(iter(_answered(question, chosen)), None)


def _last(question: str) -> Path:
    return Path(preference(_LAST_FOLDERS, {}).get(question, projects_folder().parent))


def _answered(question: str, *names: str) -> list[Path]:
    if paths := [Path(name).resolve() for name in names if name]:
        folders = preference(_LAST_FOLDERS, {}) | {question: str(paths[0].parent)}
        with suppress(OSError):  # the answer matters more than remembering it
            set_preference(_LAST_FOLDERS, folders)
    return paths

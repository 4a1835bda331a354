"""Putting photos into lots, with the project's model and rules or with given ones."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from ..core.errors import Problem, TrayLabError, noting
from ..core.files import read_bytes, unused_path, write_bytes
from ..core.i18n import _
from ..core.progress import Progress, silent, track
from ..core.user import user_name
from ..imaging.photos import digest
from ..inference.model import Model, load_model
from ..inference.model_file import TRAYS
from ..project.lots import last_lot_serial, lot_holding, lot_named, next_waiting_lot, reports_of
from ..project.project import Project
from . import edits, store, twins
from .lot import Details, Lot, LotModel, Scale, Tray
from .reading import TrayPhoto, piece_at, read_tray
from .rule_files import project_rules
from .rules import Rules

MODEL_SETTING = "grading_model"
FIXED_SCALE_SETTING = "fixed_scale"


class Grader:
    """It keeps its model loaded between lots. Use it from one thread at a time."""

    def __init__(
        self, project: Project, model: Path | None = None, rules: Rules | None = None
    ) -> None:
        self.project = project
        self._model_path = model
        self._rules = rules
        self._loaded: tuple[tuple[Path, int], Model, LotModel] | None = None

    def lot(self, name: str = "") -> Lot:
        """The lot that waits in the queue under that name, or else a new one."""
        waiting = lot_named(self.project, name, waiting=True) if name else None
        return store.load(self.project, waiting) if waiting else Lot(Details(name))

    def next_lot(self, after: int = 0) -> Lot:
        """The first lot in the queue, other than the one with the id `after`; or else a new one."""
        waiting = next_waiting_lot(self.project, after)
        return store.load(self.project, waiting) if waiting else Lot()

    def prepare(self) -> None:
        """Load the model now, so that a missing or wrong one is found before any photo is read."""
        self._load(self._chosen_model())

    def add_photos(
        self, lot: Lot, paths: Sequence[Path], problems: list[Problem], progress: Progress = silent
    ) -> Lot:
        started, model = self._started(lot)
        for path in track(paths, progress):
            with noting(problems, path):
                started = replace(started, trays=(*started.trays, self._tray(started, model, path)))
        return started if len(started.trays) > len(lot.trays) else lot

    def retake(self, lot: Lot, old_digest: str, path: Path) -> Lot:
        """Put a new photo in the place of a tray's old one. The tray keeps its mass."""
        if lot.tray(old_digest) is None:
            raise TrayLabError(_("The tray to be retaken is no longer in this lot."), path)
        tray = self._tray(edits.remove_tray(lot, old_digest), self._model_of(lot), path)
        return edits.change_tray(lot, old_digest, lambda old: replace(tray, mass_g=old.mass_g))

    def regrade(self, lot: Lot) -> Lot:
        """Read the photos afresh, by today's model and rules. Masses and scales stay; checks go."""
        started, model = self._started(replace(lot, trays=()))
        trays = []
        for old in lot.trays:
            tray = read_tray(open_photo(self.project, lot, old), model)
            tray = edits.scaled(tray, old.scale) if old.scale else tray
            trays.append(replace(old, pieces=tray.pieces, removed=0))
        return replace(started, trays=tuple(trays))

    def add_piece(self, lot: Lot, tray_digest: str, x: float, y: float) -> Lot:
        def with_piece(tray: Tray) -> Tray:
            photo = open_photo(self.project, lot, tray)
            piece = piece_at(photo, self._model_of(lot), tray, x, y)
            return replace(tray, pieces=(*tray.pieces, piece))

        return edits.change_tray(lot, tray_digest, with_piece)

    def scale_by_coin(self, lot: Lot, tray: Tray, x: float, y: float, millimetres: float) -> Lot:
        if edits.piece_under(tray, x, y) is None:
            lot = self.add_piece(lot, tray.digest, x, y)
        return edits.scale_by_coin(lot, tray.digest, x, y, millimetres)

    def _started(self, lot: Lot) -> tuple[Lot, Model]:
        """A lot takes its model and rules with its first photo, and keeps them."""
        if lot.trays:
            return lot, self._model_of(lot)
        path = self._chosen_model()
        model, identity = self._load(path)
        details = lot.details
        lot = edits.describe(
            lot, name=details.name or self._free_name(), operator=details.operator or user_name()
        )
        rules = self._rules or project_rules(self.project)
        return replace(lot, model=identity, rules=rules, graded_at=time.time()), model

    def _tray(self, lot: Lot, model: Model, path: Path) -> Tray:
        if any("\ud800" <= letter <= "\udfff" for letter in str(path)):  # SQLite can't store it
            raise TrayLabError(_("The name is not valid Unicode. Rename the file or folder."), path)
        photo = TrayPhoto(path)
        if twin := lot.tray(photo.digest):
            reason = _("This photo is in the lot already, as {name}. It is counted once.")
            raise TrayLabError(reason.format(name=twin.path.name), path)
        tray = twins.flagged(read_tray(photo, model), lot.trays)
        if tray.scale is None and (scale := self._borrowed_scale(lot, tray)):
            tray = edits.scaled(tray, scale)
        return replace(tray, seen_in=lot_holding(self.project, tray.digest, lot.id))

    def _borrowed_scale(self, lot: Lot, tray: Tray) -> Scale | None:
        """A scale set by hand carries over to photos of the same size from the same stand."""
        for other in reversed(lot.trays):
            same_size = (other.width, other.height) == (tray.width, tray.height)
            if same_size and other.scale and other.scale.source != "sheet":
                return other.scale
        fixed = self.project.setting(FIXED_SCALE_SETTING)
        if fixed and fixed["size"] == [tray.width, tray.height]:
            return Scale(fixed["source"], tuple(fixed["matrix"]))
        return None

    def _chosen_model(self) -> Path:
        if path := self._model_path or grading_model(self.project):
            return path
        reason = _("This project has no grading model. Train one, or choose a model file.")
        raise TrayLabError(reason, self.project.folder)

    def _model_of(self, lot: Lot) -> Model:
        assert lot.model is not None
        if self._loaded and self._loaded[2].digest == lot.model.digest:
            return self._loaded[1]
        return self._load(kept_model(self.project, lot.model))[0]

    def _load(self, path: Path) -> tuple[Model, LotModel]:
        version = path, path.stat().st_mtime_ns
        if self._loaded is None or self._loaded[0] != version:
            model, data = load_model(path), read_bytes(path)
            info = model.info
            confusion = info.confusion(TRAYS if info.scored_on_trays else None).tolist()
            scores = confusion, info.scored_on_trays, info.drift
            identity = LotModel(info.name, path.name, digest(data), [*info.classes], *scores)
            if not (kept := kept_model(self.project, identity)).exists():
                write_bytes(kept, data)
            self._loaded = version, model, identity
        return self._loaded[1:]

    def _free_name(self) -> str:
        prefix = f"{date.today():%Y%m%d}-"
        return f"{prefix}{last_lot_serial(self.project, prefix) + 1}"


def grading_model(project: Project) -> Path | None:
    stored = project.setting(MODEL_SETTING)
    return project.resolve(stored) if stored else None


def kept_model(project: Project, model: LotModel) -> Path:
    """The copy that outlives the original's retraining, for later trays and for reports."""
    return project.folder / "models" / "graded" / f"{model.digest}.onnx"


def choose_model(project: Project, path: Path) -> None:
    """Make a model file the project's. It is copied in, since it may come on a memory stick."""
    load_model(path)
    if not path.is_relative_to(project.folder):
        data, folder = read_bytes(path), project.folder / "models"
        copies = (copy for copy in sorted(folder.glob("*.onnx")) if copy.stem.startswith(path.stem))
        same = next((copy for copy in copies if read_bytes(copy) == data), None)
        write_bytes(path := same or unused_path(folder / path.name), data)
    project.set_setting(MODEL_SETTING, project.stored_path(path))


def fix_scale(project: Project, tray: Tray | None) -> None:
    """Use this tray's scale for every later photo of its size; with no tray, stop doing so."""
    fixed = tray and tray.scale and {**vars(tray.scale), "size": [tray.width, tray.height]}
    project.set_setting(FIXED_SCALE_SETTING, fixed or {})


def open_photo(project: Project, lot: Lot, tray: Tray) -> TrayPhoto:
    """The tray's photo as it was graded: the original, or else its copy in an issued report."""
    copies = (
        copy
        for report in reports_of(project, lot.id)
        for copy in report.folder(project).glob("photos/*")
    )
    for path in (tray.path, *copies):
        if path.is_file() and (photo := TrayPhoto(path)).digest == tray.digest:
            return photo
    reason = _("The photo was moved or changed after grading. Put it back, or retake the tray.")
    raise TrayLabError(reason, tray.path)

"""Suggesting a class for each piece that nobody has confirmed."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
import sqlalchemy as sa

from ..core.batches import batches
from ..core.errors import Problem, TrayLabError
from ..core.i18n import _
from ..core.photos import Photo
from ..core.pieces import Piece
from ..core.progress import Progress, part, silent
from ..inference.instant import Instant, learn
from ..inference.model import Model, Readings, load_model
from ..inference.samples import Samples
from ..inference.size_cue import log_diagonal
from .examples import enough_photos, examples, labels_checksum, with_pieces
from .features import gather_samples, open_photo, over_photos, piece_features
from .project import Project
from .schema.base import among
from .schema.labels import photos, pieces

PER_CLASS = 600
"""Fewer than a saved model takes, since this is learned again after every edit."""
_PHOTOS_A_COMMIT = 100
_SCORE_STEP = 0.005

Classifier = Callable[[Photo, Sequence[Piece]], list[Piece]]


@dataclass
class Suggested:
    pieces: int = 0
    """How many now carry this model's suggestion."""
    too_few_classes: bool = False
    """`instant` had nothing to learn from: it needs confirmed pieces of two classes."""
    problems: list[Problem] = field(default_factory=list)

    @property
    def summary(self) -> str:
        if self.too_few_classes:
            return _("Confirm pieces of at least two classes first.")
        return _("Pieces with a suggested class: {count}.").format(count=self.pieces)


@dataclass(frozen=True)
class Learned:
    classes: list[str]
    samples: Samples
    instant: Instant


_last_learned: WeakKeyDictionary[Project, tuple[object, Learned | None]] = WeakKeyDictionary()


def learn_from(
    project: Project, problems: list[Problem], progress: Progress = silent
) -> Learned | None:
    """`instant`, fitted to the project's confirmed pieces; None without two classes of them."""
    taught = enough_photos(project, PER_CLASS)
    state = (labels_checksum(project, taught), project.classes(), project.setting("grouping"))
    last_state, learned = _last_learned.get(project, (None, None))
    if state != last_state:
        noted = len(problems)
        learned = _learn(project, taught, problems, progress)
        if len(problems) == noted:
            _last_learned[project] = state, learned
    return learned


def _learn(
    project: Project, photo_ids: Collection[int], problems: list[Problem], progress: Progress
) -> Learned | None:
    found = examples(project, photo_ids, rough_groups=True)
    present = {piece.class_name for example in found for piece in example.labelled}
    classes = [known.name for known in project.classes() if known.name in present]
    if len(classes) < 2:
        return None
    index = {name: number for number, name in enumerate(classes)}
    samples = gather_samples(project, found, index, problems, progress)
    if samples is None or len(np.unique(samples.labels)) < 2:
        return None
    samples = samples.thinned(PER_CLASS)
    return Learned(classes, samples, learn(samples, len(classes)))


def chosen_model(project: Project) -> Path | None:
    """The model that the user picked for suggestions; None for `instant`."""
    stored = project.setting("suggestion_model")
    return project.resolve(stored) if stored else None


def suggest(
    project: Project,
    photo_ids: Collection[int] | None = None,
    model: Path | None = None,
    progress: Progress = silent,
) -> Suggested:
    """Suggest on some photos or all, by a model file or by `instant` learned afresh."""
    result = Suggested()
    waiting = _with_open_pieces(project, photo_ids)
    if model:
        classify = _by_model(project, model)
    elif not waiting:
        return result
    elif learned := learn_from(project, result.problems, part(progress, 0, 0.3)):
        classify = _by_instant(project, learned)
    else:
        return Suggested(too_few_classes=True, problems=result.problems)
    for start in range(0, len(waiting), _PHOTOS_A_COMMIT):
        read = with_pieces(project, waiting[start : start + _PHOTOS_A_COMMIT])
        batch = [(photo, own) for photo, own in read if own]  # one may have been cleared since
        shares = (0.3 + 0.7 * done / len(waiting) for done in (start, start + len(batch)))
        step = part(progress, *shares)
        answers = over_photos(
            lambda item: classify(*item), batch, lambda item: item[0], result.problems, step
        )
        pairs = [pair for (_photo, old), new in answers for pair in zip(old, new, strict=True)]
        result.pieces += _store(project, pairs)
    result.problems = list(dict.fromkeys(result.problems))
    return result


def _with_open_pieces(project: Project, photo_ids: Collection[int] | None) -> list[Photo]:
    is_open = sa.exists().where(pieces.c.photo_id == photos.c.id, ~pieces.c.confirmed)
    query = sa.select(photos.c.id).where(is_open)
    if photo_ids is not None:
        query = query.where(among(photos.c.id, photo_ids))
    return project.photos(id for page in project.pages(query, photos.c.id) for (id,) in page)


def _by_instant(project: Project, learned: Learned) -> Classifier:
    def classify(photo: Photo, own: Sequence[Piece]) -> list[Piece]:
        features = piece_features(project, photo, own)
        chances = learned.instant.probabilities(features, log_diagonal(photo.width, photo.height))
        return Readings(chances, np.zeros(len(own), bool)).applied(own, learned.classes)

    return classify


def _by_model(project: Project, path: Path) -> Classifier:
    model = _loaded(path, path.stat().st_mtime_ns if path.exists() else 0)
    if not {known.name for known in project.classes()} & set(model.info.classes):
        reason = _("The project has none of this model's classes. Add them first: {classes}.")
        raise TrayLabError(reason.format(classes=", ".join(model.info.classes)), path)

    def classify(photo: Photo, own: Sequence[Piece]) -> list[Piece]:
        if model.info.takes == "features":
            features = piece_features(project, photo, own)
            diagonal = log_diagonal(photo.width, photo.height)
            readings = model.judge(model.logits(features), features, diagonal)
        else:
            readings = model.classify_file(open_photo(photo), own)
        return readings.applied(own, model.info.classes)

    return classify


def chosen_detector(project: Project) -> Model | None:
    """The model for suggestions, if it finds pieces itself."""
    path = chosen_model(project)
    model = _loaded(path, path.stat().st_mtime_ns) if path and path.is_file() else None
    return model if model and model.info.detector else None


@lru_cache(maxsize=1)
def _loaded(path: Path, modified_ns: int) -> Model:
    return load_model(path)


def _store(project: Project, pairs: Sequence[tuple[Piece, Piece]]) -> int:
    names = {known.name for known in project.classes()}
    open_pairs = [(old, new) for old, new in pairs if not old.confirmed and new.class_name in names]
    for changed in batches(new for old, new in open_pairs if _differs(old, new)):
        with project.edit() as edit:
            edit.suggest(changed)
    return len(open_pairs)


def _differs(old: Piece, new: Piece) -> bool:
    moved = abs((old.score or 0) - (new.score or 0)) > _SCORE_STEP
    return moved or old.class_name != new.class_name

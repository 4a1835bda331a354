"""What Review learns from the pixels: which pieces look alike, and what a model makes of each."""

from dataclasses import dataclass

import numpy as np

from ..core.boxes import as_box
from ..core.errors import Problem
from ..core.pieces import Piece
from ..core.progress import Progress, part, silent
from ..imaging.features import FEATURE_COUNT
from ..inference import likeness
from ..inference.instant import learn
from ..inference.samples import Samples, rows_by
from ..inference.size_cue import log_diagonal
from .features import over_photos, piece_features
from .project import Project
from .review_index import PieceIndex, find_ids
from .splits import groups

CLUSTERS = 12
MAX_CLUSTERS = 100


@dataclass(frozen=True, eq=False)
class Opinions:
    """A row for each piece that could be read, in order of id. Later edits leave it usable."""

    ids: np.ndarray
    boxes: np.ndarray
    features: np.ndarray
    looks: np.ndarray
    clusters: np.ndarray
    """-1 for the pieces that were labelled already."""
    oddness: np.ndarray
    """The distance from the middle of its cluster."""
    class_ids: np.ndarray
    chances: np.ndarray
    """Of each of `class_ids`, from a model that had not seen the piece; NaN where there is none."""
    problems: list[Problem]

    def unlikeness(self, piece_id: int) -> np.ndarray:
        (row,) = find_ids(self.ids, np.array([piece_id]))
        if row < 0:
            return np.zeros(len(self.ids), np.float32)
        return likeness.distances(self.looks, self.looks[row])


def form_opinions(
    project: Project,
    index: PieceIndex,
    before: Opinions | None = None,
    clusters: int = CLUSTERS,
    progress: Progress = silent,
) -> Opinions:
    """`before` saves measuring again the pieces that have not moved."""
    problems: list[Problem] = []
    features = _features(project, index, before, problems, part(progress, 0, 0.9))
    rows = np.flatnonzero(np.isfinite(features[:, 0]))
    features = features if len(rows) == len(index) else features[rows]
    loose, looks = ~index.labelled[rows], likeness.looks(features)
    numbers, oddness = np.full(len(rows), -1, np.int16), np.zeros(len(rows), np.float32)
    numbers[loose], oddness[loose] = likeness.cluster(looks[loose], clusters)
    progress(0.95, 1)
    class_ids, labels = np.unique(index.columns["class_id"][rows[~loose]], return_inverse=True)
    chances = np.full((len(rows), len(class_ids)), np.nan, np.float32)
    if len(class_ids) > 1:
        samples = _samples(project, index, rows[~loose], features[~loose], labels)
        chances[~loose] = learn(samples, len(class_ids)).held_out
    ids, boxes = index.ids[rows], index.boxes[rows]
    return Opinions(ids, boxes, features, looks, numbers, oddness, class_ids, chances, problems)


def _features(
    project: Project,
    index: PieceIndex,
    before: Opinions | None,
    problems: list[Problem],
    progress: Progress,
) -> np.ndarray:
    features = np.full((len(index), FEATURE_COUNT), np.nan, np.float32)
    if before and len(before.ids):
        old = find_ids(before.ids, index.ids)
        same = (old >= 0) & (before.boxes[old] == index.boxes).all(axis=1)
        features[same] = before.features[old[same]]
    lacking = set(np.unique(index.photo_ids[np.isnan(features[:, 0])]).tolist())
    wanted = [
        (index.photos[photo_id], rows)
        for rows in rows_by(index.photo_ids)
        if (photo_id := int(index.photo_ids[rows[0]])) in lacking and photo_id in index.photos
    ]
    for (_photo, rows), measured in over_photos(
        lambda job: piece_features(
            project, job[0], [Piece(as_box(box)) for box in index.boxes[job[1]].tolist()]
        ),
        wanted,
        lambda job: job[0],
        problems,
        progress,
    ):
        features[rows] = measured
    return features


def _samples(
    project: Project, index: PieceIndex, rows: np.ndarray, features: np.ndarray, labels: np.ndarray
) -> Samples:
    group_of = groups(project, sorted(index.photos.values(), key=lambda photo: photo.id))
    photo_ids, spread = np.unique(index.photo_ids[rows], return_inverse=True)
    photos = [index.photos[id] for id in photo_ids.tolist()]
    return Samples(
        features,
        labels,
        index.ids[rows],
        index.photo_ids[rows],
        groups=np.array([group_of[photo.id] for photo in photos])[spread],
        diagonals=np.array([log_diagonal(photo.width, photo.height) for photo in photos])[spread],
        single=np.array([photo.single for photo in photos])[spread],
        bulk=index.columns["bulk"][rows],
    )

"""The two ends of a Siamese filter's run."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..core.errors import Problem, TrayLabError
from ..core.i18n import _
from ..core.progress import Progress
from ..imaging.patches import retaken
from ..imaging.photos import PhotoFile
from ..inference.model_file import write_info
from ..inference.similarity import DEFAULT_THRESHOLD, Embedder, subject_crop
from ..project.project import Project
from .frozen import Frozen, FrozenPhoto, RunFiles
from .settings import RunSettings
from .unlabelled import Scored, freeze_photos, held_out, learnt_from, read_each

SCORED_PHOTOS = 40


def freeze(project: Project, settings: RunSettings) -> tuple[Frozen, list[str]]:
    frozen = freeze_photos(project, settings)
    if sum(photo.split == "train" for photo in frozen.photos) < 2:
        reason = _("The filter learns by telling photos apart. Add some more photos first.")
        raise TrayLabError(reason, project.folder)
    return frozen, []


def finish(
    project: Project, files: RunFiles, frozen: Frozen, outcome: dict[str, Any], progress: Progress
) -> Scored:
    embedder = Embedder(files.draft)
    write_info(files.draft, replace(embedder.info, trained_on=learnt_from(frozen)))

    def look(photo: FrozenPhoto, file: PhotoFile) -> tuple[int, np.ndarray]:
        crop = subject_crop(file, np.array(photo.boxes), embedder.info.crop)
        again = retaken(crop, np.random.default_rng(int(photo.digest, 16)))
        return photo.group, embedder.embed_crops(np.stack([crop, again]))

    problems: list[Problem] = []
    seen = read_each(project.folder, held_out(frozen, SCORED_PHOTOS), look, problems, progress)
    if not seen:
        return {"photos": 0, "headline": _("Not scored: there were no photos to spare.")}, problems
    return _scores(*map(np.array, zip(*seen, strict=True))), problems


def _scores(groups: np.ndarray, pairs: np.ndarray) -> dict[str, Any]:
    """At the usual threshold: second views that are recognised, and strangers that are not."""
    alike = pairs[:, 0] @ pairs[:, 1].T >= DEFAULT_THRESHOLD
    strangers = groups[:, None] != groups
    scores = {"photos": len(groups), "recognised": float(alike.diagonal().mean())}
    headline = _("On {photos} unseen photos it recognises {recognised:.0%} of second views")
    if strangers.any():
        scores["told_apart"] = float(1 - alike[strangers].mean())
        headline = _(
            "On {photos} unseen photos it recognises {recognised:.0%} of second views, "
            "and tells {told_apart:.0%} of unrelated pairs apart"
        )
    return {**scores, "headline": headline.format(**scores), "brief": f"{scores['recognised']:.0%}"}

"""The two ends of a generator's run, and scoring a generator against bicubic enlargement."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..core.boxes import Boxes
from ..core.errors import Problem, TrayLabError
from ..core.i18n import _
from ..core.photos import Photo
from ..core.pieces import boxes_of
from ..core.progress import Progress, part, silent
from ..imaging.patches import at_restored_scale, cut_patches
from ..imaging.photos import PhotoFile
from ..inference.model_file import ModelInfo, read_info, write_info
from ..inference.restorer import Restorer, Trial, open_restorer, trial
from ..inference.runtime import in_parallel
from ..project.features import open_photo, over_photos
from ..project.project import Project
from ..project.splits import groups
from .frozen import Frozen, FrozenPhoto, RunFiles
from .settings import RunSettings
from .unlabelled import Scored, freeze_photos, held_out, learnt_from, read_each

SCORED_SIDE = 96
SCORED_CROPS = 32


def freeze(project: Project, settings: RunSettings) -> tuple[Frozen, list[str]]:
    return freeze_photos(project, settings), []


def finish(
    project: Project, files: RunFiles, frozen: Frozen, outcome: dict[str, Any], progress: Progress
) -> Scored:
    write_info(files.draft, replace(read_info(files.draft), trained_on=learnt_from(frozen)))
    return score_held_out(Restorer(files.draft), project.folder, frozen, progress)


def score_held_out(
    restorer: Restorer, project_folder: Path, frozen: Frozen, progress: Progress
) -> Scored:
    photos, problems = held_out(frozen, SCORED_CROPS), list[Problem]()

    def cut(photo: FrozenPhoto, file: PhotoFile) -> np.ndarray:
        return scored_crops(file, np.array(photo.boxes), -(-SCORED_CROPS // len(photos)))

    crops = read_each(project_folder, photos, cut, problems, part(progress, 0, 0.3))
    if not crops:
        return {"crops": 0, "headline": _("Not scored: there were no photos to spare.")}, problems
    return score_crops(restorer, np.concatenate(crops)), problems


def evaluate_restorer(
    model: Path, project: Project, crops: int = 2 * SCORED_CROPS, progress: Progress = silent
) -> Scored:
    """On the project's photos that the generator has not learnt from."""
    restorer, problems = open_restorer(model), list[Problem]()
    unseen = unseen_photos(project, read_info(model))
    if not unseen:
        reason = _("The project has no photos but those that the model has learnt from.")
        raise TrayLabError(reason, project.folder)
    unseen = unseen[:: -(-len(unseen) // crops)]

    def cut(photo: Photo) -> np.ndarray:
        boxes = boxes_of(project.pieces(photo.id))
        return scored_crops(open_photo(photo), boxes, -(-crops // len(unseen)))

    reading = over_photos(cut, unseen, lambda photo: photo, problems, part(progress, 0, 0.2))
    read = [own for _photo, own in reading]
    if not read:
        raise TrayLabError(problems[0].reason, problems[0].file)
    return score_crops(restorer, np.concatenate(read)), problems


def unseen_photos(project: Project, info: ModelInfo) -> list[Photo]:
    """Those whose group the model has not learnt from."""
    listed, digests = project.photos(), set(info.trained_on)
    group_of = groups(project, listed)
    seen = {group_of[photo.id] for photo in listed if photo.digest in digests}
    return [photo for photo in listed if group_of[photo.id] not in seen and not photo.aside]


def score_crops(restorer: Restorer, crops: np.ndarray) -> dict[str, Any]:
    """Mean PSNR and SSIM on crops that were only `reduced`, on `blurred` ones, and on both."""

    def both(index: int) -> list[dict[str, float]]:
        blurs = None, np.random.default_rng(index)
        return [trial(restorer, crops[index], rng).scores() for rng in blurs]

    plain, blurred = zip(*in_parallel(both, range(len(crops))), strict=True)
    overall = _means(plain + blurred)
    headline = _(
        "PSNR {psnr:.2f} dB against bicubic's {bicubic_psnr:.2f}, and SSIM {ssim:.3f} against "
        "{bicubic_ssim:.3f}, on {crops} unseen crops"
    )
    gain = overall["psnr"] - overall["bicubic_psnr"]
    return {
        **overall,
        "crops": len(crops),
        "reduced": _means(plain),
        "blurred": _means(blurred),
        "headline": headline.format(crops=len(crops), **overall),
        "brief": _("{gain:+.2f} dB").format(gain=gain),
    }


class RunSampler:
    """Crops to look at, from a run's held-out photos. Files are read when first needed."""

    def __init__(self, project_folder: Path, run_id: int, model: Path) -> None:
        self.model, self._files = model, RunFiles(project_folder, run_id)

    @cached_property
    def mode(self) -> str | None:
        """None unless the model is a cascade."""
        return (read_info(self.model).restoration or {}).get("mode")

    @cached_property
    def _restorer(self) -> Restorer:
        return open_restorer(self.model)

    @cached_property
    def _photos(self) -> list[FrozenPhoto]:
        frozen = Frozen.load(self._files.frozen)
        return held_out(frozen, SCORED_CROPS) or frozen.photos[:SCORED_CROPS]

    def sample(self, seed: int, *, blur: bool) -> Trial:
        photo = self._photos[seed % len(self._photos)]
        file = photo.open(self._files.project_folder)
        (crop,) = scored_crops(file, np.array(photo.boxes), 1, seed)
        return trial(self._restorer, crop, np.random.default_rng(seed) if blur else None)


def scored_crops(photo: PhotoFile, boxes: Boxes, count: int, seed: int = 0) -> np.ndarray:
    rng = np.random.default_rng(seed)
    return cut_patches(*at_restored_scale(photo, boxes), SCORED_SIDE, count, rng)


def _means(scores: Sequence[dict[str, float]]) -> dict[str, float]:
    return {name: float(np.mean([one[name] for one in scores])) for name in scores[0]}

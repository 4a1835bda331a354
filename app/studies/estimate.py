"""How long a study will take here: from this project's earlier runs, or else from the cores."""

import statistics

import numpy as np

from ..core.i18n import _, ngettext
from ..inference.runtime import cores
from ..project.project import Project
from ..project.runs import Run, RunState, stored_runs
from ..runs.catalogue import INSTANT, PAPER_SIZE, catalogue
from ..runs.frozen import Frozen
from ..runs.settings import RunSettings

_GMACS_A_CORE_SECOND = 4.5
_MOST_USEFUL_CORES = 8
# Below this, a step's cost is its many small layers rather than its arithmetic.
_LEAST_GMACS = 0.03
_STARTING_SECONDS, _SECONDS_A_PIECE = 8, 0.002
_INFERENCE_SPEED_UP = 5
_DETECTOR_SIDE, _DETECTED_LENGTH = 640, 28
_PIXELS_A_DETECTED_PIECE = (2.5 * _DETECTED_LENGTH) ** 2
_TELLING_EXAMPLES = 300
_EXTRA_SECONDS = {"compare": 6, "ablation": 2, "latency": 6}
_PASSES = {"robustness": 17, "strategies": 6, "latency": 0}


class Estimator:
    def __init__(self, project: Project, kind: str) -> None:
        self._kind = kind
        self._on_cores = _GMACS_A_CORE_SECOND * min(cores(), _MOST_USEFUL_CORES)
        rates = [rate for run in stored_runs(project) if (rate := _rate_of(run))]
        self._training = statistics.median(rates[-5:]) if rates else self._on_cores

    def whole(self, settings: RunSettings, frozen: Frozen) -> float:
        seconds = self.examining(settings, frozen)
        seconds += _SECONDS_A_PIECE * sum(len(photo.ids) for photo in frozen.photos)
        if settings.model == INSTANT:
            return seconds
        work = _gmacs(settings, frozen, "train") * (settings.epochs or 1)
        return seconds + _STARTING_SECONDS + work / self._training

    def examining(self, settings: RunSettings, frozen: Frozen) -> float:
        once = _gmacs(settings, frozen, "test") / (self._on_cores * _INFERENCE_SPEED_UP)
        once += _SECONDS_A_PIECE * len(frozen.piece_ids("test"))
        extra = 0 if settings.model == INSTANT else _EXTRA_SECONDS.get(self._kind, 0)
        return once * _PASSES.get(self._kind, 2) + extra


def estimate_text(runs: int, seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 50:
        time = _("under a minute")
    elif minutes < 90:
        time = ngettext("about {count} minute", "about {count} minutes", minutes)
    else:
        time = _("about {hours:,.1f} hours")
    text = ngettext("{runs} run, {time} here", "{runs} runs, {time} here", runs)
    return text.format(runs=runs, time=time.format(count=minutes, hours=seconds / 3600))


def _gmacs(settings: RunSettings, frozen: Frozen, split: str) -> float:
    """Of one forward pass over that part."""
    entry, recipe = settings.entry, settings.full_recipe()
    photos = [photo for photo in frozen.photos if photo.split == split]
    pieces = int(np.sum([len(photo.ids) for photo in photos]))
    if entry.task == "classify":
        return pieces * _an_example(entry.gmacs, recipe.size or PAPER_SIZE)
    if settings.recipe == "quick" and entry.task != "restore":
        return entry.gmacs * pieces * _PIXELS_A_DETECTED_PIECE / _DETECTOR_SIDE**2
    return len(photos) * entry.gmacs * ((recipe.size or _DETECTOR_SIDE) / _DETECTOR_SIDE) ** 2


def _an_example(gmacs: float, size: int) -> float:
    return max(gmacs * (size / PAPER_SIZE) ** 2, _LEAST_GMACS)


def _rate_of(run: Run) -> float | None:
    """GMACs a second, if the run was a classifier's and long enough to tell."""
    entry, facts = catalogue().get(run.settings["model"]), run.facts
    telling = run.state == RunState.DONE and facts.get("examples_seen", 0) >= _TELLING_EXAMPLES
    if not (telling and entry and entry.task == "classify"):
        return None
    return facts["examples_per_second"] * _an_example(entry.gmacs, facts["size"])

"""An SA-SRYOLOv8 run in the training process: the detector's run, then the generator's."""

import copy
import json
import shutil
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from ..core.files import write_bytes
from ..core.i18n import _
from ..imaging.blur_gate import BLURRED_ABOVE
from ..inference.cascade import join
from ..inference.model_file import read_info, write_info
from ..runs.cascade import PARTS
from ..runs.settings import LIMITS, RunSettings
from . import restoration_run
from .channel import Channel
from .detection import run as detection_run
from .session import Session

DETECTOR_SHARE = 0.7
"""Of the time. It comes first, so that a run which is stopped early still gives a model."""


class _Stage:
    """The channel as one part sees it. The curves and the facts are the detector's alone."""

    def __init__(self, channel: Channel, start: float, end: float) -> None:
        self._channel, self._start, self._length = channel, start, end - start

    def __getattr__(self, name: str) -> Any:
        return getattr(self._channel, name)

    def send(self, kind: str, **values: Any) -> None:
        if kind == "progress":
            self._channel.send(kind, share=self._start + self._length * values["share"])
        elif kind == "notice" or not (self._start or kind == "exporting"):
            self._channel.send(kind, **values)


def train(session: Session) -> dict[str, Any]:
    settings, files = session.settings, session.files
    detecting = replace(settings, model="imp-yolov8", minutes=_minutes(settings, DETECTOR_SHARE))
    stage = _Stage(session.channel, 0, DETECTOR_SHARE)
    detector, facts = _part(session, detecting, stage, session.orders, detection_run.train)
    session.place.facts |= facts
    shutil.copyfile(detector, files.draft)
    write_info(files.draft, replace(read_info(files.draft), name=settings.model))
    if session.channel.stopping:
        text = _("Stopped before the generator was trained, so this model restores nothing.")
        session.channel.send("notice", text=text)
        return {}
    restoring = RunSettings(
        "srgan",
        "quick" if settings.recipe == "quick" else "paper",
        _minutes(settings, 1 - DETECTOR_SHARE),
        settings.epochs,
        seed=settings.seed,
        device=settings.device,
    )
    stage, orders = _Stage(session.channel, DETECTOR_SHARE, 1), {"began": time.time()}
    generator, facts = _part(
        session, restoring, stage, session.orders | orders, restoration_run.train
    )
    session.channel.send("exporting")
    # The detector has learnt from photos as soft as its own, so only softer ones need restoring.
    limit = max(BLURRED_ABOVE, facts["usual_blur"])
    join(files.draft, generator, settings.options["restoration"], limit)
    return {}


def _minutes(settings: RunSettings, share: float) -> float | None:
    minutes = settings.seconds / 60 * share
    return max(minutes, LIMITS["minutes"][0]) if minutes < float("inf") else None


def _part(
    whole: Session,
    settings: RunSettings,
    stage: _Stage,
    orders: dict[str, Any],
    trainer: Callable[[Session], dict[str, Any]],
) -> tuple[Path, dict[str, Any]]:
    """Its model file and its facts. A resumed run skips the part that it has finished."""
    files, folder = copy.copy(whole.files), whole.files.folder / PARTS / settings.model
    files.frozen, files.checkpoint, files.draft = (
        folder / path.name for path in (files.frozen, files.checkpoint, files.draft)
    )
    finished = folder / "facts.json"
    if not finished.exists():
        replace(whole.frozen, settings=settings).save(files.frozen)
        session = Session(files, cast(Channel, stage), orders)
        outcome = trainer(session)
        write_bytes(finished, json.dumps(session.place.facts | outcome).encode())
    return files.draft, json.loads(finished.read_bytes())

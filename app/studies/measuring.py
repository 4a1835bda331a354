"""A model's size and speed. They are always measured on this computer, so that they compare."""

from functools import partial
from typing import Any

import numpy as np

from ..core.errors import TrayLabError
from ..core.progress import Progress
from ..imaging.crops import Cutter, decode_for
from ..imaging.features import measure
from ..imaging.letterbox import MULTIPLE
from ..inference.model import Model
from ..inference.runtime import Session, cores
from ..runs.catalogue import INSTANT
from ..runs.child import Child
from ..runs.frozen import Frozen, RunFiles
from ..runs.timing import seconds_a_call
from .study import Row

BATCHES = (1, 16)
TIMED_SECONDS = 0.5


class Meter:
    """Keeps one torch process for a whole study, started when first needed."""

    def __init__(self) -> None:
        self._child: Child | None = None

    def costs(self, model: Model, files: RunFiles, frozen: Frozen, progress: Progress) -> Row:
        row: Row = {"file_bytes": model.path.stat().st_size}
        if frozen.settings.model != INSTANT:
            counted = self._in_torch(model, files, frozen, [], progress)
            row |= {name: counted[name] for name in ("parameters", "gmacs")}
        return row | {"per_second": 1 / _in_runtime(model, files, frozen, [1])[1][0]}

    def latency(
        self, model: Model, files: RunFiles, frozen: Frozen, progress: Progress
    ) -> list[Row]:
        timings = {}
        if frozen.settings.model != INSTANT:
            timed = self._in_torch(model, files, frozen, list(BATCHES), progress)
            timings["torch"] = timed["device"], timed["seconds"]
        timings["ONNX Runtime"] = _in_runtime(model, files, frozen, list(BATCHES))
        return [
            {"engine": engine, "device": device.upper(), "size": _side(model), "batch": batch}
            | {"milliseconds": seconds * 1000, "per_second": batch / seconds}
            for engine, (device, times) in timings.items()
            for batch, seconds in zip(BATCHES, times, strict=False)
        ]

    def close(self) -> None:
        if self._child:
            self._child.close(grace=0)
            self._child = None

    def _in_torch(
        self, model: Model, files: RunFiles, frozen: Frozen, batches: list[int], progress: Progress
    ) -> dict[str, Any]:
        self._child = self._child or Child("measure", files)
        self._child.send(
            "measure",
            model=frozen.settings.model,
            classes=len(frozen.classes),
            side=_side(model),
            weights=str(files.weights),
            device=frozen.settings.device,
            batches=batches,
            seconds=TIMED_SECONDS,
        )
        try:
            while (answer := self._child.receive()) is None:
                progress(0, 1)
        except TrayLabError:
            self.close()
            raise
        return answer


def _side(model: Model) -> int:
    spec = model.info.detector
    return -(-spec.side // MULTIPLE) * MULTIPLE if spec else model.info.crop.size


def _in_runtime(
    model: Model, files: RunFiles, frozen: Frozen, batches: list[int]
) -> tuple[str, list[float]]:
    """The device, and the seconds for each batch size up to the first that the graph refuses."""
    if frozen.settings.model == INSTANT:
        return "cpu", [_instant_seconds(model, files, frozen, batch) for batch in batches]
    session, side, times = Session(model.path, threads=cores()), _side(model), list[float]()
    for batch in batches:
        pictures = np.random.default_rng(0).integers(0, 256, (batch, side, side, 3), np.uint8)
        try:
            times.append(seconds_a_call(partial(session.run, pictures), TIMED_SECONDS))
        except TrayLabError:
            if not times:
                raise
            break
    return "gpu" if session.on_gpu else "cpu", times


def _instant_seconds(model: Model, files: RunFiles, frozen: Frozen, batch: int) -> float:
    """From crops to logits, as for a network: most of that is measuring the crops."""
    photo = frozen.photos[0]
    pieces = photo.pieces()[:1] * batch
    rgb, scale = decode_for(photo.open(files.project_folder), pieces, _side(model))
    (cut,) = Cutter(rgb, pieces, scale).cut(slice(0, batch), model.info.crop)
    return seconds_a_call(lambda: model.logits(measure(cut, scale)), TIMED_SECONDS)

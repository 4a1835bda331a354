"""A detector's run in the training process: from the frozen photos to a checked ONNX file."""

import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, cast

import cv2
import numpy as np
import onnx
from torch import nn

from ...core.errors import TrayLabError
from ...core.i18n import _
from ...imaging.crops import CropSpec
from ...imaging.preset import Preset
from ...inference.detector_spec import DetectorSpec
from ...inference.model_file import DETECT, ModelInfo, write_model
from ...nets.detector import DetectorNetwork
from ...runs.frozen import FrozenPhoto
from .. import checkpoints
from ..classifier import build_network
from ..session import Session
from ..weights import pretrained_weights
from .anchors import fit_anchors
from .averaging import Averaged
from .graph import detector_graph
from .lessons import Lessons, WholePhotos, Windows, read_stocks
from .photos import Reader, fit_spec, unreadable
from .scenes import Scene
from .task import Detection

Validation = Callable[[], Iterable[Scene]]

FEWEST_LEVELS_UP_TO = 64
"""Pieces no longer than this need only the finest outputs, which saves a third of the work."""
_READING_SHARE = 0.12
_QUICK_VALIDATION_PIXELS, _QUICK_VALIDATION_SIDE = 1_500_000, 768
_BUSY_CELLS = 0.1
_PICTURES_FOR_ANCHORS = 64
_QUICK_NORM_MOMENTUM = 0.2
_FROZEN_SHARE = 0.5
# One core's time, for each GMAC of the network at 640 pixels.
_SECONDS_A_MEGAPIXEL = 0.08


def train(session: Session) -> dict[str, Any]:
    cv2.setNumThreads(1)  # photos are read side by side already
    settings, recipe, folder = session.settings, session.recipe, session.files.project_folder
    quick = settings.recipe == "quick"
    photos = [photo for photo in session.frozen.photos if photo.split != "test"]
    fitted = fit_spec(folder, photos, recipe.size, quick)
    spec = DetectorSpec(**session.decide("detector", vars(fitted)))
    session.decide("size", spec.side)
    reader = Reader(folder, spec, Preset.from_dict(settings.preset) if settings.preset else None)
    began = time.monotonic()
    lessons, validation = (_quick_lessons if quick else _paper_lessons)(session, reader, photos)
    closing = _closing_seconds(session, spec, time.monotonic() - began)
    network = session.on_device(_network(session, spec, lessons))
    frozen_share = _FROZEN_SHARE / recipe.rounds if settings.pretrained and not quick else 0
    session.learn(Detection(network, lessons, validation, recipe, frozen_share), closing)
    session.skipped(set(reader.problems))
    session.decide("validation_joined", lessons.has_seen_validation)
    _export(session, network.average, spec, np.stack([s.rgb for s in lessons.draw(range(3))]))
    return {}


def _paper_lessons(
    session: Session, reader: Reader, photos: Sequence[FrozenPhoto]
) -> tuple[Lessons, Validation]:
    learnt = [photo for photo in photos if photo.split == "train"]
    held_out = [photo for photo in photos if photo.split == "val"]
    lessons = WholePhotos(reader, learnt, session.recipe, session.settings.seed)
    return lessons, lambda: filter(None, map(reader.read, held_out))


def _quick_lessons(
    session: Session, reader: Reader, photos: Sequence[FrozenPhoto]
) -> tuple[Lessons, Validation]:
    stocks = read_stocks(reader, photos, session.settings.seconds * _READING_SHARE, session.reading)
    if len(stocks) + len(reader.problems) < len(photos):
        notice = _("The quick recipe had time and memory for {read:,} of the {all:,} photos.")
        session.channel.send("notice", text=notice.format(read=len(stocks), all=len(photos)))
    first = [stock for photo, stock in stocks if photo.split == "train"]
    held_out = [stock for photo, stock in stocks if photo.split == "val"]
    if not any(len(stock.hulls) for stock in first):
        raise unreadable(reader.problems)
    # Test photos give the score, so nothing is lost by learning from the rest.
    spare = session.frozen.piece_ids("test") and not session.settings.options.get("keep_validation")
    later = held_out if spare else []
    lessons = Windows(reader, first, later, session.recipe, session.settings.seed)
    sample = _validation_sample([stock.scene for stock in held_out])
    return lessons, lambda: sample


def _validation_sample(scenes: Sequence[Scene]) -> list[Scene]:
    """Only the curve needs it, so the corners of a few photos will do."""
    side = _QUICK_VALIDATION_SIDE
    corners = [Scene(s.rgb[:side, :side], s.boxes, s.labels).clipped(0.35) for s in scenes]
    before = np.cumsum([0, *(scene.rgb.size // 3 for scene in corners)])
    return corners[: np.searchsorted(before, _QUICK_VALIDATION_PIXELS)]


def _network(session: Session, spec: DetectorSpec, lessons: Lessons) -> Averaged[DetectorNetwork]:
    settings, recipe = session.settings, session.recipe
    live = cast(
        DetectorNetwork, build_network(settings.entry, len(session.frozen.classes), spec.side)
    )
    if settings.recipe == "quick":
        _hasten(live, spec)
    if live.anchors is not None:
        fit_anchors(live.anchors[: live.levels], lessons.draw(range(_PICTURES_FOR_ANCHORS)))
    if settings.pretrained and not session.saved_weights:
        _start_from(live, settings.pretrained, session)
    steps = recipe.epochs / recipe.rounds * lessons.epoch_size / recipe.batch
    ramp = min(recipe.options["ema_ramp"], max(steps / 10, 1))
    network = Averaged(live, recipe.options["ema_decay"], ramp)
    if session.saved_weights:
        network.load_state_dict(session.saved_weights)
    return network


def _hasten(network: DetectorNetwork, spec: DetectorSpec) -> None:
    network.expect(spec.length, _BUSY_CELLS)
    if spec.longest <= FEWEST_LEVELS_UP_TO:
        network.levels = network.fewest_levels
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = _QUICK_NORM_MOMENTUM


def _start_from(network: DetectorNetwork, source: str, session: Session) -> None:
    """Another run's weights. Its class outputs are left behind if it had other classes."""
    entry, own = session.settings.entry, network.state_dict()
    given = {k.removeprefix("network/"): v for k, v in pretrained_weights(source, entry).items()}
    fitting = {k: v for k, v in given.items() if k in own and own[k].shape == v.shape}
    if any(name not in given or not name.startswith("head.") for name in own.keys() - fitting):
        reason = _("These weights are not {model}'s.").format(model=entry.title)
        raise TrayLabError(reason, Path(source))
    network.load_state_dict(fitting, strict=False)


def _closing_seconds(session: Session, spec: DetectorSpec, reading: float) -> float:
    """An estimate of all that follows the last step: export, scoring and learning what is usual."""
    splits = [photo.split for photo in session.frozen.photos]
    scored = splits.count("test") or splits.count("val")
    looking = spec.side**2 / 1e6 * session.settings.entry.gmacs * _SECONDS_A_MEGAPIXEL
    return 4 + min(reading, 3) + scored * (0.03 + looking / 2)


def _export(
    session: Session, network: DetectorNetwork, spec: DetectorSpec, pictures: np.ndarray
) -> None:
    settings, files = session.settings, session.files
    graph = onnx.load_model_from_string(detector_graph(network, pictures))
    checkpoints.save(files.weights, {"network": network.state_dict()}, {"levels": network.levels})
    info = ModelInfo(
        settings.model,
        tuple(session.frozen.classes),
        CropSpec(preset=Preset.from_dict(settings.preset) if settings.preset else None),
        task=DETECT,
        takes="images",
        class_map={own: name for own, name in settings.classes.items() if own != name},
        detector=spec,
    )
    write_model(files.draft, graph, info)

"""A classifier's run in the training process: from the frozen examples to a checked ONNX file."""

import time
from typing import Any

import cv2
import numpy as np
import onnx
import torch

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..inference.model_file import ModelInfo, write_model
from ..runs.frozen import LEFT_OUT, Frozen, RunFiles
from ..runs.settings import ALL_PHOTOS
from . import checkpoints, devices
from .checkpoints import Tensors
from .classification import Classification
from .classifier import Classifier, build_network, start_as_identity
from .crop_store import CropStore
from .export import export
from .session import Session
from .weights import network_with, pretrained_network

# With more groups than this, those held out for validation would add little.
FEW_GROUPS = 300


def train(session: Session) -> dict[str, Any]:
    frozen, settings, device = session.frozen, session.settings, session.device
    fitting = settings.input_size(_piece_pixels(frozen), devices.gmacs_per_second(device))
    size = session.decide("size", fitting)
    network = session.on_device(classifier_for(frozen, size, session.saved_weights))
    began = time.monotonic()
    store = _read_crops(session, size)
    closing = _closing_seconds(frozen, size, time.monotonic() - began, device)
    task = Classification(network, store, session.recipe, settings.seed, _validation_joins(frozen))
    session.learn(task, closing)
    _export(session.files, frozen, task, store)
    session.decide("validation_joined", task.val_logits is not None)
    return {
        "val_ids": store.rows["id"][task.val].tolist(),
        "val_logits": None if task.val_logits is None else task.val_logits.tolist(),
    }


def classifier_for(frozen: Frozen, size: int, weights: Tensors | None = None) -> Classifier:
    """A run's network: as it starts, or with `weights` that the run saved."""
    settings, recipe = frozen.settings, frozen.settings.full_recipe()
    shape = settings.entry, len(frozen.classes), size
    if weights:
        network = network_with({k.removeprefix("network."): v for k, v in weights.items()}, *shape)
        if network is None:
            raise TrayLabError(_("The run's saved weights are damaged. Train again."))
    elif settings.pretrained:
        network = pretrained_network(settings.pretrained, *shape)
    else:
        network = build_network(*shape)
        if recipe.identity_start:
            start_as_identity(network)
    return Classifier(network, "imagenet" if settings.pretrained else recipe.normalise)


def _piece_pixels(frozen: Frozen) -> float:
    """A typical piece's length, on whichever kind of photo shows it smaller."""
    lengths: dict[bool, list[float]] = {}
    for photo in frozen.photos:
        own = [max(x1 - x0, y1 - y0) for x0, y0, x1, y1 in photo.boxes]
        lengths.setdefault(photo.single, []).extend(own)
    return float(min(map(np.median, lengths.values())))


def _validation_joins(frozen: Frozen) -> bool:
    if frozen.settings.split == ALL_PHOTOS:
        return True
    if frozen.settings.options.get("keep_validation"):
        return False
    groups = {photo.group for photo in frozen.photos}
    tested = any(photo.split == "test" for photo in frozen.photos)
    return frozen.settings.recipe == "quick" and tested and len(groups) < FEW_GROUPS


def _read_crops(session: Session, size: int) -> CropStore:
    cv2.setNumThreads(1)  # photos are read side by side already
    photos = [photo for photo in session.frozen.photos if photo.split != "test"]
    store = CropStore(session.files.project_folder, photos, session.settings.crop_spec(size))
    store.fill(session.reading)
    session.skipped(store.problems)
    learnable = set(store.rows["label"][~store.rows["val"]].tolist()) - {LEFT_OUT}
    if len(learnable) < 2:
        reason = _("Too few photos could be read. If their folder has moved, relink it.")
        raise TrayLabError(reason, store.problems[0].file)
    return store


def _closing_seconds(frozen: Frozen, size: int, reading: float, device: torch.device) -> float:
    """An estimate of all that follows the last step: settling, export, calibration and scoring."""
    train, val, test = (len(frozen.piece_ids(split)) for split in ("train", "val", "test"))
    scored = min(train, 1000) + val + test
    read = min(train, 3000) + val + test  # plain features are measured on more pieces than that
    gmacs = frozen.settings.entry.gmacs * (size / 224) ** 2
    training_rate = devices.gmacs_per_second(device) / gmacs
    scoring_rate = 6 * devices.gmacs_per_second(torch.device("cpu")) / gmacs
    rereading = 1.4 * reading * read / (train + val)  # scoring also measures each piece
    return 2.5 + 400 / training_rate + scored / scoring_rate + rereading


def _export(files: RunFiles, frozen: Frozen, task: Classification, store: CropStore) -> None:
    examples = store.read(task.train[np.linspace(0, len(task.train) - 1, 3).astype(int)])
    graph = export(task.network, examples, "crops", ("logits", "features"))
    checkpoints.save(
        files.weights, {"network": task.network.state_dict()}, {"size": store.spec.size}
    )
    renamed = {own: name for own, name in frozen.settings.classes.items() if own != name}
    notes = {
        "project": files.project_folder.name,
        "run": files.run_id,
        "recipe": frozen.settings.recipe,
        "date": time.strftime("%Y-%m-%d"),
    }
    info = ModelInfo(
        frozen.settings.model, tuple(frozen.classes), store.spec, class_map=renamed, notes=notes
    )
    write_model(files.draft, onnx.load_model_from_string(graph), info)

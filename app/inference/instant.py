"""The `instant` classifier: a linear discriminant on plain features, solved in one step."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..core.metrics import softmax
from ..core.splits import folds
from ..imaging.features import FEATURE_COUNT, NOISE, SIZE, blur_shift, haze_shift
from .onnx_schema import schema
from .samples import Samples, calibrate
from .size_cue import SizeCue

if TYPE_CHECKING:
    import onnx

FOLDS = 5
PER_CLASS = 2000
"""More examples of a class than this teach it nothing."""
_SHRINKAGE = 0.25
_PHOTO_WEIGHT = 3.0
_HAZE_WEIGHT = 2.5
_BLUR_WEIGHT = 0.5
_UNCHECKED_TEMPERATURE = 6.0
_PRIOR_PIECES = 20
_NEVER = -1e4


@dataclass(frozen=True)
class Discriminant:
    weights: np.ndarray
    bias: np.ndarray

    def logits(self, features: np.ndarray) -> np.ndarray:
        return features @ self.weights + self.bias

    def graph(self) -> "onnx.ModelProto":
        model = schema().ModelProto(ir_version=8, opset_import=[{"domain": "", "version": 17}])
        graph, floats = model.graph, schema().TensorProto.FLOAT
        graph.name = "instant"
        graph.node.add(op_type="Gemm", input=["features", "weights", "bias"], output=["logits"])
        for name, values in vars(self).items():
            data = values.astype("<f4").tobytes()
            graph.initializer.add(name=name, data_type=floats, dims=values.shape, raw_data=data)
        ends = (graph.input, "features", FEATURE_COUNT), (graph.output, "logits", len(self.bias))
        for end, name, width in ends:
            shape = {"dim": [{"dim_param": "pieces"}, {"dim_value": width}]}
            end.add(name=name, type={"tensor_type": {"elem_type": floats, "shape": shape}})
        return model


@dataclass(frozen=True)
class Instant:
    discriminant: Discriminant
    temperature: float
    size_cue: SizeCue
    held_out: np.ndarray
    """Each training piece's probabilities from the fold that left it out; NaN where none could."""
    by_group: bool
    """Whether those folds kept groups whole. If not, they flatter and are no test."""

    def probabilities(self, features: np.ndarray, diagonal: float) -> np.ndarray:
        """For pieces of one photo."""
        logits = self.discriminant.logits(features) / self.temperature
        return softmax(self.size_cue.added(logits, features[:, SIZE], diagonal))


def fit_discriminant(
    features: np.ndarray, labels: np.ndarray, classes: int, photo_ids: np.ndarray | None = None
) -> Discriminant:
    """With `photo_ids`, it also learns to ignore how a class differs from photo to photo."""
    members = np.eye(classes)[labels]
    counts = members.sum(axis=0)
    looks = features[:, :SIZE].astype(float)
    means = members.T @ looks / counts.clip(1)[:, None]
    scatter = looks - means[labels]
    units = np.sqrt(scatter.var(axis=0) + 0.02 * looks.var(axis=0) + NOISE[:SIZE] ** 2)
    shrinkage = _SHRINKAGE + (1 - _SHRINKAGE) * 10 / (10 + len(labels))
    covariance = (1 - shrinkage) * _second_moment(scatter) + shrinkage * np.diag(units**2)
    # Counting other light as part of each class's scatter turns the boundaries away from it.
    covariance += _HAZE_WEIGHT * _second_moment(haze_shift(features)[:, :SIZE])
    covariance += _BLUR_WEIGHT * _second_moment(blur_shift()[None, :SIZE])
    if photo_ids is not None:
        covariance += _PHOTO_WEIGHT * _second_moment(_drift(scatter, photo_ids))
    centre = looks.mean(axis=0)
    weights = np.linalg.solve(covariance, (means - centre).T) * (counts > 0)
    # The commoner class wins a close call. A few more examples do not make a class commoner.
    bias = np.log(counts + _PRIOR_PIECES) - ((means + centre).T * weights).sum(axis=0) / 2
    bias = np.where(counts, bias, _NEVER)
    return Discriminant(np.vstack([weights, np.zeros(classes)]), bias)


def learn(samples: Samples, classes: int) -> Instant:
    """Fit to the samples, and calibrate by cross-validation."""
    logits, evidence = _cross_validate(samples, samples.groups, classes)
    by_group = bool(np.isfinite(logits[:, 0]).mean() >= 0.5)
    if not by_group:
        logits, evidence = _cross_validate(samples, samples.ids, classes)
    taught = samples.thinned(PER_CLASS)
    cue = taught.size_cue(classes)
    temperature, cue = calibrate(logits, evidence, samples, cue, _UNCHECKED_TEMPERATURE)
    discriminant = fit_discriminant(taught.features, taught.labels, classes, taught.photo_ids)
    held_out = softmax(logits / temperature + cue.weight * evidence)
    return Instant(discriminant, temperature, cue, held_out, by_group)


def _cross_validate(
    samples: Samples, groups: np.ndarray, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Held-out logits and size evidence. A piece is left NaN if no other fold has its class."""
    fold = folds(groups, samples.labels, FOLDS)
    logits = np.full((len(samples), classes), np.nan)
    evidence = np.zeros_like(logits)
    for number in np.unique(fold):
        rest = samples.thinned(PER_CLASS, fold != number)
        rows = (fold == number) & np.isin(samples.labels, rest.labels)
        if rows.any() and len(np.unique(rest.labels)) > 1:
            held = samples[rows]
            fitted = fit_discriminant(rest.features, rest.labels, classes, rest.photo_ids)
            logits[rows] = fitted.logits(held.features)
            evidence[rows] = held.size_evidence(rest.size_cue(classes), logits[rows] / 2)
    return logits, evidence


def _drift(scatter: np.ndarray, photo_ids: np.ndarray) -> np.ndarray:
    """For each piece, the part of its scatter that its whole photo shares."""
    _ids, photo, counts = np.unique(photo_ids, return_inverse=True, return_counts=True)
    sums = np.stack([np.bincount(photo, column) for column in scatter.T], axis=1)
    return (sums / (counts[:, None] + 3))[photo]


def _second_moment(rows: np.ndarray) -> np.ndarray:
    return rows.T @ rows / len(rows)

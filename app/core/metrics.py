"""Scores of a classifier, their intervals, and the calibration of its confidence."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Z_95 = 1.959964
MEASURES = ("precision", "recall", "specificity", "f1")
_RESAMPLES = 400
_TEMPERATURES = np.geomspace(0.25, 32, 43)


def wilson(hits: float, total: float, z: float = Z_95) -> tuple[float, float]:
    """Wilson's interval for a share. With nothing counted it spans 0 to 1."""
    if total <= 0:
        return 0.0, 1.0
    centre = (hits + z * z / 2) / (total + z * z)
    half = z * (hits * (total - hits) / total + z * z / 4) ** 0.5 / (total + z * z)
    return (0.0 if hits <= 0 else centre - half), (1.0 if hits >= total else centre + half)


def confusion_matrix(truth: ArrayLike, predicted: ArrayLike, classes: int) -> np.ndarray:
    """Counts with the true class down the rows and the predicted class along the columns."""
    cells = np.asarray(truth, dtype=np.int64) * classes + np.asarray(predicted, dtype=np.int64)
    return np.bincount(cells, minlength=classes * classes).reshape(classes, classes)


def scores(confusion: ArrayLike, names: Sequence[str]) -> dict[str, Any]:
    """Accuracy and the `MEASURES`, per class and averaged, as plain JSON values.

    Each has a 95% interval under its name plus `_interval`: Wilson's for shares, a seeded Bayesian
    bootstrap for F1 and averages. They treat pieces as independent. A share of nothing counts as 0,
    and averages leave out the classes that have no pieces.
    """
    matrix = np.asarray(confusion, dtype=np.int64)
    total, right, support = int(matrix.sum()), int(matrix.trace()), matrix.sum(axis=1)
    shares, resampled = _fractions(matrix), _fractions(_resample(matrix))
    per_class: dict[str, dict[str, Any]] = {
        name: {"support": int(count)} for name, count in zip(names, support, strict=True)
    }
    averages: dict[str, dict[str, Any]] = {"macro": {}, "weighted": {}}
    for measure, (hits, trials) in shares.items():
        values, spread = _ratio(hits, trials), _ratio(*resampled[measure])
        for i, row in enumerate(per_class.values()):
            drawn = measure == "f1"
            bounds = _middle(spread[:, i], values[i]) if drawn else wilson(hits[i], trials[i])
            row[measure], row[f"{measure}_interval"] = float(values[i]), [*map(float, bounds)]
        for average, counts in zip(averages.values(), (support > 0, support), strict=True):
            weights = _ratio(counts, counts.sum())
            average[measure] = float(values @ weights)
            average[f"{measure}_interval"] = _middle(spread @ weights, average[measure])
    return {
        "pieces": total,
        "accuracy": right / max(total, 1),
        "accuracy_interval": list(wilson(right, total)),
        "per_class": per_class,
        **averages,
        "confusion": matrix.tolist(),
    }


def softmax(logits: np.ndarray) -> np.ndarray:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


def log_loss(logits: np.ndarray, truth: np.ndarray) -> float:
    """Mean surprise at the true class. Labels are smoothed by the rule of succession, so that a few
    right answers are not taken for certainty."""
    surprise = -np.log(np.maximum(softmax(logits), 1e-12))
    smoothing = 1 / (len(truth) + 2)
    at_truth = surprise[np.arange(len(truth)), truth].mean()
    return float((1 - smoothing) * at_truth + smoothing * surprise.mean())


def fit_temperature(logits: np.ndarray, truth: np.ndarray) -> float:
    """The divisor of held-out logits that makes their confidence most honest."""
    if len(truth) == 0 or logits.shape[1] < 2:
        return 1.0
    return float(min(_TEMPERATURES, key=lambda t: log_loss(logits / t, truth)))


def _fractions(matrix: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each measure's numerator and denominator by class, for one matrix or a stack of them."""
    right = np.diagonal(matrix, axis1=-2, axis2=-1)
    true, named = matrix.sum(axis=-1), matrix.sum(axis=-2)
    others = true.sum(axis=-1, keepdims=True) - true
    return {
        "precision": (right, named),
        "recall": (right, true),
        "specificity": (others - named + right, others),
        "f1": (2 * right, true + named),
    }


def _resample(matrix: np.ndarray) -> np.ndarray:
    """Each class gains half a hit and half a miss, so that a flawless test leaves some doubt."""
    hits = np.eye(len(matrix))
    prior = (hits + (1 - hits) / max(len(matrix) - 1, 1)) / 2 * matrix.any(axis=1, keepdims=True)
    return np.random.default_rng(0).gamma(matrix + prior, size=(_RESAMPLES, *matrix.shape))


def _ratio(hits: np.ndarray, trials: np.ndarray) -> np.ndarray:
    return hits / np.where(trials > 0, trials, 1)


def _middle(draws: np.ndarray, value: float) -> list[float]:
    low, high = np.quantile(draws, [0.025, 0.975]).clip(0, 1).tolist()
    return [min(low, value), max(high, value)]

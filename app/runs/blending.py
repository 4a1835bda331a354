"""Fitting the blend of a quick network with a discriminant on plain features."""

from dataclasses import replace

import numpy as np

from ..core import metrics
from ..inference.blend import Blend
from ..inference.instant import learn
from ..inference.samples import Samples

SHARES = (0.5, 0.25, 0.75)
"""The first stands when validation can't tell them apart."""


def fit_blend(samples: Samples, classes: int, share: float = SHARES[0]) -> Blend:
    instant = learn(samples, classes)
    weights, bias = instant.discriminant.weights, instant.discriminant.bias
    return Blend(
        share, (weights / instant.temperature).tolist(), (bias / instant.temperature).tolist()
    )


def with_best_share(blend: Blend, held_out: Samples, logits: np.ndarray) -> Blend:
    """`logits` are the network's for `held_out`, which neither it nor `blend` has learnt."""

    def loss(trial: Blend) -> float:
        blended = trial.applied(logits, held_out.features)
        temperature = metrics.fit_temperature(blended, held_out.labels)
        return round(metrics.log_loss(blended / temperature, held_out.labels), 2)

    return (
        min((replace(blend, share=share) for share in SHARES), key=loss) if len(logits) else blend
    )

"""A second opinion for a network, from the plain features that `instant` uses.

A network trained for minutes on a few dozen photos learns their light along with their classes.
The discriminant is built to ignore light, and the two together beat the network on unseen photos.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Blend:
    share: float
    """Of the discriminant in the logits; the rest is the network's."""
    weights: list[list[float]]
    bias: list[float]

    def applied(self, logits: np.ndarray, features: np.ndarray) -> np.ndarray:
        return (1 - self.share) * logits + self.share * (features @ self.weights + self.bias)

"""A photo that can be had at any scale, whether it is a file or already in memory."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np


class Viewable(Protocol):
    """A `PhotoFile`, or `Pixels`."""

    @property
    def width(self) -> float: ...

    @property
    def height(self) -> float: ...

    def decode(self, at_least: float = 1.0) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class Pixels:
    rgb: np.ndarray
    scale: float = 1.0
    """The size of `rgb` against the photo."""

    @property
    def width(self) -> float:
        return self.rgb.shape[1] / self.scale

    @property
    def height(self) -> float:
        return self.rgb.shape[0] / self.scale

    def decode(self, at_least: float = 1.0) -> np.ndarray:
        return self.rgb

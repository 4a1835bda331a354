"""How a detector wants to see a photo."""

import math
from dataclasses import dataclass

import numpy as np

MAX_SIDE = 16_384
MAX_ENLARGEMENT = 4


@dataclass(frozen=True)
class DetectorSpec:
    """Lengths are those of a box's longer side, in the pixels that the network sees."""

    side: int
    """What a photo's longer side is resized to, if it is framed as the training photos were."""
    length: float
    """Of a usual piece."""
    shortest: float
    longest: float
    """A photo whose usual piece falls outside these two is resized until that has `length`."""
    balance: bool = False
    """Correct colour and exposure by the ground."""

    def __post_init__(self) -> None:
        if not (1 <= self.side <= MAX_SIDE and 0 < self.shortest <= self.length <= self.longest):
            raise ValueError(f"impossible detector: {self}")

    def scale_for(self, width: float, height: float, boxes: np.ndarray | None = None) -> float:
        """By how much to resize a photo; `boxes` are its pieces, if they are known."""
        scale = self.side / max(width, height)
        if boxes is not None and len(boxes) and not self.suits(boxes, scale):
            scale = self.length / usual_length(boxes)
        return min(scale, max(MAX_ENLARGEMENT, min(self.side, 640) / max(width, height)))

    def suits(self, boxes: np.ndarray, scale: float) -> bool:
        return self.shortest <= usual_length(boxes) * scale <= self.longest

    @property
    def margin(self) -> int:
        """How far past its own part a tile must see."""
        return 32 * math.ceil(min(1.5 * self.longest, 320) / 32)


def usual_length(boxes: np.ndarray) -> float:
    return max(float(np.median((boxes[:, 2:] - boxes[:, :2]).max(axis=1))), 1.0)

"""A detector's loss, whichever kind of head it has."""

from torch import Tensor

from ...nets.anchored_yolo import YoloGuesses
from ...nets.detect_head import Cells
from ...nets.detector import Guesses
from .yolo_losses import anchor_losses, distribution_losses


def detection_losses(guesses: Guesses, truths: Tensor) -> dict[str, Tensor]:
    """The terms before their gains, and as `right` the share of positives with the right class.

    `truths` has a row a box: picture, class, x0, y0, x1, y1.
    """
    if isinstance(guesses, Cells):
        return distribution_losses(guesses, truths)
    if isinstance(guesses, YoloGuesses):
        return anchor_losses(guesses, truths)
    from .offset_losses import offset_losses  # torchvision is slow to load

    return offset_losses(guesses, truths)

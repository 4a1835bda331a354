"""A detector as an ONNX graph that takes photos of any size."""

import numpy as np
import torch
from torch import Tensor, nn

from ...imaging.letterbox import letterbox
from ..classifier import as_pictures
from ..export import export


class Decoded(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """From `uint8` NHWC to batch × (centre, size, scores) × cells, and where the cells are."""
        guesses = self.network(as_pictures(images))
        low, high = guesses.boxes().split(2, dim=2)
        rows = torch.cat([(low + high) / 2, high - low, guesses.scores()], dim=2)
        return rows.transpose(1, 2), guesses.centres


def detector_graph(network: nn.Module, pictures: np.ndarray) -> bytes:
    examples = np.stack([letterbox(picture[:128, :160]) for picture in pictures])
    return export(Decoded(network), examples, "images", ("detections", "cells"), free_axes=(1, 2))

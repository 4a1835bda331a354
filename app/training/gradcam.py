"""Grad-CAM (Selvaraju et al., 2017) for any network, without naming its layers."""

from contextlib import ExitStack

import numpy as np
import torch
from torch import Tensor, nn

from ..runs.frozen import Frozen, RunFiles
from . import checkpoints
from .channel import Channel
from .classifier import Classifier, as_pictures
from .classifier_run import classifier_for

# The last maps of a small input have too few cells to show anything.
MIN_SIDE = 4


def grad_cam(classifier: Classifier, crop: np.ndarray, class_index: int) -> np.ndarray:
    """Where the evidence for a class lies, from 0 to 1, at the last block with a real map."""
    maps: list[Tensor] = []

    def note(block: nn.Module, inputs: object, output: object) -> None:
        if isinstance(output, Tensor) and output.requires_grad and _side(output) >= MIN_SIDE:
            maps.append(output)

    with ExitStack() as hooks:
        for block in classifier.eval().network.modules():
            if isinstance(block, nn.Conv2d) or next(block.children(), None) is not None:
                hooks.enter_context(block.register_forward_hook(note))
        logits = classifier.logits(as_pictures(torch.from_numpy(crop[None])))[0]
    # Against the other classes: what raises every logit alike is no evidence.
    (gradient,) = torch.autograd.grad(logits[class_index] - logits.mean(), maps[-1])
    values, gradient = _channels_first(maps[-1].detach()), _channels_first(gradient)
    heat = (values * gradient.mean((2, 3), keepdim=True)).sum(1)[0].relu()
    return (heat / heat.max().clamp(min=1e-20)).numpy()


def _side(output: Tensor) -> int:
    """Of one picture's square map, whichever way it is laid out; 0 for anything else."""
    if output.ndim != 4 or len(output) != 1:
        return 0
    rows, columns = _channels_first(output).shape[2:]
    return rows if rows == columns else 0


def _channels_first(output: Tensor) -> Tensor:
    return output if output.shape[2] == output.shape[3] else output.permute(0, 3, 1, 2)


def serve(files: RunFiles, channel: Channel) -> None:
    """Answer requests until the parent leaves, so that torch loads only once."""
    torch.set_num_threads(1)
    parts, notes = checkpoints.load(files.weights)
    classifier = classifier_for(Frozen.load(files.frozen), notes["size"], parts["network"])
    while request := channel.requests.get():
        crop = np.array(request["crop"], np.uint8)
        channel.send("heat", heat=grad_cam(classifier, crop, request["class_index"]).tolist())

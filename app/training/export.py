"""From torch to ONNX, checked."""

import io
import warnings
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..inference.runtime import Session

OPSET = 20
TOLERANCE = 2e-3
"""Of the largest value of an output, or of 1."""


def export(
    module: nn.Module,
    examples: np.ndarray,
    input: str,
    outputs: Sequence[str],
    free_axes: Sequence[int] = (),
) -> bytes:
    """A graph for any batch size, which agrees with torch on one and on three `examples`.

    The input may also have any length along its `free_axes`.
    """
    module = module.cpu().eval()
    three = torch.from_numpy(examples[np.arange(3) % len(examples)])
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # tracing warns of every size that it fixes on purpose
        try:
            graph = _traced(module, three[:2], input, outputs, free_axes)
        except Exception:  # it lacks a few operators, and torch means to retire it
            graph = _captured(module, three[:2], input, outputs, free_axes)
    if not disagreement(module, graph, three) <= TOLERANCE:
        raise TrayLabError(_("The exported model does not agree with the trained one."))
    return graph


def disagreement(module: nn.Module, graph: bytes, examples: torch.Tensor) -> float:
    session, gaps = Session(graph), []
    for batch in (examples[:1], examples):
        with torch.no_grad():
            expected = [output.numpy() for output in module(batch)]
        for ours, theirs in zip(expected, session.run(batch.numpy()), strict=True):
            alike = ours.shape == theirs.shape
            gaps.append(np.abs(ours - theirs).max() / np.abs(ours).max(initial=1) if alike else 1)
    return float(np.max(gaps))


def _traced(
    module: nn.Module,
    pair: torch.Tensor,
    input: str,
    outputs: Sequence[str],
    free_axes: Sequence[int],
) -> bytes:
    """The TorchScript exporter, which takes a fraction of the newer one's time."""
    buffer = io.BytesIO()
    torch.onnx.export(
        module,
        (pair,),
        buffer,  # type: ignore[arg-type]
        input_names=[input],
        output_names=list(outputs),
        dynamic_axes={name: {0: "batch"} for name in outputs}
        | {input: {0: "batch"} | {axis: f"side{axis}" for axis in free_axes}},
        opset_version=OPSET,
        dynamo=False,
    )
    return buffer.getvalue()


def _captured(
    module: nn.Module,
    pair: torch.Tensor,
    input: str,
    outputs: Sequence[str],
    free_axes: Sequence[int],
) -> bytes:
    program = torch.onnx.export(
        module.to(memory_format=torch.contiguous_format),
        (pair,),
        input_names=[input],
        output_names=list(outputs),
        dynamic_shapes=(dict.fromkeys((0, *free_axes), torch.export.Dim.DYNAMIC),),
        opset_version=OPSET,
        dynamo=True,
        verbose=False,
    )
    assert program is not None
    return program.model_proto.SerializeToString()

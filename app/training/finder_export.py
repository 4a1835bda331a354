"""The finder's two ONNX files, checked against torch."""

import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import nn

from ..core.files import write_bytes
from ..imaging.render import render_tray
from ..inference.finder_maps import CROP_SIDE, FINDER_FILE, FORMAT, OUTLINE_FILE
from ..nets.finder import Shipped
from .export import OPSET, disagreement

_TOLERANCE = 1e-2  # of the largest output: the weights are rounded to 16 bits


def export_finder(nets: nn.ModuleDict, folder: Path) -> None:
    files = ("finder", FINDER_FILE, (256, 160)), ("outline", OUTLINE_FILE, (CROP_SIDE, CROP_SIDE))
    for name, file, size in files:
        module = Shipped(nets[name], is_finder=name == "finder").eval()
        examples = np.stack([render_tray(seed, size=size, count=4).rgb for seed in range(3)])
        graph = _with_half_weights(_traced(module, examples))
        if not disagreement(module, graph, torch.from_numpy(examples)) <= _TOLERANCE:
            raise RuntimeError(f"{file} does not agree with torch")
        write_bytes(folder / file, graph)


def _traced(module: nn.Module, examples: np.ndarray) -> onnx.ModelProto:
    """Unlike a classifier's graph, this one takes pictures of any size."""
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module,
            (torch.from_numpy(examples[:2]),),
            buffer,  # type: ignore[arg-type]
            input_names=["pixels"],
            output_names=["maps"],
            dynamic_axes={
                "pixels": {0: "batch", 1: "height", 2: "width"},
                "maps": {0: "batch", 2: "rows", 3: "columns"},
            },
            opset_version=OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(buffer.getvalue())


def _with_half_weights(model: onnx.ModelProto) -> bytes:
    """Halves the file. ONNX Runtime widens the weights again as it loads them."""
    for tensor in model.graph.initializer:
        if len(tensor.dims) == 4:
            name, narrow = tensor.name, f"{tensor.name}.half"
            weights = numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(numpy_helper.from_array(weights, narrow))
            model.graph.node.insert(
                0, helper.make_node("Cast", [narrow], [name], to=onnx.TensorProto.FLOAT)
            )
    helper.set_model_props(model, {"format": str(FORMAT)})
    return model.SerializeToString()

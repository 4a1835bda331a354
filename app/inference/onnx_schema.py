"""ONNX's message classes, without the rest of its package.

`import onnx` holds the interpreter for most of a second, in any thread, which freezes the window.
"""

from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import onnx


@cache
def schema() -> ModuleType:
    package = find_spec("onnx")
    spec = package and PathFinder.find_spec("onnx_ml_pb2", package.submodule_search_locations)
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def parse(data: bytes) -> "onnx.ModelProto":
    return schema().ModelProto.FromString(data)

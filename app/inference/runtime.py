"""Running ONNX graphs: on a GPU if there is one, else one single-threaded call a core."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np

from ..core.errors import TrayLabError
from ..core.files import read_bytes
from ..core.i18n import _

T = TypeVar("T")
R = TypeVar("R")

MAX_MODEL_BYTES = 2 << 30
_WORKER = "inference"
_CPU = "CPUExecutionProvider"
_GPUS = ("CUDAExecutionProvider", "DmlExecutionProvider", "ROCMExecutionProvider")
# Input values a call: small batches stay in the processor's cache, and a GPU wants large ones.
_CPU_BATCH_VALUES = 8 * 64 * 64 * 3
_GPU_BATCH_VALUES = 64 * 224 * 224 * 3
# Weights that no cache holds are read from memory on every call, so more inputs share each call.
_HEAVY_MODEL_BYTES, _HEAVY_BATCH = 100 << 20, 8


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`function` of each item, in order, spread over the cores."""
    work = list(items)
    # A worker that waited for other workers could wait for ever.
    alone = len(work) < 2 or threading.current_thread().name.startswith(_WORKER)
    return list(map(function, work) if alone else _pool().map(function, work))


class Session:
    """A graph with one input. Several threads may call it at once."""

    def __init__(self, source: Path | bytes, threads: int = 1) -> None:
        """More `threads` suit a graph that gets one large input at a time."""
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.log_severity_level = 4
        gpus = [name for name in _GPUS if name in onnxruntime.get_available_providers()]
        # Loading from bytes keeps a graph from naming other files as its weights.
        data = source if isinstance(source, bytes) else read_bytes(source, MAX_MODEL_BYTES)
        self._least_batch = _HEAVY_BATCH if len(data) > _HEAVY_MODEL_BYTES else 1
        self.path = None if isinstance(source, bytes) else source
        try:
            self._session = onnxruntime.InferenceSession(data, options, [*gpus, _CPU])
            self._input = self._session.get_inputs()[0].name
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            reason = _("This is not a model file, or it is damaged. Copy it again.")
            raise TrayLabError(reason, self.path) from error
        self.on_gpu = self._session.get_providers()[0] != _CPU
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def run(self, batch: np.ndarray, outputs: list[str] | None = None) -> list[np.ndarray]:
        """One call, in this thread."""
        try:
            return self._session.run(outputs, {self._input: batch})
        except Exception as error:
            reason = _("The model could not be run: {why}").format(why=error)
            raise TrayLabError(reason, self.path) from error

    def batches(self, items: np.ndarray) -> list[np.ndarray]:
        values = _GPU_BATCH_VALUES if self.on_gpu else _CPU_BATCH_VALUES
        step = max(self._least_batch, values // items[0].size)
        return [items[start : start + step] for start in range(0, len(items), step)]


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(cores(), thread_name_prefix=_WORKER)

"""How fast a network will run on this computer, told without building it."""

import time
from functools import cache

import numpy as np

from ..inference.runtime import cores
from .catalogue import Entry

_SIDE = 64  # small enough that BLAS keeps to one thread
_ROUNDS = 50
# The share of a bare matrix product's speed that ONNX Runtime keeps over a whole network.
_EFFICIENCY = 0.8


def milliseconds(entry: Entry) -> float:
    """An estimate for one input of the paper's size, with every core at work."""
    return 1000 * entry.gmacs / (_EFFICIENCY * _gmacs_a_core() * cores())


@cache
def _gmacs_a_core() -> float:
    matrix, times = np.ones((_SIDE, _SIDE), np.float32), []
    for _round in range(_ROUNDS):
        began = time.perf_counter()
        matrix @ matrix
        times.append(time.perf_counter() - began)
    return _SIDE**3 / 1e9 / max(min(times), 1e-7)

"""One way of timing a network, for torch and for ONNX Runtime."""

import statistics
import time
from collections.abc import Callable

_LEAST_CALLS = 3


def seconds_a_call(call: Callable[[], object], seconds: float) -> float:
    """The median over about `seconds`, after a first call that warms it up."""
    call()
    taken: list[float] = []
    while len(taken) < _LEAST_CALLS or sum(taken) < seconds:
        began = time.perf_counter()
        call()
        taken.append(time.perf_counter() - began)
    return statistics.median(taken)

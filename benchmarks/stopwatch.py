"""The benchmarks' timers."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import pairwise


def seconds(work: Callable[[], object], runs: int = 5) -> float:
    return statistics.median(_once(work) for _run in range(runs))


def median_seconds(work: Callable[[], object], budget: float = 1.0) -> float:
    """Warm, and over as many runs as fit the budget."""
    work()
    times: list[float] = []
    while len(times) < 3 or sum(times) < budget:
        times.append(_once(work))
    return statistics.median(times)


def command_seconds(*arguments: object) -> float:
    """One cold `traylab` command."""
    command = [sys.executable, "-m", "traylab", *map(str, arguments)]
    return _once(lambda: subprocess.run(command, check=True, capture_output=True))


def in_window(act: Callable[[], object], until: Callable[[], object]) -> tuple[float, float]:
    """Seconds from an action to its painted result, and the longest stall in milliseconds."""
    from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QTimer

    ticks, loop, timer = [time.perf_counter()], QEventLoop(), QTimer(interval=2)

    def tick() -> None:
        ticks.append(time.perf_counter())
        if until():
            # A paint may still be due, and may ask for more. Neither is the next action's.
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            QCoreApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)
            ticks.append(time.perf_counter())
            if until():
                loop.quit()

    act()
    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return ticks[-1] - ticks[0], 1000 * max(after - before for before, after in pairwise(ticks))


def row(feature: str, through: str, size: str, took: float, freeze_ms: float | None = None) -> None:
    """One measure, as `everything.py` reads it."""
    measure = {"feature": feature, "through": through, "size": size, "seconds": round(took, 4)}
    print(json.dumps(measure | ({} if freeze_ms is None else {"freeze_ms": round(freeze_ms)})))


def _once(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began

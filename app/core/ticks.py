"""Round places to mark along an axis, and what to write at each."""

import math
from datetime import datetime, timedelta

Ticks = list[tuple[float, str]]

_DAY_HOURS = 24
_HOUR_STEPS = (0.25, 0.5, 1, 2, 3, 6, 12)


def number_ticks(low: float, high: float, most: int) -> Ticks:
    """No more than `most` steps apart from end to end. `high` is above `low`."""
    step = _round_up((high - low) / most)
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return [(count * step, f"{count * step:.6g}") for count in range(first, last + 1)]


def time_ticks(low: float, high: float, most: int) -> Ticks:
    """As `number_ticks`, for seconds since 1970 and in local time."""
    least = (high - low) / 3600 / most
    days = _round_up(max(least / _DAY_HOURS, 1))
    hours = next((step for step in _HOUR_STEPS if step >= least), _DAY_HOURS * days)
    layout = "%m-%d %H:%M" if hours < _DAY_HOURS else "%Y-%m-%d"
    moment = datetime.fromtimestamp(low).replace(hour=0, minute=0, second=0, microsecond=0)
    ticks = []
    while (seconds := moment.timestamp()) <= high:
        if seconds >= low:
            ticks.append((seconds, moment.strftime(layout)))
        moment += timedelta(hours=hours)
    return ticks


def _round_up(step: float) -> float:
    power = 10.0 ** math.floor(math.log10(step))
    return next(power * times for times in (1, 2, 5, 10) if power * times >= step * (1 - 1e-9))

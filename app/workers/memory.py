"""Handing freed memory back to the system."""

import ctypes
import sys


def release_freed_memory() -> None:
    """glibc keeps the holes that each thread's photos leave, so a day of grading would swell the
    process by megabytes a minute. It takes milliseconds: call it from a worker."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)

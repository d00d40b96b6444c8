"""Processor time, which other work on the machine disturbs less than it does the clock."""

import ctypes
import gc
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median


def milliseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1e3 * (time.process_time() - start)


def _peak_megabytes() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def time_and_memory(work: Callable[[], object]) -> tuple[float, float]:
    """Milliseconds, and the most megabytes by which the process grows meanwhile."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    # This resets the peak to the present size.
    Path("/proc/self/clear_refs").write_text("5")
    before = _peak_megabytes()
    return milliseconds(work), _peak_megabytes() - before


def side_by_side(*measures: Callable[[], float], rounds: int = 3) -> list[float]:
    """The median of each measure. They take turns, so that a slow spell falls on all alike."""
    turns = [[measure() for measure in measures] for _ in range(rounds)]
    return [median(values) for values in zip(*turns, strict=True)]

"""Processor time, which other work on the machine disturbs less than it does the clock."""

import time
from collections.abc import Callable
from statistics import median


def milliseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1e3 * (time.process_time() - start)


def side_by_side(*measures: Callable[[], float], rounds: int = 3) -> list[float]:
    """The median of each measure. They take turns, so that a slow spell falls on all alike."""
    turns = [[measure() for measure in measures] for _ in range(rounds)]
    return [median(values) for values in zip(*turns, strict=True)]

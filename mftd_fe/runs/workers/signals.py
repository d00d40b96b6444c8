"""Keeping signals away from work that several processes must see through together."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTS = (signal.SIGINT, signal.SIGTERM)


def ignore_interrupts() -> None:
    """A queue signals every process of a job, and it is rank 0 that decides what to do."""
    for number in INTERRUPTS:
        signal.signal(number, signal.SIG_IGN)


@contextmanager
def postponed(*numbers: signal.Signals) -> Iterator[None]:
    """These signals take effect after the block, and by the handlers that they had before it."""
    caught: list[int] = []
    former = {number: signal.signal(number, lambda number, _: caught.append(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in former.items():
            signal.signal(number, handler or signal.SIG_DFL)
        for each in caught:
            signal.raise_signal(each)

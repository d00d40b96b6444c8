"""Progress on stderr: a bar on a terminal, and a line for each step in a log."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

QUIET_SECONDS = 60  # A log gets a line at least this often while tasks finish.


class Progress:
    """A stage is made of steps, such as generations, and a step of tasks."""

    def __init__(self, bar: bars.Progress, label: str = "") -> None:
        self._bar, self._label = bar, label
        self._line = bar.add_task("Starting", total=None, figures="")
        self._title, self._step, self._said = "", 0, time.monotonic()

    def say(self, text: str) -> None:
        self._bar.console.print(self._label + text, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._said = time.monotonic()

    def begin_stage(self, steps: float) -> None:
        self._bar.reset(self._line, total=steps)
        self._step = 0

    def begin_step(self, title: str) -> None:
        self._title = title
        self._bar.update(self._line, description=title)

    def count_tasks(self, done: int, total: int) -> None:
        # A step may bring more tasks, so it is never shown as complete here.
        reached = max(self._bar.tasks[0].completed, self._step + done / (total + 1))
        self._bar.update(self._line, completed=reached)
        if self._bar.disable and time.monotonic() - self._said > QUIET_SECONDS:
            self.say(f"{self._title}: {done} of {total} tasks")

    def show_figures(self, figures: str, first: bool) -> None:
        """Within a step. A log gets only the `first`."""
        self._bar.update(self._line, figures=figures)
        if self._bar.disable and first:
            self.say(f"First design: {figures}")

    def end_step(self, figures: str) -> None:
        self._step += 1
        self._bar.update(self._line, completed=self._step, figures=figures)
        if self._bar.disable:
            left = self._bar.tasks[0].time_remaining
            self.say(f"{self._title}: {figures}" + (f"; {left // 60:.0f}:{left % 60:02.0f} left" if left else ""))


@contextmanager
def show_progress(console: Console | None = None, label: str = "") -> Iterator[Progress]:
    """The `label` starts each line."""
    console = console or Console(stderr=True)
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(16),
        bars.TimeRemainingColumn(compact=True),
        bars.TextColumn("left  {task.fields[figures]}", markup=False),
        console=console,
        disable=not console.is_interactive,
        transient=True,
        refresh_per_second=4,
        speed_estimate_period=math.inf,
    ) as bar:
        yield Progress(bar, label)

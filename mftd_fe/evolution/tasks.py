"""The unit of work: a pure function with its own random stream, which gives the same result wherever it runs."""

import pkgutil
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mftd_fe.errors import Infeasible
from mftd_fe.evolution.autoencoder import Autoencoder
from mftd_fe.evolution.design import Design


@dataclass(frozen=True, eq=False)
class Task:
    """A call of `function(context, rng, **arguments)`, which returns an Outcome or raises Infeasible.

    The function is named as "module:function", so that only workers import it and its solvers. Its time is booked
    under `stage`. After `time_limit` seconds it is taken to hang, and gives nothing.
    """

    stage: str
    function: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    time_limit: float = 1800.0


@dataclass(frozen=True, eq=False)
class Outcome:
    """Any number of designs, the high-fidelity analyses that they took, and the reason if the task failed."""

    designs: list[Design] = field(default_factory=list)
    evaluations: int = 0
    autoencoder: Autoencoder | None = None
    failure: str | None = None
    seconds: float = 0.0


@dataclass(frozen=True, eq=False)
class Job:
    """A task with its place in the run, which names it and seeds its random stream."""

    task: Task
    seed: int
    generation: int
    index: int

    def run(self, context: object) -> Outcome:
        function = pkgutil.resolve_name(self.task.function)
        start = time.perf_counter()
        try:
            outcome = function(context, random_stream(self.seed, self.generation, self.index), **self.task.arguments)
        except Infeasible as error:
            outcome = Outcome(evaluations=1, failure=str(error))
        return replace(outcome, seconds=time.perf_counter() - start)


type Execute = Callable[[Sequence[Job]], list[Outcome]]


def random_stream(seed: int, generation: int, index: int) -> np.random.Generator:
    """An independent stream for each place in a run. The two numbers start at -1."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(generation + 1, index + 1)))


def in_process(context: object) -> Execute:
    """Run jobs one after another, right here."""
    return lambda jobs: [job.run(context) for job in jobs]

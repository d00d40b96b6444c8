"""All of a run's workers. Jobs are handed out in order, as workers come free."""

import math
import os
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from multiprocessing.connection import wait
from threading import Event

from mpi4py import MPI

from mftd_fe.errors import InputError
from mftd_fe.evolution.tasks import Job, Outcome
from mftd_fe.runs.workers.local import LocalWorker
from mftd_fe.runs.workers.ranks import POLL_SECONDS, RemoteWorker, relay

BATCH_SECONDS = 0.2

type Worker = LocalWorker | RemoteWorker


class Pool:
    def __init__(self, workers: Sequence[Worker], stop: Event | None = None) -> None:
        """`stop` interrupts a pool on another thread, which no signal reaches."""
        self.workers, self._stop = workers, stop or Event()
        self.started = time.monotonic()
        self._usual_seconds: dict[str, float] = {}

    def share(self, context: object) -> None:
        """Give every worker the first argument of all tasks."""
        for worker in self.workers:
            worker.send(context)

    def run(self, jobs: Sequence[Job], deadline: float = math.inf) -> Iterator[tuple[Job, Outcome]]:
        """Yield jobs as they finish. Those that would end after `deadline`, by `time.monotonic`, are left out."""
        waiting = deque(jobs)
        given: dict[Worker, deque[Job]] = {worker: deque() for worker in self.workers}
        while True:
            if self._stop.is_set():
                raise KeyboardInterrupt
            for worker, batch in given.items():
                while batch and (outcome := worker.receive()):
                    job = batch.popleft()
                    usual = self._usual_seconds.get(job.task.stage, outcome.seconds)
                    self._usual_seconds[job.task.stage] = 0.8 * usual + 0.2 * outcome.seconds
                    yield job, outcome
                if waiting and not batch and time.monotonic() + self._expected_seconds(waiting[0]) < deadline:
                    batch.extend(self._take_batch(waiting))
                    worker.send(list(batch))
            busy = [worker for worker, batch in given.items() if batch]
            if not busy:
                return
            pipes = [worker.connection for worker in busy if isinstance(worker, LocalWorker)]
            wait(pipes, 0.1 if len(pipes) == len(busy) else POLL_SECONDS)

    def _expected_seconds(self, job: Job) -> float:
        return self._usual_seconds.get(job.task.stage, BATCH_SECONDS)

    def _take_batch(self, waiting: deque[Job]) -> list[Job]:
        """One job, or several brief ones. Batches shrink as the list runs out, so that the workers end together."""
        most = len(waiting) / (2 * len(self.workers))
        batch = [waiting.popleft()]
        seconds = self._expected_seconds(batch[0])
        while len(batch) < most and (seconds := seconds + self._expected_seconds(waiting[0])) < BATCH_SECONDS:
            batch.append(waiting.popleft())
        return batch


@contextmanager
def start_workers(count: int | None, warm_ups: Sequence[str] = ()) -> Iterator[Pool | None]:
    """Start a worker under each MPI rank, or else `count` of them, by default one for each core.

    Each first calls the `warm_ups`, named as "module:function". Rank 0 gets the pool at once. Any other rank gets
    None, after rank 0 has left the block.
    """
    world = MPI.COMM_WORLD
    if world.rank > 0:
        relay(world, warm_ups)
        yield None
        return
    with ExitStack() as stack:
        remote = [stack.enter_context(closing(RemoteWorker(world, rank))) for rank in range(1, world.size)]
        if remote and count is not None:
            raise InputError("--workers cannot be used under mpiexec, where each rank has one worker")
        count = 1 if remote else count or len(os.sched_getaffinity(0))
        yield Pool([*(stack.enter_context(closing(LocalWorker(warm_ups))) for _ in range(count)), *remote])

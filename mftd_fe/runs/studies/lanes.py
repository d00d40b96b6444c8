"""Running trials side by side. A generation has serial steps, so one trial at a time would leave workers idle."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from threading import Event

from mpi4py import MPI
from threadpoolctl import threadpool_limits

from mftd_fe.errors import Infeasible
from mftd_fe.runs.studies.trial import Trial
from mftd_fe.runs.workers.pool import Pool, Worker


def run_trials(trials: Sequence[Trial], pool: Pool) -> None:
    """Share the workers among lanes, each a thread that takes the next trial when it comes free.

    A trial that finds no design lets the others finish. Any other error ends them all.
    """
    if not trials:
        return
    count = min(len(trials), len(pool.workers)) if MPI.Query_thread() == MPI.THREAD_MULTIPLE else 1
    waiting, stop, failures = deque(trials), Event(), []

    def lane(workers: Sequence[Worker]) -> None:
        while not stop.is_set():
            try:
                trial = waiting.popleft()
            except IndexError:
                return
            try:
                trial.run(Pool(workers, stop))
            except Infeasible as error:
                failures.append(f"[{trial}] {error}")

    with threadpool_limits(1), ThreadPoolExecutor(count) as threads:
        try:
            lanes = [threads.submit(lane, pool.workers[index::count]) for index in range(count)]
            for ended in wait(lanes, return_when=FIRST_EXCEPTION).done:
                ended.result()
        finally:
            stop.set()
    if failures:
        raise Infeasible("\n".join(sorted(failures)))

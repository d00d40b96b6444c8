"""Running the jobs of one step on the workers, without repeating any that an earlier attempt finished."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from mftd_fe.evolution.tasks import Job, Outcome
from mftd_fe.runs.journal import Journal
from mftd_fe.runs.progress import Progress
from mftd_fe.runs.workers.pool import Pool


@dataclass
class Execution:
    """After the deadline has cost one job, `cut_short` is set and all later jobs give nothing.

    The run's clock reads `time.monotonic() - zero`. The `errands`, whose outcomes nothing waits for, follow the first
    jobs, when workers would otherwise stand idle.
    """

    pool: Pool
    journal: Journal
    zero: float
    progress: Progress
    deadline: float = math.inf
    errands: list[Job] = field(default_factory=list)
    cut_short: bool = False

    def __call__(self, jobs: Sequence[Job]) -> list[Outcome]:
        if self.cut_short:
            # These were planned on incomplete results, so they are not the jobs that the journal knows.
            return [Outcome() for _ in jobs]
        known = self.journal.outcomes
        errands, self.errands = self.errands, []
        missing = [job for job in jobs if job.index not in known] + errands
        for done, (job, outcome) in enumerate(self.pool.run(missing, self.deadline), 1):
            if job not in errands:
                self.journal.add(job.index, outcome, time.monotonic() - self.zero)
            self.progress.count_tasks(done, len(missing))
        self.cut_short = any(job.index not in known for job in jobs)
        return [known.get(job.index, Outcome()) for job in jobs]

"""`mftd study`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mftd_fe.cli.define import Trust
from mftd_fe.runs.api import WARM_UPS


def study(
    file: Annotated[Path, Argument(metavar="STUDY", help="The study file.")],
    out: Annotated[Path, Option(metavar="DIR", help="The study's folder. The same command again continues it.")],
    workers: Annotated[int | None, Option(metavar="N", min=1, help="Worker processes; one a core by default.")] = None,
    trust: Trust = False,
) -> None:
    """Run repeated trials of several variants, and compare them. This runs any code that the problem names.

    Under mpiexec, every rank works.
    """
    from mftd_fe.runs.workers.pool import start_workers

    try:
        with start_workers(workers, WARM_UPS) as pool:
            if pool is not None:
                from mftd_fe.runs.studies.start import run_study

                print(run_study(file, out, pool, trust))
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from here", file=sys.stderr)
        raise

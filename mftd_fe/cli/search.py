"""`mftd run` and `mftd export`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mftd_fe.cli.define import Trust
from mftd_fe.errors import InputError

# Workers start before anything heavy is imported here, so that they load their solvers while the mesh is made.
WARM_UPS = ["mftd_fe.physics.forms:compile_forms"]


def run(
    problem: Annotated[Path, Argument(metavar="PROBLEM", help="The problem file.")],
    out: Annotated[Path, Option(metavar="DIR", help="The run folder. The same command again continues the run.")],
    overrides: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a key, as in search.seed=3.")
    ] = None,
    workers: Annotated[int | None, Option(metavar="N", min=1, help="Worker processes; one a core by default.")] = None,
    minutes: Annotated[float | None, Option(metavar="M", min=0, help="Deliver the best found by this time.")] = None,
    trust: Trust = False,
) -> None:
    """Search, and write the run folder. Under mpiexec, every rank works."""
    from mftd_fe.runs.workers.pool import start_workers

    try:
        with start_workers(workers, WARM_UPS) as pool:
            if pool is None:
                return
            from mftd_fe.runs.start import run_problem
            from mftd_fe.runs.summary import summary

            results = run_problem(problem, out, pool, overrides or (), trust, minutes)
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from here", file=sys.stderr)
        raise
    print(summary(results, out))


def export(
    folder: Annotated[Path, Argument(metavar="DIR", help="A run folder.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .step, .dxf, .stl or .vtu file.")],
    volume: Annotated[float | None, Option(metavar="V", help="The strongest part within this volume fraction.")] = None,
    stress: Annotated[float | None, Option(metavar="S", help="The lightest part verified to hold this stress.")] = None,
    design: Annotated[str | None, Option("--id", metavar="ID", help="The part with this id in front.csv.")] = None,
) -> None:
    """Write the best part that meets a limit, in the format of FILE's suffix."""
    if [volume, stress, design].count(None) != 2:
        raise InputError("give one of --volume, --stress and --id")
    from mftd_fe.runs import export as exports

    results = exports.finished_results(folder)
    if volume is not None:
        chosen = exports.strongest_within(results.designs, volume)
    elif stress is not None:
        chosen = exports.lightest_holding(results.designs, stress)
    else:
        chosen = exports.named(results.designs, str(design))
    exports.write_part(folder, results, chosen, output)
    print(f"{output}: {exports.described(chosen)}")
    if design is None and (note := exports.end_of_range(results.designs, chosen)):
        print(note, file=sys.stderr)

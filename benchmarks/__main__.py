"""python -m benchmarks [NAME]...: print one table of ratios. The exit status is 1 if a target is missed."""

import argparse
import os
import pkgutil
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from rich.console import Console

from benchmarks import comparisons
from benchmarks.table import run_comparison, tabulate


def main() -> int:
    known = [module.name for module in pkgutil.iter_modules(comparisons.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Measure speed and memory.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(known)}; all by default")
    names = parser.parse_args().names or known
    if unknown := sorted(set(names) - set(known)):
        parser.error(f"no comparison named {', '.join(unknown)}. There are: {', '.join(known)}")
    for library in ("OMP", "MKL", "OPENBLAS", "NUMBA"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    rows = []
    for name in names:
        print(f"Measuring {name}", file=sys.stderr)
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            rows += process.submit(run_comparison, name).result()
    Console(width=None if sys.stdout.isatty() else 160).print(tabulate(rows))
    return 0 if all(row.met for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())

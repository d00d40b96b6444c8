"""`mftd report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from mftd_fe.cli.define import Trust


def report(folder: Annotated[Path, Argument(metavar="DIR", help="A run folder.")], trust: Trust = False) -> None:
    """Write a run's report.html again, also while the run goes on."""
    from mftd_fe.runs.start import report_again

    print(report_again(folder, trust))

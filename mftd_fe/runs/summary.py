"""What `mftd run` prints at its end."""

import math
import shlex
from pathlib import Path

from mftd_fe.report.front_picture import spread_evenly
from mftd_fe.runs.reporting import REPORT
from mftd_fe.runs.results import Results
from mftd_fe.runs.tables import aligned

ROWS = 8


def summary(results: Results, folder: Path) -> str:
    """A few designs along the front, and the command that exports one."""
    designs = [results.designs[index] for index in spread_evenly(results.designs, results.objectives[0], ROWS)]
    stability = [name for name in ["buckling_factor"] if all(name in design.quantities for design in designs)]
    names = list(dict.fromkeys([*results.objectives, *stability]))
    rows = [["id", *names, "stress_error", "fidelity"]]
    for design in designs:
        figures = [f"{design.quantities[name]:#.4g}" for name in names]
        error = "-" if design.stress_error is None else f"{design.stress_error:.1%}"
        rows.append([design.id, *figures, error, design.fidelity])
    middle = designs[len(designs) // 2]
    volume = math.ceil(1000 * middle.quantities["volume_fraction"]) / 1000
    # A folder named like an option would be read as one.
    place = f"./{folder}" if str(folder).startswith("-") else str(folder)
    command = ["mftd", "export", place, "--volume", f"{volume:g}", "-o", f"part{Path(middle.part).suffix}"]
    return "\n".join(
        [
            aligned(rows),
            f"\nThe front of {len(results.designs)} is in {folder / 'front.csv'} and {folder / 'front.png'}",
            f"Open {folder / REPORT} to see each part and choose one",
            f"Next: {shlex.join(command)}",
        ]
    )

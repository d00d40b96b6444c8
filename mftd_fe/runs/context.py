"""What every task of a run is given."""

from dataclasses import dataclass
from pathlib import Path

from mftd_fe.geometry.model import Model
from mftd_fe.problem.search import Search


@dataclass(frozen=True, eq=False)
class Context:
    """A worker keeps one for its whole life, so `functools.cache` on it, or on its model, keeps costly objects.

    Finishing tasks write their files into `parts`. Those of the front are then copied to the run's own `parts/`.
    """

    model: Model
    search: Search
    parts: Path

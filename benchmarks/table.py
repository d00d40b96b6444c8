"""A comparison's result, and the table of them all."""

import importlib
from dataclasses import dataclass

from rich.box import MARKDOWN
from rich.table import Table


@dataclass(frozen=True)
class Row:
    """With `faster`, theirs / ours must reach that. With `within`, ours / theirs may not pass that."""

    what: str
    ours: float
    against: str
    theirs: float
    unit: str = "ms"
    faster: float | None = None
    within: float | None = None

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours if self.faster else self.ours / self.theirs

    @property
    def met(self) -> bool:
        return self.ratio >= self.faster if self.faster else self.within is None or self.ratio <= self.within


def run_comparison(name: str) -> list[Row]:
    return importlib.import_module(f"benchmarks.comparisons.{name}").measure()


def tabulate(rows: list[Row]) -> Table:
    table = Table("What", "Ours", "Against", "Theirs", "Ratio", "Target", "Met", box=MARKDOWN)
    for row in rows:
        ours, theirs = (f"{value:,.1f} {row.unit}" for value in (row.ours, row.theirs))
        ratio = f"{row.ratio:.2f} times as {'fast' if row.faster else 'much'}"
        target = f">= {row.faster:g}" if row.faster else f"<= {row.within:g}" if row.within else ""
        table.add_row(row.what, ours, row.against, theirs, ratio, target, target and ("yes" if row.met else "NO"))
    return table

"""The L-bracket as every comparison poses it, and our optimisers timed on it."""

from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.timing import milliseconds
from mftd_fe.arrays import Floats
from mftd_fe.geometry.building import read_model
from mftd_fe.geometry.model import Model
from mftd_fe.low_fidelity import descent
from mftd_fe.low_fidelity.compliance import minimise_compliance
from mftd_fe.low_fidelity.space import DensitySpace

PROBLEM = Path(__file__).parents[1] / "problems" / "lbracket-paper.toml"
VOLUME_FRACTION = 0.3
RADIUS_IN_CELLS = 3


def lbracket(cells_along: int = 100) -> Model:
    """100 cells along a side make 6,400 in all, and 400 make 102,400."""
    return read_model(PROBLEM, [f"geometry.size={2 / cells_along}"])[1]


def seeds(model: Model) -> list[Floats]:
    space = DensitySpace(model)
    return [minimise_compliance(space, volume, RADIUS_IN_CELLS * model.size) for volume in np.linspace(0.2, 0.5, 7)]


class Optimisation:
    """A whole run with the default schedule. It speeds up as the void grows, so only its mean is a fair figure."""

    def __init__(self, minimise: Callable[..., Floats], model: Model) -> None:
        self._minimise, self._arguments = minimise, (DensitySpace(model), VOLUME_FRACTION, RADIUS_IN_CELLS * model.size)
        self.densities: list[Floats] = []
        minimise(*self._arguments, iterations=2)

    def milliseconds_an_iteration(self) -> float:
        """Also keeps each iteration's density."""
        with patch.object(descent, "State", wraps=descent.State) as analyses:
            total = milliseconds(lambda: self._minimise(*self._arguments))
        self.densities = [call.args[1] for call in analyses.call_args_list]
        return total / len(self.densities)

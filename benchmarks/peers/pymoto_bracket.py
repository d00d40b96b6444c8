"""The L-bracket in pyMOTO, set up for speed: CHOLMOD, no unknowns in the empty quarter, and a loose inner tolerance."""

import warnings
from unittest.mock import patch

import numpy as np
import pymoto
from scipy.sparse import csc_matrix

from benchmarks.lbracket import RADIUS_IN_CELLS, VOLUME_FRACTION
from benchmarks.timing import milliseconds

MATERIAL = {"e_modulus": 1.0, "poisson_ratio": 0.3, "plane": "stress"}
WARM_UP = 3


class PymotoBracket:
    """Minimises compliance, or with `power` the P-norm of stress. pyMOTO's grid is the whole square."""

    def __init__(self, cells_along: int = 100, power: float | None = None) -> None:
        warnings.filterwarnings("ignore", module="pymoto")
        size = 2 / cells_along
        self._grid = grid = pymoto.VoxelDomain(cells_along, cells_along, unitx=size, unity=size, unitz=1.0)
        self._nodes = grid.get_node_position()[:2].round(9)
        x, y = self._nodes[:, grid.conn].mean(axis=2)
        empty, pad = (x > 0.8) & (y > 0.8), (x > 1.9) & (y > 0.76) & (y < 0.8)
        inside = np.flatnonzero(~empty)
        variables = pymoto.Signal("variables", np.select([empty, pad], [0.0, 1.0], VOLUME_FRACTION))
        with pymoto.Network() as network:
            filtered = pymoto.DensityFilter(grid, radius=RADIUS_IN_CELLS)(variables)
            density = pymoto.MathExpression(f"0.5 + {0.5 / np.tanh(0.5)}*tanh(inp0 - 0.5)")(filtered)
            for cells, value in ((empty, 0.0), (pad, 1.0)):
                density = pymoto.SetValue(np.flatnonzero(cells), value)(density)
            displacements, forces = self._solve(density)
            if power is None:
                objective = pymoto.EinSum("i,i->")(displacements, forces)
            else:
                objective = pymoto.PNorm(p=power)(self._relaxed_stress(density, displacements, inside))
            volume = pymoto.EinSum("i->")(density)
            responses = [
                pymoto.Scaling(scaling=10.0)(objective),
                pymoto.Scaling(scaling=10.0, maxval=VOLUME_FRACTION * len(inside))(volume),
            ]
        # With its default asymptotes pyMOTO's MMA often diverges on stress.
        tuning = {"move": 0.1, "epsimin": 1e-7, "asyinit": 0.02, "asyincr": 1.1, "asybound": 30}
        free = variables[np.flatnonzero(~empty & ~pad)]
        self._optimiser = pymoto.MMA(free, responses, network, verbosity=0, **tuning)
        self._iterate(WARM_UP)

    def _solve(self, density: pymoto.Signal) -> tuple[pymoto.Signal, np.ndarray]:
        x, y = self._nodes
        held = np.repeat((y == 2) | ((x > 0.8) & (y > 0.8)), 2)
        shares = ((y == 0.8) & (x >= 1.9)) * np.where((x == 1.9) | (x == 2), 0.5, 1)
        forces = np.kron(shares / shares.sum(), [0, -1])
        scales = pymoto.MathExpression("1e-9 + 0.999999999*inp0^3")(density)
        stiffness = pymoto.AssembleStiffness(self._grid, matrix_type=csc_matrix, **MATERIAL)(scales)
        system = pymoto.SystemOfEquations(
            free=np.flatnonzero(~held),
            prescribed=np.flatnonzero(held),
            symmetric=True,
            positive_definite=True,
            solver=pymoto.solvers.SolverSparseCholeskyScikit(),
        )
        return system(stiffness, forces[~held], np.zeros(held.sum()))[0], forces

    def _relaxed_stress(self, density: pymoto.Signal, displacements: pymoto.Signal, cells: np.ndarray) -> pymoto.Signal:
        stress = pymoto.Stress(self._grid, **MATERIAL)(displacements)[:, cells]
        # pyMOTO 2.0.1 gives twice the shear stress, hence 3/4 where von Mises has 3.
        squares = pymoto.EinSum("ie,ij,je->e")(stress, np.array([[1, -0.5, 0], [-0.5, 1, 0], [0, 0, 0.75]]), stress)
        return pymoto.MathExpression("sqrt((inp0 + 1e-9)*(inp1 + 1e-12))")(density[cells], squares)

    def _iterate(self, count: int) -> None:
        # pyMOTO walks the call stack at each slice, for its error messages. It should not pay for our stack's depth.
        with patch("pymoto.core_objects.get_init_str", str):
            self._optimiser.optimize(maxiter=self._optimiser.iter + count, tolx=0, tolf=0)

    def milliseconds_an_iteration(self, count: int = 20) -> float:
        return milliseconds(lambda: self._iterate(count)) / count

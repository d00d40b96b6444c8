"""The method of moving asymptotes (Svanberg 1987), for variables in [0, 1] and a few constraints f_i <= 0."""

import numpy as np

from mftd_fe.arrays import Floats
from mftd_fe.low_fidelity.subproblem import Subproblem


class MovingAsymptotes:
    """Scale the objective and the constraints to about 1.

    The asymptotes start `spread` from the variables. They widen by `growth` while a variable keeps its direction, up
    to `widest`, and close in when it turns.
    """

    def __init__(self, spread: float = 0.5, growth: float = 1.2, widest: float = 10.0) -> None:
        self._spread: Floats | float = spread
        self._growth, self._widest = growth, widest
        self._last_step: Floats | float = 0.0
        self._multipliers: Floats | None = None

    def step(self, variables: Floats, constraints: Floats, gradients: Floats, move: float) -> Floats:
        """The next variables, each within `move`. `gradients` has a row for the objective, then one a constraint."""
        spread = np.broadcast_to(self._spread, variables.shape).copy()
        sizes = np.abs(gradients)
        # A little curvature everywhere makes the minimum unique; it is relative, so it suits any number of variables.
        convexity = 1e-3 * sizes + 1e-5 * sizes.mean(axis=1, keepdims=True) + 1e-30
        reach = np.minimum(0.9 * spread, move)
        subproblem = Subproblem(
            rising=np.maximum(gradients, 0) + convexity,
            falling=np.maximum(-gradients, 0) + convexity,
            spread=spread,
            least=np.maximum(-reach, -variables),
            most=np.minimum(reach, 1 - variables),
            constraints=constraints,
        )
        start = np.ones(len(constraints)) if self._multipliers is None else self._multipliers
        step, self._multipliers = subproblem.solve(start)
        trend = step * self._last_step
        factors = 1 + (self._growth - 1) * (trend > 0) - 0.3 * (trend < 0)
        self._spread, self._last_step = np.clip(spread * factors, 1e-3, self._widest), step
        return np.clip(variables + step, 0, 1)

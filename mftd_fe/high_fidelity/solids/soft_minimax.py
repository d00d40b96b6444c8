"""One step of a minimax problem with very many variables, by L-BFGS on its smoothed and penalised form."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.sparse import csr_array
from scipy.special import logsumexp

from mftd_fe.arrays import Floats

ITERATIONS = 60


def soft_minimax_step(
    values: Floats,
    slopes: Floats,
    margins: Floats,
    limits: csr_array,
    cost: Callable[[Floats], tuple[float, Floats]],
    blur: Callable[[Floats], Floats],
    reach: float,
    softness: float,
) -> Floats:
    """Minimise max(values + slopes x) + cost(x) + |max(limits x - margins, 0)|^2 / 2, for x = blur(a), |a| <= reach.

    `blur` must be symmetric. Values within about `softness` of the maximum share in it.
    """
    transposed, slopes = limits.T.tocsr(), slopes.astype(np.float32)

    def objective(variables: Floats) -> tuple[float, Floats]:
        step = blur(variables)
        expected = (values + slopes @ step.astype(np.float32)) / softness
        worst, excess = logsumexp(expected), np.maximum(limits @ step - margins, 0)
        price, pull = cost(step)
        gradient = np.exp(expected - worst).astype(np.float32) @ slopes + transposed @ excess + pull
        return softness * worst + price + excess @ excess / 2, blur(gradient)

    options = {"maxiter": ITERATIONS, "maxcor": 6, "ftol": 1e-9, "gtol": 0}
    start = np.zeros(slopes.shape[1])
    return blur(
        minimize(objective, start, jac=True, method="L-BFGS-B", bounds=Bounds(-reach, reach), options=options).x
    )

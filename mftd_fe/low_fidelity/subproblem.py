"""MMA's convex, separable subproblem, solved through its dual."""

from typing import NamedTuple

import numpy as np
from numba import njit

from mftd_fe.arrays import Floats

PRICE = 100.0
"""Constraints are elastic: an excess y costs PRICE (y + y^2 / 2), so a step exists even where they cannot be met."""
TOLERANCE = 1e-7


class Subproblem(NamedTuple):
    """A step d in [least, most] changes function i by sum_j s d (rising_ij / (s - d) - falling_ij / (s + d)).

    s is `spread`, the distance to either asymptote. Function 0 is the objective, and the rest start at `constraints`.
    """

    rising: Floats
    falling: Floats
    spread: Floats
    least: Floats
    most: Floats
    constraints: Floats

    def solve(self, multipliers: Floats) -> tuple[Floats, Floats]:
        """The best step and its multipliers, by a projected Newton ascent of the dual from the given ones."""
        step, slope, curvature = _dual(multipliers, *self)
        for _ in range(50):
            free = (multipliers > 0) | (slope > 0)
            if np.abs(slope[free]).max(initial=0) < TOLERANCE:
                break
            direction = _newton_direction(multipliers, slope, curvature, free)
            falling = direction < 0
            wall = np.min(multipliers[falling] / -direction[falling], initial=np.inf)
            start, ascent = multipliers, slope @ direction
            low, high, length = 0.0, np.inf, min(1.0, wall)
            # The dual is concave, so its slope along the line brackets the maximum.
            for _ in range(60):
                multipliers = start + length * direction
                multipliers[multipliers < 1e-12 * start] = 0
                step, slope, curvature = _dual(multipliers, *self)
                remaining = slope @ direction / ascent
                if -0.1 < remaining < 0.5 or (remaining > 0 and length == wall):
                    break
                low, high = (length, high) if remaining > 0 else (low, length)
                length = min(2 * length, wall) if high == np.inf else (low + high) / 2
        return step, multipliers


def _newton_direction(multipliers: Floats, slope: Floats, curvature: Floats, free: np.ndarray) -> Floats:
    # The dual is flat where every variable is at a bound, so damping keeps the step near the multipliers' own size.
    damped = curvature + np.eye(len(slope)) * np.abs(slope[free]).max() / (1 + multipliers.max())
    while True:
        direction = np.zeros(len(slope))
        direction[free] = np.linalg.solve(damped[free][:, free], slope[free])
        blocked = (multipliers == 0) & (direction < 0)
        if not blocked.any():
            return direction
        free = free & ~blocked


@njit(cache=True, error_model="numpy")
def _dual(
    multipliers: Floats,
    rising: Floats,
    falling: Floats,
    spread: Floats,
    least: Floats,
    most: Floats,
    constraints: Floats,
) -> tuple[Floats, Floats, Floats]:
    """The step that minimises the Lagrangian, the dual's gradient, and its Hessian with the sign changed."""
    count = len(multipliers)
    step, slopes = np.empty(len(spread)), np.empty(count)
    gradient, curvature = np.empty(count), np.zeros((count, count))
    for i in range(count):
        gradient[i] = constraints[i] - max(multipliers[i] / PRICE - 1, 0)
        curvature[i, i] = (multipliers[i] > PRICE) / PRICE
    for j in range(len(spread)):
        up, down = rising[0, j], falling[0, j]
        for i in range(count):
            up += multipliers[i] * rising[i + 1, j]
            down += multipliers[i] * falling[i + 1, j]
        ratio = np.sqrt(down / up)
        best = spread[j] * (ratio - 1) / (ratio + 1)
        step[j] = min(max(best, least[j]), most[j])
        above, below = spread[j] / (spread[j] - step[j]), spread[j] / (spread[j] + step[j])
        for i in range(count):
            gradient[i] += step[j] * (rising[i + 1, j] * above - falling[i + 1, j] * below)
            slopes[i] = rising[i + 1, j] * above**2 - falling[i + 1, j] * below**2
        if step[j] == best:
            give = spread[j] / (2 * (up * above**3 + down * below**3))
            for i in range(count):
                for k in range(count):
                    curvature[i, k] += give * slopes[i] * slopes[k]
    return step, gradient, curvature

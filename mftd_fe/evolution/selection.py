"""NSGA-II selection with constraints (Deb et al. 2002), the front and its hypervolume."""

from collections.abc import Sequence

import moocore
import numpy as np

from mftd_fe.arrays import Floats
from mftd_fe.evolution.design import Design
from mftd_fe.evolution.goal import Goal


def crowding_distances(costs: Floats) -> Floats:
    """For each point of one front, the sum over the objectives of the relative gap between its two neighbours."""
    distances = np.zeros(len(costs))
    for column in costs.T:
        order = np.argsort(column, kind="stable")
        distances[order[1:-1]] += (column[order[2:]] - column[order[:-2]]) / (np.ptp(column) or 1)
        distances[order[[0, -1]]] = np.inf
    return distances


def select(designs: Sequence[Design], goal: Goal, count: int) -> list[Design]:
    """The best `count` designs, best first: by violation of the limits, then non-dominated rank, then crowding.

    Of designs with equal figures only the first is kept, or copies would take over the population.
    """
    costs, violations = goal.costs(designs), goal.violations(designs)
    distinct = np.sort(np.unique(np.c_[costs, violations], axis=0, return_index=True)[1])
    costs, violations = costs[distinct], violations[distinct]
    ranks, crowding = np.full(len(costs), -1), np.zeros(len(costs))
    if (feasible := violations == 0).any():
        ranks[feasible] = moocore.pareto_rank(costs[feasible])
    for rank in np.unique(ranks[feasible]):
        crowding[ranks == rank] = crowding_distances(costs[ranks == rank])
    return [designs[index] for index in distinct[np.lexsort((-crowding, ranks, violations))[:count]]]


def front(designs: Sequence[Design], goal: Goal) -> list[Design]:
    """The non-dominated designs among those within the limits, in order of the first objective."""
    feasible = np.flatnonzero(goal.violations(designs) == 0)
    if not len(feasible):
        return []
    costs = goal.costs(designs)
    best = feasible[moocore.is_nondominated(costs[feasible])]
    return [designs[index] for index in best[np.argsort(costs[best, 0], kind="stable")]]


def reference_point(designs: Sequence[Design], goal: Goal) -> Floats:
    """Costs a tenth beyond the worst on the front, so that its ends count, but at most twice the median.

    Without that cap, one light design that barely holds would make all other gains look small.
    """
    costs = goal.costs(front(designs, goal) or designs)
    worst, median = costs.max(axis=0), np.median(costs, axis=0)
    return np.minimum(worst + 0.1 * np.abs(worst), median + np.abs(median))


def hypervolume(designs: Sequence[Design], goal: Goal, reference: Floats) -> float:
    """The measure of the costs, up to `reference`, that the front dominates."""
    best = front(designs, goal)
    return float(moocore.hypervolume(goal.costs(best), ref=reference)) if best else 0.0

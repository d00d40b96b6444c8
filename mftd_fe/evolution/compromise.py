"""A goal as one number, for a local search."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from mftd_fe.arrays import Floats
from mftd_fe.evolution.design import Design
from mftd_fe.evolution.goal import Goal

PENALTY = 50
"""Passing a limit by 2% costs as much as the whole spread of the objectives."""


@dataclass(frozen=True, eq=False)
class Compromise:
    goal: Goal
    weights: Floats

    @staticmethod
    def random(goal: Goal, designs: Sequence[Design], rng: Generator) -> "Compromise":
        """Each objective gets a random share, in units of its spread among the designs."""
        costs = goal.costs(designs)
        scales = np.maximum(np.ptp(costs, axis=0), 0.05 * np.abs(costs).max(axis=0))
        return Compromise(goal, rng.dirichlet(np.ones(len(scales))) / np.where(scales > 0, scales, 1))

    def costs(self, designs: Sequence[Design]) -> Floats:
        return self.goal.costs(designs) @ self.weights + PENALTY * self.goal.violations(designs)

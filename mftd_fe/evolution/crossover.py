"""Ways to make a child in the latent space. Each takes parents as rows, and returns one point."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from mftd_fe.arrays import Floats, Indices

type Crossover = Callable[[Floats, Generator], Floats]


def simplex_crossover(parents: Floats, rng: Generator) -> Floats:
    """Draw uniformly from the simplex of n + 1 parents, expanded by sqrt(n + 2) about its centroid.

    At that expansion, children have the mean and covariance of their parents.
    """
    centroid = parents.mean(axis=0)
    return centroid + np.sqrt(len(parents) + 1) * rng.dirichlet(np.ones(len(parents))) @ (parents - centroid)


def uniform_sampling(parents: Floats, rng: Generator) -> Floats:
    """Draw each latent variable from [-4, 4], whatever the parents."""
    return rng.uniform(-4, 4, int(parents.shape[1]))


def linear_blend(parents: Floats, rng: Generator) -> Floats:
    """Draw uniformly from the line between the first two parents."""
    pair = parents[:2]
    return rng.dirichlet(np.ones(len(pair))) @ pair


CROSSOVERS: dict[str, Crossover] = {"simplex": simplex_crossover, "uniform": uniform_sampling, "blend": linear_blend}


def random_parents(population: int, count: int, rng: Generator) -> Indices:
    """Distinct members of a population: all of them if it has fewer than `count`."""
    return rng.choice(population, min(count, population), replace=False)


def neighbouring_parents(positions: Floats, centre: int, count: int, reach: int, rng: Generator) -> Indices:
    """Member `centre`, then others drawn from the `reach` that lie nearest to it, by one number for each member."""
    nearest = np.argsort(np.abs(positions - positions[centre]), kind="stable")
    nearest = nearest[nearest != centre][:reach]
    return np.r_[centre, nearest[random_parents(len(nearest), count - 1, rng)]]

"""The search: seed, then breed and select, one generation at a time."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from mftd_fe.arrays import Floats
from mftd_fe.errors import Infeasible
from mftd_fe.evolution.autoencoder import Autoencoder
from mftd_fe.evolution.design import Design
from mftd_fe.evolution.goal import Goal, values
from mftd_fe.evolution.ledger import Ledger, Tally
from mftd_fe.evolution.recipe import Recipe
from mftd_fe.evolution.selection import front, hypervolume, reference_point
from mftd_fe.evolution.tasks import Execute, Task, random_stream

STALLED = 1e-3  # A relative gain in hypervolume below this is no gain.


@dataclass(frozen=True)
class Record:
    """One generation: its hypervolume, its work by stage, and how many of its new elites each operator made."""

    hypervolume: float
    stages: dict[str, Tally]
    newcomers: dict[str, int]

    @property
    def evaluations(self) -> int:
        return sum(tally.evaluations for tally in self.stages.values())


@dataclass(frozen=True, eq=False)
class Population:
    """All that the next generation depends on, and the history. `first_front` has the seeds' quantities.

    `fronts` has the objectives of each generation's front, so that a study can measure it to its own reference point.
    `losses` has the curve of each training of a VAE.
    """

    elites: list[Design]
    history: list[Record]
    reference: Floats
    first_front: list[dict[str, float]]
    autoencoder: Autoencoder | None = None
    fronts: list[Floats] = field(default_factory=list)
    losses: list[Floats] = field(default_factory=list)

    @property
    def generation(self) -> int:
        return len(self.history) - 1

    @property
    def digest(self) -> str:
        """It stays the same for as long as the elites do."""
        return hashlib.sha256(" ".join(design.id for design in self.elites).encode()).hexdigest()[:16]


def first_generation(recipe: Recipe, execute: Execute) -> Population:
    ledger = Ledger(execute, recipe.seed, 0)
    seeds = recipe.goal.comparable(recipe.first_designs(ledger.perform))
    if not seeds:
        raise Infeasible(f"none of the first designs could be evaluated{ledger.failures}")
    elites = recipe.survivors(seeds)
    reference = reference_point(elites, recipe.goal)
    record = _record(recipe, ledger, elites, [], reference)
    first_front = [design.quantities for design in front(elites, recipe.goal)]
    return Population(elites, [record], reference, first_front, fronts=[front_values(elites, recipe.goal)])


def next_generation(recipe: Recipe, population: Population, execute: Execute) -> Population:
    generation, parents = population.generation + 1, population.elites
    ledger = Ledger(execute, recipe.seed, generation, autoencoder=population.autoencoder)
    rng = random_stream(recipe.seed, generation, -1)

    def children() -> list[Task]:
        return recipe.children(generation, parents, ledger.autoencoder, rng) if ledger.autoencoder else []

    tasks = recipe.mutations(generation, parents, rng)
    if (images := recipe.training_images(generation, parents)) is not None:
        arguments = {"images": images, "training": recipe.training}
        tasks = [Task("training", recipe.learner, arguments), *tasks]
    if population.autoencoder and (recipe.lagging or images is None):
        offspring = ledger.perform(tasks + children())
    else:
        offspring = ledger.perform(tasks)
        offspring += ledger.perform(children())

    elites = recipe.survivors(parents + recipe.goal.comparable(offspring))
    history = [*population.history, _record(recipe, ledger, elites, parents, population.reference)]
    fronts = [*population.fronts, front_values(elites, recipe.goal)]
    autoencoder, losses = ledger.autoencoder, population.losses
    if autoencoder and autoencoder is not population.autoencoder and len(autoencoder.losses):
        losses = [*losses, autoencoder.losses]
    return Population(elites, history, population.reference, population.first_front, autoencoder, fronts, losses)


def is_over(recipe: Recipe, population: Population) -> bool:
    """Whether the search has reached its last generation, or converged."""
    if population.generation >= recipe.generations:
        return True
    if recipe.patience is None or population.generation < recipe.patience:
        return False
    before, *since = (record.hypervolume for record in population.history[-recipe.patience - 1 :])
    return max(since) < before * (1 + STALLED)


def front_values(designs: list[Design], goal: Goal) -> Floats:
    """A row for each design of the front, and a column for each objective."""
    best = front(designs, goal)
    return np.column_stack([values(best, objective.name) for objective in goal.objectives])


def _record(recipe: Recipe, ledger: Ledger, elites: list[Design], parents: list[Design], reference: Floats) -> Record:
    old = {design.id for design in parents}
    newcomers = Counter(design.operator for design in elites if design.id not in old)
    return Record(hypervolume(elites, recipe.goal, reference), ledger.stages, dict(newcomers))

"""The default recipe: every design is a smooth shape, refined on a body-fitted mesh, and every part is verified."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import shapely
from numpy.random import Generator

from mftd_fe.arrays import Floats
from mftd_fe.evolution.autoencoder import LATENT_SIZE, Autoencoder
from mftd_fe.evolution.crossover import neighbouring_parents
from mftd_fe.evolution.design import Design
from mftd_fe.evolution.goal import Goal, Limit, Objective, values
from mftd_fe.evolution.recipe import Perform
from mftd_fe.evolution.selection import front
from mftd_fe.evolution.tasks import Task, random_stream
from mftd_fe.geometry.model import Model
from mftd_fe.geometry.shape import Shape
from mftd_fe.high_fidelity.site import Site
from mftd_fe.problem.search import Search
from mftd_fe.runs.niches import PROBES, Niches, volume_range
from mftd_fe.runs.recipe import ModelRecipe

TASKS = "mftd_fe.runs.fitted_tasks"


@dataclass(frozen=True)
class Budget:
    """`mutants` and `children` are for each generation, and `steps` are the long ones of each refinement."""

    seeds: int
    generations: int
    mutants: int
    children: int
    elites: int
    steps: int
    parts: int


BUDGETS = {
    "quick": Budget(seeds=7, generations=1, mutants=3, children=2, elites=14, steps=7, parts=7),
    "normal": Budget(seeds=28, generations=7, mutants=10, children=4, elites=35, steps=15, parts=37),
    "thorough": Budget(seeds=126, generations=20, mutants=84, children=42, elites=105, steps=24, parts=61),
}
MUTATIONS = {"refinement": 0.35, "new holes": 0.25, "fewer members": 0.2, "density": 0.2}
RADII_IN_GRAINS = (2.0, 3.5)
CANDIDATES = 6
"""How many children are decoded for each one that is refined."""

PROMISE = 1.03
"""A refinement goes on while it may end within this factor of the best in its niche."""


class FittedRecipe(ModelRecipe):
    lagging = True
    budgets: ClassVar = BUDGETS
    niche_kind = Niches

    def __init__(self, model: Model, search: Search, limits: Sequence[Limit] = ()) -> None:
        super().__init__(model, search, limits)
        chosen = search.model_dump(exclude_none=True, include=set(Budget.__annotations__))
        self.budget = Budget(**vars(self.budgets[search.effort]) | chosen)
        self.generations, self.elite_count = self.budget.generations, self.budget.elites
        self.finishing_seconds = 6.0 * self.budget.parts * len(model.cases) ** 0.5
        self.site = Site(model)
        self.notes = [f"Singular: {zone.describe()}" for zone in self.site.zones]
        if search.stress_limit is not None:
            self.goal = Goal(tuple(map(Objective, search.objectives)), tuple(limits))

    def first_designs(self, perform: Perform) -> list[Design]:
        rng, probes = random_stream(self.seed, 0, -1), []
        if self.search.stress_limit is not None:
            probes = perform([self._seed("seeding", "stress", volume, rng) for volume in PROBES])
            if not probes:
                return []
        # The heaviest take longest, so they go first.
        volumes = self._niches(probes).volumes[::-1]
        kinds = ("stress", "compliance", "stress", "stress")
        places = [divmod(index, len(volumes)) for index in range(self.budget.seeds)]
        return probes + perform([self._seed("seeding", kinds[lap % 4], volumes[niche], rng) for lap, niche in places])

    def mutations(self, generation: int, elites: list[Design], rng: Generator) -> list[Task]:
        niches, crossing = self._niches(elites), self.search.crossover != "none"
        tasks = []
        for index, volume in enumerate(
            niches.turns(generation, self.budget.mutants + self.budget.children * (not crossing))
        ):
            kind = (
                str(rng.choice(list(MUTATIONS), p=list(MUTATIONS.values())))
                if index < self.budget.mutants
                else "refinement"
            )
            if self.search.mutation and index < self.budget.mutants and rng.random() < 0.5:
                kind = "own mutation"
            parent, bar = (
                niches.parent(volume, rng, elsewhere=kind == "refinement"),
                PROMISE * niches.best_stress(volume),
            )
            if kind == "density":
                start = volume + rng.uniform(0.2, 0.6) * (parent.density - volume)
                tasks.append(self._seed("mutation", "stress", volume, rng, bar=bar, start=start))
            else:
                tasks.append(self._task("mutation", "mutate", volume, parent=parent, kind=kind, bar=bar))
        return tasks

    def children(self, generation: int, elites: list[Design], autoencoder: Autoencoder, rng: Generator) -> list[Task]:
        niches, images = self._niches(elites), self.images(elites)
        latents, volumes, tasks = autoencoder.encode(images), values(elites, "volume_fraction"), []
        for volume in niches.turns(generation, self.budget.children):
            nearest = elites.index(niches.parent(volume, rng))
            families = [
                neighbouring_parents(volumes, nearest, LATENT_SIZE + 1, 2 * LATENT_SIZE, rng) for _ in range(CANDIDATES)
            ]
            points = np.array([self.crossover(latents[family], rng) for family in families])
            densities, bar = self.densities(autoencoder.decode(points)), PROMISE * niches.best_stress(volume)
            tasks.append(
                self._task("crossover", "child", volume, densities=densities, parent=elites[nearest].density, bar=bar)
            )
        return tasks

    def survivors(self, designs: list[Design]) -> list[Design]:
        return self._niches(designs).survivors(self.elite_count)

    def finish(self, elites: list[Design], perform: Perform) -> list[Design]:
        niches = self._niches(elites)
        levels = np.unique(np.linspace(niches.volumes[0], niches.volumes[-1], self.budget.parts).round(9))
        parts = perform([self._finish(f"p{index:02}", niches.ranked(v)[0], v) for index, v in enumerate(levels)][::-1])

        # Where a part failed, or a lighter one beats it, try again from the best that there is.
        kept, retries = front(parts, self.goal), []
        for index, volume in enumerate(levels):
            if all(part.id != f"p{index:02}" for part in kept):
                lighter = [part for part in kept if part.quantities["volume_fraction"] < volume]
                near = lighter and volume - lighter[-1].quantities["volume_fraction"] < niches.width
                if near or not any(part.id == f"p{index:02}" for part in parts):
                    retries.append(
                        self._finish(f"p{index:02}b", lighter[-1] if near else niches.ranked(volume)[:2][-1], volume)
                    )
        return parts + perform(retries[::-1])

    def silhouette(self, design: Design) -> shapely.Geometry:
        return Shape.from_json(self.site.wall, str(design.shape)).outline.polygon

    def _niches(self, designs: list[Design]) -> Niches:
        limit = self.search.stress_limit
        span = self.search.volume if limit is None else volume_range(designs, limit, self.goal)
        return self.niche_kind(designs, self.goal, span)

    def _task(self, stage: str, function: str, volume: float, **arguments: Any) -> Task:
        return Task(stage, f"{TASKS}:{function}", {"volume": float(volume), "steps": self.budget.steps, **arguments})

    def _seed(self, stage: str, kind: str, volume: float, rng: Generator, **arguments: float | Floats) -> Task:
        if self.search.seeder and stage == "seeding":
            return self._task(stage, "users_seed", volume)
        # A few radii only, as a worker keeps a filter for each.
        radii = self.search.filter_radii or max(self.site.grain, self.site.min_thickness / 2.5) * np.linspace(
            *RADII_IN_GRAINS, 7
        )
        return self._task(stage, "seed", volume, kind=kind, radius=float(rng.choice(radii)), **arguments)

    def _finish(self, name: str, parent: Design, volume: float) -> Task:
        gap = abs(np.log(volume / parent.quantities["volume_fraction"]))
        return self._task("finishing", "finish", volume, name=name, parent=parent, steps=min(2 + int(25 * gap), 30))

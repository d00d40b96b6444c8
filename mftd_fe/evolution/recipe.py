"""What the loop asks of a recipe."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from numpy.random import Generator

from mftd_fe.arrays import Floats
from mftd_fe.evolution.autoencoder import TRAININGS, Autoencoder, Training
from mftd_fe.evolution.design import Design
from mftd_fe.evolution.goal import Goal
from mftd_fe.evolution.selection import select
from mftd_fe.evolution.tasks import Task

type Perform = Callable[[Sequence[Task]], list[Design]]


class Recipe(ABC):
    """A choice of seeds, mutations, crossover and selection. It plans tasks, and leaves all heavy work to them.

    Generation 0 is `survivors(first_designs(...))`. Each later one trains an autoencoder on `training_images`, runs
    the `mutations` and `children`, and keeps the `survivors` of the elites and those. `finish` then makes the results.

    A run can resume at any point, or be extended, so each method must depend on its arguments and the problem alone:
    not on an earlier call, nor on `generations`.
    """

    goal: Goal
    seed: int
    generations: int
    elite_count: int
    training: Training = TRAININGS["cheap"]
    # The task that makes an autoencoder from `images` and `training`.
    learner: str = "mftd_fe.evolution.training:training_task"
    # Breed with the last generation's autoencoder, so that the next one trains beside the other tasks.
    lagging: bool = False
    # Stop when the hypervolume has stalled for this many generations.
    patience: int | None = None
    # About how long `finish` takes on one core. A run with a time limit keeps that in hand.
    finishing_seconds: float = 0.0
    # The same as a number of generations, for the time left.
    finishing_generations: float = 0.0
    # Told to the user at the start of a run.
    notes: Sequence[str] = ()
    # Keys of `[search]` that leave generation 0 as it is. A study's trials that differ only in these share it.
    unused_at_start: Sequence[str] = ()

    @abstractmethod
    def first_designs(self, perform: Perform) -> list[Design]:
        """The seeds. `perform` runs a list of tasks and returns their designs; call it as often as needed."""

    @abstractmethod
    def training_images(self, generation: int, elites: list[Design]) -> Floats | None:
        """A row of pixels for each design to learn from, or None to keep the last autoencoder, if there is one."""

    @abstractmethod
    def mutations(self, generation: int, elites: list[Design], rng: Generator) -> list[Task]:
        """The tasks that need no autoencoder. Tasks are handed out in order, so put long ones first."""

    @abstractmethod
    def children(self, generation: int, elites: list[Design], autoencoder: Autoencoder, rng: Generator) -> list[Task]:
        """The tasks of crossover. Decode here and pass each task its candidates, or pass it the autoencoder."""

    def survivors(self, designs: list[Design]) -> list[Design]:
        """The next elites, from the present ones followed by the new designs."""
        return select(designs, self.goal, self.elite_count)

    @abstractmethod
    def finish(self, elites: list[Design], perform: Perform) -> list[Design]:
        """The designs to deliver. Those of them that are within the limits and not dominated make the front.

        Each keeps the `id` that its task returns, which must be unique and have no dot. The task writes the design's
        files as `context.parts / f"{id}.SUFFIX"`, and sets `part` to the name of the main one.
        """

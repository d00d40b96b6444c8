"""What ten times the elements cost in each stage. The memory is that of the arrays, without CHOLMOD's or Gmsh's."""

import tracemalloc
from collections.abc import Callable

import numpy as np

from benchmarks.lbracket import PROBLEM, VOLUME_FRACTION
from benchmarks.table import Row
from benchmarks.timing import milliseconds, side_by_side
from mftd_fe.geometry.building import read_model
from mftd_fe.high_fidelity.voxel import VoxelEvaluator
from mftd_fe.low_fidelity.compliance import minimise_compliance
from mftd_fe.low_fidelity.filter import DensityFilter
from mftd_fe.low_fidelity.space import DensitySpace

SIZES = {
    "squares": ("lbracket-paper", 2 / 120, 2 / 380),
    "triangles": ("lever", 1.5, 0.474),
    "tetrahedra": ("lbracket-3d", 0.08, 0.0366),
}
SOLVES = ("five iterations", "voxel evaluation")


def costs(problem: str, size: float) -> tuple[int, dict[str, tuple[float, float]]]:
    """The number of cells, and each stage's milliseconds and megabytes."""

    def read():
        return read_model(PROBLEM.with_name(f"{problem}.toml"), [f"geometry.size={size}"])[1]

    model = read()
    space, evaluate, radius = DensitySpace(model), VoxelEvaluator(model), 2 * model.size
    stages: dict[str, Callable[[], object]] = {
        "reading and meshing": read,
        "cell matrices and order": lambda: DensitySpace(model),
        "filter set-up": lambda: DensityFilter(model, radius),
        SOLVES[0]: lambda: minimise_compliance(space, VOLUME_FRACTION, radius, iterations=5),
        SOLVES[1]: lambda: evaluate(np.ones(len(space.shares))),
    }
    found = {}
    for name, stage in stages.items():
        if name in SOLVES:
            stage()
        (time,) = side_by_side(lambda stage=stage: milliseconds(stage), rounds=3 if len(space.shares) < 40_000 else 1)
        tracemalloc.start()
        stage()
        found[name] = time, tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
    return len(space.shares), found


def measure() -> list[Row]:
    rows = []
    for cells, (problem, *sizes) in SIZES.items():
        (few, small), (many, large) = (costs(problem, size) for size in sizes)
        for stage in small:
            limits = 25 if stage in SOLVES and cells != "tetrahedra" else 13, 13
            rows += [
                Row(
                    f"{many:,} {cells}: {stage}",
                    ours,
                    f"{few:,}",
                    theirs,
                    unit,
                    within=round(limit * many / few / 10, 1),
                )
                for ours, theirs, unit, limit in zip(large[stage], small[stage], ("ms", "MB"), limits, strict=True)
            ]
    return rows

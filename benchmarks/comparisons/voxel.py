"""One voxel evaluation, over seeds of every volume."""

import numpy as np

from benchmarks.lbracket import lbracket, seeds
from benchmarks.peers.plain_dolfinx import PlainDolfinx
from benchmarks.table import Row
from benchmarks.timing import milliseconds, side_by_side
from mftd_fe.high_fidelity.voxel import VoxelEvaluator


def measure() -> list[Row]:
    model = lbracket()
    designs, evaluate, plain = seeds(model), VoxelEvaluator(model), PlainDolfinx(model)
    for design in designs:
        np.testing.assert_allclose(evaluate(design).quantities["peak_stress"], plain.peak_stress(design), rtol=1e-3)
    ours, theirs = side_by_side(
        lambda: milliseconds(lambda: list(map(evaluate, designs))) / len(designs),
        lambda: milliseconds(lambda: list(map(plain.peak_stress, designs))) / len(designs),
    )
    return [Row("Voxel evaluation", ours, "fresh LinearProblem, MUMPS", theirs, faster=6)]

"""Five load cases against one. They differ only in size, so that both sides solve on the same designs."""

from dataclasses import replace

import numpy as np

from benchmarks.lbracket import Optimisation, lbracket, seeds
from benchmarks.table import Row
from benchmarks.timing import milliseconds, side_by_side
from mftd_fe.high_fidelity.voxel import VoxelEvaluator
from mftd_fe.low_fidelity.compliance import minimise_compliance
from mftd_fe.low_fidelity.stress import minimise_stress


def measure() -> list[Row]:
    one = lbracket()
    loads = tuple(replace(one.loads[0], force=one.loads[0].force / (case + 1), cases=(case,)) for case in range(5))
    five = replace(one, loads=loads, cases=tuple("abcde"), body_forces=np.zeros((5, 2)))
    times = {
        name: side_by_side(*(Optimisation(minimise, model).milliseconds_an_iteration for model in (five, one)))
        for name, minimise in (("Compliance iteration", minimise_compliance), ("P-norm iteration", minimise_stress))
    }
    designs = seeds(one)
    times["Voxel evaluation"] = side_by_side(
        *(
            lambda evaluate=evaluate: milliseconds(lambda: list(map(evaluate, designs))) / len(designs)
            for evaluate in map(VoxelEvaluator, (five, one))
        )
    )
    return [Row(f"{name}, five cases", ours, "one case", theirs, within=2) for name, (ours, theirs) in times.items()]

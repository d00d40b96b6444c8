"""One iteration of density optimisation, with its filter and MMA step, at 6,400 elements."""

from benchmarks.lbracket import Optimisation, lbracket
from benchmarks.peers.pymoto_bracket import PymotoBracket
from benchmarks.table import Row
from benchmarks.timing import side_by_side
from mftd_fe.low_fidelity.compliance import minimise_compliance
from mftd_fe.low_fidelity.stress import minimise_stress


def measure() -> list[Row]:
    model, rows = lbracket(), []
    for name, minimise, power, target in (
        ("Compliance", minimise_compliance, None, 3),
        ("P-norm", minimise_stress, 8, 2),
    ):
        sides = Optimisation(minimise, model), PymotoBracket(power=power)
        ours, theirs = side_by_side(*(side.milliseconds_an_iteration for side in sides))
        rows.append(Row(f"{name} iteration, 6,400 elements", ours, "pyMOTO, CHOLMOD", theirs, faster=target))
    return rows

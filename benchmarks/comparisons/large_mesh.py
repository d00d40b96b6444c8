"""One compliance iteration at 102,400 elements."""

from benchmarks.lbracket import Optimisation, lbracket
from benchmarks.peers.plain_dolfinx import PlainDolfinx
from benchmarks.peers.pymoto_bracket import PymotoBracket
from benchmarks.table import Row
from benchmarks.timing import milliseconds
from mftd_fe.low_fidelity.compliance import minimise_compliance

CELLS_ALONG = 400


def measure() -> list[Row]:
    model = lbracket(CELLS_ALONG)
    optimisation = Optimisation(minimise_compliance, model)
    ours = optimisation.milliseconds_an_iteration()
    # GAMG's cost depends on the contrast, so it gets densities from all through our run.
    plain, densities = PlainDolfinx(model), optimisation.densities[3::7]
    problem = plain.multigrid()
    plain.compliance_gradient(problem, optimisation.densities[0])
    multigrid = milliseconds(lambda: [plain.compliance_gradient(problem, each) for each in densities]) / len(densities)
    pymoto = PymotoBracket(CELLS_ALONG).milliseconds_an_iteration(5)
    what = "Compliance iteration, 102,400 elements"
    return [Row(what, ours, "pyMOTO, CHOLMOD", pymoto, faster=3), Row(what, ours, "dolfinx, GAMG", multigrid, faster=3)]

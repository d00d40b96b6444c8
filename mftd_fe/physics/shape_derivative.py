"""How a solution's nodal von Mises stresses change as its mesh moves."""

import numpy as np
from scipy.sparse import csr_array, kron

from mftd_fe.arrays import Floats
from mftd_fe.physics.assembly import unknowns_of
from mftd_fe.physics.elements import quadrature, shape_gradients
from mftd_fe.physics.solution import Solution
from mftd_fe.physics.stress import VON_MISES, hooke


def stress_derivatives(solution: Solution, case: int, readings: csr_array, velocities: csr_array) -> Floats:
    """d(readings @ von_mises)/da, where the nodes move by velocities @ a. Loaded facets must stay where they are.

    With the nodes' velocity w:  K du = df - dK u,  and  d(grad u) = grad du - grad u grad w.
    """
    mesh = solution.mesh
    spread = readings @ solution.averaging
    used = np.unique(spread.indices)
    nodes = mesh.cells.ravel()[used]
    slopes = solution.stress[case, nodes] @ VON_MISES @ hooke(solution.model.material)
    slopes = (slopes / np.maximum(solution.von_mises[case, nodes], 1e-300)[:, None]).reshape(-1, 2, 2)
    by_displacement = solution.shape_gradients.reshape(mesh.cells.size, -1, 2)[used] @ slopes.swapaxes(1, 2)
    by_position = -by_displacement @ solution.gradients[case].reshape(-1, 2, 2)[used]

    unknowns = unknowns_of(mesh.cells[used // mesh.cells.shape[1]])
    layout = (unknowns.ravel(), np.arange(len(used) + 1) * unknowns.shape[1])
    of_displacement, of_position = (
        spread[:, used] @ csr_array((values.ravel(), *layout), (len(used), velocities.shape[0]))
        for values in (by_displacement, by_position)
    )
    imbalance = -solution.assembler.stiffness_change(solution.displacements[:, case]) @ velocities
    if solution.model.body_forces[case].any():
        imbalance += _weight_change(solution, case) @ velocities

    respond = solution.equilibrium.respond
    # One solve for each reading, or one for each variable, whichever is fewer.
    if readings.shape[0] < velocities.shape[1]:
        through_solution = (imbalance.T @ respond(of_displacement.T.toarray(order="F"))).T
    else:
        through_solution = of_displacement @ respond(imbalance.toarray(order="F"))
    return through_solution + (of_position @ velocities).toarray()


def _weight_change(solution: Solution, case: int) -> csr_array:
    """d(self-weight)/dX = int b v div w."""
    mesh, model = solution.mesh, solution.model
    at, weights, values = quadrature(mesh.cell_type)
    gradients, determinants = shape_gradients(mesh, at)
    local = np.einsum("cq,qi,cqkd->cikd", determinants * weights, values, gradients).reshape(*mesh.cells.shape, -1)
    rows, columns = np.broadcast_arrays(mesh.cells[:, :, None], unknowns_of(mesh.cells)[:, None])
    growth = csr_array((local.ravel(), (rows.ravel(), columns.ravel())))
    return kron(growth, model.thickness * model.body_forces[case][:, None], format="csr")

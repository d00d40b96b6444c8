"""The L-bracket by dolfinx's own tools, as its demos use them."""

import basix.ufl
import numpy as np
import ufl
from dolfinx import fem, mesh
from dolfinx.fem.petsc import LinearProblem
from mpi4py import MPI
from petsc4py import PETSc

from mftd_fe.arrays import Floats
from mftd_fe.geometry.model import Model

MUMPS = {"ksp_type": "preonly", "pc_type": "lu", "pc_factor_mat_solver_type": "mumps"}
GAMG = {
    "ksp_type": "cg",
    "ksp_rtol": 1e-5,
    "pc_type": "gamg",
    "pc_gamg_reuse_interpolation": True,
    "mg_levels_ksp_type": "chebyshev",
    "mg_levels_pc_type": "jacobi",
}


class PlainDolfinx:
    """The mesh, the spaces and the forms are made once, and not timed."""

    def __init__(self, model: Model) -> None:
        element = basix.ufl.element("Lagrange", "quadrilateral", 1, shape=(2,))
        domain = mesh.create_mesh(MPI.COMM_SELF, model.mesh.cells[:, [0, 1, 3, 2]], element, model.mesh.points)
        self._order = domain.topology.original_cell_index
        self._space, by_cell = fem.functionspace(domain, element), fem.functionspace(domain, ("DG", 0))
        self._density, self._result = fem.Function(by_cell), fem.Function(by_cell)
        self._displacement = fem.Function(self._space)
        young, poisson = model.material.young, model.material.poisson

        def stress(displacement: ufl.core.expr.Expr) -> ufl.core.expr.Expr:
            strain = ufl.sym(ufl.grad(displacement))
            return young / (1 + poisson) * (strain + poisson / (1 - poisson) * ufl.tr(strain) * ufl.Identity(2))

        trial, test = ufl.TrialFunction(self._space), ufl.TestFunction(self._space)
        tip = mesh.locate_entities_boundary(domain, 1, lambda x: np.isclose(x[1], 0.8) & (x[0] > 1.9 - 1e-9))
        loaded = ufl.ds(domain=domain, subdomain_data=mesh.meshtags(domain, 1, np.sort(tip), 1), subdomain_id=1)
        scale = 1e-9 + (1 - 1e-9) * self._density**3
        self._forms = scale * ufl.inner(stress(trial), ufl.grad(test)) * ufl.dx, -10 * test[1] * loaded
        top = fem.locate_dofs_geometrical(self._space, lambda x: np.isclose(x[1], 2))
        self._clamp = fem.dirichletbc(np.zeros(2), top, self._space)
        solid = stress(self._displacement)
        squared = 1.5 * ufl.inner(solid, solid) - ufl.tr(solid) ** 2 / 2
        self._von_mises = fem.Expression(self._density * ufl.sqrt(squared), by_cell.element.interpolation_points)
        energy = ufl.inner(solid, ufl.grad(self._displacement))
        self._gradient = fem.form(-3 * self._density**2 * energy * ufl.TestFunction(by_cell) * ufl.dx)

    def _problem(self, options: dict) -> LinearProblem:
        options = options | {"ksp_error_if_not_converged": True}
        return LinearProblem(
            *self._forms, bcs=[self._clamp], u=self._displacement, petsc_options=options, petsc_options_prefix="plain_"
        )

    def peak_stress(self, density: Floats) -> float:
        """A voxel evaluation by a fresh LinearProblem with MUMPS."""
        self._density.x.array[:] = density[self._order] >= 0.5
        self._problem(MUMPS).solve()
        self._result.interpolate(self._von_mises)
        return float(self._result.x.array.max())

    def multigrid(self) -> LinearProblem:
        """A problem to keep from one iteration to the next, whose GAMG knows the rigid motions."""
        problem, places = self._problem(GAMG), self._space.tabulate_dof_coordinates()[:, :2]
        coordinates = PETSc.Vec().createWithArray(places.ravel(), bsize=2, comm=MPI.COMM_SELF)
        problem.A.setNearNullSpace(PETSc.NullSpace().createRigidBody(coordinates))
        return problem

    def compliance_gradient(self, problem: LinearProblem, density: Floats) -> Floats:
        """An iteration's analysis. Its filter and its update are left out, which favours this side."""
        self._density.x.array[:] = density[self._order]
        problem.solve()
        return fem.assemble_vector(self._gradient).array

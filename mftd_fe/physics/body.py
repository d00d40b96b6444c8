"""Some cells of the design mesh as one elastic body. The rest are left out of the solve."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from mftd_fe.arrays import Floats, Mask
from mftd_fe.geometry.mesh import Mesh
from mftd_fe.physics.conditions import place_conditions
from mftd_fe.physics.design_cells import DesignCells
from mftd_fe.physics.equilibrium import Equilibrium
from mftd_fe.physics.scaled_stiffness import ScaledStiffness
from mftd_fe.physics.stress import hooke


class Body:
    """Raises Infeasible unless `piece` takes every load and is held. Arrays by cell follow `cells`."""

    def __init__(self, design: DesignCells, piece: Mask) -> None:
        self._design, model = design, design.model
        self.piece, self.cells = piece, np.flatnonzero(piece)
        nodes = design.number_nodes(piece)
        points = np.empty((nodes.max() + 1, 2))
        points[nodes] = model.mesh.points[model.mesh.cells[self.cells]]
        self.mesh = Mesh(points, nodes, model.mesh.cell_type)
        self.conditions = place_conditions(model, self.mesh)
        self.stiffness = ScaledStiffness(nodes, design.stiffness, self.cells, self.conditions.springs)
        self._hooke = hooke(model.material)

    def equilibrium(self, stiffness_scales: Floats) -> Equilibrium:
        """One factorisation for every case and adjoint, valid until the next call."""
        return Equilibrium(self.conditions, self.stiffness.factorise(stiffness_scales).solve)

    def _by_corner(self, values: Floats) -> csr_array:
        """Values by (cell, row, corner) as a matrix over the nodes."""
        nodes = np.broadcast_to(self.mesh.cells[:, None], values.shape)
        return csr_array((values.ravel(), nodes.ravel(), np.arange(0, values.size + 1, values.shape[2])))

    @cached_property
    def _nodal_volumes(self) -> csr_array:
        return self._by_corner(self._design.nodal_volumes[self.cells, None])

    def forces(self, mass_scales: Floats) -> Floats:
        """The loads and the weight, by (unknown, case)."""
        per_volume = self._design.model.body_forces
        if not per_volume.any():
            return self.conditions.forces
        return self.conditions.forces + np.kron((mass_scales @ self._nodal_volumes)[:, None], per_volume.T)

    def forces_derivative(self, displacements: Floats) -> Floats:
        """d(displacements . forces)/d(mass_scales), summed over the cases."""
        per_volume = self._design.model.body_forces
        if not per_volume.any():
            return np.zeros(len(self.cells))
        return self._nodal_volumes @ (displacements.reshape(len(self.mesh.points), -1) @ per_volume.T.ravel())

    @cached_property
    def _gradient(self) -> csr_array:
        return self._by_corner(self._design.centre_gradients[self.cells].transpose(0, 2, 1))

    def stress(self, displacements: Floats) -> Floats:
        """The stress of solid material at the cells' centres, by (cell, case, component)."""
        count = len(self.cells)
        slopes = (self._gradient @ displacements.reshape(len(self.mesh.points), -1)).reshape(count, 2, 2, -1)
        return (slopes.transpose(0, 3, 2, 1).reshape(-1, 4) @ self._hooke.T).reshape(count, -1, 4)

    def stress_adjoint(self, weights: Floats) -> Floats:
        """d(weights . stress)/d(displacements)."""
        count, cases = weights.shape[:2]
        slopes = (weights.reshape(-1, 4) @ self._hooke).reshape(count, cases, 2, 2).transpose(0, 3, 2, 1)
        return (self._gradient.T @ slopes.reshape(2 * count, -1)).reshape(-1, cases)

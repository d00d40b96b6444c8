"""A solid body in equilibrium under each of a model's load cases."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from mftd_fe.arrays import Floats, Indices
from mftd_fe.errors import Infeasible
from mftd_fe.geometry.mesh import Mesh
from mftd_fe.geometry.model import Model
from mftd_fe.physics.assembly import Assembler
from mftd_fe.physics.cholesky import Cholesky
from mftd_fe.physics.conditions import PENALTY, place_conditions
from mftd_fe.physics.elements import nodal_volumes, reference_nodes, shape_gradients
from mftd_fe.physics.equilibrium import Equilibrium
from mftd_fe.physics.membrane import Membrane
from mftd_fe.physics.stress import hooke, von_mises
from mftd_fe.physics.surface import Surface


class Solution:
    """`displacements` is by (unknown, case).

    Stress is taken at the nodes: from the `surface` where that is free, else as the mean of the cells that meet there.
    """

    def __init__(self, model: Model, mesh: Mesh) -> None:
        self.model, self.mesh = model, mesh
        self.shape_gradients, determinants = shape_gradients(mesh, reference_nodes(mesh.cell_type))
        if determinants.min() <= 0:
            raise Infeasible("its mesh has a tangled cell")
        self.conditions = place_conditions(model, mesh)
        self.assembler = Assembler(mesh, model.material, model.thickness)
        self.forces = self.conditions.forces
        if model.body_forces.any():
            shares = np.bincount(mesh.cells.ravel(), nodal_volumes(mesh).ravel())
            self.forces = self.forces + np.kron(model.thickness * shares[:, None], model.body_forces.T)
        factor = Cholesky(self.assembler.stiffness() + self.conditions.springs)
        self.equilibrium = Equilibrium(self.conditions, factor.solve)
        self.displacements, self.pin_reactions = self.equilibrium.settle(self.forces)
        if not np.isfinite(self.displacements).all():
            raise Infeasible("it does not carry its load")

    @property
    def groups(self) -> dict[str, Indices]:
        """The nodes under each support and load that the body reaches, by its name."""
        groups: dict[str, Indices] = {}
        for name, contact in zip(self.model.patch_names, (*self.conditions.held, *self.conditions.loaded), strict=True):
            if contact.facets.size:
                groups[name] = np.union1d(groups.get(name, contact.nodes), contact.nodes)
        return groups

    @cached_property
    def averaging(self) -> csr_array:
        """From a value at each node of each cell to their mean at each node."""
        nodes = self.mesh.cells.ravel()
        return csr_array((1 / np.bincount(nodes)[nodes], (nodes, np.arange(len(nodes)))))

    @cached_property
    def gradients(self) -> Floats:
        """grad u by (case, cell, node of the cell, component, axis)."""
        nodal = self.displacements.T.reshape(len(self.model.cases), *self.mesh.points.shape)[:, self.mesh.cells]
        (cells, nodes), dimension = self.mesh.cells.shape, self.mesh.dimension
        # One product a cell, rather than one for each of its nodes.
        by_axis = self.shape_gradients.swapaxes(2, 3).reshape(cells, -1, nodes) @ nodal
        return by_axis.reshape(-1, cells, nodes, dimension, dimension).swapaxes(-1, -2)

    @cached_property
    def surface(self) -> Surface | Membrane:
        engaged = np.concatenate([contact.nodes for contact in (*self.conditions.held, *self.conditions.loaded)])
        return (Surface if self.mesh.dimension == 2 else Membrane)(self.mesh, self.model.material, engaged)

    @cached_property
    def stress(self) -> Floats:
        """By (case, node, component)."""
        gradients = np.stack([self.averaging @ case.reshape(self.mesh.cells.size, -1) for case in self.gradients])
        stress = gradients @ hooke(self.model.material).T
        stress[:, self.surface.nodes] = [self.surface.stress(case) for case in self.displacements.T]
        return stress

    @cached_property
    def von_mises(self) -> Floats:
        return von_mises(self.stress)

    @property
    def compliance(self) -> Floats:
        return (self.forces * self.displacements).sum(axis=0)

    def reactions(self) -> Floats:
        """The force of each support on the body, by (support, case, axis)."""
        conditions, pins = self.conditions, iter(self.pin_reactions)
        nodal = self.displacements.reshape(*self.mesh.points.shape, len(self.model.cases))
        return np.array(
            [
                next(pins).T
                if contact in conditions.pins
                else -PENALTY * conditions.stiffness * (directions @ nodal[contact.nodes]).sum(axis=0).T
                for contact, directions in zip(conditions.held, conditions.directions, strict=True)
            ]
        )

"""The forms assembled by dolfinx. Unknown 2 n + k is the displacement of the mesh's own node n along axis k."""

import dolfinx
import numpy as np
from dolfinx import fem
from mpi4py import MPI
from scipy.sparse import csr_array

from mftd_fe.arrays import Floats, Indices
from mftd_fe.geometry.mesh import Mesh
from mftd_fe.geometry.model import Material
from mftd_fe.physics.elements import basix_cells, vector_element
from mftd_fe.physics.forms import forms
from mftd_fe.physics.stress import lame


def unknowns_of(nodes: Indices) -> Indices:
    """The unknowns of the nodes along the last axis."""
    return (2 * nodes[..., None] + np.arange(2, dtype=nodes.dtype)).reshape(*nodes.shape[:-1], -1)


class Assembler:
    def __init__(self, mesh: Mesh, material: Material, thickness: float) -> None:
        element, cells = vector_element(mesh.cell_type), basix_cells(mesh)
        self._forms = forms(mesh.cell_type)
        self._domain = dolfinx.mesh.create_mesh(MPI.COMM_SELF, cells, element, mesh.points)
        self._space = fem.functionspace(self._domain, element)
        self._constants = {self._forms.lame: fem.Constant(self._domain, thickness * np.array(lame(material)))}
        # dolfinx renumbers cells and nodes.
        nodes = np.empty(len(mesh.points), np.int32)
        nodes[self._space.dofmap.list] = cells[self._domain.topology.original_cell_index]
        self._ours = unknowns_of(nodes)
        self._theirs = unknowns_of(np.argsort(nodes))

    def stiffness(self) -> csr_array:
        return self._assemble(self._forms.stiffness, {})

    def stiffness_change(self, displacement: Floats) -> csr_array:
        """d(K u)/dX: how the nodal forces change as the nodes move, with the nodal displacements held."""
        assert self._forms.stiffness_change is not None
        function = fem.Function(self._space)
        function.x.array[:] = displacement[self._ours]
        return self._assemble(self._forms.stiffness_change, {self._forms.displacement: function})

    def _assemble(self, compiled: fem.forms.CompiledForm, coefficients: dict) -> csr_array:
        form = fem.create_form(compiled, [self._space] * 2, self._domain, {}, coefficients, self._constants)
        matrix = fem.assemble_matrix(form).to_scipy().tocsr()
        return csr_array((matrix.data, self._ours[matrix.indices], matrix.indptr), matrix.shape)[self._theirs]


def element_stiffness(mesh: Mesh, material: Material, thickness: float) -> Floats:
    """Each cell's own matrix, over `unknowns_of(mesh.cells)`: the stiffness of a mesh whose cells share no node."""
    cells = np.arange(mesh.cells.size).reshape(mesh.cells.shape)
    apart = Mesh(mesh.points[mesh.cells.ravel()], cells, mesh.cell_type)
    side = 2 * cells.shape[1]
    return Assembler(apart, material, thickness).stiffness().sorted_indices().data.reshape(-1, side, side)

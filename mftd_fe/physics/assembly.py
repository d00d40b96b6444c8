"""The forms assembled by dolfinx. Unknown 2 n + k is the displacement of the mesh's own node n along axis k."""

from typing import Any

import basix.ufl
import dolfinx
import numpy as np
import ufl
from dolfinx import fem
from mpi4py import MPI
from scipy.sparse import bsr_array, csr_array

from mftd_fe.arrays import Floats, Indices
from mftd_fe.geometry.mesh import Mesh
from mftd_fe.geometry.model import Material
from mftd_fe.physics.elements import basix_cells, vector_element
from mftd_fe.physics.forms import forms
from mftd_fe.physics.stress import lame


def unknowns_of(nodes: Indices, components: int = 2) -> Indices:
    """The unknowns of the nodes along the last axis."""
    unknowns = np.add(components * nodes[..., None], np.arange(components), dtype=nodes.dtype)
    return unknowns.reshape(*nodes.shape[:-1], -1)


class NodalSpace:
    """A function space whose arrays go in and come out by the mesh's own nodes, which dolfinx renumbers."""

    def __init__(self, domain: dolfinx.mesh.Mesh, cells: Indices, element: basix.ufl._ElementBase) -> None:
        self._domain, self._space = domain, fem.functionspace(domain, element)
        nodes = np.empty(len(domain.geometry.x), np.int32)
        nodes[self._space.dofmap.list] = cells[domain.topology.original_cell_index]
        self._ours = unknowns_of(nodes, element.block_size)
        self._nodes, self._places = nodes, np.argsort(nodes)
        self._theirs = unknowns_of(self._places, element.block_size)

    def function(self, values: Floats | None) -> fem.Function:
        """Zero without values."""
        function = fem.Function(self._space)
        if values is not None:
            function.x.array[:] = values[self._ours]
        return function

    def matrix(self, compiled: fem.forms.CompiledForm, coefficients: dict, constants: dict) -> csr_array:
        theirs = fem.assemble_matrix(self._form(compiled, 2, coefficients, constants))
        # Renumbered node by node, which sorts a quarter of the entries that unknown by unknown would.
        pattern = csr_array((np.arange(len(theirs.indices)), self._nodes[theirs.indices], theirs.indptr))[self._places]
        pattern.sort_indices()
        blocks = theirs.data.reshape(-1, *theirs.block_size).take(pattern.data, axis=0)
        return bsr_array((blocks, pattern.indices, pattern.indptr), (len(self._ours),) * 2).tocsr()

    def vector(self, compiled: fem.forms.CompiledForm, coefficients: dict, constants: dict) -> Floats:
        return fem.assemble_vector(self._form(compiled, 1, coefficients, constants)).array[self._theirs]

    def _form(self, compiled: fem.forms.CompiledForm, rank: int, coefficients: dict, constants: dict) -> Any:
        bound = {symbol: fem.Constant(self._domain, value) for symbol, value in constants.items()}
        return fem.create_form(compiled, [self._space] * rank, self._domain, {}, coefficients, bound)


class Assembler:
    def __init__(self, mesh: Mesh, material: Material, thickness: float) -> None:
        element, self._cells = vector_element(mesh.cell_type), basix_cells(mesh)
        self._forms = forms(mesh.cell_type)
        self._domain = dolfinx.mesh.create_mesh(
            MPI.COMM_SELF, self._cells.astype(np.int64), ufl.Mesh(element), mesh.points
        )
        self.space, self.lame = self.space_of(element), thickness * np.array(lame(material))

    def space_of(self, element: basix.ufl._ElementBase) -> NodalSpace:
        return NodalSpace(self._domain, self._cells, element)

    def stiffness(self) -> csr_array:
        return self.space.matrix(self._forms.stiffness, {}, {self._forms.lame: self.lame})

    def stiffness_change(self, displacement: Floats) -> csr_array:
        """d(K u)/dX: how the nodal forces change as the nodes move, with the nodal displacements held."""
        assert self._forms.stiffness_change is not None
        coefficients = {self._forms.displacement: self.space.function(displacement)}
        return self.space.matrix(self._forms.stiffness_change, coefficients, {self._forms.lame: self.lame})


def element_stiffness(mesh: Mesh, material: Material, thickness: float) -> Floats:
    """Each cell's own matrix, over `unknowns_of(mesh.cells)`: the stiffness of a mesh whose cells share no node."""
    side, matrices = 2 * mesh.cells.shape[1], []
    # dolfinx takes quadratic time to order such cells, so it gets them in batches.
    for batch in np.array_split(mesh.cells, 1 + len(mesh.cells) // 1000):
        apart = Mesh(mesh.points[batch.ravel()], np.arange(batch.size).reshape(batch.shape), mesh.cell_type)
        matrices.append(Assembler(apart, material, thickness).stiffness().data.reshape(-1, side, side))
    return np.concatenate(matrices)

"""What every analysis on the design mesh shares: each cell's matrices, and how the cells join."""

from functools import cached_property

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mftd_fe.arrays import Indices, Mask
from mftd_fe.errors import Infeasible
from mftd_fe.geometry.model import Model
from mftd_fe.physics.assembly import element_stiffness
from mftd_fe.physics.cholesky import nested_dissection
from mftd_fe.physics.conditions import find_contact
from mftd_fe.physics.elements import nodal_volumes, reference_nodes, shape_gradients
from mftd_fe.physics.scaled_stiffness import node_graph


def _components(pairs: Indices, count: int) -> Indices:
    return connected_components(coo_array((np.ones(len(pairs)), pairs.T), (count, count)), directed=False)[1]


class DesignCells:
    def __init__(self, model: Model) -> None:
        self.model, mesh = model, model.mesh
        self.stiffness = element_stiffness(mesh, model.material, model.thickness)
        self.nodal_volumes = model.thickness * nodal_volumes(mesh)
        centre = reference_nodes(mesh.cell_type).mean(axis=0, keepdims=True)
        self.centre_gradients = shape_gradients(mesh, centre)[0][:, 0]
        first, second = mesh.neighbours.T
        pair, mine, theirs = np.nonzero(mesh.cells[first, :, None] == mesh.cells[second, None, :])
        self._joints, self._joint_corners = mesh.neighbours[pair], np.c_[mine, theirs]
        # Any piece factorises as fast in the order of the whole mesh as in one found for it alone.
        self._ranks = np.argsort(nested_dissection(node_graph(mesh.cells)))[mesh.cells]
        loaded = np.zeros(len(mesh.points), bool)
        for load in model.loads:
            loaded[find_contact(load.patch, mesh, model.tolerance).nodes] = True
        self._loaded = loaded[mesh.cells].any(axis=1)

    def _pieces(self, material: Mask) -> Indices:
        """A label for each cell, equal where facets of `material` join them."""
        pairs = self.model.mesh.neighbours
        return _components(pairs[material[pairs[:, 0]] & material[pairs[:, 1]]], len(material))

    @cached_property
    def _required(self) -> Mask:
        """The solid cells, less those that only optional regions claim."""
        solids, centres = [region for region in self.model.regions if region.kind != "void"], self.model.mesh.centres
        optional, needed = (
            shapely.contains_xy(shapely.union_all([each.area for each in solids if each.optional == flag]), *centres.T)
            for flag in (True, False)
        )
        return self.model.solid_cells & (needed | ~optional)

    @cached_property
    def counted(self) -> Mask:
        """The cells whose stress counts: all but those round a point load or support, where it has no bound."""
        points = shapely.MultiPoint(np.concatenate([patch.points for patch in self.model.patches]))
        return ~shapely.dwithin(points, shapely.points(self.model.mesh.centres), self.model.ignore_within)

    def loaded_piece(self, material: Mask) -> Mask:
        """The piece of `material` that the loads act on. Raises Infeasible if it lacks a solid region."""
        if not material.any():
            raise Infeasible("it has no material")
        pieces, anchors = self._pieces(material), material & (self._loaded | self._required)
        piece = pieces == np.bincount(pieces[anchors if anchors.any() else material]).argmax()
        if (self._required & ~piece).any():
            raise Infeasible("its solid regions are not in one body")
        return piece

    def number_nodes(self, piece: Mask) -> Indices:
        """Nodes for `piece`, in their order of elimination. Cells that meet only at a corner do not share it."""
        corners = self.model.mesh.cells.shape[1]
        inside = piece[self._joints[:, 0]] & piece[self._joints[:, 1]]
        pairs = corners * (np.cumsum(piece) - 1)[self._joints[inside]] + self._joint_corners[inside]
        nodes = _components(pairs, corners * int(piece.sum())).reshape(-1, corners)
        ranks = np.empty(nodes.max() + 1, int)
        ranks[nodes] = self._ranks[piece]
        numbers = np.empty(len(ranks), np.int32)
        numbers[np.argsort(ranks, kind="stable")] = np.arange(len(ranks))
        return numbers[nodes]

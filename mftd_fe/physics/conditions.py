"""A model's supports and loads, placed on a mesh of the design space or of any part of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.sparse import bsr_array, csr_array

from mftd_fe.arrays import Floats, Indices
from mftd_fe.errors import Infeasible
from mftd_fe.geometry.curves import cross
from mftd_fe.geometry.mesh import Mesh
from mftd_fe.geometry.model import Model, Patch, Support
from mftd_fe.geometry.statics import load_forces
from mftd_fe.physics.elements import facet_quadrature

PENALTY = 1e8
"""A support is a spring this many times as stiff as the material, so it holds any direction in the same way."""


@dataclass(frozen=True, eq=False)
class Contact:
    """What a mesh has of a patch: facets (or single nodes), and quadrature points on them."""

    facets: Indices
    points: Floats
    normals: Floats
    weights: Floats
    shape_values: Floats

    @cached_property
    def nodes(self) -> Indices:
        return np.unique(self.facets)

    def to_nodes(self, forces: Floats, node_count: int) -> Floats:
        """Consistent nodal forces, by (node, axis), from the forces on the quadrature points."""
        nodal = np.zeros((node_count, forces.shape[1]))
        by_facet = forces.reshape(len(self.facets), len(self.shape_values), forces.shape[1])
        np.add.at(nodal, self.facets, self.shape_values.T @ by_facet)
        return nodal


@dataclass(frozen=True, eq=False)
class Conditions:
    """`forces` has a column for each case, without self-weight. `held` and `loaded` follow the model's order.

    `directions` has, for each support, the projection onto what it holds at each of its nodes; a pin's is zero.
    """

    forces: Floats
    springs: csr_array
    held: tuple[Contact, ...]
    directions: tuple[Floats, ...]
    loaded: tuple[Contact, ...]
    pins: tuple[Contact, ...]
    stiffness: float


def find_contact(patch: Patch, mesh: Mesh, tolerance: float) -> Contact:
    if not patch.curves:
        nodes = mesh.nearest_nodes(patch.points)
        nodes = nodes[patch.holds(mesh.points[nodes], tolerance)]
        return Contact(nodes[:, None], mesh.points[nodes], np.zeros((len(nodes), 2)), np.ones(len(nodes)), np.eye(1))
    reach, facets = patch.reach(tolerance), mesh.boundary
    left, bottom, right, top = patch.geometry.bounds
    x, y = mesh.points.T
    near = (x > left - reach) & (x < right + reach) & (y > bottom - reach) & (y < top + reach)
    facets = facets[near[facets[:, 0]] & near[facets[:, 1]]]
    start, end = mesh.points[facets[:, 0]], mesh.points[facets[:, 1]]
    distances = shapely.distance(patch.geometry, shapely.points(np.array([start, end, (start + end) / 2])))
    # A chord of the patch counts, but not a facet that cuts across from one of its curves to another.
    distances[2] -= np.hypot(*(end - start).T) / 8
    facets = facets[distances.max(axis=0) <= reach]
    return Contact(facets, *facet_quadrature(mesh.points, facets))


def _held_directions(support: Support, contact: Contact, node_count: int) -> Floats:
    nodes = contact.nodes
    if support.kind != "normal":
        axes = np.isin(range(2), support.axes) & (support.kind == "fixed")
        return np.broadcast_to(np.diag(axes.astype(float)), (len(nodes), 2, 2))
    spread = np.c_[contact.normals, np.ones(len(contact.weights))] * contact.weights[:, None]
    nodal = contact.to_nodes(spread, node_count)[nodes]
    lengths = np.linalg.norm(nodal[:, :2], axis=1)
    normals = nodal[:, :2] / lengths[:, None]
    corners = lengths < np.cos(np.radians(15)) * nodal[:, 2]
    return np.where(corners[:, None, None], np.eye(2), normals[:, :, None] * normals[:, None, :])


def require_rigid(places: Floats, directions: Floats) -> None:
    """Refuse a body that can still move when it is held along each direction at each place."""
    arms = places - places.mean(axis=0) if len(places) else places
    motions = np.c_[directions, cross(arms, directions) / (np.abs(arms).max(initial=0) or 1)]
    if len(motions) < 3 or np.linalg.matrix_rank(motions, rtol=1e-6) < 3:
        raise Infeasible("the supports that it reaches leave it free to move")


def place_conditions(model: Model, mesh: Mesh) -> Conditions:
    """Raises Infeasible if the mesh lacks some of a load or all of a required support, or is not held."""
    count = len(mesh.points)
    forces = np.zeros((2 * count, len(model.cases)))
    loaded = tuple(find_contact(load.patch, mesh, model.tolerance) for load in model.loads)
    for load, contact in zip(model.loads, loaded, strict=True):
        if contact.weights.sum() < 0.97 * (load.patch.length or len(load.patch.points)):
            raise Infeasible(f"it lacks some of the boundary that {load.name} acts on")
        spread = load_forces(load, model.thickness, contact.points, contact.normals, contact.weights)
        forces[:, load.cases] += contact.to_nodes(spread, count).reshape(-1, 1)

    held = tuple(find_contact(support.patch, mesh, model.tolerance) for support in model.supports)
    blocks, directions, pins = np.zeros((count, 2, 2)), [], []
    for support, contact in zip(model.supports, held, strict=True):
        if not contact.facets.size and not support.optional:
            raise Infeasible(f"it does not reach {support.name}")
        directions.append(_held_directions(support, contact, count))
        blocks[contact.nodes] += directions[-1]
        if support.kind == "pin" and contact.facets.size:
            pins.append(contact)

    nodes = np.concatenate([contact.nodes for contact in held])
    nodes = np.unique(nodes[blocks[nodes].any(axis=(1, 2))])
    require_rigid(
        np.concatenate([np.repeat(mesh.points[nodes], 2, axis=0), *(pin.points for pin in pins)]),
        np.concatenate([blocks[nodes].reshape(-1, 2), *(pin.normals for pin in pins)]),
    )
    stiffness = model.material.young * model.thickness
    # A pin's first node gets a soft spring, which keeps the matrix definite. Equilibrium cancels its force.
    blocks *= PENALTY * stiffness
    for pin in pins:
        blocks[pin.facets[0, 0]] += stiffness * np.eye(2)
    sprung = np.zeros(count, bool)
    sprung[[*nodes, *(pin.facets[0, 0] for pin in pins)]] = True
    springs = bsr_array((blocks[sprung], np.flatnonzero(sprung), np.r_[0, sprung.cumsum()]), (2 * count,) * 2).tocsr()
    springs.eliminate_zeros()
    return Conditions(forces, springs, held, tuple(directions), loaded, tuple(pins), stiffness)

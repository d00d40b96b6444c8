"""The body-fitted analysis of a solid part, with its stress read over a length that facets cannot fake."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.spatial import KDTree

from mftd_fe.arrays import Floats
from mftd_fe.geometry.mesh import Mesh
from mftd_fe.geometry.solids.facets import Facets
from mftd_fe.geometry.solids.model import SolidModel
from mftd_fe.high_fidelity.analysis import Analysis
from mftd_fe.high_fidelity.gauge import gauge
from mftd_fe.high_fidelity.singularities import Zone
from mftd_fe.high_fidelity.solids.cutting import CutMesh
from mftd_fe.high_fidelity.solids.site import SolidSite
from mftd_fe.physics.solution import Solution

SEARCH_SHARE = 0.55
"""Of each zone, the search leaves out this much. With more, it would make a hinge of a member at its clamp."""

GAUGE_LENGTH, IN_FACETS = 0.6, 1.4
"""In design elements, and in the sides of the facets nearby. The shorter counts."""


def gauge_lengths(model: SolidModel, facets: Facets, points: Floats) -> Floats:
    """Shorter where the facets are small, as they are round a small bore and in a tight hollow."""
    nearest = KDTree(facets.centres).query(points, min(12, len(facets.areas)))[1]
    sides = np.sqrt(facets.areas[nearest].mean(axis=1) * 4 / np.sqrt(3))
    return np.minimum(GAUGE_LENGTH * model.size, IN_FACETS * sides)


def smoothing(model: SolidModel, mesh: Mesh, skin: Facets, facets: Facets) -> csr_array:
    """From nodal values to the mean over the surface round each boundary node, by area and a cone of weights.

    A node within reads its own value, unless it lies within the gauge length of the surface.
    """
    nodes, count = np.unique(mesh.boundary), len(mesh.points)
    areas = np.bincount(skin.triangles.ravel(), np.repeat(skin.areas, 3))
    tree, lengths = KDTree(skin.points), gauge_lengths(model, facets, skin.points)
    near = tree.sparse_distance_matrix(tree, lengths.max(), output_type="ndarray")
    near = near[near["v"] < lengths[near["i"]]]
    weights = (lengths[near["i"]] - near["v"]) * areas[near["j"]]
    weights /= np.bincount(near["i"], weights)[near["i"]]
    deep = np.isinf(tree.query(mesh.points, distance_upper_bound=GAUGE_LENGTH * model.size)[0])
    return csr_array((weights, (nodes[near["i"]], nodes[near["j"]])), (count, count)) + diags_array(deep * 1.0)


def analyse_mesh(
    model: SolidModel, mesh: Mesh, zones: Sequence[Zone], share: float, facets: Facets | None, solves: int = 0
) -> Analysis:
    """`share` of each zone is left out. The stress is smoothed to suit the `facets`, if the body has any."""
    body = Facets.of(mesh.points, mesh.boundary)
    smoothed = None if facets is None else smoothing(model, mesh, body, facets)
    return Analysis(body, Solution(model, mesh, solves), gauge(mesh, zones, share), smoothed)


def analyse_cut(site: SolidSite, cut: CutMesh, solves: int = 0) -> Analysis:
    """As the facets of this mesh would be judged."""
    return analyse_mesh(site.model, cut.mesh, site.zones, SEARCH_SHARE, cut.skin, solves)

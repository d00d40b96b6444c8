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
from mftd_fe.physics.solution import Solution

SEARCH_SHARE = 0.55
"""Of each zone, the search leaves out this much. With more, it would make a hinge of a member at its clamp."""

GAUGE_LENGTH = 0.6
"""In design elements. It is a little longer than a part's facets, and a quarter of its least radius."""


def gauge_lengths(model: SolidModel, points: Floats) -> Floats:
    """Shorter near a small feature of the design space, such as a bore, where the facets are smaller too."""
    skin = model.space.skin
    distances, nearest = KDTree(skin.centres).query(points, distance_upper_bound=GAUGE_LENGTH * model.size)
    sides = np.append(np.sqrt(skin.areas / 0.433), 0)
    return np.minimum(GAUGE_LENGTH * model.size, 1.2 * sides[nearest] + distances)


def smoothing(model: SolidModel, mesh: Mesh) -> csr_array:
    """From nodal values to the mean over the surface round each boundary node, by area and a cone of weights.

    A node within reads its own value, unless it lies within the gauge length of the surface.
    """
    nodes, count = np.unique(mesh.boundary), len(mesh.points)
    skin = Facets.of(mesh.points, mesh.boundary)
    areas = np.bincount(skin.triangles.ravel(), np.repeat(skin.areas, 3))
    tree, lengths = KDTree(skin.points), gauge_lengths(model, skin.points)
    near = tree.sparse_distance_matrix(tree, lengths.max(), output_type="ndarray")
    near = near[near["v"] < lengths[near["i"]]]
    weights = (lengths[near["i"]] - near["v"]) * areas[near["j"]]
    weights /= np.bincount(near["i"], weights)[near["i"]]
    deep = np.isinf(tree.query(mesh.points, distance_upper_bound=GAUGE_LENGTH * model.size)[0])
    return csr_array((weights, (nodes[near["i"]], nodes[near["j"]])), (count, count)) + diags_array(deep * 1.0)


def analyse_mesh(
    model: SolidModel, mesh: Mesh, zones: Sequence[Zone], share: float, smoothed: bool = True, solves: int = 0
) -> Analysis:
    """`share` of each zone is left out. A faceted surface must be `smoothed`. `solves` more are to come."""
    return Analysis(
        Facets.of(mesh.points, mesh.boundary),
        Solution(model, mesh, solves),
        gauge(mesh, zones, share),
        smoothing(model, mesh) if smoothed else None,
    )

"""Which stresses count towards a part's peak."""

import numpy as np
import shapely
from scipy.sparse import csr_array, eye_array, vstack
from scipy.sparse.csgraph import connected_components

from mftd_fe.geometry.mesh import Mesh
from mftd_fe.high_fidelity.singularities import Zone


def gauge(mesh: Mesh, zones: list[Zone], share: float) -> csr_array:
    """From nodal von Mises stresses to readings: each node outside the zones, then each member's mean within them.

    Only `share` of each zone's radius is left out.
    """
    count = len(mesh.points)
    counted, sections = np.ones(count, bool), []
    for zone in zones:
        radius = share * zone.radius
        low, high = np.reshape(zone.core.bounds, (2, 2))
        near = np.flatnonzero(((mesh.points + radius > low) & (mesh.points - radius < high)).all(axis=1))
        closeness = 1 - shapely.distance(zone.core, shapely.points(mesh.points[near])) / radius
        inside, closeness = near[closeness > 0], closeness[closeness > 0]
        counted[inside] = False
        if zone.section and len(inside):
            nodes = mesh.cells.shape[1]
            layout = (mesh.cells.ravel(), np.arange(len(mesh.cells) + 1) * nodes)
            areas = csr_array((np.repeat(mesh.volumes, nodes), *layout))[:, inside]
            members = connected_components(areas.T @ areas)[1]
            # The weights fade towards the zone's rim, so that the mean does not jump as nodes cross it.
            weights = areas.sum(axis=0) * closeness
            weights /= np.bincount(members, weights)[members]
            sections.append(csr_array((weights, (members, inside)), (members.max() + 1, count)))
    return vstack([eye_array(count, format="csr")[counted], *sections], format="csr")

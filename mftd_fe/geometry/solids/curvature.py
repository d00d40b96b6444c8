"""The element sizes that the curved faces of the current Gmsh model need."""

import gmsh
import numpy as np

from mftd_fe.arrays import Floats
from mftd_fe.geometry.files.gmsh_drawing import edge_points, face_probes, tags_of
from mftd_fe.geometry.solids.cylinder import Cylinder

ROUND_A_CIRCLE = 12

FILLET_SHARE = 0.4
BORE_SHARE = 0.05
"""The least size on a face, as a share of the general one: small fillets would otherwise take most of the cells."""


def finer_faces() -> dict[int, tuple[float, float]]:
    """For each curved face, the size that follows it, and the least share of the general size that it may have."""
    sizes, cylinders = {}, {}
    for face in tags_of(2):
        if gmsh.model.getType(2, face) != "Plane":
            points, parameters = _samples(face)
            normals = gmsh.model.getNormal(face, parameters).reshape(-1, 3)
            # A quantile, since the tip of a cone is curved without bound.
            if (curvature := np.quantile(np.abs(gmsh.model.getCurvature(2, face, parameters)), 0.8)) > 0:
                sizes[face] = 2 * np.pi / ROUND_A_CIRCLE / curvature
            if cylinder := Cylinder.through(points, points, normals):
                cylinders[face] = cylinder
    turns = {
        face: sum(other.turn for other in cylinders.values() if own.is_same_as(other))
        for face, own in cylinders.items()
    }
    return {face: (size, BORE_SHARE if turns.get(face, 0) > 3 else FILLET_SHARE) for face, size in sizes.items()}


def _samples(face: int) -> tuple[Floats, Floats]:
    """Points along its edges, or over it if it has none, and their parameters."""
    along = np.linspace(0, 1, 13)
    parameters = [face_probes(face)[:0]]
    for edge in gmsh.model.getAdjacencies(2, face)[1]:
        (start,), (end,) = gmsh.model.getParametrizationBounds(1, edge)
        if np.ptp(edge_points(edge, along), axis=0).any():
            parameters.append(gmsh.model.reparametrizeOnSurface(1, edge, start + along * (end - start), face))
    found = np.concatenate(parameters) if parameters[1:] else face_probes(face)
    return gmsh.model.getValue(2, face, found).reshape(-1, 3), found

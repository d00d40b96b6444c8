"""A body in three dimensions: a design space or a part."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mftd_fe.arrays import Floats, Indices
from mftd_fe.geometry.mesh import Mesh
from mftd_fe.geometry.solids.facets import Facets


@dataclass(frozen=True, eq=False)
class Solid:
    """One connected body, as ten-node tetrahedra whose boundary nodes lie on its true surface.

    `faces` has a label for each row of `mesh.boundary`. Facets with one label make a smooth face, and labels change
    along every sharp edge and round every support and load.
    """

    mesh: Mesh
    faces: Indices

    @cached_property
    def skin(self) -> Facets:
        """Four triangles for each facet of the boundary, in turn."""
        return Facets.of(self.mesh.points, self.mesh.boundary)

    @cached_property
    def extent(self) -> float:
        """The longest side of the bounding box."""
        return float(np.ptp(self.skin.bounds, axis=0).max())

    def sharp_edges(self, turn: float) -> Floats:
        """The ends of each piece of an inner edge at which two faces meet at more than this angle."""
        ends, pairs, turns = self.skin.folds
        labels = self.faces[pairs // 4]
        return self.skin.points[ends[(labels[:, 0] != labels[:, 1]) & (turns < -turn)]]

"""A mesh of one cell type, as plain arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from mftd_fe.arrays import Floats, Indices
from mftd_fe.geometry.curves import cross

type CellType = Literal["triangle", "quad", "triangle6"]

# Each facet's nodes: its two ends, in the cell's own sense, then any node between them.
FACETS: dict[CellType, list[list[int]]] = {
    "triangle": [[0, 1], [1, 2], [2, 0]],
    "quad": [[0, 1], [1, 2], [2, 3], [3, 0]],
    "triangle6": [[0, 1, 3], [1, 2, 4], [2, 0, 5]],
}


@dataclass(frozen=True, eq=False)
class Mesh:
    """Cells run anticlockwise, with VTK's order of nodes and meshio's names. Every point belongs to a cell."""

    points: Floats
    cells: Indices
    cell_type: CellType

    @property
    def dimension(self) -> int:
        return int(self.points.shape[1])

    @property
    def corners(self) -> Indices:
        """The cells without their mid-side nodes."""
        return self.cells[:, : len(FACETS[self.cell_type])]

    @cached_property
    def centres(self) -> Floats:
        return self.points[self.corners].mean(axis=1)

    @cached_property
    def volumes(self) -> Floats:
        """The area within each cell's corners."""
        spokes = self.points[self.corners] - self.centres[:, None]
        return cross(spokes, np.roll(spokes, -1, axis=1)).sum(axis=1) / 2

    @cached_property
    def facets(self) -> Indices:
        """The nodes of each facet of each cell in turn, so an inner facet comes twice."""
        layout = FACETS[self.cell_type]
        return self.cells[:, layout].reshape(-1, len(layout[0]))

    @cached_property
    def _twins(self) -> Indices:
        start, end = self.facets[:, :2].T.astype(np.int64)
        keys = np.minimum(start, end) * len(self.points) + np.maximum(start, end)
        order = np.argsort(keys)
        repeats = np.flatnonzero(np.diff(keys[order]) == 0)
        return np.c_[order[repeats], order[repeats + 1]]

    @cached_property
    def neighbours(self) -> Indices:
        """The pairs of cells that share a facet."""
        return self._twins // len(FACETS[self.cell_type])

    @cached_property
    def boundary(self) -> Indices:
        """The nodes of each facet on the boundary, with the material to its left."""
        return np.delete(self.facets, self._twins.ravel(), axis=0)

    def nearest_nodes(self, points: Floats) -> Indices:
        return np.array([((self.points - point) ** 2).sum(axis=1).argmin() for point in points], int)

"""Where a support or load acts on a solid."""

from dataclasses import dataclass, field
from functools import cached_property

import igl
import numpy as np

from mftd_fe.arrays import Floats, Indices, Mask
from mftd_fe.geometry.mesh import Mesh
from mftd_fe.geometry.solids.facets import TRIANGLES, Facets


@dataclass(frozen=True, eq=False)
class SolidPatch:
    """Either `facets` of the design space's skin, or `lines` on it as pairs of ends, or `points` in or on it."""

    facets: Facets | None = None
    lines: Floats = field(default_factory=lambda: np.empty((0, 2, 3)))
    points: Floats = field(default_factory=lambda: np.empty((0, 3)))

    @property
    def is_spread(self) -> bool:
        return self.facets is not None

    @property
    def measure(self) -> float:
        """Its area, its length, or its number of points."""
        return float(self.quadrature()[2].sum())

    @cached_property
    def bores(self) -> list["SolidPatch"]:
        pieces = [] if self.facets is None else self.facets.pieces
        return [SolidPatch(piece) for piece in pieces if piece.cylinder and piece.cylinder.is_bore]

    @property
    def is_bores(self) -> bool:
        return self.facets is not None and len(self.bores) == len(self.facets.pieces)

    @cached_property
    def bounds(self) -> Floats:
        corners = np.r_[self.lines.reshape(-1, 3), self.points] if self.facets is None else self.facets.points
        return np.array([corners.min(axis=0), corners.max(axis=0)])

    def quadrature(self) -> tuple[Floats, Floats, Floats]:
        """Points, normals and weights. The rule is exact for quadratics, such as a moment of inertia."""
        if (facets := self.facets) is not None:
            points = (facets.points[facets.triangles] + facets.centres[:, None]).reshape(-1, 3) / 2
            return points, np.repeat(facets.normals, 3, axis=0), np.repeat(facets.areas / 3, 3)
        starts, ends = self.lines.swapaxes(0, 1)
        along = [starts + share * (ends - starts) for share in 0.5 + np.array([-1, 1]) / np.sqrt(12)]
        points, halves = np.concatenate([*along, self.points]), np.linalg.norm(ends - starts, axis=1) / 2
        return points, np.zeros_like(points), np.r_[halves, halves, np.ones(len(self.points))]

    def distance(self, points: Floats) -> Floats:
        if self.facets is not None:
            return self.facets.nearest(points)[0]
        return self.nearest_lines(points)[0]

    def nearest_lines(self, points: Floats) -> tuple[Floats, Indices]:
        """For each point, its distance from the lines and points, and which of those is nearest."""
        if not len(points):
            return np.empty(0), np.empty(0, int)
        ends = np.r_[self.lines, np.repeat(self.points[:, None], 2, axis=1)].reshape(-1, 3)
        segments = np.arange(len(ends)).reshape(-1, 2)
        squares, nearest, _ = igl.point_mesh_squared_distance(np.array(points, float), ends, segments)
        return np.sqrt(squares), nearest

    @cached_property
    def _sag(self) -> float:
        """About how far the true, curved patch may lie from its chords."""
        if self.facets is None:
            return 0.05 * float(np.linalg.norm(np.diff(self.lines, axis=1), axis=2).max(initial=0))
        ends, _, turns = self.facets.folds
        lengths = np.linalg.norm(np.diff(self.facets.points[ends], axis=1), axis=2)[:, 0]
        # A sharp edge within the patch is no sign of curvature.
        return float((lengths * np.abs(turns))[np.abs(turns) < 0.6].max(initial=0)) / 3

    def reach(self, tolerance: float) -> float:
        return 10 * tolerance + self._sag

    def holds(self, points: Floats, tolerance: float) -> Mask:
        """Which of the points lie on the patch."""
        reach = self.reach(tolerance)
        held = ((points > self.bounds[0] - reach) & (points < self.bounds[1] + reach)).all(axis=1)
        held[held] = self.distance(points[held]) <= reach
        return held

    def facets_on(self, mesh: Mesh, tolerance: float) -> Indices:
        """The facets of a mesh's boundary that lie on the patch, and face as it does."""
        assert self.facets is not None
        corners = mesh.boundary[:, : mesh.facet_corners]
        nodes = np.unique(corners)
        near = np.zeros(len(mesh.points), bool)
        # The rim of a flat face may be curved too, so a corner may lie beyond its chords.
        slack = self.reach(tolerance) + 0.25 * np.sqrt(self.facets.areas.max())
        near[nodes] = self.holds(mesh.points[nodes], slack / 10)
        chosen = np.flatnonzero(near[corners].all(axis=1))
        # The last triangle of a curved facet is its middle one.
        probes = Facets(mesh.points, mesh.boundary[chosen][:, TRIANGLES[mesh.boundary.shape[1]][-1]])
        distances, nearest, feet = self.facets.nearest(probes.centres)
        normals = self.facets.normals[nearest]
        heights = np.abs(((probes.centres - feet) * normals).sum(axis=1))
        # A first-order mesh has longer chords than the patch has.
        allowed = self.reach(tolerance) * (1 if mesh.cell_type == "tetra10" else 4)
        over = distances <= 1.5 * heights + 10 * tolerance
        return mesh.boundary[chosen[over & (heights <= allowed) & ((probes.normals * normals).sum(axis=1) > 0.7)]]

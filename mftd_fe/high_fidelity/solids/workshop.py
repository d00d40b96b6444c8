"""The workshop of solid shapes."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree

from mftd_fe.arrays import Floats
from mftd_fe.errors import Infeasible
from mftd_fe.geometry.solids.facets import Facets
from mftd_fe.geometry.solids.model import SolidModel
from mftd_fe.geometry.solids.shape import SolidShape
from mftd_fe.geometry.solids.surface_file import FaultySurface, read_surface, write_surface
from mftd_fe.high_fidelity.analysis import Analysis
from mftd_fe.high_fidelity.bounds import Bounds
from mftd_fe.high_fidelity.carving import DEAD
from mftd_fe.high_fidelity.convergence import Convergence
from mftd_fe.high_fidelity.iterate import Iterate
from mftd_fe.high_fidelity.solids.analysis import analyse_cut
from mftd_fe.high_fidelity.solids.cutting import SNAP
from mftd_fe.high_fidelity.solids.faceting import faceted
from mftd_fe.high_fidelity.solids.iterate import SolidIterate
from mftd_fe.high_fidelity.solids.site import SolidSite
from mftd_fe.high_fidelity.solids.tracing import SolidTracer
from mftd_fe.high_fidelity.solids.verification import verify
from mftd_fe.physics.solution import Solution

MODE_SOLVES = 100

IDLE = 0.04
"""Material is cut away once this share of it carries nothing."""


class SolidWorkshop(SolidTracer):
    polish = (0.3, 0.3, 0.18, 0.1)

    def __init__(self, model: SolidModel) -> None:
        super().__init__(SolidSite(model))
        self.model, self.zones = model, self.site.zones

    def from_json(self, text: str) -> SolidShape:
        return SolidShape.from_json(self.site.lattice, text)

    def analyse(self, shape: SolidShape) -> Analysis:
        return analyse_cut(self.site, self.site.cut(shape))

    def visit(self, shape: SolidShape, fineness: float, bounds: Bounds | None, near: Iterate | None) -> SolidIterate:
        return SolidIterate(self.site, shape, self.site.cut(shape, fineness > 1), bounds)

    def refitted(self, shape: SolidShape, analysis: Analysis | None = None) -> SolidShape:
        cut = self.site.cut(shape)
        return self.through(shape, cut.mesh.points[np.unique(cut.mesh.boundary[cut.free])])

    def without_stubs(self, shape: SolidShape) -> SolidShape:
        density, volumes = self.density(shape), self.model.mesh.volumes
        dead = (self._loading(shape) < DEAD) & ~self.model.solid_cells
        if volumes @ (density * dead) > IDLE * (volumes @ density):
            # An idle link to a support is no stub, and the analysis then fails.
            with suppress(Infeasible):
                self.analyse(trimmed := self.trace(density * ~dead))
                return trimmed
        return shape

    def with_holes(self, shape: SolidShape, share: float) -> SolidShape:
        return self.trace(self.density(shape) * (self._loading(shape) > 0.6 * share))

    def without_member(self, shape: SolidShape, rng: Generator) -> SolidShape:
        centres, density = self.model.mesh.centres, self.density(shape)
        weights = (density > 0.5) * ~self.model.solid_cells / (self._loading(shape) + 0.1) ** 3
        distances = np.linalg.norm(centres - centres[rng.choice(len(centres), p=weights / weights.sum())], axis=1)
        return self.trace(density * (distances > 1.5 * self.site.min_thickness))

    def surface(self, shape: SolidShape, snap: float = SNAP) -> Facets:
        """The part as it is exported."""
        return faceted(self.model, shape, self.site.cut(shape, True, snap).mesh)

    def deliver(self, shape: SolidShape, stem: Path) -> tuple[Path, Convergence, float]:
        path = stem.with_suffix(".stl")
        convergence, thickness = self._verified(shape, path)
        # Modes take many solves, and span whole members, so they are left to the search's mesh of the same shape.
        convergence = replace(
            convergence, for_modes=lambda: Solution(self.model, self.site.cut(shape).mesh, MODE_SOLVES)
        )
        # Pictures are drawn from this, as the whole mesh is slow to read.
        analysis, surface = convergence.analysis, read_surface(path)
        nodes = np.unique(analysis.solution.mesh.boundary)
        stress = analysis.von_mises.max(axis=0)[nodes[KDTree(analysis.body.points).query(surface.points)[1]]]
        arrays = {"points": surface.points.astype(np.float32), "von_mises": stress.astype(np.float32)}
        np.savez_compressed(stem.with_suffix(".npz"), triangles=surface.triangles.astype(np.int32), **arrays)
        return path, convergence, thickness

    def _verified(self, shape: SolidShape, path: Path) -> tuple[Convergence, float]:
        """A rare cut pinches or creases the surface, where another cut of the same shape does not."""
        for snap in (SNAP, 0.8 * SNAP):
            write_surface(self.surface(shape, snap), path)
            with suppress(FaultySurface):
                return verify(self.site, path)
        write_surface(self.surface(shape, 0.6 * SNAP), path)
        return verify(self.site, path)

    def _loading(self, shape: SolidShape) -> Floats:
        """For each cell of the design mesh, the worst stress in the nearest of the part's, as a share of their mean."""
        analysis = self.analyse(shape)
        mesh, stress = analysis.solution.mesh, analysis.cell_stress
        return stress[KDTree(mesh.centres).query(self.model.mesh.centres)[1]] / np.average(stress, weights=mesh.volumes)

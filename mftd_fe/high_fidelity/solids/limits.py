"""What a solid shape must keep to, each as margins in grains and their rates by the spline's coefficients."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from mftd_fe.arrays import Floats, Indices
from mftd_fe.geometry.solids.facets import Facets
from mftd_fe.geometry.solids.shape import SolidShape
from mftd_fe.high_fidelity.limits import Limit
from mftd_fe.high_fidelity.solids.cutting import CutMesh
from mftd_fe.high_fidelity.solids.site import COVER, SolidSite

PARALLEL = 0.94
"""A thickness is that between two sides whose normals are opposed to within this cosine."""

FACING, WARY = 0.8, 0.9
"""A step also thickens wedges up to the first of these, and a shape of the search is held to the second."""

CLEARANCE = 0.4
"""From a sharp inner edge of the design space, in grains."""

SLACK = 0.3
"""How much of the cover and the clearance a shape may use up."""

NEAR = 0.8
"""A limit with a wider margin cannot matter to one step."""


def thicknesses(skin: Facets, points: Floats, normals: Floats, start: float, facing: float) -> tuple[Floats, Indices]:
    """How thick the material is behind each point, and the facet at its far side. A wedge counts as infinitely thick.

    The first `start` is passed over, as the point may lie a little off the facets.
    """
    lengths, facets = skin.hits(points - start * normals, -normals)
    return np.where(-(skin.normals[facets] * normals).sum(axis=1) > facing, start + lengths, np.inf), facets


class SolidLimits:
    """They are held at the vertices of the free surface. Coefficients, too, are in grains."""

    def __init__(self, site: SolidSite, shape: SolidShape, cut: CutMesh) -> None:
        self._site, self._shape, self._cut = site, shape, cut
        self._points = cut.mesh.points[np.unique(cut.mesh.boundary[cut.free, :3])]
        slopes = shape.at(self._points)[1]
        self._steepness = np.linalg.norm(slopes, axis=1).clip(0.3)
        self._normals = -slopes / np.linalg.norm(slopes, axis=1, keepdims=True).clip(1e-9)

    def hard(self) -> Limit:
        """Those that a part must keep, with room to spare."""
        return _joined([self._thickness(), *self._regions])

    def violation(self) -> float:
        """By how many grains the shape would fail its verification."""
        site = self._site
        lengths = thicknesses(self._cut.skin, self._points, self._normals, 0.2 * site.grain, WARY)[0]
        thin = (1.05 * site.model.min_thickness - lengths.min(initial=np.inf)) / site.grain
        return float(np.max([0, thin, *(-each.margins.min(initial=0) - SLACK for each in self._regions)]))

    def bending(self) -> Limit:
        """Hollows no tighter than the least radius, and ridges no tighter than the thinnest rod."""
        site, span = self._site, 0.8 * self._site.grain
        offsets = span * self._tangents(np.pi * np.arange(6) / 6)
        levels = [self._shape.at((self._points + sign * offsets).reshape(-1, 3))[0] for sign in (1, -1)]
        rises = (np.add(*levels).reshape(6, -1) - 2 * self._shape.at(self._points)[0]) / self._steepness
        limits = []
        for sign, radius in (1, site.least_radius), (-1, 0.4 * site.min_thickness):
            margins = (2 * (np.hypot(radius, span) - radius) - (sign * rises).max(axis=0)) / site.grain
            near = np.flatnonzero(margins < NEAR / 5)
            points, aside = self._points[near], offsets[(sign * rises).argmax(axis=0)[near], near]
            basis = site.lattice.basis
            rates = basis(points + aside) + basis(points - aside) - 2 * basis(points)
            limits.append(Limit(diags_array(sign / self._steepness[near]) @ rates, margins[near]))
        return _joined(limits)

    def curvature(self) -> tuple[Floats, csr_array]:
        """The sum of the two principal curvatures at each vertex, in grains, and its rates."""
        site, span = self._site, 0.6
        offsets = span * site.grain * self._tangents(2 * np.pi * np.arange(3) / 3)
        rises = sum(site.lattice.basis(self._points + offset) for offset in offsets) / 3 - site.lattice.basis(
            self._points
        )
        rates = csr_array(diags_array(4 / span**2 / self._steepness) @ rises)
        return rates @ self._shape.coefficients.ravel() / site.grain, rates

    def _tangents(self, turns: Floats) -> Floats:
        """By (turn about the normal, vertex, axis)."""
        first = np.cross(self._normals, np.eye(3)[np.abs(self._normals).argmin(axis=1)])
        first /= np.linalg.norm(first, axis=1, keepdims=True)
        return np.multiply.outer(np.cos(turns), first) + np.multiply.outer(
            np.sin(turns), np.cross(self._normals, first)
        )

    def _thickness(self) -> Limit:
        site, cut = self._site, self._cut
        lengths, facets = thicknesses(cut.skin, self._points, self._normals, 0.2 * site.grain, FACING)
        margins = (lengths - site.min_thickness) / site.grain
        near = np.flatnonzero(margins < 2 * NEAR)
        far_sides = self._points[near] - lengths[near, None] * self._normals[near]
        yielding = cut.free[facets[near] // 4] / np.linalg.norm(self._shape.at(far_sides)[1], axis=1).clip(0.3)
        rates = diags_array(1 / self._steepness[near]) @ site.lattice.basis(self._points[near])
        return Limit(-rates - diags_array(yielding) @ site.lattice.basis(far_sides), margins[near])

    @cached_property
    def _regions(self) -> list[Limit]:
        """Stay round what must be solid, and off the inner edges."""
        site, limits = self._site, []
        for points, sign, least in (site.solid_points, 1, COVER), (site.edges.mean(axis=1), -1, CLEARANCE):
            margins = sign * self._shape.at(points)[0] / site.grain - least
            # An optional region that the part has left stays left.
            near = (margins < NEAR) & (margins > -2)
            limits.append(Limit(-sign * site.lattice.basis(points[near]), margins[near]))
        return limits


def _joined(limits: list[Limit]) -> Limit:
    return Limit(csr_array(vstack([each.rates for each in limits])), np.concatenate([each.margins for each in limits]))

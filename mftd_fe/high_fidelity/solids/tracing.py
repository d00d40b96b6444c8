"""From a density on a solid design mesh to a smooth shape, and back."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import ndimage
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import LinearOperator, cg
from scipy.spatial import KDTree

from mftd_fe.arrays import Floats, Mask
from mftd_fe.errors import Infeasible
from mftd_fe.geometry.solids.shape import SolidShape
from mftd_fe.high_fidelity.solids.site import COVER, SolidSite

DEEPEST = 3.0
"""The spline levels off this many knots from the surface."""

MOST_LINKS = 8

GAP = 1.6
"""The narrowest, in grains."""

RIPPLE = 0.8
"""In knots: the width of the blur that sets which waves are ironed out."""

GRIP = 12.0
"""A refit weighs the surface's place this much more than the spline's likeness to a depth."""


class SolidTracer:
    """It works on voxels of half the lattice's pitch."""

    def __init__(self, site: SolidSite) -> None:
        self.site, self._grid = site, site.lattice.halved()
        model, counts, reach = site.model, self._grid.counts, 4 * site.lattice.pitch
        distances, cells = KDTree(model.mesh.centres).query(self._grid.knots, distance_upper_bound=reach)
        # Voxels beyond the wall copy the nearest cell, so that the surface crosses the wall without bending.
        self._cells, near = cells.reshape(counts), np.isfinite(distances)

        def on_grid(values: Floats, beyond: float) -> Floats:
            field = np.full(len(near), beyond)
            field[near] = values
            return field.reshape(counts)

        knots = self._grid.knots[near]
        depths = on_grid(model.space.skin.depth(knots), -reach)
        self._solid = on_grid(model.solid_depth(knots), -reach) + COVER * site.grain
        self._notches = on_grid(site.from_notches(knots).clip(max=reach), reach)
        self._within, self._room = depths > 0, np.minimum(depths, self._notches)

    @cached_property
    def relieved_cells(self) -> Mask:
        """The cells of the design mesh that a traced density leaves empty: a notch along each sharp inner edge."""
        return self.site.from_notches(self.site.model.mesh.centres) < 0

    def trace(self, density: Floats) -> SolidShape:
        """The main body, with thin members thickened, hollows rounded, cavities filled and inner edges relieved."""
        site, pitch = self.site, self._grid.pitch
        material = ndimage.gaussian_filter(np.append(density, 0).astype(float)[self._cells], 0.9) > 0.5
        inner = ndimage.distance_transform_edt(material & self._within)
        ridges = (inner > 1) & (inner >= ndimage.maximum_filter(inner, 3) - 0.2)
        if not ridges.any():
            raise Infeasible("it has no material")
        material = self._depth(material) > pitch
        material = (self._depth(material) > -1.2 * pitch) | (self._depth(ridges) > -site.min_thickness / 2 + pitch / 2)
        material = site.symmetric(1.0 * (material | (self._solid > 0))) > 0
        material = self._joined(material)
        rounding = 0.7 * site.least_radius
        material = self._depth(self._depth(material) > -rounding) > rounding
        material = self._body((material & (self._notches > 0)) | (self._solid > 0))
        depth = np.maximum(ndimage.gaussian_filter(np.minimum(self._depth(material), self._notches), 0.9), self._solid)
        # Smoothing wears members down, so they get back what they have lost.
        mesh, limit = site.model.mesh, DEEPEST * site.lattice.pitch
        depths = ndimage.map_coordinates(depth, self._grid.places(mesh.centres).T, order=1)
        void = mesh.volumes @ (density <= 0.5) / mesh.volumes.sum()
        worn = np.clip(-np.quantile(depths, void, weights=mesh.volumes, method="inverted_cdf"), 0, pitch / 2)
        depth = np.maximum(ndimage.gaussian_filter(np.minimum(depth + worn, self._notches), 0.7), self._solid)
        return SolidShape(site.lattice, _ironed(ndimage.spline_filter(depth.clip(-limit, limit)[::2, ::2, ::2], 3)))

    def through(self, shape: SolidShape, surface: Floats) -> SolidShape:
        """A spline that is again a depth, through the `surface` points. What lies far from those is forgotten."""
        lattice, limit = shape.lattice, DEEPEST * shape.lattice.pitch
        levels, slopes = shape.at(surface)
        slopes /= np.linalg.norm(slopes, axis=1, keepdims=True).clip(0.1) ** 2
        surface = surface - levels[:, None] * slopes
        inward = slopes / np.linalg.norm(slopes, axis=1, keepdims=True).clip(1e-9)

        material = self._body(shape.at(self._grid.knots)[0].reshape(self._grid.counts) > 0)
        # A gap too narrow for the mesh to see is closed.
        gap = GAP * self.site.grain / 2
        closed = ndimage.gaussian_filter(self._depth(self._depth(material) > -gap) - gap, 0.8)
        buried = ndimage.map_coordinates(closed, self._grid.places(surface).T, order=1) > self._grid.pitch
        buried &= self.site.from_notches(surface) > self.site.least_radius
        healed = np.zeros(len(lattice.knots), bool)
        if buried.any():
            healed = KDTree(surface[buried]).query(lattice.knots, distance_upper_bound=limit)[0] < 1.5 * lattice.pitch
            clear = KDTree(surface[buried]).query(surface)[0] > lattice.pitch
            surface, inward = surface[clear], inward[clear]

        distances, nearest = KDTree(surface).query(lattice.knots, distance_upper_bound=limit)
        near, within = np.flatnonzero(np.isfinite(distances)), self._within[::2, ::2, ::2].ravel()
        depths = np.where(material[::2, ::2, ::2].ravel(), limit, -limit)
        heights = ((lattice.knots[near] - surface[nearest[near]]) * inward[nearest[near]]).sum(axis=1)
        # Within the wall no new surface may appear, as the tangent plane's would, far from its point.
        aside = np.sqrt(np.maximum(distances[near] ** 2 - heights**2, 0))
        gaps = np.hypot(heights, np.maximum(aside - lattice.pitch, 0))
        depths[near] = np.where(within[near], np.sign(depths[near]), np.sign(heights)) * gaps
        depths[healed] = closed[::2, ::2, ::2].ravel()[healed].clip(-limit, limit)
        depths = np.maximum(depths, np.minimum(self._solid[::2, ::2, ::2].ravel(), limit))

        basis = lattice.basis(surface)
        weight = GRIP * len(near) / len(surface)
        normal = LinearOperator((len(depths),) * 2, lambda values: values + weight * (basis.T @ (basis @ values)))
        fitted = cg(normal, depths, depths, rtol=1e-4)[0].reshape(lattice.counts)
        return replace(shape, coefficients=self.site.symmetric(fitted))

    def density(self, shape: SolidShape) -> Floats:
        """One inside and zero outside, passing through a half at the free surface over the width of two cells."""
        model = self.site.model
        return np.clip(0.5 + shape.at(model.mesh.centres)[0] / (2 * model.size), 0, 1)

    def _joined(self, material: Mask) -> Mask:
        """With a link to each solid region and support that the largest piece lacks, since a part is one body."""
        site, model = self.site, self.site.model
        mesh, places = model.mesh, tuple(np.rint(self._grid.places(model.mesh.centres)).astype(int).T)
        for _ in range(MOST_LINKS):
            pieces = ndimage.label(material & self._within & ((self._notches > 0) | (self._solid > 0)))[0][places]
            if not pieces.any():
                raise Infeasible("it has no material")
            reached = pieces == np.bincount(pieces, mesh.volumes)[1:].argmax() + 1
            missed = model.required_cells & (pieces > 0) & ~reached
            for cells in self._supported:
                missed |= cells & ~reached[cells].any()
            if not missed.any():
                break
            # The way through other pieces is all but free, and one along the wall or a notch is dear.
            prices = np.where(pieces > 0, 0.05, 1 + 2 * (self._room[places] < site.min_thickness / 2))
            first, second = mesh.neighbours.T
            lengths = np.linalg.norm(mesh.centres[first] - mesh.centres[second], axis=1)
            graph = csr_array((lengths * (prices[first] + prices[second]), (first, second)), (len(pieces),) * 2)
            costs, towards, _ = dijkstra(graph, False, np.flatnonzero(reached), True, min_only=True)
            path = [np.where(missed, costs, np.inf).argmin()]
            while towards[path[-1]] >= 0:
                path.append(towards[path[-1]])
            line = ndimage.gaussian_filter1d(mesh.centres[path], 2, axis=0, mode="nearest")
            near = KDTree(line).query(self._grid.knots, distance_upper_bound=0.65 * site.min_thickness)[0]
            material = site.symmetric(1.0 * (material | np.isfinite(near).reshape(material.shape))) > 0
        return material

    @cached_property
    def _supported(self) -> list[Mask]:
        """The cells beside each support that a part must reach."""
        model = self.site.model
        needed = [each.patch for each in model.supports if not each.optional]
        return [patch.distance(model.mesh.centres) < model.size / 2 for patch in needed]

    def _depth(self, material: Mask) -> Floats:
        inner, outer = ndimage.distance_transform_edt(material), ndimage.distance_transform_edt(~material)
        return self._grid.pitch * np.where(material, inner - 0.5, 0.5 - outer)

    def _body(self, material: Mask) -> Mask:
        """The largest piece within the wall, and what lies beyond the wall beside it."""
        pieces = ndimage.label(material & self._within)[0]
        if not pieces.any():
            raise Infeasible("it has no material")
        body = ndimage.binary_fill_holes(pieces == np.bincount(pieces[pieces > 0]).argmax())
        return body | ndimage.binary_dilation(body, iterations=8, mask=body | (material & ~self._within))


def _ironed(coefficients: Floats) -> Floats:
    """Without ripples, which steps are too smooth to remove. Unlike a plain blur, this leaves a rod as thick."""
    ripples = coefficients
    for _ in range(3):
        ripples = ripples - ndimage.gaussian_filter(ripples, RIPPLE)
    return coefficients - ripples

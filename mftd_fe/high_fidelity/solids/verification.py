"""A solid's peak stress on finer and finer meshes, and a part's figures, measured on its exported file alone."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from mftd_fe.arrays import Floats
from mftd_fe.errors import Infeasible
from mftd_fe.geometry.linking import components
from mftd_fe.geometry.mesh import Mesh
from mftd_fe.geometry.solids.bisection import bisected, edge_lengths, with_longest
from mftd_fe.geometry.solids.facets import Facets
from mftd_fe.geometry.solids.model import SolidModel
from mftd_fe.geometry.solids.solid import Solid
from mftd_fe.geometry.solids.surface_file import FaultySurface, filled, read_surface
from mftd_fe.high_fidelity.analysis import VERIFIED_SHARE, Analysis
from mftd_fe.high_fidelity.convergence import Convergence, Standard, settle
from mftd_fe.high_fidelity.singularities import Zone, in_zones
from mftd_fe.high_fidelity.solids.analysis import analyse_mesh
from mftd_fe.high_fidelity.solids.limits import PARALLEL, thicknesses
from mftd_fe.high_fidelity.solids.site import SolidSite
from mftd_fe.high_fidelity.solids.zones import SHARP

CURVED = Standard(0.02, 3, 5, 1_000_000)
FACETED = Standard(0.03, 2, 4, 1_000_000)

HOT, MOST_HOT = 0.8, 0.04
"""Cells are halved where the stress is above this share of the peak, at no more than this share of the nodes."""

CREASE = np.radians(50)
"""Facets that make a deeper hollow are those of a sharp inner edge."""

NO_POINTS = np.empty((0, 3))


def finer_analyses(
    model: SolidModel, mesh: Mesh, zones: list[Zone], watched: Floats, facets: Facets | None
) -> Iterator[Analysis]:
    """On one mesh after another, each finer where the stress is high and round the `watched` points."""
    while True:
        analysis = analyse_mesh(model, mesh, zones, VERIFIED_SHARE, facets)
        yield analysis

        readings = analysis.readings.max(axis=0)
        level = max(HOT * analysis.peak_stress, float(np.quantile(readings, 1 - MOST_HOT)))
        hot, lengths = analysis.gauge.T @ (readings >= level) > 0, edge_lengths(mesh)
        if len(watched):
            hot |= KDTree(watched).query(mesh.points)[0] < 1.5 * lengths
        marked = np.zeros(len(hot), bool)
        marked[mesh.cells[hot[mesh.cells].any(axis=1), 4:]] = True
        mesh = bisected(mesh, with_longest(mesh, marked))


def converge_solid(model: SolidModel, solid: Solid, zones: list[Zone], probes: Floats = NO_POINTS) -> Convergence:
    """Of a body with its true curved faces, and so of the stress at each point."""
    corners = _outside(solid.sharp_edges(SHARP), zones)
    analyses = finer_analyses(model, solid.mesh, zones, np.r_[probes, corners], None)
    return settle(analyses, CURVED, corners, probes)


def converge_surface(model: SolidModel, surface: Facets, zones: list[Zone], probes: Floats = NO_POINTS) -> Convergence:
    """Of a faceted body, and so of the stress over the gauge length."""
    analyses = finer_analyses(model, fresh_mesh(model, surface), zones, probes, surface)
    return settle(analyses, FACETED, creases(model, surface, zones), probes)


def fresh_mesh(model: SolidModel, surface: Facets) -> Mesh:
    return filled(surface, 1.5 * model.size)


def creases(model: SolidModel, surface: Facets, zones: list[Zone]) -> Floats:
    """Points on the sharp inner edges that are longer than a design element."""
    ends, _, turns = surface.folds
    ends = ends[turns < -CREASE]
    edges, lines = surface.points[ends], components(ends, len(surface.points))[ends[:, 0]]
    lengths = np.bincount(lines, np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1))
    return _outside(edges[lengths[lines] > model.size], zones)


def verify(site: SolidSite, path: Path) -> tuple[Convergence, float]:
    """The part's settled stress and its least thickness. Raises Infeasible if it falls short in any way."""
    model, surface = site.model, read_surface(path)
    if model.space.skin.depth(surface.points).min() < -site.grain / 20:
        raise Infeasible("it leaves the design space")
    required = site.solid_points[model.solid_depth(site.solid_points, optional=False) >= 0]
    if len(required) and surface.depth(required).min() < -site.grain / 20:
        raise Infeasible("it lacks some of a solid region")
    if (thickness := least_thickness(site, surface)) < model.min_thickness:
        raise Infeasible("it has a member thinner than min_thickness")
    if len(creases(model, surface, site.zones)):
        raise FaultySurface("it has a sharp inner edge")
    convergence = converge_surface(model, surface, site.zones)
    if not convergence.settled:
        raise Infeasible("its peak stress does not settle")
    return convergence, thickness


def least_thickness(site: SolidSite, surface: Facets) -> float:
    """Between sides that are nearly parallel, of which one at least is not the design space's own."""
    free = site.model.space.skin.nearest(surface.centres)[0] > site.grain / 5
    lengths = thicknesses(surface, surface.centres[free], surface.normals[free], site.grain / 100, PARALLEL)[0]
    return float(lengths.min(initial=site.model.extent))


def _outside(edges: Floats, zones: list[Zone]) -> Floats:
    middles = edges.mean(axis=1)
    return middles[~in_zones(middles, zones)]

"""Where linear elasticity gives no finite stress in a solid: edges that a part must avoid, and zones left out."""

import numpy as np

from mftd_fe.arrays import Floats
from mftd_fe.geometry.solids.model import SolidModel
from mftd_fe.geometry.solids.patch import SolidPatch
from mftd_fe.high_fidelity.singularities import Zone, in_zones

SHARP = np.radians(25)
"""Facets that turn by less may be those of a smooth surface."""


def held_zones(model: SolidModel) -> list[Zone]:
    """The zones of any analysis: along clamps, and round held or loaded points and lines."""
    radius = model.ignore_within
    zones = [
        Zone(f"the clamp {support.name}", support.patch, radius, section=True)
        for support in model.supports
        if support.is_clamp and support.patch.is_spread
    ]
    for name, patch in zip(model.patch_names, model.patches, strict=True):
        if not patch.is_spread:
            zones.append(Zone(f"the {'line' if len(patch.lines) else 'point'} of {name}", patch, radius))
    return zones


def inner_edges(model: SolidModel, zones: list[Zone]) -> Floats:
    """The pieces of the design space's sharp inner edges outside the zones, as pairs of ends."""
    edges = model.space.sharp_edges(SHARP)
    return edges[~in_zones(edges.mean(axis=1), zones)]


def solid_zones(model: SolidModel) -> list[Zone]:
    """Those, and the singularities that the problem forces on every part."""
    zones = held_zones(model)
    edges = inner_edges(model, zones)
    if len(forced := edges[model.solid_depth(edges.mean(axis=1)) > -model.size / 2]):
        cause = "a sharp inner edge that must stay solid"
        zones.append(Zone(cause, SolidPatch(lines=forced), model.ignore_within, section=True))
    return zones

"""The sharp edges of a surface, which shading must not round off."""

import numpy as np

from mftd_fe.arrays import Floats, Indices
from mftd_fe.geometry.linking import components
from mftd_fe.geometry.solids.facets import Facets

CREASE = np.radians(35)


def creases(surface: Facets) -> Floats:
    """Each as a pair of ends."""
    ends, _, turns = surface.folds
    return surface.points[ends[np.abs(turns) > CREASE]]


def cut_at_creases(surface: Facets) -> tuple[Facets, Indices]:
    """The surface with a copy of a point for each smooth side of it, and the original of each copy."""
    ends, pairs, turns = surface.folds
    smooth, count = np.abs(turns) <= CREASE, surface.triangles.size
    first, second = (
        (3 * side[:, None] + (surface.triangles[side][:, None] == ends[smooth, :, None]).argmax(axis=2)).ravel()
        for side in pairs[smooth].T
    )
    copies = components(np.c_[first, second], count)
    originals = np.empty(copies.max() + 1, int)
    originals[copies] = surface.triangles.ravel()
    return Facets(surface.points[originals], copies.reshape(-1, 3).astype(np.int64)), originals

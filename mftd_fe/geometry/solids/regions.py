"""The volumes that stay solid: the user's, and pads where loads and supports need material."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mftd_fe.arrays import Indices
from mftd_fe.errors import InputError
from mftd_fe.geometry.model import Load, Support
from mftd_fe.geometry.selection import SLACK
from mftd_fe.geometry.solids.drawing import SolidDrawing, SolidSelection
from mftd_fe.geometry.solids.facets import Facets
from mftd_fe.geometry.solids.lumps import Layer, Primitive, Union
from mftd_fe.geometry.solids.model import Lump, SolidRegion
from mftd_fe.geometry.solids.patch import SolidPatch
from mftd_fe.geometry.solids.selection import bounds_of, patches_of, whole_faces
from mftd_fe.geometry.solids.solid import Solid

OPEN_RIM = np.radians(75)
"""Where the surface falls away by more than this, a layer needs no wall to end it."""

OVERHANG = 0.5
"""How far a pad reaches past its patch, in design elements, so that a part's own edge stays clear of the load."""


def region_lump(selection: SolidSelection, depth: float | None, drawing: SolidDrawing) -> Lump:
    """The selected volume; or with a `depth`, all that lies so deep behind the faces or round the lines and points."""
    solid, lumps = drawing.solid, list[Lump]()
    if depth is None:
        if not selection.lumps and (selection.has_patch or selection.is_inner):
            raise InputError("selects faces, lines or points, which have no volume. Add `depth` to thicken them")
        lumps += [
            _past_the_boundary(lump, drawing) if isinstance(lump, Primitive) else lump for lump in selection.lumps
        ]
    elif selection.is_area:
        raise InputError("selects a volume, and no face for `depth` to thicken. Leave out `depth`")
    else:
        for patch in patches_of(selection, solid):
            rows = np.flatnonzero(np.isin(solid.faces, selection.faces))
            lumps.append(layer_behind(rows, depth, solid) if patch.is_spread else Layer(patch, depth))
    if not lumps:
        raise InputError(f"selects nothing. {bounds_of(solid)}")
    return lumps[0] if len(lumps) == 1 else Union(tuple(lumps))


def layer_behind(rows: Indices, depth: float, solid: Solid, overhang: float = 0.0) -> Layer:
    """Behind some facets of the boundary."""
    skin, facets = solid.skin, Facets.of(solid.mesh.points, solid.mesh.boundary[rows])
    # Across a narrow gap lies other material, which is not behind these facets.
    gaps = skin.hits(facets.centres + SLACK * solid.extent * facets.normals, facets.normals)[0]
    layer = Layer(SolidPatch(facets), depth, np.minimum(0.9 * gaps, 2 * depth))
    ends, pairs, turns = skin.folds
    own = np.isin(pairs // 4, rows)
    if not (walled := (own[:, 0] != own[:, 1]) & (turns < OPEN_RIM)).any():
        return layer
    lines, first = skin.points[ends[walled]], own[walled, 0]
    normals = skin.normals[np.where(first, *pairs[walled].T)]
    outward = np.cross(lines[:, 1] - lines[:, 0], normals) * np.where(first, 1, -1)[:, None]
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    return replace(layer, walls=SolidPatch(lines=lines), outward=outward, overhang=overhang)


def _past_the_boundary(shape: Primitive, drawing: SolidDrawing) -> Lump:
    """Each border that has no material just beyond it moves out. Where only some of one has none, it gets a collar."""
    solid, reach = drawing.solid, 2 * drawing.size
    samples = shape.samples(solid.skin.bounds, reach)
    margins, beyond = shape.margins(samples), []
    for border, own in enumerate(margins):
        slab = (own < 0) & (own > -reach) & (np.delete(margins, border, axis=0).min(axis=0) > 0)
        beyond.append(reach if slab.any() and solid.skin.depth(samples[slab]).max() < 0.01 * reach else 0.0)
    grown = replace(shape, beyond=np.array(beyond))
    flush = np.abs(grown.depth(solid.mesh.points)) < SLACK * solid.extent
    thickness = float(np.clip(shape.depth(samples).max(), 0, drawing.size))
    behind = grown.depth(solid.skin.centres[3::4] - 0.1 * thickness * solid.skin.normals[3::4]) > 0
    if not thickness or not len(rows := np.flatnonzero(flush[solid.mesh.boundary].all(axis=1) & behind)):
        return grown
    return Union((grown, layer_behind(rows, thickness, solid)))


def pads(
    supports: Sequence[Support[SolidPatch]], loads: Sequence[Load[SolidPatch]], depth: float, drawing: SolidDrawing
) -> Iterator[SolidRegion]:
    """A pad under each load, a ring round each loaded or held bore, and a ball round each loaded or held point.

    A line has a rod round it.
    """
    solid = drawing.solid
    conditions: list[Support[SolidPatch] | Load[SolidPatch]] = [*supports, *loads]
    wholes = whole_faces(drawing)
    for condition in conditions:
        patch, optional = condition.patch, isinstance(condition, Support) and condition.optional
        if patch.facets is None:
            yield SolidRegion(condition.name, "pad", Layer(patch, depth), optional)
            continue
        # The search chooses how much of a clamp or sliding face to use, but a hole that is held is a fastener's.
        chosen = [np.isin(wholes, wholes[_rows(bore, solid)]) for bore in patch.bores]
        if isinstance(condition, Load) and not patch.is_bores:
            chosen = [np.any([*chosen, np.isin(range(len(wholes)), _rows(patch, solid))], axis=0)]
        lumps = [layer_behind(np.flatnonzero(rows), depth, solid, OVERHANG * drawing.size) for rows in chosen]
        if lumps:
            yield SolidRegion(condition.name, "pad", Union(tuple(lumps)) if lumps[1:] else lumps[0], optional)


def _rows(patch: SolidPatch, solid: Solid) -> Indices:
    assert patch.facets is not None
    return np.unique(solid.skin.nearest(patch.facets.centres)[1] // 4)

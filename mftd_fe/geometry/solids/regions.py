"""The volumes that stay solid: the user's, and pads where loads and supports need material."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from mftd_fe.arrays import Indices
from mftd_fe.errors import InputError
from mftd_fe.geometry.model import Load, Support
from mftd_fe.geometry.selection import SLACK
from mftd_fe.geometry.solids.drawing import SolidDrawing, SolidSelection
from mftd_fe.geometry.solids.facets import Facets
from mftd_fe.geometry.solids.lumps import Layer, Union, union_of
from mftd_fe.geometry.solids.model import Lump, SolidRegion
from mftd_fe.geometry.solids.patch import SolidPatch
from mftd_fe.geometry.solids.primitives import Primitive, Round
from mftd_fe.geometry.solids.selection import bounds_of, patches_of, whole_faces
from mftd_fe.geometry.solids.solid import Solid

OPEN_RIM = np.radians(75)
"""Where the surface falls away by more than this, a layer needs no wall to end it."""

OVERHANG = 0.5
"""How far a pad reaches past its patch, in design elements, so that a part's own edge stays clear of the load."""


def region_lump(selection: SolidSelection, depth: float | None, drawing: SolidDrawing) -> Lump:
    """The selected volume; or with a `depth`, all that lies so deep behind the faces or round the lines and points."""
    check_region(selection, depth, drawing.solid)
    if depth is None:
        return union_of(
            [_past_the_boundary(own, drawing) if isinstance(own, Primitive) else own for own in selection.lumps]
        )
    solid, rows = drawing.solid, np.flatnonzero(np.isin(drawing.solid.faces, selection.faces))
    lumps: list[Lump] = [Layer(patch, depth) for patch in patches_of(selection, solid) if not patch.is_spread]
    return union_of(lumps + _layers(rows, depth, drawing))


def check_region(selection: SolidSelection, depth: float | None, solid: Solid) -> None:
    if depth is None and not selection.lumps and (selection.has_patch or selection.is_inner):
        raise InputError("selects faces, lines or points, which have no volume. Add `depth` to thicken them")
    if depth is not None and selection.is_area:
        raise InputError("selects a volume, and no face for `depth` to thicken. Leave out `depth`")
    if not (selection.has_patch if depth else selection.lumps):
        raise InputError(f"selects nothing. {bounds_of(solid)}")


def _layers(rows: Indices, depth: float, drawing: SolidDrawing, overhang: float = 0.0) -> list[Lump]:
    """Behind some facets of the boundary. The ring round a plain bore is a cylinder, which is exact and quick."""
    solid, lumps = drawing.solid, list[Lump]()
    for bore in SolidPatch(Facets.of(solid.mesh.points, solid.mesh.boundary[rows])).bores if len(rows) else ():
        if bore.facets and (own := bore.facets.cylinder) and bore.measure > 0.98 * 2 * np.pi * own.radius * own.length:
            lumps.append(_past_the_boundary(Round(own.centre, own.radius + depth, 0, own.axis, own.length), drawing))
            rows = np.setdiff1d(rows, _rows(bore, solid))
    return [*lumps, layer_behind(rows, depth, solid, overhang)] if len(rows) else lumps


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
        material = samples[slab][solid.skin.holds(samples[slab])] if slab.any() else samples[:0]
        beyond.append(reach if slab.any() and solid.skin.nearest(material)[0].max(initial=0) < 0.01 * reach else 0.0)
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
    wholes, made = whole_faces(drawing), dict[bytes, Lump]()
    for name, parts in groupby(conditions, lambda condition: condition.name):
        rows, lumps = np.empty(0, int), list[Lump]()
        for condition in parts:
            patch = condition.patch
            # The search chooses how much of a clamp or sliding face to use, but a hole that is held is a fastener's.
            for bore in patch.bores:
                rows = np.union1d(rows, np.flatnonzero(np.isin(wholes, wholes[_rows(bore, solid)])))
            if not patch.is_spread:
                lumps.append(Layer(patch, depth))
            elif isinstance(condition, Load):
                rows = np.union1d(rows, _rows(patch, solid))
        if len(rows) and rows.tobytes() not in made:
            made[rows.tobytes()] = union_of(_layers(rows, depth, drawing, OVERHANG * drawing.size))
        if lumps := lumps + ([made[rows.tobytes()]] if len(rows) else []):
            yield SolidRegion(name, "pad", union_of(lumps), isinstance(condition, Support) and condition.optional)


def _rows(patch: SolidPatch, solid: Solid) -> Indices:
    assert patch.facets is not None
    return np.unique(solid.skin.nearest(patch.facets.centres)[1] // 4)

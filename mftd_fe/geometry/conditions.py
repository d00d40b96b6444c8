"""The supports and loads of the problem file, put on their patches."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from mftd_fe.errors import InputError
from mftd_fe.geometry.bores import are_bores, bores_in
from mftd_fe.geometry.drawing import Selection
from mftd_fe.geometry.files.chaining import lie_along
from mftd_fe.geometry.model import Load, Patch, Support
from mftd_fe.geometry.outline import Outline, bounding_box
from mftd_fe.geometry.placement import coordinates, within
from mftd_fe.geometry.selection import SLACK
from mftd_fe.geometry.statics import load_forces
from mftd_fe.problem import schema


def check_on_boundary(selection: Selection, space: Outline) -> None:
    """Refuse a selection that a support or load cannot act on."""
    advice = "Supports and loads act on edges of the boundary, or on points"
    if not selection.inner_lines.is_empty:
        raise InputError(f"selects lines that are not on the boundary. {advice}")
    if selection.is_area and selection.area.intersection(space.polygon).area > 0:
        raise InputError(f"selects an area, and no edge. {advice}")
    if not selection.curves and not len(selection.points):
        raise InputError(f"selects nothing. {bounds_of(space)}")
    on_edge = shapely.dwithin(space.polygon, shapely.points(selection.points), 10 * SLACK * space.extent)
    if not on_edge.all():
        point = coordinates(selection.points[~on_edge][0], space.extent)
        raise InputError(f"the point {point} is outside the material. {bounds_of(space)}")


def bounds_of(space: Outline) -> str:
    return f"The design space lies {within(bounding_box(space.curves), space.extent)}"


def patches_of(selection: Selection, space: Outline) -> list[Patch]:
    """A patch of the selected curves and one of the points apart from them. `space` is split where they end."""
    slack, points = SLACK * space.extent, selection.points
    edges = Patch(tuple(lie_along(space.curves, selection.curves, slack)))
    if edges.curves:
        points = points[~shapely.dwithin(edges.geometry, shapely.points(points), slack)]
    elif selection.curves:
        raise InputError("a [[void]] region removes all that it selects")
    return [patch for patch in (edges, Patch(points=points)) if patch.curves or len(patch.points)]


def supports_on(patches: Sequence[Patch], name: str, entry: schema.Support) -> list[Support]:
    """A pin for each bore, since each turns about its own centre."""
    if entry.type == "pin":
        if not all(are_bores(patch.curves) for patch in patches):
            raise InputError('type = "pin" needs a round bore. Select one by `near`, or hold a `point` instead')
        patches = [Patch(bore) for bore in bores_in(patches[0].curves)]
    if entry.type == "normal" and not all(patch.curves for patch in patches):
        raise InputError('a point has no normal: select an edge, or use `fix` in place of type = "normal"')
    axes = tuple(axis for axis, letter in enumerate("xy") if letter in entry.fix)
    return [Support(name, patch, entry.type, axes, entry.optional) for patch in patches]


def cases_of(entry: schema.Load, cases: Sequence[str]) -> tuple[int, ...]:
    return tuple(index for index, case in enumerate(cases) if entry.case in (None, schema.EVERY_CASE, case))


def loads_on(patches: Sequence[Patch], name: str, entry: schema.Load, cases: Sequence[str]) -> list[Load]:
    """A bearing load for each bore, since each is pushed by its own pin."""
    patch, *others = patches
    if others:
        raise InputError("selects both edges and points, which cannot share a load. Give each its own [[load]]")
    if not patch.curves and (entry.traction or entry.pressure):
        raise InputError("a point has no area for a `traction` or `pressure`: select an edge, or give a `force`")
    if entry.distribution == "bearing" and not are_bores(patch.curves):
        raise InputError('distribution = "bearing" needs a round bore, or at least half of one')
    load = Load(
        name,
        patch,
        cases_of(entry, cases),
        force=np.array(entry.force or (0.0, 0.0)),
        moment=entry.moment or 0.0,
        at=None if entry.at is None else np.array(entry.at),
        traction=np.array(entry.traction or (0.0, 0.0)),
        pressure=entry.pressure or 0.0,
    )
    if entry.distribution == "uniform" or not load.force.any() or not are_bores(patch.curves):
        return [load]
    bores = [Patch(bore) for bore in bores_in(patch.curves)]
    if len(bores) == 1:
        return [replace(load, bearing=True)]
    # As in a bolt group: the force is shared by diameter, and the moment by distance from the group's centre.
    rules = [bore.quadrature() for bore in bores]
    centres = np.array([weights @ points / weights.sum() for points, _, weights in rules])
    whole = replace(load, traction=np.zeros(2), pressure=0.0)
    shares = load_forces(whole, 1.0, centres, np.zeros_like(centres), np.array([bore.length for bore in bores]))
    return [
        replace(load, patch=bore, force=share, moment=0.0, at=None, bearing=True)
        for bore, share in zip(bores, shares, strict=True)
    ]

"""A commented problem file for a drawing."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import permutations
from typing import Any

import numpy as np
import shapely

from mftd_fe.geometry.bores import are_bores
from mftd_fe.geometry.curves import Arc, Curve, Line
from mftd_fe.geometry.drawing import Drawing, Selection
from mftd_fe.geometry.model import Patch
from mftd_fe.geometry.notes import note_on_unit, notes_on_file
from mftd_fe.geometry.outline import Outline, bounding_box, loop_points
from mftd_fe.geometry.placement import coordinates, within
from mftd_fe.geometry.selection import whole_edge
from mftd_fe.geometry.solids.drawing import SolidDrawing
from mftd_fe.geometry.solids.listing import describe_face, describe_selection, example_conditions, faces_of
from mftd_fe.problem.faults import counted
from mftd_fe.problem.schema import Source

EXAMPLE = "EXAMPLE: put your own here"

MOST_LISTED = 60

HINTS = {
    "geometry": [
        '# unit = "mm"          # the length unit of this file; a CAD file is converted to it',
        '# file_unit = "m"      # what the geometry\'s numbers mean, if it declares nothing or the wrong thing',
        "# size = ...           # the element size; chosen for you if absent",
    ],
    "support": [
        '# fix = ["y"]          # hold only some directions',
        '# type = "pin"         # a bore that turns freely; or "normal", a sliding face',
    ],
    "load": [
        "# A load has a total force, a traction, a pressure or a moment; or gravity, without `on`.",
        '# case = "braking"     # loads with one name act together, and the worst case counts',
    ],
}

CLOSING = """# [[solid]]            # stays material; [[void]] is cut away
# on = { box = [[x0, y0], [x1, y1]] }

[search]
volume = [0.2, 0.5]    # the range of the front, as shares of the design space
# stress_limit = 250   # in place of `volume`: find the lightest part that meets it
# effort = "quick"     # or "normal", "thorough"
"""


def problem_text(source: Source, drawing: Drawing | SolidDrawing, file: str) -> str:
    """What the file states is carried over. The rest is filled with examples, each marked as one."""
    stated, is_plane = drawing.stated.tables, isinstance(drawing, Drawing)
    support, load = _example_conditions(drawing) if isinstance(drawing, Drawing) else example_conditions(drawing)
    geometry = {"file": file, **({"inside": source.inside} if source.inside else {})}
    geometry |= {"layers": source.layers} if source.layers else {}
    geometry |= stated.get("geometry", {})
    needs_thickness = isinstance(drawing, Drawing) and not (
        drawing.thickness or "thickness" in geometry or "plane" in geometry
    )
    blocks = [
        [f"# {line}".rstrip() for line in listing(source, drawing)],
        ["[geometry]", *_entries(geometry, {"thickness": 1.0} if needs_thickness else {}), *HINTS["geometry"]],
        ["[material]", *_entries(stated.get("material", {}), {"young": 210000.0, "poisson": 0.3})],
    ]
    for name, example in (("support", support), ("load", load)):
        blocks += [[f"[[{name}]]", *_entries(table, {})] for table in stated.get(name, [])] or [
            [f"[[{name}]]", *_entries({}, example)]
        ]
        blocks[-1] += HINTS[name]
    return "\n\n".join([*map("\n".join, blocks), CLOSING if is_plane else _in_space(CLOSING)])


def _entries(known: Mapping[str, Any], examples: Mapping[str, Any]) -> Iterator[str]:
    yield from (f"{key} = {_toml(value)}" for key, value in known.items())
    yield from (f"{key} = {_toml(value)}  # {EXAMPLE}" for key, value in examples.items() if key not in known)


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_entries(value, {})) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(float(f"{value + 0.0:.12g}") if isinstance(value, float) else value, ensure_ascii=False)


def _in_space(text: str) -> str:
    return re.sub(r"\[x(\d?), y\1\]", r"[x\1, y\1, z\1]", text)


def listing(source: Source, drawing: Drawing | SolidDrawing) -> Iterator[str]:
    """The file's unit and extent, what can be selected in it, and what of a deck is not carried over."""
    others = "Or use { box = [[x0, y0], [x1, y1]] }, { point = [x, y] } or { centre = [x, y], radius = r }."
    if isinstance(drawing, Drawing):
        outline, pieces = drawing.outline, "Edges"
        yield from notes_on_file(source, drawing)
        yield f"The part lies {within(bounding_box(outline.curves), outline.extent)}. Its area is {outline.area:.6g}."
        selections = [describe(group.selection, outline) for group in drawing.groups]
        places = [
            (coordinates(edge[0].at(0.5), outline.extent), _describe_edge(edge, outline.extent))
            for edge in whole_edges(outline)
        ]
    else:
        solid, pieces = drawing.solid, "Faces"
        yield note_on_unit(source, drawing.declared_unit)
        yield f"The solid lies {within(solid.skin.bounds, 100 * solid.extent)}. Its volume is {drawing.volume:.6g}."
        selections = [describe_selection(group.selection, drawing) for group in drawing.groups]
        places = [
            (coordinates(at, 100 * solid.extent), describe_face(face, solid.extent)) for at, face in faces_of(drawing)
        ]
        others = _in_space(others) + " With an `axis`, that ball is a cylinder."
    names = [_toml(group.name) + f" or {group.number}" * (group.number is not None) for group in drawing.groups]
    groups, near = list(zip(names, selections, strict=True)), [(f"{{ near = {at} }}", what) for at, what in places]
    for title, rows in (("Groups", groups), (pieces, near)):
        yield from ("", f"{title} that `on` can select:{'' if rows else ' none'}")
        width = max((len(on) for on, _ in rows[:MOST_LISTED]), default=0)
        yield from (f"  {on:{width}}  {what}" for on, what in rows[:MOST_LISTED])
        if rows[MOST_LISTED:]:
            yield f"  and {len(rows) - MOST_LISTED} more"
    yield others
    if drawing.stated.left_out:
        yield from ("", "Not carried over from the deck:", *(f"  {line}" for line in drawing.stated.left_out))


def whole_edges(outline: Outline) -> list[tuple[Curve, ...]]:
    edges: dict[Curve, tuple[Curve, ...]] = {}
    for loop in outline.loops:
        for curve in loop:
            if curve not in edges:
                edges |= dict.fromkeys(edge := whole_edge(curve, Outline((loop,))), edge)
    return list(dict.fromkeys(edges.values()))


def describe(selection: Selection, outline: Outline) -> str:
    """How much is selected, and where."""
    extent, parts = outline.extent, []
    if selection.curves:
        points = bounding_box(selection.curves)
        parts.append(f"length {sum(curve.length for curve in selection.curves):.6g} {within(points, extent)}")
    if len(points := selection.points):
        where = f"at {coordinates(points[0], extent)}" if len(points) == 1 else within(points, extent)
        parts.append(f"{counted(len(points), 'point')} {where}")
    if (area := selection.area.intersection(outline.polygon)).area:
        # Areas are polygons, so they get fewer digits.
        parts.append(f"area {area.area:.4g} {within(shapely.get_coordinates(area), 1000 * extent)}")
    if selection.inner_lines.length:
        parts.append(f"lines off the boundary {within(shapely.get_coordinates(selection.inner_lines), extent)}")
    return "; ".join(parts) or "nothing of this body"


def _describe_edge(edge: tuple[Curve, ...], extent: float) -> str:
    first, start, end = edge[0], coordinates(edge[0].start, extent), coordinates(edge[-1].end, extent)
    ends = f" from {start} to {end}" if start != end else ""
    if isinstance(first, Arc):
        kind = "bore" if are_bores(edge) else "arc" if ends else "circle"
        return f"{kind} of radius {first.radius:.6g} about {coordinates(first.centre, extent)}{ends}"
    return ("line" if isinstance(first, Line) else "curve" if ends else "closed curve") + ends


def _example_conditions(drawing: Drawing) -> tuple[dict[str, Any], dict[str, Any]]:
    """A cantilever: a long group or edge is held, and the one farthest from it is pushed sideways."""
    outline = drawing.outline
    digits = 6 - int(np.floor(np.log10(outline.extent)))
    groups = [(group.name, group.selection.curves) for group in drawing.groups if group.selection.curves]
    edges = [({"near": edge[0].at(0.5).round(digits).tolist()}, edge) for edge in whole_edges(outline)]
    for choices in (groups, edges):
        patches = [Patch(curves) for _, curves in choices[:MOST_LISTED]]
        pairs = [
            (np.sqrt(held.length) * held.geometry.distance(loaded.geometry) ** 2, first, second)
            for (first, held), (second, loaded) in permutations(enumerate(patches), 2)
        ]
        score, *chosen = max(pairs, default=(0,))
        if score > (0.1 * outline.extent) ** 2.5:
            on: list[Any] = [choices[index][0] for index in chosen]
            ends = shapely.get_coordinates([patches[index].geometry.centroid for index in chosen])
            break
    else:
        ring = loop_points(outline.loops[0])
        along = ring[:, np.ptp(ring, axis=0).argmax()]
        ends = ring[[along.argmin(), along.argmax()]]
        radii = (round(share * outline.extent, digits) for share in (0.2, 0.05))
        on = [{"centre": end.round(digits).tolist(), "radius": radius} for end, radius in zip(ends, radii, strict=True)]
    across = (ends[1] - ends[0])[::-1] * [1, -1]
    force = np.eye(2)[np.abs(across).argmax()] * np.where(across > 0, 1, -1)
    return {"on": on[0]}, {"on": on[1], "force": force.tolist()}

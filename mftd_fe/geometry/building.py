"""From a problem to its model."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from pydantic import TypeAdapter, ValidationError

from mftd_fe.arrays import Floats
from mftd_fe.errors import InputError
from mftd_fe.geometry.conditions import cases_of, check_on_boundary, loads_on, patches_of, supports_on
from mftd_fe.geometry.design_mesh import fault_of, mesh_space, size_of
from mftd_fe.geometry.drawing import Drawing, Selection
from mftd_fe.geometry.mesh import Mesh
from mftd_fe.geometry.model import Load, Material, Mirror, PlaneModel, Region, Support
from mftd_fe.geometry.notes import notes_on
from mftd_fe.geometry.outline import Outline, bounding_box
from mftd_fe.geometry.reading import read_drawing
from mftd_fe.geometry.regions import pads, region_area, solid_area
from mftd_fe.geometry.restraint import free_motions, rests_on_supports
from mftd_fe.geometry.selection import SLACK, select
from mftd_fe.geometry.voids import without
from mftd_fe.problem.faults import Faults
from mftd_fe.problem.goals import check_goal
from mftd_fe.problem.reading import InvalidProblem, read_problem
from mftd_fe.problem.schema import Problem, Source, case_names
from mftd_fe.problem.selectors import Selector, Selectors
from mftd_fe.problem.values import as_list

PAD_DEPTH = 2
IGNORE_WITHIN = 2
MIN_THICKNESS = 1.5
"""These three are in design elements."""


def read_model(path: Path | str, overrides: Sequence[str] = (), trust: bool = False) -> tuple[Problem, PlaneModel]:
    """Read a problem file and build its model. Faults in its keys and in its selections are reported together."""
    problem = checked_problem(path, overrides, trust)
    return problem, build_model(problem, trust)


def checked_problem(path: Path | str, overrides: Sequence[str], trust: bool) -> Problem:
    """If some keys are at fault, the error also lists what is wrong with the selections of the others."""
    try:
        return read_problem(path, overrides)
    except InvalidProblem as invalid:
        _check_sound_parts(invalid.document, Path(path).parent, trust, invalid.faults)
        raise


def build_model(problem: Problem, trust: bool = False) -> PlaneModel:
    """With `trust`, a .geo file may run commands and use other files."""
    faults, geometry, search = Faults(problem.name), problem.geometry, problem.search
    with faults.at("geometry.file"):
        drawing = read_drawing(geometry, trust)
    faults.raise_if_any()
    check_goal(problem, faults)

    voids = _regions(problem, "void", drawing, drawing.outline, faults)
    space = drawing.outline
    with faults.at("void"):
        space = without(space, [void.area for void in voids])
    solids = _regions(problem, "solid", drawing, space, faults)
    for solid in solids:
        for void in voids:
            if solid.area.intersection(drawing.outline.polygon).within(void.area):
                faults.add(solid.name, f"lies wholly in {void.name}")

    thickness = geometry.thickness or drawing.thickness or 1.0
    if geometry.plane == "stress" and not (geometry.thickness or drawing.thickness):
        faults.add("geometry.thickness", "is required in plane stress")
    space, supports, loads = _conditions(problem, drawing, space, thickness, faults)
    body_forces = _body_forces(problem, faults)
    with faults.at("search.mirror"):
        mirrors = tuple(_mirror(space, "xy".index(letter)) for letter in dict.fromkeys(search.mirror))
    patches = [support.patch for support in supports] + [load.patch for load in loads]
    points = np.unique(np.vstack([np.empty((0, 2)), *(patch.points for patch in patches)]), axis=0)
    with faults.at("geometry.size"):
        mesh, size, mesh_notes = _mesh(problem, drawing, space, points)
    faults.raise_if_any()

    min_thickness = MIN_THICKNESS * size if search.min_thickness is None else search.min_thickness
    for solid in solids:
        if not shapely.contains_xy(solid.area, *mesh.centres.T).any():
            faults.add(solid.name, f"holds no cell's centre at size {size:.4g}. Enlarge it, or lower geometry.size")
    solids += pads(supports, loads, max(PAD_DEPTH * size, min_thickness), space)
    solid_region = solid_area(solids, size / 4, space)
    _check_volume(problem, space, solid_region, drawing.outline.area, faults)
    faults.raise_if_any()
    return PlaneModel(
        space=space,
        mesh=mesh,
        size=size,
        full_area=drawing.outline.area,
        thickness=thickness,
        material=Material(problem.material.young, problem.material.poisson, geometry.plane, problem.material.density),
        supports=tuple(supports),
        loads=tuple(loads),
        cases=case_names(problem.load),
        body_forces=body_forces,
        solid=solid_region,
        ignore_within=IGNORE_WITHIN * size if search.ignore_within is None else search.ignore_within,
        min_thickness=min_thickness,
        mirrors=mirrors,
        unit=geometry.unit_for(drawing.declared_unit),
        placement=drawing.placement,
        regions=(*solids, *voids),
        notes=(*notes_on(problem, drawing, mesh, supports, loads), *mesh_notes),
    )


def _boundary_selection(on: Iterable[Selector], drawing: Drawing, space: Outline) -> Selection:
    parts = [select(selector, space, drawing.groups, wants_area=False) for selector in on]
    for part in parts:
        check_on_boundary(part, space)
    return Selection.union(parts)


def _regions(problem: Problem, kind: Any, drawing: Drawing, space: Outline, faults: Faults) -> list[Region]:
    regions = []
    for index, entry in enumerate(getattr(problem, kind)):
        with faults.at(f"{kind}[{index}].on"):
            parts = [select(selector, space, drawing.groups, wants_area=entry.depth is None) for selector in entry.on]
            for part in parts:
                region_area(part, entry.depth, space)
            area = region_area(Selection.union(parts), entry.depth, space)
            regions.append(Region(f"{kind}[{index}]", kind, area, kind == "solid" and entry.optional))
    return regions


def _conditions(
    problem: Problem, drawing: Drawing, space: Outline, thickness: float, faults: Faults
) -> tuple[Outline, list[Support], list[Load]]:
    """The supports and loads, and the space with a curve ending wherever one of them does."""
    held = {f"support[{index}]": entry for index, entry in enumerate(problem.support)}
    loaded = {f"load[{index}]": entry for index, entry in enumerate(problem.load)}
    selections = {}
    selectors = {name: each.on for name, each in held.items()} | {name: each.on for name, each in loaded.items()}
    for name, on in selectors.items():
        if on:
            with faults.at(f"{name}.on"):
                selections[name] = _boundary_selection(on, drawing, space)
    everything = Selection.union([Selection(), *selections.values()])
    ends = np.vstack([everything.points, *([curve.start, curve.end] for curve in everything.curves)])
    space = space.split_at(ends, SLACK * space.extent)

    supports: list[Support] = []
    for name in filter(held.__contains__, selections):
        with faults.at(name):
            supports += supports_on(patches_of(selections[name], space), name, held[name])
    if {support.name for support in supports} == held.keys():
        if motions := free_motions(supports, space.extent):
            faults.add("support", f"the part is free to {' and to '.join(motions)}. Hold another direction or place")
        elif all(support.optional for support in supports):
            faults.add("support", "every support is optional. At least one must be part of the body")

    loads: list[Load] = []
    for name in filter(loaded.__contains__, selections):
        with faults.at(name):
            parts = loads_on(patches_of(selections[name], space), name, loaded[name], case_names(problem.load))
            if all([rests_on_supports(load, supports, thickness, SLACK * space.extent) for load in parts]):
                raise InputError("lies wholly on a support that holds its direction, so the part would not feel it")
            loads += parts
    return space, supports, loads


def _body_forces(problem: Problem, faults: Faults) -> Floats:
    cases = case_names(problem.load)
    forces = np.zeros((len(cases), 2))
    for index, entry in enumerate(problem.load):
        if entry.gravity and problem.material.density:
            forces[list(cases_of(entry, cases))] += problem.material.density * np.array(entry.gravity)
        elif entry.gravity:
            faults.add(f"load[{index}].gravity", "needs material.density")
    return forces


def _mirror(space: Outline, axis: int) -> Mirror:
    mirror = Mirror(axis, float(bounding_box(space.curves)[:, axis].mean()))
    boundary = space.polygon.boundary
    image = shapely.points(mirror.reflect(shapely.get_coordinates(boundary.segmentize(space.extent / 100))))
    if (miss := shapely.distance(boundary, image).max()) > 1e-3 * space.extent:
        raise InputError(
            f"the design space is not symmetric about {'xy'[axis]} = {mirror.position:.6g}: "
            f"its mirror image is up to {miss:.3g} away"
        )
    return mirror


def _mesh(problem: Problem, drawing: Drawing, space: Outline, points: Floats) -> tuple[Mesh, float, list[str]]:
    size, fault = problem.geometry.size, drawing.mesh_fault
    if drawing.mesh is not None:
        fault = "`size` is given" if size else "void regions are cut from it" if problem.void else None
        if not (fault := fault or fault_of(drawing.mesh, space, points)):
            return drawing.mesh, size_of(drawing.mesh), ["the file's mesh is kept as the design mesh"]
    notes = [f"the file's mesh was made again, with its groups kept, because {fault}"] if fault else []
    return *mesh_space(space, points, size), notes


def _check_volume(problem: Problem, space: Outline, solid: shapely.Geometry, full_area: float, faults: Faults) -> None:
    low, high = problem.search.volume
    least, most = solid.intersection(space.polygon).area / full_area, space.area / full_area
    if problem.search.stress_limit is None and high <= least:
        faults.add("search.volume", f"the solid regions and pads alone fill {least:.3g}, so it must reach above that")
    if problem.search.stress_limit is None and low >= most:
        faults.add("search.volume", f"the void regions leave only {most:.3g}, so it must start below that")


def _check_sound_parts(document: dict[str, Any], folder: Path, trust: bool, faults: Faults) -> None:
    """Add the faults of the geometry file and of the selections, as far as their own keys are in order."""
    try:
        source = Source.model_validate(document.get("geometry"), extra="ignore", context={"folder": folder})
    except ValidationError:
        return
    with faults.at("geometry.file"):
        drawing = read_drawing(source, trust)
        for kind in ("support", "load", "solid", "void"):
            entries: Any = as_list(document.get(kind, []))
            for index, entry in enumerate(entries):
                try:
                    on = TypeAdapter[tuple[Selector, ...]](Selectors).validate_python(entry["on"])
                except (ValidationError, KeyError, TypeError):
                    continue
                with faults.at(f"{kind}[{index}].on"):
                    for selector in on:
                        part = select(selector, drawing.outline, drawing.groups, wants_area=False)
                        # A void can make the very edge that a support or load selects.
                        if kind in ("support", "load") and "void" not in document:
                            check_on_boundary(part, drawing.outline)

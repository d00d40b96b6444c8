"""The problem and the outlines of its parts, as lines for the page to draw."""

import re
from collections.abc import Sequence
from typing import Any

import shapely

from mftd_fe.geometry.model import PlaneModel
from mftd_fe.geometry.patch import Patch
from mftd_fe.geometry.placement import decimals
from mftd_fe.geometry.solids.model import SolidModel
from mftd_fe.geometry.statics import resultant
from mftd_fe.high_fidelity.singularities import Zone
from mftd_fe.problem.schema import Problem
from mftd_fe.report.problem_summary import summarise, summary_lines

type Lines = list[list[list[float]]]

SEEN_DIGITS = 5


def rings(area: shapely.Geometry, extent: float) -> Lines:
    """Every boundary of an area, with the area on its left."""
    polygons = shapely.get_parts(shapely.orient_polygons(area))
    return _lines(shapely.get_rings(polygons), extent)


def facts(problem: Problem, model: PlaneModel | SolidModel) -> dict[str, Any]:
    """What the page says of any problem."""
    rows = [re.split(r" {2,}", line, maxsplit=1) for line in summary_lines(summarise(problem, model))]
    return {
        "unit": model.unit,
        "cases": model.cases,
        "full_mass": model.material.density and model.material.density * model.thickness * model.full_area,
        "rows": [row for row in rows if row[0] != "Estimate"],
    }


def scene(problem: Problem, model: PlaneModel, zones: Sequence[Zone]) -> dict[str, Any]:
    space, extent = model.space.polygon, model.space.extent

    def place(patch: Patch) -> dict[str, Any]:
        centre = shapely.get_coordinates(patch.geometry.centroid)[0].tolist()
        return {"lines": _lines(shapely.get_parts(patch.geometry), extent), "centre": centre}

    return facts(problem, model) | {
        "bounds": space.bounds,
        "space": rings(space, extent),
        "solid": rings(model.solid & space, extent),
        "supports": [{"name": support.name, **place(support.patch)} for support in model.supports],
        "loads": [
            {
                "name": load.name,
                "cases": [model.cases[case] for case in load.cases],
                "force": resultant(load, model.thickness)[0].tolist(),
                **place(load.patch),
            }
            for load in model.loads
        ],
        "zones": [
            {"text": zone.describe(), "rings": rings(zone.core.buffer(zone.radius) & space, extent)} for zone in zones
        ],
    }


def _lines(lines: Sequence[shapely.Geometry], extent: float) -> Lines:
    simple = shapely.simplify(lines, extent / 10_000)
    return [shapely.get_coordinates(line).round(decimals(extent, SEEN_DIGITS)).tolist() for line in simple]

"""What `mftd check` says of a problem."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely

from mftd_fe.geometry.drawing import Selection
from mftd_fe.geometry.model import Load, Patch, PlaneModel, Support
from mftd_fe.geometry.outline import bounding_box
from mftd_fe.geometry.placement import coordinates, within
from mftd_fe.geometry.statics import resultant
from mftd_fe.geometry.template import describe
from mftd_fe.problem.faults import counted
from mftd_fe.problem.schema import Problem

MINUTES = {
    "fitted": {"quick": 1.2, "normal": 11, "thorough": 150},
    "paper": {"quick": 0.5, "normal": 5.5, "thorough": 50},
}
"""For the L-bracket of 6,400 cells, on one core. The thorough ones are scaled from the normal ones' tasks."""


def estimate_cost(problem: Problem, model: PlaneModel) -> tuple[float, float]:
    """The run's rough time in minutes on one core, and the memory of each worker in GB."""
    relative_size, search = len(model.mesh.points) / 6601, problem.search
    minutes = MINUTES[search.recipe][search.effort] * relative_size**1.1 * (1 + 0.25 * (len(model.cases) - 1))
    return minutes, 0.95 + 0.04 * relative_size**1.1


def summarise(problem: Problem, model: PlaneModel) -> dict[str, Any]:
    """`loads` has an entry for each [[load]]. Moments are about the origin, and weights those of the full space."""
    volume, density = model.space.area * model.thickness, model.material.density
    minutes, memory = estimate_cost(problem, model)
    return {
        "dimension": model.mesh.dimension,
        "unit": model.unit,
        "bounds": bounding_box(model.space.curves).tolist(),
        "plane": model.material.plane,
        "thickness": model.thickness,
        "volume": volume,
        "mass": density and density * volume,
        "cells": len(model.mesh.cells),
        "cell_type": model.mesh.cell_type,
        "size": model.size,
        "cases": list(model.cases),
        "supports": [
            {"name": support.name, "holds": _holds(support), "selects": _selects([support.patch], model)}
            for support in model.supports
        ],
        "loads": [_load(problem, model, index) for index in range(len(problem.load))],
        "regions": [
            {"name": region.name, "kind": region.kind, "selects": _area(region.area, region.kind, model)}
            for region in model.regions
        ],
        "solid_fraction": model.solid.intersection(model.space.polygon).area / model.full_area,
        "mirrors": [f"{'xy'[mirror.axis]} = {mirror.position:.6g}" for mirror in model.mirrors],
        "min_thickness": model.min_thickness,
        "ignore_within": model.ignore_within,
        "estimate": {"minutes_on_one_core": minutes, "gigabytes_per_worker": memory},
        "notes": list(model.notes),
    }


def _holds(support: Support) -> str:
    kinds = {"pin": "a pin", "normal": "slides", "fixed": f"holds {' and '.join('xy'[axis] for axis in support.axes)}"}
    return kinds[support.kind] + ", optional" * support.optional


def _selects(patches: list[Patch], model: PlaneModel) -> str:
    return describe(Selection.union([Selection(patch.curves, patch.points) for patch in patches]), model.space)


def _area(area: shapely.Geometry, kind: str, model: PlaneModel) -> str:
    if kind == "void":
        return f"cut away {within(shapely.get_coordinates(area), 1000 * model.space.extent)}"
    return describe(Selection(area=area), model.space)


def _load(problem: Problem, model: PlaneModel, index: int) -> dict[str, Any]:
    name, entry = f"load[{index}]", problem.load[index]
    parts: list[Load] = [load for load in model.loads if load.name == name]
    if parts:
        forces, moments = zip(*(resultant(load, model.thickness) for load in parts), strict=True)
        force, moment = np.sum(forces, axis=0), np.sum(moments)
        selects = _selects([load.patch for load in parts], model) + ", as a bearing load" * parts[0].bearing
    else:
        force = np.array(entry.gravity) * (model.material.density or 0) * model.space.area * model.thickness
        centre = model.space.polygon.centroid
        moment, selects = centre.x * force[1] - centre.y * force[0], "the weight of the whole design space"
    return {
        "name": name,
        "case": entry.case or model.cases[0],
        "selects": selects,
        "force": force.tolist(),
        "moment": float(moment),
    }


def summary_lines(summary: dict[str, Any]) -> Iterator[str]:
    return (f"{label:13} {text}" for label, text in _rows(summary))


def _rows(summary: dict[str, Any]) -> Iterator[tuple[str, str]]:
    extent = float(np.ptp(summary["bounds"], axis=0).max())
    amounts = [f"{key} {summary[key]:.6g}" for key in ("thickness", "volume", "mass") if summary[key]]
    yield "Design space", f"{within(summary['bounds'], extent)}, in {summary['unit'] or 'the units of the files'}"
    yield "", f"plane {summary['plane']}, {', '.join(amounts)}"
    yield "Mesh", f"{counted(summary['cells'], summary['cell_type'])} of size {summary['size']:.4g}"
    for support in summary["supports"]:
        yield support["name"], f"{support['holds']}: {support['selects']}"
    # Rounding leaves a trace of a resultant that is really zero.
    largest = max(max(np.abs(load["force"]).max(), abs(load["moment"]) / extent) for load in summary["loads"]) or 1
    for load in summary["loads"]:
        moment = coordinates(np.array([load["moment"]]), largest * extent).strip("[]")
        yield load["name"], load["selects"]
        yield "", f"case {load['case']}: force {coordinates(load['force'], largest)}, moment {moment} about [0, 0]"
    for region in summary["regions"]:
        label, reason = ("Pad", f"at {region['name']}: ") if region["kind"] == "pad" else (region["name"], "")
        yield label, reason + region["selects"]
    yield "Cases", ", ".join(summary["cases"])
    yield from (("Mirror", f"about {mirror}") for mirror in summary["mirrors"])
    yield "Search", f"{summary['solid_fraction']:.1%} stays solid; min_thickness {summary['min_thickness']:.4g}"
    yield "", f"the peak leaves out {summary['ignore_within']:.4g} along clamps and round held or loaded points"
    minutes, memory = summary["estimate"].values()
    yield "Estimate", f"roughly {minutes:,.0f} minutes on one core, and {memory:.1f} GB for each worker"
    yield from (("Note", note) for note in summary["notes"])

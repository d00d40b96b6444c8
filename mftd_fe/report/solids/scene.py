"""A solid problem as surfaces and lines for the page to draw."""

from collections.abc import Sequence
from typing import Any

import igl
import numpy as np

from mftd_fe.arrays import Floats
from mftd_fe.geometry.model import Load
from mftd_fe.geometry.placement import decimals
from mftd_fe.geometry.solids.model import SolidModel
from mftd_fe.geometry.solids.patch import SolidPatch
from mftd_fe.high_fidelity.singularities import Zone
from mftd_fe.problem.schema import Problem
from mftd_fe.report.scene import SEEN_DIGITS, Lines, facts
from mftd_fe.report.solids.creases import creases
from mftd_fe.report.solids.packing import pack_surface
from mftd_fe.report.solids.symbols import arrows, covering, kept_solid, region_surface
from mftd_fe.report.solids.view import View


def solid_scene(problem: Problem, model: SolidModel, zones: Sequence[Zone]) -> dict[str, Any]:
    skin, extent, view = model.space.skin, model.extent, View.pair(model.space.skin)[0]

    def lines(ends: Floats) -> Lines:
        return ends.round(decimals(extent, SEEN_DIGITS)).tolist()

    def place(patch: SolidPatch) -> dict[str, Any]:
        """Over a part, a face is shown by its rim alone, which hides no stress."""
        points, _, weights = patch.quadrature()
        cover = covering(patch, extent)
        rim = lines(cover.points[igl.boundary_facets(cover.triangles)[0]]) if patch.is_spread else None
        middle = points[np.linalg.norm(points - weights @ points / weights.sum(), axis=1).argmin()]
        return {"surface": pack_surface(cover), "rim": rim, "centre": middle.tolist()}

    def pushes(load: Load[SolidPatch]) -> dict[str, Any]:
        drawn, free = arrows(load, extent)
        reached.append(drawn.points)
        cases = [model.cases[case] for case in load.cases]
        return place(load.patch) | {"cases": cases, "arrows": pack_surface(drawn), "centre": free.tolist()}

    def left_out(zone: Zone) -> dict[str, Any]:
        surface = region_surface(model, lambda points: zone.radius - zone.distances(points), 0.004 * extent)
        return {"text": zone.describe(), "surface": pack_surface(surface)}

    reached = [skin.points]
    loads = [{"name": load.name, **pushes(load)} for load in model.loads]
    return facts(problem, model) | {
        "bounds": [np.vstack(reached).min(axis=0).tolist(), np.vstack(reached).max(axis=0).tolist()],
        "eye": view.eye.tolist(),
        "up": view.up.tolist(),
        "space": pack_surface(skin),
        "edges": lines(creases(skin)),
        "solid": pack_surface(kept_solid(model)),
        "supports": [{"name": support.name, **place(support.patch)} for support in model.supports],
        "loads": loads,
        "zones": list(map(left_out, zones)),
    }

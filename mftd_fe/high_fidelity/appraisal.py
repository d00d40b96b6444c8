"""One converged analysis of the design space or of a user's part, with all that `mftd analyse` reports."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from mftd_fe.arrays import Floats
from mftd_fe.errors import Infeasible, InputError
from mftd_fe.geometry.model import PlaneModel
from mftd_fe.geometry.outline import Outline
from mftd_fe.geometry.reading import read_outline
from mftd_fe.high_fidelity.convergence import converge
from mftd_fe.high_fidelity.singularities import in_zones, part_zones, support_zones
from mftd_fe.physics.stress import COMPONENTS


def appraise(
    model: PlaneModel, part: Path | None = None, at: tuple[float, float] | None = None, names: Collection[str] = ()
) -> dict[str, Any]:
    """Plain values, fit for JSON. The figures at the top, and the `probe` at a point, are the governing case's.

    `names` asks for further built-in quantities.
    """
    outline = model.space if part is None else read_outline(part, model.unit, placement=model.placement)
    zones = support_zones(model) if part is None else part_zones(model)
    probes = np.empty((0, 2)) if at is None else _within(outline, np.asarray(at, float))[None]
    try:
        convergence = converge(model, outline, zones, probes)
        quantities = convergence.quantities(names)
    except Infeasible as error:
        raise InputError(f"{part or 'the design space'} cannot be analysed: {error}") from error
    analysis, solution = convergence.analysis, convergence.analysis.solution

    cases = {}
    for index, (case, reactions) in enumerate(zip(model.cases, solution.reactions().swapaxes(0, 1), strict=True)):
        totals = {support.name: np.zeros(2) for support in model.supports}
        for support, reaction in zip(model.supports, reactions, strict=True):
            totals[support.name] += reaction
        cases[case] = {
            "peak_stress": float(analysis.readings[index].max()),
            "compliance": float(solution.compliance[index]),
            "reactions": {name: total.tolist() for name, total in totals.items()},
        }
        for node in solution.mesh.nearest_nodes(probes):
            cases[case]["probe"] = {
                "at": probes[0].tolist(),
                "displacement": solution.displacements[2 * node : 2 * node + 2, index].tolist(),
                "stress": dict(zip(COMPONENTS, solution.stress[index, node].tolist(), strict=False)),
                "von_mises": float(solution.von_mises[index, node]),
                "in_zone": bool(in_zones(probes, zones)[0]),
            }
    evaluation = analysis.evaluation
    return {
        **cases[evaluation.case],
        **quantities,
        "quantities": list(quantities),
        "case": evaluation.case,
        "converged": bool(convergence.settled),
        "stress_error": convergence.error,
        "peak_at": analysis.peak_at.tolist(),
        "meshes": [
            {"unknowns": count, "peak_stress": peak}
            for count, peak in zip(convergence.unknowns, convergence.peaks, strict=True)
        ],
        "sharp_corners": convergence.corners.tolist(),
        "zones": [zone.describe() for zone in zones],
        "cases": cases,
    }


def _within(outline: Outline, point: Floats) -> Floats:
    """The point, or the boundary's nearest one if it lies there to the digits that people type."""
    nearest = [curve.at(curve.locate(point)) for curve in outline.curves]
    distances = np.linalg.norm(nearest - point, axis=1)
    if distances.min() < 2e-4 * outline.extent:
        return nearest[distances.argmin()]
    if not shapely.contains_xy(outline.polygon, *point):
        x, y = nearest[distances.argmin()]
        raise InputError(f"--at {point[0]:g} {point[1]:g} is not in the material. The nearest point is {x:.6g} {y:.6g}")
    return point

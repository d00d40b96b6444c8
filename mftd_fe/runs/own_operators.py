"""Shapes from a user's seeder and mutation."""

import numpy as np
import shapely
from numpy.random import Generator

from mftd_fe.geometry.shape import Shape
from mftd_fe.high_fidelity.tracing import Tracer
from mftd_fe.runs.context import Context
from mftd_fe.runs.judging import failures_logged


def own_seed(context: Context, tracer: Tracer, volume: float, rng: Generator) -> Shape:
    return _shape_by(context, tracer, "seeder", volume, rng)


def own_mutant(context: Context, tracer: Tracer, parent: Shape, rng: Generator) -> Shape:
    return _shape_by(context, tracer, "mutation", parent.outline.polygon, rng)


def _shape_by(context: Context, tracer: Tracer, role: str, given: object, rng: Generator) -> Shape:
    cells = len(context.model.mesh.cells)
    with failures_logged(context, role):
        material = context.code.functions[role](context.model, given, rng)
        if isinstance(material, shapely.Geometry):
            material = shapely.make_valid(material, method="structure")
        elif (material := np.asarray(material, float)).shape != (cells,) or not np.isfinite(material).all():
            raise ValueError(f"it must return a shapely area, or a finite density for each of the {cells} cells")
    return tracer.trace_region(material) if isinstance(material, shapely.Geometry) else tracer.trace(material)

"""Whether the supports hold the part, and leave it something to carry."""

from collections.abc import Sequence

import numpy as np
import shapely

from mftd_fe.arrays import Floats
from mftd_fe.geometry.curves import Arc, cross
from mftd_fe.geometry.model import Load, Support
from mftd_fe.geometry.placement import coordinates
from mftd_fe.geometry.statics import load_forces


def _restraints(support: Support) -> tuple[Floats, Floats]:
    """Points, and a direction in which each is held."""
    points, normals, _ = support.patch.quadrature()
    if support.kind == "normal":
        return points, normals
    if support.kind == "pin":
        points = np.array([curve.centre for curve in support.patch.curves if isinstance(curve, Arc)][:1])
    return np.repeat(points, len(support.axes), axis=0), np.tile(np.eye(2)[list(support.axes)], (len(points), 1))


def free_motions(supports: Sequence[Support], extent: float) -> list[str]:
    """The rigid motions that the supports allow, in words."""
    if not supports:
        return ["move in x", "move in y", "rotate"]
    points, directions = map(np.concatenate, zip(*map(_restraints, supports), strict=True))
    centre = points.mean(axis=0)
    rows = np.c_[directions, cross(points - centre, directions) / extent]
    slides, rigid = _null_space(directions), _null_space(rows)
    motions = []
    for slide in slides:
        along = np.abs(slide) > 1 - 1e-9
        motions.append(f"move in {'xy'[along.argmax()]}" if along.any() else f"move along {coordinates(slide, 1e3)}")
    if len(rigid) > len(slides):
        # Of the free motions, the one that turns most for its shift.
        x, y, turn = rigid.T @ rigid[:, 2]
        motions.append(f"rotate about {coordinates(centre + extent * np.array([-y, x]) / turn, extent)}")
    return motions


def _null_space(rows: Floats) -> Floats:
    values, vectors = np.linalg.eigh(rows.T @ rows / len(rows))
    return vectors.T[values < 1e-11]


def rests_on_supports(load: Load, supports: Sequence[Support], thickness: float, tolerance: float) -> bool:
    """Whether all of a load goes straight into the supports, without stressing the part."""
    points, normals, weights = load.patch.quadrature()
    forces = load_forces(load, thickness, points, normals, weights)
    whole = np.abs(forces).sum()
    counts = [len(curve.quadrature()[0]) for curve in load.patch.curves]
    for support in supports:
        if counts:
            held = np.repeat([curve in support.patch.curves for curve in load.patch.curves], counts)
        else:
            held = shapely.dwithin(support.patch.geometry, shapely.points(points), tolerance)
        if support.kind == "fixed":
            forces[np.ix_(held, support.axes)] = 0
        else:
            forces[held] -= normals[held] * (forces * normals)[held].sum(axis=1, keepdims=True)
    return bool(np.abs(forces).sum() < 1e-6 * whole)

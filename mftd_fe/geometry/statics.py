"""How a load spreads over its patch, on any set of quadrature points."""

import numpy as np

from mftd_fe.arrays import Floats
from mftd_fe.errors import InputError
from mftd_fe.geometry.curves import cross
from mftd_fe.geometry.model import Load, Patch


def bearing_forces(force: Floats, normals: Floats, weights: Floats) -> Floats:
    """A pin's push on a bore: a pressure that falls as the cosine of the angle from `force`, and never pulls."""
    forces = normals * (np.minimum(normals @ force, 0) * weights)[:, None]
    along = forces.sum(axis=0) @ force
    return forces * (force @ force / along) if along > 0 else forces


def load_forces(load: Load, thickness: float, points: Floats, normals: Floats, weights: Floats) -> Floats:
    """The force on each quadrature point. `normals` point out of the material, and `weights` are lengths."""
    centre = weights @ points / weights.sum()
    forces = (load.traction - load.pressure * normals) * (thickness * weights)[:, None]
    if load.bearing and load.force.any():
        pushes = bearing_forces(load.force, normals, weights)
        if not pushes.any():
            raise InputError(f'{load.name}: no side of the bore faces this force; set distribution = "uniform"')
    else:
        pushes = np.outer(weights / weights.sum(), load.force)
    arms = points - centre
    moment = load.moment + (0 if load.at is None else cross(load.at - centre, load.force) - cross(arms, pushes).sum())
    if moment:
        inertia = weights @ (arms**2).sum(axis=1)
        if inertia == 0:
            raise InputError(f"{load.name}: one point cannot take a moment; select an edge")
        forces += arms[:, ::-1] * [-1, 1] * (weights * moment / inertia)[:, None]
    return forces + pushes


def patch_quadrature(patch: Patch) -> tuple[Floats, Floats, Floats]:
    """Points, normals and weights on the exact patch."""
    if not patch.curves:
        return patch.points, np.zeros_like(patch.points), np.ones(len(patch.points))
    rules = [(curve, *curve.quadrature()) for curve in patch.curves]
    return (
        np.concatenate([curve.at(t) for curve, t, _ in rules]),
        np.concatenate([curve.normal(t) for curve, t, _ in rules]),
        np.concatenate([weights * np.linalg.norm(curve.at(t, 1), axis=1) for curve, t, weights in rules]),
    )


def resultant(load: Load, thickness: float) -> tuple[Floats, float]:
    """The load's total force, and its moment about the origin."""
    points, normals, weights = patch_quadrature(load.patch)
    forces = load_forces(load, thickness, points, normals, weights)
    return forces.sum(axis=0), float(cross(points, forces).sum())

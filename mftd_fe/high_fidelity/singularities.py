"""Where linear elasticity gives no finite stress: corners that a part must avoid, and zones left out of its peak."""

from dataclasses import dataclass

import numpy as np
import shapely

from mftd_fe.arrays import Floats, Mask
from mftd_fe.geometry.curves import cross, turn_between
from mftd_fe.geometry.model import PlaneModel
from mftd_fe.geometry.outline import Outline
from mftd_fe.geometry.patch import Patch
from mftd_fe.geometry.solids.patch import SolidPatch
from mftd_fe.geometry.statics import load_forces

SHARP = np.radians(2)
"""A smaller kink raises the stress by under 1.5% each time that the elements are halved."""


@dataclass(frozen=True, eq=False)
class Zone[Core: (shapely.Geometry, SolidPatch)]:
    """Stress within `radius` of `core` is left out of the peak. With `section`, its mean over each member counts."""

    cause: str
    core: Core
    radius: float
    section: bool = False

    @property
    def bounds(self) -> Floats:
        """The lowest and the highest corner of the core."""
        return np.reshape(self.core.bounds, (2, -1))

    def distances(self, points: Floats) -> Floats:
        """From the core."""
        if isinstance(self.core, SolidPatch):
            return self.core.distance(points)
        return shapely.distance(self.core, shapely.points(points))

    def describe(self) -> str:
        # Round-off would show as a tiny coordinate.
        bounds = np.where(np.abs(self.bounds) < 1e-9 * np.abs(self.bounds).max(), 0, self.bounds)
        corners = (f"({', '.join(f'{value + 0.0:.6g}' for value in corner)})" for corner in bounds)
        where = " to ".join(dict.fromkeys(corners))
        mean = "; its mean over each member's section counts instead" if self.section else ""
        return f"{self.cause} at {where}: stress within {self.radius:.3g} is left out of the peak{mean}"


@dataclass(frozen=True, eq=False)
class Joints:
    """Where an outline's curves meet: the places, the angles through the material, and a point just either side."""

    points: Floats
    angles: Floats
    before: Floats
    after: Floats

    @staticmethod
    def of(outline: Outline) -> "Joints":
        pairs = [(loop[index - 1], curve) for loop in outline.loops for index, curve in enumerate(loop)]
        into, out = np.array([[a.at(1.0, 1), b.at(0.0, 1)] for a, b in pairs]).transpose(1, 0, 2)
        return Joints(
            np.array([b.start for _, b in pairs]),
            np.pi - turn_between(into, out),
            np.array([a.at(0.5) for a, _ in pairs]),
            np.array([b.at(0.5) for _, b in pairs]),
        )

    def ending(self, patch: Patch, tolerance: float) -> Mask:
        """The joints at which a patch of curves stops."""
        return patch.holds(self.points, tolerance) & (
            patch.holds(self.before, tolerance) != patch.holds(self.after, tolerance)
        )

    def smooth_ends(self, patch: Patch, tolerance: float) -> Floats:
        """The places where it stops, other than at an outer corner."""
        return self.points[self.ending(patch, tolerance) & (self.angles > np.radians(170))]


def sliding_patches(model: PlaneModel) -> list[Patch]:
    return [s.patch for s in model.supports if s.patch.curves and s.kind != "pin" and not s.is_clamp]


def in_zones(points: Floats, zones: list[Zone]) -> Mask:
    inside = np.zeros(len(points), bool)
    for zone in zones:
        inside |= zone.distances(points) <= zone.radius
    return inside


def sharp_corners(model: PlaneModel, outline: Outline, zones: list[Zone]) -> Floats:
    """The inner corners outside the zones. A corner on a symmetry plane counts together with its mirror image."""
    joints = Joints.of(outline)
    angles = joints.angles.copy()
    for patch in sliding_patches(model):
        angles[joints.ending(patch, model.tolerance)] *= 2
    return joints.points[(angles > np.pi + SHARP) & ~in_zones(joints.points, zones)]


def support_zones(model: PlaneModel) -> list[Zone]:
    """The zones of any analysis: along clamps, and round point supports, point loads and the ends of rollers."""
    radius, joints = model.ignore_within, Joints.of(model.space)
    zones = [
        Zone(f"the clamp {support.name}", support.patch.geometry, radius, section=True)
        for support in model.supports
        if support.is_clamp and support.patch.curves
    ]
    for name, patch in zip(model.patch_names, model.patches, strict=True):
        zones += [Zone(f"the point of {name}", shapely.Point(point), radius) for point in patch.points]
    for patch in sliding_patches(model):
        # A symmetry plane ends at a corner. A sliding support that stops on a smooth edge digs in like a punch.
        ends = joints.ending(patch, model.tolerance) & (np.abs(joints.angles - np.pi) < np.radians(10))
        zones += [Zone("the end of a sliding support", shapely.Point(point), radius) for point in joints.points[ends]]
    return zones


def part_zones(model: PlaneModel) -> list[Zone]:
    """Those, and the singularities that the problem forces on every part."""
    zones, joints = support_zones(model), Joints.of(model.space)
    for corner in sharp_corners(model, model.space, zones):
        if shapely.dwithin(model.solid, shapely.Point(corner), model.size / 2):
            zones.append(Zone("a sharp inner corner that must stay solid", shapely.Point(corner), model.ignore_within))
    for load in model.loads:
        points, normals, weights = load.patch.quadrature()
        forces = load_forces(load, model.thickness, points, normals, weights)
        if np.abs(cross(normals, forces)).sum() > 1e-3 * np.abs(forces).sum():
            # This stress grows only as the logarithm of the distance, so very little needs to be left out.
            ends = joints.smooth_ends(load.patch, model.tolerance)
            cause = f"the end of the shear traction of {load.name}"
            zones += [Zone(cause, shapely.Point(point), model.ignore_within / 50) for point in ends]
    return zones


def load_ends(model: PlaneModel) -> Floats:
    """Where a load stops on a smooth edge. The stress jumps there, and only very small elements show either side."""
    joints = Joints.of(model.space)
    ends = [joints.smooth_ends(load.patch, model.tolerance) for load in model.loads if not load.bearing]
    return np.concatenate([np.empty((0, 2)), *ends])

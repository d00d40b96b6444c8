"""Volumes that know how deep a point lies within them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from mftd_fe.arrays import Floats
from mftd_fe.geometry.solids.facets import Facets
from mftd_fe.geometry.solids.model import Lump
from mftd_fe.geometry.solids.patch import SolidPatch
from mftd_fe.problem.selectors import Box, Disc, Point, Selector


@dataclass(frozen=True, eq=False)
class Primitive(ABC):
    """A box, ball or cylinder. `beyond` moves each of its borders outward."""

    beyond: Floats | float = field(default=0.0, kw_only=True)

    @abstractmethod
    def margins(self, points: Floats) -> Floats:
        """How far the points lie within each border: by (border, point)."""

    @property
    @abstractmethod
    def bounds(self) -> Floats: ...

    def samples(self, bounds: Floats, reach: float = 0.0) -> Floats:
        """Points spread evenly over as much of its box as lies within some bounds, and `reach` beyond."""
        low, high = np.clip(self.bounds, *bounds) + np.array([[-reach], [reach]])
        return low + (high - low) * (np.arange(1, 20_000)[:, None] * np.sqrt([2, 3, 5]) % 1)

    def depth(self, points: Floats) -> Floats:
        return _depth_within(self.margins(points) + np.reshape(self.beyond, (-1, 1)))


def _depth_within(margins: Floats) -> Floats:
    """For borders that meet at right angles."""
    return margins.min(axis=0).clip(0) - np.sqrt((margins.clip(max=0) ** 2).sum(axis=0))


@dataclass(frozen=True, eq=False)
class Block(Primitive):
    """It may be flat, a line or a point."""

    low: Floats
    high: Floats

    def margins(self, points: Floats) -> Floats:
        across = np.ascontiguousarray(points.T)
        return np.concatenate([across - self.low[:, None], self.high[:, None] - across])

    @property
    def bounds(self) -> Floats:
        return np.array([self.low, self.high])


@dataclass(frozen=True, eq=False)
class Round(Primitive):
    """A ball, or with an `axis` a cylinder that is `length` long. Its borders are the outer, the inner and the ends."""

    centre: Floats
    radius: float
    inner: float = 0.0
    axis: Floats | None = None
    length: float = np.inf

    def margins(self, points: Floats) -> Floats:
        offsets = points - self.centre
        heights = np.zeros(len(points)) if self.axis is None else offsets @ self.axis
        radii = np.sqrt((np.einsum("pa,pa->p", offsets, offsets) - heights**2).clip(0))
        inner = radii - (self.inner or -np.inf)
        return np.array([self.radius - radii, inner, self.length / 2 + heights, self.length / 2 - heights])

    @property
    def bounds(self) -> Floats:
        axis = np.zeros(3) if self.axis is None else self.axis
        half = self.radius * np.sqrt((1 - axis**2).clip(0)) + np.abs(axis) * min(self.length, 1e30) / 2
        return self.centre + np.array([-half, half])


def primitive_of(selector: Selector) -> Primitive | None:
    match selector:
        case Box():
            return Block(*np.sort(selector.box, axis=0))
        case Point():
            return Block(np.array(selector.point), np.array(selector.point))
        case Disc():
            axis = None if selector.axis is None else np.array(selector.axis) / np.linalg.norm(selector.axis)
            length = np.inf if selector.length is None else selector.length
            return Round(np.array(selector.centre), selector.radius, selector.inner_radius or 0.0, axis, length)
    return None


@dataclass(frozen=True, eq=False)
class Union:
    lumps: tuple[Lump, ...]

    def depth(self, points: Floats) -> Floats:
        return reduce(np.maximum, (lump.depth(points) for lump in self.lumps))


@dataclass(frozen=True, eq=False)
class Layer:
    """All within `thickness` of a patch. The depth is a true distance to about that far outside.

    A layer behind facets is cut square `overhang` beyond its `walls`, which are pieces of their rim, each with the
    direction `outward` from the patch. It reaches out from each triangle no further than its `clearance`.
    """

    patch: SolidPatch
    thickness: float
    clearance: Floats | None = None
    walls: SolidPatch | None = None
    outward: Floats | None = None
    overhang: float = 0.0

    def depth(self, points: Floats) -> Floats:
        # The patch is no nearer than its box is, which settles most points.
        depths = self.thickness + Block(*self.patch.bounds).depth(points).clip(max=0)
        near = np.flatnonzero(depths > -self.thickness)
        depths[near] = self._exact(points[near]).clip(-self.thickness)
        return depths

    def _exact(self, points: Floats) -> Floats:
        if (facets := self.patch.facets) is None or self.clearance is None:
            return self.thickness - self.patch.distance(points)
        distances, triangles, feet = facets.nearest(points)
        offsets = points - feet
        heights = (offsets * facets.normals[triangles]).sum(axis=1)
        depths = np.minimum(self.thickness - distances, self.clearance[triangles] - heights)
        if self.walls is None or self.outward is None:
            return depths
        gaps, walls = self.walls.nearest_lines(feet)
        past = (offsets * self.outward[walls]).sum(axis=1).clip(0) * (gaps < 1e-6 * self.thickness)
        return np.minimum(depths, self.overhang + gaps - past)


@dataclass(frozen=True, eq=False)
class Enclosed:
    """Some cells of a body, within their closed `skin`. Depth is taken from the `border` that they share with the rest.

    It is a true distance to about `reach` outside, and takes in what lies just outside the body next to the cells.
    """

    skin: Facets
    border: Facets | None
    reach: float

    def depth(self, points: Floats) -> Floats:
        depths = Block(*self.skin.bounds).depth(points).clip(max=0)
        near = np.flatnonzero(depths > -self.reach)
        inside = self.skin.depth(points[near]) if len(near) else np.empty(0)
        apart = np.full(len(near), np.inf) if self.border is None else self.border.nearest(points[near])[0]
        # A point outside is either past the border, or nearer to a face of the body than to that.
        beside = apart > 1.0001 * np.abs(inside)
        reached = np.minimum(apart - np.abs(inside.clip(max=0)), self.reach + inside)
        depths[near] = np.where(beside, reached, inside).clip(-self.reach)
        return depths

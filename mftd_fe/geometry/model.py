"""The mechanical problem as geometry, free of any one mesh, so that it applies alike to every mesh of every part."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Protocol, Self

import numpy as np
import shapely

from mftd_fe.arrays import Floats, Indices, Mask
from mftd_fe.geometry.bores import are_bores, bores_in
from mftd_fe.geometry.curves import Curve, Line
from mftd_fe.geometry.mesh import Mesh
from mftd_fe.geometry.outline import Outline
from mftd_fe.geometry.placement import XY_PLANE, Placement


class AnyPatch(Protocol):
    """Where a support or load acts. One that `is_spread` covers facets of a mesh, and any other only nodes."""

    @property
    def points(self) -> Floats: ...

    @property
    def is_spread(self) -> bool: ...

    @property
    def measure(self) -> float: ...

    @property
    def bores(self) -> Sequence[Self]:
        """The round holes in it, of which it has at least half."""

    @property
    def is_bores(self) -> bool:
        """Whether it has nothing else."""

    def quadrature(self) -> tuple[Floats, Floats, Floats]: ...

    def distance(self, points: Floats) -> Floats: ...

    def holds(self, points: Floats, tolerance: float) -> Mask: ...

    def facets_on(self, mesh: Mesh, tolerance: float) -> Indices: ...


@dataclass(frozen=True, eq=False)
class Patch:
    """A patch in the plane: whole curves of the design space's outline, or else points in or on it."""

    curves: tuple[Curve, ...] = ()
    points: Floats = field(default_factory=lambda: np.empty((0, 2)))

    @cached_property
    def geometry(self) -> shapely.Geometry:
        if self.curves:
            return shapely.MultiLineString([curve.polyline for curve in self.curves])
        return shapely.MultiPoint(self.points)

    @property
    def length(self) -> float:
        return sum(curve.length for curve in self.curves)

    @property
    def is_spread(self) -> bool:
        return bool(self.curves)

    @property
    def measure(self) -> float:
        """Its length, or its number of points."""
        return self.length or len(self.points)

    @property
    def bores(self) -> list["Patch"]:
        return [Patch(bore) for bore in bores_in(self.curves)]

    @property
    def is_bores(self) -> bool:
        return are_bores(self.curves)

    def quadrature(self) -> tuple[Floats, Floats, Floats]:
        """Points, normals and weights on the exact patch."""
        if not self.curves:
            return self.points, np.zeros_like(self.points), np.ones(len(self.points))
        rules = [(curve, *curve.quadrature()) for curve in self.curves]
        return (
            np.concatenate([curve.at(t) for curve, t, _ in rules]),
            np.concatenate([curve.normal(t) for curve, t, _ in rules]),
            np.concatenate([weights * np.linalg.norm(curve.at(t, 1), axis=1) for curve, t, weights in rules]),
        )

    def distance(self, points: Floats) -> Floats:
        return shapely.distance(self.geometry, shapely.points(points))

    def reach(self, tolerance: float) -> float:
        """How far from `geometry`, which is made of chords, a point of the patch may lie."""
        chords = [curve.length / len(curve.samples) for curve in self.curves if not isinstance(curve, Line)]
        return 10 * tolerance + 0.01 * max(chords, default=0)

    def holds(self, points: Floats, tolerance: float) -> Mask:
        """Which of the points lie on the patch."""
        return shapely.dwithin(self.geometry, shapely.points(points), self.reach(tolerance))

    def facets_on(self, mesh: Mesh, tolerance: float) -> Indices:
        """The facets of a mesh's boundary that lie on the patch."""
        reach, facets = self.reach(tolerance), mesh.boundary
        left, bottom, right, top = self.geometry.bounds
        x, y = mesh.points.T
        near = (x > left - reach) & (x < right + reach) & (y > bottom - reach) & (y < top + reach)
        facets = facets[near[facets[:, 0]] & near[facets[:, 1]]]
        start, end = mesh.points[facets[:, 0]], mesh.points[facets[:, 1]]
        distances = self.distance(np.array([start, end, (start + end) / 2]))
        # A chord of the patch counts, but not a facet that cuts across from one of its curves to another.
        distances[2] -= np.hypot(*(end - start).T) / 8
        return facets[distances.max(axis=0) <= reach]


@dataclass(frozen=True, eq=False)
class Support[P: AnyPatch]:
    """`fixed` holds the directions in `axes`, `normal` slides along its patch, and `pin` is a bore that turns."""

    name: str
    patch: P
    kind: Literal["fixed", "normal", "pin"] = "fixed"
    axes: tuple[int, ...] = (0, 1)
    optional: bool = False

    @property
    def is_clamp(self) -> bool:
        return self.kind == "fixed" and len(self.axes) == self.patch.points.shape[1]


@dataclass(frozen=True, eq=False)
class Load[P: AnyPatch]:
    """The sum of a total `force` acting through `at`, a `moment`, a `traction` and a `pressure`.

    `at` is the patch's centre if None. A `bearing` load puts its force on a bore as a cosine pressure.
    `cases` are indices into the model's.
    """

    name: str
    patch: P
    cases: tuple[int, ...] = (0,)
    force: Floats = field(default_factory=lambda: np.zeros(2))
    moment: float | Floats = 0.0
    at: Floats | None = None
    traction: Floats = field(default_factory=lambda: np.zeros(2))
    pressure: float = 0.0
    bearing: bool = False


@dataclass(frozen=True, eq=False)
class Material:
    """A solid has no `plane`."""

    young: float
    poisson: float
    plane: Literal["stress", "strain"] | None = "stress"
    density: float | None = None


@dataclass(frozen=True, eq=False)
class Mirror:
    """A line or plane about which the design is symmetric: coordinate number `axis` equals `position` on it."""

    axis: int
    position: float

    def reflect(self, points: Floats) -> Floats:
        reflected = points.copy()
        reflected[..., self.axis] = 2 * self.position - points[..., self.axis]
        return reflected


@dataclass(frozen=True, eq=False)
class Region:
    """A `solid` or `void` of the problem file, or the `pad` kept at a support or load. It may reach past the space."""

    name: str
    kind: Literal["solid", "void", "pad"]
    area: shapely.Geometry
    optional: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Model[P: AnyPatch](ABC):
    """Everything that an analysis needs. Lengths are in the problem's unit.

    `mesh` covers the design space with first-order cells of about `size`, with a node wherever a patch ends or its
    point lies. Volume fractions are shares of `full_area`, which includes the void regions. `body_forces` has a force
    per volume for each case. `notes` tell the user what was converted, repaired or chosen on the way from the files.
    """

    mesh: Mesh
    size: float
    full_area: float
    thickness: float
    material: Material
    supports: tuple[Support[P], ...]
    loads: tuple[Load[P], ...]
    cases: tuple[str, ...]
    body_forces: Floats
    ignore_within: float
    min_thickness: float
    mirrors: tuple[Mirror, ...] = ()
    unit: str | None = None
    placement: Placement = XY_PLANE
    notes: tuple[str, ...] = ()

    @property
    @abstractmethod
    def extent(self) -> float:
        """The longest side of the design space's bounding box."""

    @cached_property
    @abstractmethod
    def solid_cells(self) -> Mask:
        """The cells that must stay material: the user's regions, pads under loads and rings round bores."""

    @cached_property
    @abstractmethod
    def required_cells(self) -> Mask:
        """The solid cells, less those that only optional regions claim."""

    @property
    def tolerance(self) -> float:
        """Points closer than this are the same point."""
        return 1e-6 * self.extent

    @property
    def patch_names(self) -> list[str]:
        """The support or load of each of `patches`."""
        return [support.name for support in self.supports] + [load.name for load in self.loads]

    @cached_property
    def patches(self) -> tuple[P, ...]:
        return (*(support.patch for support in self.supports), *(load.patch for load in self.loads))


@dataclass(frozen=True, eq=False, kw_only=True)
class PlaneModel(Model[Patch]):
    """`space` is the design space less its void regions, and `solid` all that must stay material.

    `regions` name the parts of `solid`, and the voids.
    """

    space: Outline
    solid: shapely.Geometry
    regions: tuple[Region, ...] = ()

    @property
    def extent(self) -> float:
        return self.space.extent

    @cached_property
    def solid_cells(self) -> Mask:
        return shapely.contains_xy(self.solid, *self.mesh.centres.T)

    @cached_property
    def required_cells(self) -> Mask:
        solids, centres = [region for region in self.regions if region.kind != "void"], self.mesh.centres
        optional, needed = (
            shapely.contains_xy(shapely.union_all([each.area for each in solids if each.optional == flag]), *centres.T)
            for flag in (True, False)
        )
        return self.solid_cells & (needed | ~optional)

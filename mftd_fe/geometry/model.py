"""The mechanical problem as geometry, free of any one mesh, so that it applies alike to every mesh of every part."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import shapely

from mftd_fe.arrays import Floats, Mask
from mftd_fe.geometry.curves import Curve, Line
from mftd_fe.geometry.mesh import Mesh
from mftd_fe.geometry.outline import Outline
from mftd_fe.geometry.placement import XY_PLANE, Placement


@dataclass(frozen=True, eq=False)
class Patch:
    """Where a support or load acts: whole curves of the design space's outline, or else points in or on it."""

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

    def reach(self, tolerance: float) -> float:
        """How far from `geometry`, which is made of chords, a point of the patch may lie."""
        chords = [curve.length / len(curve.samples) for curve in self.curves if not isinstance(curve, Line)]
        return 10 * tolerance + 0.01 * max(chords, default=0)

    def holds(self, points: Floats, tolerance: float) -> Mask:
        """Which of the points lie on the patch."""
        return shapely.dwithin(self.geometry, shapely.points(points), self.reach(tolerance))


@dataclass(frozen=True, eq=False)
class Support:
    """`fixed` holds the directions in `axes`, `normal` slides along its patch, and `pin` is a bore that turns."""

    name: str
    patch: Patch
    kind: Literal["fixed", "normal", "pin"] = "fixed"
    axes: tuple[int, ...] = (0, 1)
    optional: bool = False

    @property
    def is_clamp(self) -> bool:
        return self.kind == "fixed" and len(self.axes) == 2


@dataclass(frozen=True, eq=False)
class Load:
    """The sum of a total `force` acting through `at`, a `moment`, a `traction` and a `pressure`.

    `at` is the patch's centre if None. A `bearing` load puts its force on a bore as a cosine pressure.
    `cases` are indices into the model's.
    """

    name: str
    patch: Patch
    cases: tuple[int, ...] = (0,)
    force: Floats = field(default_factory=lambda: np.zeros(2))
    moment: float = 0.0
    at: Floats | None = None
    traction: Floats = field(default_factory=lambda: np.zeros(2))
    pressure: float = 0.0
    bearing: bool = False


@dataclass(frozen=True, eq=False)
class Material:
    young: float
    poisson: float
    plane: Literal["stress", "strain"] = "stress"
    density: float | None = None


@dataclass(frozen=True, eq=False)
class Mirror:
    """A line about which the design is symmetric: coordinate number `axis` equals `position` on it."""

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


@dataclass(frozen=True, eq=False)
class Model:
    """Everything that an analysis needs. Lengths are in the problem's unit.

    `space` is the design space less its void regions, and `mesh` covers it with first-order cells of about `size`,
    with a node wherever a patch's curve ends or its point lies. Volume fractions are shares of `full_area`, which
    includes the void regions. `solid` is all that must stay material: the user's regions, pads under loads and
    rings round bores. `body_forces` has a force per volume for each case. `regions` name the parts of `solid`, and
    the voids. `notes` tell the user what was converted, repaired or chosen on the way from the files.
    """

    space: Outline
    mesh: Mesh
    size: float
    full_area: float
    thickness: float
    material: Material
    supports: tuple[Support, ...]
    loads: tuple[Load, ...]
    cases: tuple[str, ...]
    body_forces: Floats
    solid: shapely.Geometry
    ignore_within: float
    min_thickness: float
    mirrors: tuple[Mirror, ...] = ()
    unit: str | None = None
    placement: Placement = XY_PLANE
    regions: tuple[Region, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def tolerance(self) -> float:
        """Points closer than this are the same point."""
        return 1e-6 * self.space.extent

    @cached_property
    def solid_cells(self) -> Mask:
        return shapely.contains_xy(self.solid, *self.mesh.centres.T)

    @property
    def patch_names(self) -> list[str]:
        """The support or load of each of `patches`."""
        return [support.name for support in self.supports] + [load.name for load in self.loads]

    @cached_property
    def patches(self) -> tuple[Patch, ...]:
        return (*(support.patch for support in self.supports), *(load.patch for load in self.loads))

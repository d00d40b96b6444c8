"""What a geometry file holds in three dimensions, once it is meshed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from mftd_fe.arrays import Floats, Indices
from mftd_fe.geometry.drawing import Group, Stated
from mftd_fe.geometry.mesh import Mesh
from mftd_fe.geometry.solids.model import Lump
from mftd_fe.geometry.solids.primitives import Primitive
from mftd_fe.geometry.solids.solid import Solid


@dataclass(frozen=True, eq=False)
class SolidSelection:
    """Labels of a solid's faces, lines as pairs of ends, points and volumes. Any of them may be empty.

    One that `is_inner` has surfaces that are not on the boundary.
    """

    faces: Indices = field(default_factory=lambda: np.empty(0, int))
    lines: Floats = field(default_factory=lambda: np.empty((0, 2, 3)))
    points: Floats = field(default_factory=lambda: np.empty((0, 3)))
    lumps: tuple[Lump, ...] = ()
    is_inner: bool = False

    @staticmethod
    def union(selections: Sequence["SolidSelection"]) -> "SolidSelection":
        selections = [SolidSelection(), *selections]
        return SolidSelection(
            np.unique(np.concatenate([selection.faces for selection in selections])),
            np.unique(np.concatenate([selection.lines for selection in selections]), axis=0),
            np.unique(np.concatenate([selection.points for selection in selections]), axis=0),
            tuple(lump for selection in selections for lump in selection.lumps),
            any(selection.is_inner for selection in selections),
        )

    @property
    def has_patch(self) -> bool:
        return bool(len(self.faces) or len(self.lines) or len(self.points))

    @property
    def is_area(self) -> bool:
        """Whether it is just a volume, which is to a solid what an area is to a plane part."""
        return bool(self.lumps) and not self.has_patch


@dataclass(frozen=True, eq=False)
class Request:
    """How to mesh a file: at `size`, or else into about `count` tetrahedra.

    Faces are split where each of the `cuts` ends. The `voids` are shapes and volume groups to cut away.
    """

    size: float | None = None
    count: int | None = None
    cuts: tuple[Primitive, ...] = ()
    voids: tuple[Primitive | str | int, ...] = ()


@dataclass(frozen=True, eq=False)
class SolidDrawing:
    """One body, in the problem's unit. `volume` includes the voids.

    `origins` has, for each label of a face, the face of the file that it is a piece of. `mesh` is the file's own,
    where that is kept as the design mesh.
    """

    solid: Solid
    size: float
    volume: float
    origins: Indices
    groups: tuple[Group[SolidSelection], ...] = ()
    declared_unit: str | None = None
    mesh: Mesh | None = None
    notes: tuple[str, ...] = ()
    stated: Stated = field(default_factory=Stated)

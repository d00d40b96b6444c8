"""A solid's faces, patches and regions, in words."""

from collections.abc import Sequence

import numpy as np

from mftd_fe.arrays import Floats
from mftd_fe.geometry.mesh import Mesh
from mftd_fe.geometry.placement import coordinates, within
from mftd_fe.geometry.solids.drawing import SolidDrawing, SolidSelection
from mftd_fe.geometry.solids.facets import Facets
from mftd_fe.geometry.solids.model import Lump, SolidModel, SolidRegion
from mftd_fe.geometry.solids.patch import SolidPatch
from mftd_fe.geometry.solids.selection import patches_of, point_on, whole_faces
from mftd_fe.problem.faults import counted


def faces_of(drawing: SolidDrawing) -> list[tuple[Floats, Facets]]:
    """Each face that `near` can select, with a point that does: the bores first, and then by size."""
    mesh, wholes = drawing.solid.mesh, whole_faces(drawing)
    faces = [Facets.of(mesh.points, mesh.boundary[wholes == whole]) for whole in np.unique(wholes)]
    faces.sort(key=lambda face: (not (face.cylinder and face.cylinder.is_bore), -float(f"{face.areas.sum():.2g}")))
    return [(point_on(face), face) for face in faces]


def describe_face(face: Facets, extent: float) -> str:
    rough = 100 * extent
    if cylinder := face.cylinder:
        kind = "bore" if cylinder.is_bore else "cylinder" if cylinder.turn > 0.99 * np.pi else "rounding"
        start, end = (coordinates(point, rough) for point in cylinder.ends)
        return f"{kind} of radius {cylinder.radius:.5g} about the line from {start} to {end}"
    flat = np.ptp(face.normals, axis=0).max() < 1e-4
    kind = f"plane facing {coordinates(face.normals[0], 1e3)}" if flat else "curved face"
    return f"{kind}, area {face.areas.sum():.3g} {within(face.bounds, rough)}"


def describe_patches(patches: Sequence[SolidPatch], extent: float) -> str:
    """Areas and lengths are those of chords, so they get fewer digits."""
    parts = []
    for patch in patches:
        if not len(patch.points):
            parts.append(f"{'area' if patch.is_spread else 'length'} {patch.measure:.4g}")
        elif len(patch.points) > 1:
            parts.append(counted(len(patch.points), "point"))
        else:
            parts.append(f"1 point at {coordinates(patch.points[0], extent)}")
            continue
        parts[-1] += f" {within(patch.bounds, 100 * extent)}"
    return "; ".join(parts)


def describe_lump(lump: Lump, mesh: Mesh) -> str:
    """By the cells whose centres it holds."""
    if not (cells := lump.depth(mesh.centres) > 0).any():
        return "no cell"
    extent = float(np.ptp(mesh.points, axis=0).max())
    return f"volume {mesh.volumes[cells].sum():.3g} {within(mesh.centres[cells], 1e4 * extent)}"


def describe_region(region: SolidRegion, model: SolidModel) -> str:
    if region.kind != "void":
        return describe_lump(region.lump, model.mesh)
    points = model.space.skin.points
    made = points[region.lump.depth(points) > -10 * model.tolerance - 2 * model.space.skin.sag]
    return "cut away" + (f", leaving faces {within(made, 1000 * model.extent)}" if len(made) else "")


def describe_selection(selection: SolidSelection, drawing: SolidDrawing) -> str:
    solid = drawing.solid
    parts = [describe_patches(patches_of(selection, solid), solid.extent)]
    parts += [describe_lump(lump, solid.mesh) for lump in selection.lumps]
    parts += ["surfaces off the boundary"] * selection.is_inner
    return "; ".join(filter(None, parts)) or "nothing of this body"

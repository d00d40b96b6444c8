import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import Delaunay

from mftd_fe.geometry.mesh import Mesh
from mftd_fe.imaging.raster import MOST_PIXELS_PER_CELL, Raster
from mftd_fe.imaging.softening import soften


def squares():
    """An L of unit squares, in no particular order."""
    nodes = np.arange(121).reshape(11, 11)
    cells = np.stack([nodes[:-1, :-1], nodes[1:, :-1], nodes[1:, 1:], nodes[:-1, 1:]], axis=-1).reshape(-1, 4)
    points = np.indices((11, 11)).reshape(2, -1).T.astype(float)
    cells = np.random.default_rng(0).permutation(cells[points[cells[:, 0]].min(axis=1) < 4])
    return Mesh(points, cells, "quad")


def triangles(grading=1, scale=1.0):
    """The unit square, with its inner nodes shaken."""
    points = np.indices((21, 21)).reshape(2, -1).T / 20
    inner = ((points > 0) & (points < 1)).all(axis=1)
    points[inner] += np.random.default_rng(0).uniform(-0.008, 0.008, (inner.sum(), 2))
    return Mesh(scale * points**grading, Delaunay(points**grading).simplices, "triangle")


def test_square_cells_are_their_own_pixels():
    mesh = squares()
    raster = Raster(mesh)
    x, y = np.indices((10, 10)) + 0.5
    expected = np.where(np.minimum(x, y) < 4, x + 100 * y, np.nan)
    assert_array_equal(raster.to_grid(raster.to_image(mesh.centres @ [1, 100])), expected)


@pytest.mark.parametrize("mesh", [squares(), triangles(), triangles(scale=1e-3)])
def test_any_field_survives_the_round_trip(mesh):
    fields = np.random.default_rng(1).random((3, len(mesh.cells)))
    raster = Raster(mesh)
    assert_allclose(raster.to_field(raster.to_image(fields)), fields, rtol=1e-6)


def test_a_disc_on_triangles_is_a_disc_in_the_image():
    mesh = triangles()
    raster = Raster(mesh)
    image = raster.to_image(np.linalg.norm(mesh.centres - [0.4, 0.6], axis=1) < 0.3)
    assert image.sum() * raster.pitch**2 == pytest.approx(np.pi * 0.3**2, rel=0.03)
    assert_allclose(raster.centres[image].mean(axis=0), [0.4, 0.6], atol=0.01)


def test_a_graded_mesh_gets_a_bounded_image_that_keeps_a_smooth_field():
    mesh = triangles(grading=3)
    raster = Raster(mesh)
    field = mesh.centres[:, 0]
    assert len(raster.pixels) < 1.1 * MOST_PIXELS_PER_CELL * len(mesh.cells)
    assert_allclose(raster.to_field(raster.to_image(field)), field, atol=0.07)


@pytest.mark.parametrize("mesh", [squares(), triangles()])
def test_softening_keeps_every_cell_on_its_side_of_the_boundary(mesh):
    field, raster = np.random.default_rng(2).random(len(mesh.cells)), Raster(mesh)
    softened = raster.to_field(soften(raster, raster.to_image(field), 2 * raster.pitch))
    assert_array_equal(softened >= 0.5, field >= 0.5)


def test_a_blend_of_softened_bars_is_the_bar_between_them():
    raster = Raster(triangles())
    x, y = raster.centres.T
    blend = sum(soften(raster, x < edge, 0.2) for edge in (0.3, 0.6)) / 2
    assert x[(blend >= 0.5) & (abs(y - 0.5) < 0.1)].max() == pytest.approx(0.45, abs=raster.pitch)

"""A solid run's files, exports and page."""

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import meshio
import numpy as np
import pytest
from matplotlib.image import imread
from numpy.testing import assert_allclose
from playwright.sync_api import expect
from scipy.spatial import KDTree
from typer.testing import CliRunner

from mftd_fe import Front, InputError
from mftd_fe.cli import app
from mftd_fe.geometry.solids.facets import Facets
from mftd_fe.report.solids.packing import pack_surface
from mftd_fe.report.solids.part_files import Voxels, part_surface, stressed_surface
from mftd_fe.runs.results import publish, read_results

PROBLEM = Path(__file__).parents[1] / "problems" / "lbracket-3d.toml"
SEARCH = ["recipe=paper", "generations=0", "volume=[0.45, 0.9]", "seeds=3", "mutants=0", "filter_radii=[0.3]"]
SMALL = ["--set=geometry.size=0.25", *(f"--set=search.{each}" for each in SEARCH)]
AS_LISTS = "(trace) => [...'xyzijk', 'intensity'].map((key) => [...trace[key]])"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("solid") / "run"
    command = ["mftd", "run", PROBLEM, "--out", out, "--workers=1", *SMALL]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return out


def drawn(columns):
    return Facets(np.transpose(columns[:3]), np.transpose(columns[3:6])), np.array(columns[6])


def test_a_voxel_design_is_exported_as_a_closed_surface_or_its_cells(folder, tmp_path):
    front = Front(folder)
    front.export(tmp_path / "part.stl", id=front.ids[-1])
    surface = part_surface(tmp_path / "part.stl")
    assert_allclose(surface.areas @ surface.normals, 0, atol=1e-6)
    assert surface.volume == pytest.approx(front.surfaces[-1].volume)
    assert 0.95 < surface.volume / (1.536 * front["volume_fraction"][-1]) < 1 + 1e-6
    front.export(tmp_path / "part.vtu", id=front.ids[-1])
    assert meshio.read(tmp_path / "part.vtu").cell_data["von_mises"][0].max() == pytest.approx(front["peak_stress"][-1])
    for name, cause in ("a.step", "no CAD faces"), ("a.dxf", "no CAD faces"), ("a.inp", "no smooth surface"):
        with pytest.raises(InputError, match=cause):
            front.export(tmp_path / name, volume=1)
    with pytest.raises(InputError, match="`surfaces`"):
        _ = front.polygons


def test_an_stl_part_is_published_with_the_stress_beside_it(folder, tmp_path):
    results, copy = read_results(folder), Path(shutil.copytree(folder, tmp_path / "run"))
    Front(folder).export(tmp_path / "p00.stl", volume=1)
    surface = part_surface(tmp_path / "p00.stl")
    np.savez(tmp_path / "p00.npz", points=surface.points, triangles=surface.triangles, von_mises=surface.points[:, 0])
    publish(replace(results, designs=[replace(results.designs[0], id="p00", part="p00.stl")]), tmp_path, copy)
    assert sorted(file.name for file in (copy / "parts").iterdir()) == ["p00.npz", "p00.stl"]
    assert_allclose(stressed_surface(copy / "parts" / "p00.stl")[1], surface.points[:, 0])
    Front(copy).export(tmp_path / "again.stl", id="p00")
    assert (tmp_path / "again.stl").read_bytes() == (tmp_path / "p00.stl").read_bytes()


def test_check_draws_the_support_above_the_load(tmp_path):
    done = CliRunner().invoke(app, ["check", str(PROBLEM), SMALL[0], "--picture", str(tmp_path / "problem.png")])
    assert done.exit_code == 0, done.output
    red, _, blue, _ = imread(tmp_path / "problem.png")[:-100, :900].transpose(2, 0, 1)
    held, loaded = np.argwhere(blue > red + 0.3), np.argwhere(red > blue + 0.3)
    assert min(len(held), len(loaded)) > 2000
    assert (held.max(axis=0) < loaded.min(axis=0)).all()


def test_the_page_shows_a_part_that_stays_turned(visit, folder):
    page, (first, second, *_) = visit(folder), read_results(folder).designs
    field, eye = page.locator("#field"), "(plot) => Object.values(plot._fullLayout.scene._scene.getCamera().eye)"
    expect(field).to_have_attribute("data-part", second.id, timeout=60_000)
    expect(field).to_contain_text("von Mises stress")
    expect(page.locator("#bound-note")).to_contain_text("no lower bound")
    before, box = field.evaluate(eye), field.bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 250)
    page.mouse.down()
    page.mouse.move(box["x"] + 330, box["y"] + 250, steps=2)
    page.mouse.up()
    page.mouse.wheel(0, -200)
    page.wait_for_function(
        f"(far) => Math.hypot(...({eye})(document.getElementById('field'))) < 0.95 * far", arg=np.linalg.norm(before)
    )
    page.keyboard.press("ArrowLeft")
    expect(field).to_have_attribute("data-part", first.id, timeout=60_000)
    expect(field).to_contain_text(f"peak {first.quantities['peak_stress']:#.4g}", timeout=60_000)
    after = np.array(field.evaluate(eye))
    assert np.linalg.norm(after) < 0.96 * np.linalg.norm(before)
    assert after @ before < 0.8 * np.linalg.norm(after) * np.linalg.norm(before)

    surface, stress = drawn(field.evaluate(f"(plot) => ({AS_LISTS})(plot.data[0])"))
    expected, at_points = Voxels.read(folder / "parts" / first.part).stressed_surface()
    assert surface.volume == pytest.approx(1.536 * first.quantities["volume_fraction"], rel=1e-3)
    assert_allclose(surface.centres, expected.centres, atol=1e-4)
    assert_allclose(stress, at_points[expected.triangles[:, 0]], atol=first.quantities["peak_stress"] / 500)

    # A smooth part goes to the page in another form.
    skin = read_results(folder).skin
    script = f"(text) => unpackSurface(text).then(([trace, intensity]) => ({AS_LISTS})({{ ...trace, intensity }}))"
    surface, shares = drawn(page.evaluate(script, pack_surface(skin, skin.points[:, 0], 2)))
    assert surface.volume == pytest.approx(1.536, rel=1e-3)
    assert KDTree(skin.points).query(surface.points)[0].max() < 1e-4
    assert_allclose(shares, surface.points[:, 0] / 2, atol=1 / 490)

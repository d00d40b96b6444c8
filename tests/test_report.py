"""report.html of real runs, read in Chromium as a user would."""

import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import meshio
import numpy as np
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from mftd_fe.cli import app
from mftd_fe.errors import Infeasible, InputError
from mftd_fe.runs import archive
from mftd_fe.runs.choice import lightest_holding, stress_with_error
from mftd_fe.runs.folder import RunFolder
from mftd_fe.runs.results import RESULTS, read_results
from mftd_fe.runs.start import report_again

ROOT = Path(__file__).parents[1]
CASE = "</script><b>lift</b> & $x %{y}"
PROBLEM = f"""
geometry = {{ file = "cantilever.geo", unit = "mm", thickness = 8, size = 6 }}
material = {{ young = 70000, poisson = 0.3, density = 2.7e-9 }}
support = [{{ on = "wall" }}]
load = [{{ case = "{CASE}", on = {{ box = [[240, 42], [240, 58]] }}, force = [0, -3000] }}]
search = {{ volume = [0.4, 0.55], effort = "quick", generations = 0, seeds = 1 }}
"""


def mftd(*arguments):
    done = subprocess.run(["mftd", *arguments], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    home = tmp_path_factory.mktemp("report")
    shutil.copy(ROOT / "geometries" / "cantilever.geo", home)
    (problem := home / "<i>beam.toml").write_text(PROBLEM)
    mftd("run", problem, "--out", home / "run", "--workers=1")
    return home / "run"


@pytest.fixture(scope="module")
def parts(finished):
    designs = read_results(finished).designs
    assert len(designs) >= 2
    return designs


@pytest.fixture
def copy(finished, tmp_path):
    return Path(shutil.copytree(finished, tmp_path / "run"))


def expect_shown(page, part):
    expect(page.locator("#field")).to_have_attribute("data-part", part.id, timeout=30_000)
    expect(page.locator("#part-name")).to_contain_text(part.id)


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def assert_picture_has_the_stress(page, finished, part):
    fields = meshio.read(finished / "parts" / f"{part.id}.vtu")
    nodes = np.flatnonzero(fields.point_data["counted"])[::10]
    script = """points => {
        const { z, x0, y0, dx, dy } = document.getElementById("field").data[0];
        return points.map(([x, y]) => z[Math.round((y - y0) / dy)][Math.round((x - x0) / dx)]);
    }"""
    drawn = np.array(page.evaluate(script, fields.points[nodes].tolist()))
    errors = np.abs(drawn - fields.point_data["von_mises"][nodes]) / part.quantities["peak_stress"]
    assert np.quantile(errors, 0.9) < 0.03


def test_the_run_keeps_a_bound_that_lies_under_its_parts(finished, parts):
    bound = json.loads((finished / "checkpoint" / "bound.json").read_text())
    for part in parts:
        least = np.interp(part.quantities["volume_fraction"], bound["volumes"], bound["stresses"])
        assert part.quantities["peak_stress"] / 4 < least < part.quantities["peak_stress"]


def test_points_keys_and_rows_choose_a_part_and_show_its_stress(visit, finished, parts):
    page = visit(finished)
    expect_shown(page, parts[len(parts) // 2])
    expect(page.locator("#front .legend")).to_contain_text("lower bound")
    page.mouse.click(*middle(page.locator("#front .scatterlayer .trace").last.locator(".point").first), delay=100)
    expect_shown(page, parts[0])
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowRight")
    expect_shown(page, parts[1])
    page.locator("#all-parts tr").last.click()
    expect_shown(page, part := parts[-1])

    peaks = page.locator("#meshes td:nth-child(3)").all_inner_texts()
    assert list(map(float, peaks)) == pytest.approx(part.evidence["peaks"], rel=1e-3)
    expect(page.locator("#zones")).to_contain_text("the clamp support[0]")
    expect(page.locator("#field")).to_contain_text(f"peak {peaks[-1]}")
    links = [link.get_attribute("href") for link in page.locator("#files a").all()]
    assert links == [f"parts/{part.id}.step", f"parts/{part.id}.vtu"]
    assert_picture_has_the_stress(page, finished, part)


def test_an_allowable_stress_gives_the_part_that_export_gives(visit, finished, parts):
    page = visit(finished)
    limits = [stress_with_error(part) for part in parts[:2] + parts[-1:]]
    for stress in [*limits, *np.nextafter(limits, 0).tolist(), 2 * limits[0]]:
        page.fill("#allowable", repr(stress))
        try:
            part = lightest_holding(parts, stress)
        except Infeasible:
            expect(page.locator("#answer")).to_contain_text("No part is verified to hold")
        else:
            expect(page.locator("#answer")).to_contain_text(f"{part.id} is the lightest")
            expect(page.locator("#part-name")).to_contain_text(part.id)
    expect(page.locator("#answer")).to_contain_text("safety factor 2.00")
    expect(page.locator("#answer-note")).to_contain_text("light end of the range")
    page.locator("#allowable").clear()
    page.locator("#allowable").press_sequentially("-5")
    expect(page.locator("#answer")).to_contain_text("must be above 0")

    # A phone needs no sideways scrolling.
    page.set_viewport_size({"width": 380, "height": 800})
    expect(page.locator("#front .main-svg").first).to_have_attribute("width", "342", timeout=30_000)
    page.wait_for_function("() => document.documentElement.scrollWidth <= 380")


def test_any_quantity_can_be_an_axis_and_names_stay_text(visit, copy):
    results, name = read_results(copy), "<b>buckling</b> %{x}"
    designs = [replace(part, quantities=part.quantities | {name: 2.5}) for part in results.designs]
    archive.save(copy / RESULTS, replace(results, designs=designs))
    report_again(copy)
    page = visit(copy)
    expect(page.locator("h1")).to_have_text("<i>beam.toml")
    expect(page.locator("#problem-facts")).to_contain_text(CASE)
    assert page.locator("h1 i, td b").count() == 0
    expect(page.locator("#figures")).to_contain_text(f"{name}2.500")
    page.select_option("#across", "mass")
    expect(page.locator("#front .legend")).to_contain_text("lower bound")
    page.select_option("#up", name)
    expect(page.locator("#front .ytitle")).to_have_text(name)
    expect(page.locator("#front .legend")).not_to_contain_text("lower bound")


def test_a_run_in_progress_shows_what_it_has(visit, copy):
    (copy / RESULTS).unlink()
    (copy / "checkpoint" / "bound.json").unlink()
    assert CliRunner().invoke(app, ["report", str(copy)]).stdout == f"{copy / 'report.html'}\n"
    page = visit(copy)
    expect_shown(page, RunFolder(copy).checkpoint().population.elites[0])
    expect(page.locator("#status")).to_contain_text("Not finished: generation 0")
    expect(page.locator("#verdict")).to_contain_text("Not verified")
    expect(page.locator("#front .legend")).to_contain_text("lower bound")
    expect(page.locator("#decision")).to_be_hidden()

    (copy / "checkpoint" / "population.npz").unlink()
    report_again(copy)
    expect(visit(copy).locator("#caution")).to_contain_text("No design is ready yet")
    expect(page.locator("#problem")).to_contain_text("load[0]")


def test_voxel_designs_have_a_field_but_no_bound_and_hold_nothing(visit, tmp_path):
    small = ["geometry.size=0.08", "search.volume=[0.5, 0.6]", "search.seeds=2", "search.mutants=0"]
    small += ["search.recipe=paper", "search.generations=0", "search.filter_radii=[0.15]"]
    problem, out = ROOT / "problems" / "lbracket.toml", tmp_path / "run"
    mftd("run", problem, "--out", out, "--workers=1", *(f"--set={each}" for each in small))
    page, designs = visit(out), read_results(out).designs
    expect_shown(page, design := designs[len(designs) // 2])
    stress = meshio.read(out / "parts" / design.part).cell_data["von_mises"][0]
    assert stress.max() == pytest.approx(design.quantities["peak_stress"])
    expect(page.locator("#field")).to_contain_text("von Mises stress")
    expect(page.locator("#bound-note")).to_contain_text("no lower bound")
    expect(page.locator("#decision")).to_be_hidden()


def test_another_folder_is_refused_and_left_as_it_is(tmp_path):
    with pytest.raises(InputError, match="is not a run folder"):
        report_again(tmp_path)
    assert not list(tmp_path.iterdir())

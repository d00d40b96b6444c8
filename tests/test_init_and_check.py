import json
import re

import numpy as np
import pytest
from sample_files import LUG, LUG_GROUPS, OCC, ROOT, drawing_of, groups_of, refusal, saved_by_gmsh, written

from mftd_fe.cli.define import check, init
from mftd_fe.geometry.building import read_model

INPUTS = ROOT.parent / "shared/inputs"

# Four by two squares of side 10, numbered from 101 and 11.
NODES = "\n".join(f"{101 + 5 * row + column}, {10 * column}., {10 * row}." for row in range(3) for column in range(5))
FIRSTS = [101 + 5 * row + column for row in range(2) for column in range(4)]
ELEMENTS = "\n".join(f"{11 + index}, {n}, {n + 1}, {n + 6}, {n + 5}" for index, n in enumerate(FIRSTS))
MESH = f"*Node, nset=all\n{NODES}\n*Element, type=CPS4R, elset=Plate\n{ELEMENTS}\n"
MATERIAL = "*Material, name=Steel\n*Elastic\n2.1D5, .3\n*Density\n8e-9,\n"
SECTION = "*Solid Section, elset=plate, material=STEEL\n3.,\n"
SETS = "*Nset, nset=Low, generate\n101, 106, 5\n*Nset, nset=Wall\nlow, 111\n*Nset, nset=Tip\n105, 110, 115\n"
HELD = MESH + SETS + MATERIAL + SECTION + "*Boundary\nWALL, 1, 2\n"


def step(*lines):
    return "\n".join(["*Step", "*Static", *lines, "*End Step\n"])


@pytest.fixture
def checked(tmp_path, capsys):
    """Run init on a file, and check on the problem that it writes."""

    def run(source, *overrides):
        init(tmp_path / "problem.toml", source)
        capsys.readouterr()
        check(tmp_path / "problem.toml", as_json=True, overrides=list(overrides))
        return json.loads(capsys.readouterr().out)

    return run


def resultants(summary):
    return np.array([[*load["force"], load["moment"]] for load in summary["loads"]])


def test_init_alone_writes_the_lbracket_and_never_overwrites(tmp_path, checked):
    summary = checked(None)
    assert (summary["dimension"], summary["cells"], summary["volume"]) == (2, 6400, pytest.approx(2.56))
    assert resultants(summary) == pytest.approx(np.array([[0, -1, -1.95]]))
    assert "exists already" in refusal(init, tmp_path / "problem.toml")


def test_every_selector_that_init_lists_selects(tmp_path, capsys):
    init(tmp_path / "problem.toml", written(tmp_path / "lug.geo", LUG + LUG_GROUPS))
    listing = capsys.readouterr().out
    assert '"wall" or 1' in listing and "bore of radius 8 about [70, 20]" in listing
    edges = re.findall(r"\{ near.*?\}", listing)
    overrides = [f"load[0].on=[{', '.join(edges)}]", "geometry.size=1"]
    _, model = read_model(tmp_path / "problem.toml", overrides)
    assert (len(edges), len(model.loads[0].patch.curves)) == (6, len(model.space.curves))


@pytest.mark.parametrize("shape", ["Disk(1) = {0, 0, 0, 2, 1};", "Rectangle(1) = {0, 0, 0, 1e-3, 5e-3, 1e-4};"])
def test_the_examples_that_init_writes_make_a_model(tmp_path, checked, shape):
    assert 14000 < checked(saved_by_gmsh(tmp_path / "part.step", OCC + shape))["cells"] < 16500


def test_check_draws_and_describes(tmp_path, capsys):
    void = "void=[{ on = { centre = [140, 10], radius = 8 } }]"
    check(ROOT / "problems/lever.toml", tmp_path / "lever.png", overrides=[void])
    text = capsys.readouterr().out
    assert "force [0, -4000], moment -800000" in text and "declares mm" in text and "void[0]" in text
    assert (tmp_path / "lever.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["*Cload", "tip, 2, -5."], [[0, -15, -600]]),
        (["*Cload", "105, 1, 1", "110, 1, 2", "115, 1, 5"], [[8, 0, -120]]),
        (["*Cload", "105, 1, 1", "110, 1, -1"], [[1, 0, 0], [-1, 0, 10]]),
        (["*Cload", "108, 2, -1", "108, 1, 2", "108, 1, 1"], [[3, -1, -50]]),
        (["*Dload", "17, P3, 2.", "18, P3, 2."], [[0, -120, -3600]]),
        (["*Surface, name=End", "14, S2", "18, S2", "*Dsload", "End, P, 1"], [[-60, 0, 600]]),
        (["*Surface, name=End", "14, S2", "*Dsload", "End, TRVEC, 2, 0, -3, 0"], [[0, -60, -2400]]),
        (["*Dload", "Plate, GRAV, 1e4, 0., -1., 0."], [[0, -0.192, -3.84]]),
    ],
)
def test_a_decks_loads_keep_their_resultants(tmp_path, checked, lines, expected):
    summary = checked(written(tmp_path / "plate.inp", HELD + step(*lines)))
    assert resultants(summary) == pytest.approx(np.array(expected), abs=1e-9)
    assert (summary["volume"], summary["mass"]) == pytest.approx((2400, 2400 * 8e-9))
    assert summary["supports"][0]["selects"].startswith("length 20 ")
    assert "EXAMPLE" not in (tmp_path / "problem.toml").read_text()


def test_steps_are_cases_and_loads_last_until_replaced(tmp_path, checked):
    steps = step("*Cload", "115, 2, -1") + step("*Cload", "105, 1, 2") + step("*Cload, op=NEW", "105, 1, 3")
    summary = checked(written(tmp_path / "plate.inp", HELD + steps))
    assert [(load["case"], load["force"]) for load in summary["loads"]] == [
        ("step 1", [0, -1]),
        ("step 2", [2, 0]),
        ("step 2", [0, -1]),
        ("step 3", [3, 0]),
    ]


def test_bare_nodes_make_edges_and_shells_are_plane(tmp_path, checked):
    held = "*Boundary\n101, 1, 2\n106, 1\n111, XSYMM\nall, 3, 6\n"
    deck = MESH.replace("CPS4R", "S4") + MATERIAL + SECTION.replace("Solid", "Shell") + held
    summary = checked(written(tmp_path / "shell.inp", deck + step("*Cload", "115, 2, -1")))
    assert [(each["holds"], each["selects"][:9]) for each in summary["supports"]] == [
        ("holds x and y", "1 point a"),
        ("holds x", "length 20"),
    ]


def test_a_deck_of_a_part_in_an_assembly_and_in_two_files(tmp_path, checked):
    written(tmp_path / "mesh.txt", MESH.replace("CPS4R", "CPE4"))
    deck = (
        f"*Part, name=P\n*Include, input=mesh.txt\n*Nset, nset=Set-1\nall\n{SECTION}*End Part\n*Assembly, name=A\n"
        "*Instance, name=P-1, part=P\n100., 0., 0.\n100., 0., 0., 100., 0., 1., 90.\n*End Instance\n"
        "*Node\n101, 9., 9., 9.\n*Nset, nset=Set-1, instance=P-1\n101, 106, 111\n*End Assembly\n"
        f"{MATERIAL}*Boundary\nSet-1, ENCASTRE\n{step('*Cload', 'P-1.115, 1, 1')}"
    )
    summary = checked(written(tmp_path / "job.inp", deck))
    assert (summary["plane"], summary["bounds"]) == ("strain", pytest.approx(np.array([[80, 0], [100, 40]])))
    assert summary["supports"][0]["selects"] == "length 20 within [80, 0] and [100, 0]"
    assert resultants(summary) == pytest.approx(np.array([[1, 0, -40]]))


def test_all_that_a_deck_says_and_is_not_used_is_named(tmp_path, capsys):
    lines = ["*Boundary", "105, 2, 2, 0.5", "*Cload", "115, 3, 1", "115, 6, 1", "115, 2, 1", "*Dload", "11, BX, 1"]
    init(tmp_path / "problem.toml", written(tmp_path / "plate.inp", HELD + "*Plastic\n250, 0\n" + step(*lines)))
    for text in (capsys.readouterr().out, (tmp_path / "problem.toml").read_text()):
        assert all(words in text for words in ("*PLASTIC", "105, 2, 2, 0.5", "115, 3, 1", "115, 6, 1", "11, BX, 1"))


@pytest.mark.parametrize(
    ("deck", "words"),
    [
        (HELD.replace("CPS4R", "CAX4"), "CAX4"),
        (HELD + step("*Cload", "Tips, 2, 1"), 'no NSET named "TIPS"'),
        (HELD + step("*Cload", "999, 2, 1"), "node 999"),
        (HELD + step("*Cload", "Tip, 2"), "too short"),
    ],
    ids=["axisymmetric", "set", "node", "short"],
)
def test_a_faulty_deck_is_refused(tmp_path, deck, words):
    assert words.upper() in refusal(drawing_of, written(tmp_path / "plate.inp", deck)).upper()


def test_a_second_order_deck_from_gmsh_has_its_sets(tmp_path):
    path = saved_by_gmsh(tmp_path / "lug.inp", LUG + LUG_GROUPS, 2, ElementOrder=2, SaveGroupsOfNodes=1)
    for group in drawing_of(path).groups:
        if group.name == "bore":
            assert sum(curve.length for curve in group.selection.curves) == pytest.approx(16 * np.pi)
            assert not len(group.selection.points)
    assert groups_of(drawing_of(path))["body"].is_area


@pytest.mark.skipif(not INPUTS.exists(), reason="other people's files are not beside this checkout")
@pytest.mark.parametrize(
    ("name", "area"),
    [
        ("FEMpy/LBracket.geo", 0.64),
        ("FEMpy/LBracket.msh", 0.64),
        ("FEMpy/LBracket-Order2.msh", 0.64),
        ("tmr/2d-bracket-fillet.stp", 0.0064002),
        ("scikit-fem/square.msh", 1),
        ("scikit-fem/mixedtriquad.msh", np.pi / 8),
    ],
)
def test_other_peoples_files_make_models(checked, name, area):
    summary = checked(INPUTS / name)
    assert summary["volume"] == pytest.approx(area, rel=1e-3)
    fewest, most = {"quad": (6000, 8200), "triangle": (14000, 16500)}[summary["cell_type"]]
    assert fewest <= summary["cells"] <= most


@pytest.mark.skipif(not INPUTS.exists(), reason="other people's files are not beside this checkout")
def test_other_peoples_faulty_files_are_refused_for_the_true_reason(tmp_path, checked):
    assert "free to rotate about [200, 0]" in refusal(checked, INPUTS / "TopOpt.jl/MBB.inp")
    _, model = read_model(tmp_path / "problem.toml", ["support[1].fix=y"])
    assert (model.material.young, model.loads[0].force.tolist()) == (42000, [0, -3])

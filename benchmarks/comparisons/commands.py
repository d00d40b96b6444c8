"""Each command and its Python twin by the clock, in a new process, with its start-up and its files."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.lbracket import PROBLEM
from benchmarks.peers.pymoto_bracket import PymotoBracket
from benchmarks.table import Row

PLANE, SOLID = PROBLEM.with_name("lbracket.toml"), PROBLEM.with_name("lbracket-3d.toml")
LEVER = PROBLEM.with_name("lever.toml")
QUICK = "--set=search.effort=quick"
STUDY = """
problem = "{problem}"
seeds = [0, 1]
reference = {{ volume_fraction = 0.55, peak_stress = 100 }}
variants.quick.search.effort = "quick"
"""


def timed(*words: object, mark: str = "") -> tuple[float, float]:
    """The seconds to the first line of progress that starts with `mark`, and to the end."""
    start = time.monotonic()
    with subprocess.Popen(
        list(map(str, words)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        marks = [time.monotonic() for line in process.stderr or () if line.startswith(mark)]
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return min(marks, default=float("nan")) - start, time.monotonic() - start


def seconds(*words: object) -> float:
    return timed("mftd", *words)[1]


def python_seconds(statement: str) -> float:
    return timed(sys.executable, "-c", f"import mftd_fe; {statement}")[1]


def measure() -> list[Row]:
    with TemporaryDirectory() as scratch:
        return [*_runs(Path(scratch)), *_others(Path(scratch))]


def _runs(folder: Path) -> list[Row]:
    pymoto = 3.5 * PymotoBracket().milliseconds_an_iteration()
    alone = seconds("run", PLANE, "--out", folder / "alone", QUICK, "--workers=1")
    first, demo = timed("mftd", "run", PLANE, "--out", folder / "demo", QUICK, "--workers=2", mark="First design")
    ranks = timed("mpiexec", "-n", 2, "mftd", "run", PLANE, "--out", folder / "ranks", QUICK)[1]
    problem = f"mftd_fe.load({str(PLANE)!r}, ['search.effort=quick'])"
    python = python_seconds(f"mftd_fe.run({problem}, {str(folder / 'python')!r}, workers=2)")
    paper = seconds("run", PROBLEM, "--out", folder / "paper", QUICK, "--workers=2")
    (study := folder / "study.toml").write_text(STUDY.format(problem=PROBLEM))
    trials = seconds("study", study, "--out", folder / "study", "--workers=2")
    return [
        Row("Quick run, one core", alone, "3,500 pyMOTO iterations", pymoto, "s", within=1),
        Row("Demo's first design, two cores", first, "the target", 15, "s", within=1),
        Row("Demo, two cores", demo, "the target", 90, "s", within=1),
        Row("Demo, mpiexec -n 2", ranks, "the command", demo, "s"),
        Row("Demo, from Python", python, "the command", demo, "s"),
        Row("Quick paper run, two cores", paper, "the demo", demo, "s"),
        Row("Study of two such trials, two cores", trials, "two runs", 2 * paper, "s"),
    ]


def _others(folder: Path) -> list[Row]:
    """Against the time to import the solvers, which any dolfinx script pays."""
    run, libraries = (
        folder / "demo",
        timed(sys.executable, "-c", "import dolfinx, gmsh, petsc4py.PETSc, scipy.sparse")[1],
    )
    commands = {
        "--help": ["--help"],
        "init, from STEP": ["init", folder / "new.toml", "--from", PROBLEM.parents[1] / "geometries" / "lever.step"],
        "check, 6,400 squares": ["check", PLANE],
        "check, 640,000 squares": ["check", PLANE, "--set=geometry.size=0.002"],
        "check, triangles, with a picture": ["check", LEVER, "--picture", folder / "lever.png"],
        "check, 50,000 tetrahedra": ["check", SOLID],
        "analyse, triangles, several cases": ["analyse", LEVER],
        "analyse, a part": ["analyse", PLANE, "--part", run / "parts" / "p00.step"],
        "analyse, NAFEMS LE10": ["analyse", PROBLEM.with_name("le10.toml"), "--at", 2, 0, 0.3],
        "export, as STL": ["export", run, "--volume", 0.3, "-o", folder / "part.stl"],
        "report": ["report", run],
    }
    rows = [
        Row(f"mftd {name}", seconds(*words), "importing the solvers", libraries, "s")
        for name, words in commands.items()
    ]
    python = python_seconds(f"mftd_fe.analyse({str(LEVER)!r})")
    return [*rows, Row("analyse, from Python", python, "the command", rows[6].ours, "s")]

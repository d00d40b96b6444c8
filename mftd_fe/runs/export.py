"""Choosing one part of a finished run, and writing it in another format."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from mftd_fe.errors import Infeasible, InputError
from mftd_fe.evolution.design import Design
from mftd_fe.problem.faults import suggestion
from mftd_fe.runs.atomic import replacing
from mftd_fe.runs.folder import RunFolder
from mftd_fe.runs.results import Results, read_results


def finished_results(folder: Path) -> Results:
    RunFolder(folder).manifest()
    if not (folder / "front.csv").exists() or not (results := read_results(folder)):
        raise InputError(f"the run in {folder} has no front yet. Its `mftd run` command goes on with it")
    return results


def strongest_within(designs: Sequence[Design], volume: float) -> Design:
    if not 0 < volume <= 1:
        raise InputError(f"--volume is a fraction of the design space, so {volume:g} must be above 0 and at most 1")
    # To the digits of front.csv, so that a figure copied from there selects its own row.
    if not (light := [design for design in designs if _volume(design) <= volume * (1 + 1e-9)]):
        raise Infeasible(f"no part is within volume {volume:g}. The lightest is {described(min(designs, key=_volume))}")
    return min(light, key=_stress_bound)


def lightest_holding(designs: Sequence[Design], stress: float) -> Design:
    """The front holds only designs within the constraints, so just the stress is left to check."""
    if not stress > 0:
        raise InputError(f"--stress {stress:g} must be above 0")
    verified = [design for design in designs if design.fidelity == "verified"]
    if holding := [design for design in verified if _stress_bound(design) <= stress]:
        return min(holding, key=_volume)
    best = described(min(verified or designs, key=_stress_bound))
    advice = "" if verified else '\nVoxel stress understates that of a part. Run without recipe = "paper" to verify'
    raise Infeasible(f"no part is verified to hold a stress of {stress:g}. The strongest is {best}{advice}")


def named(designs: Sequence[Design], name: str) -> Design:
    known = {design.id: design for design in designs}
    if name not in known:
        raise InputError(f'front.csv has no id "{name}".{suggestion(name, known)}')
    return known[name]


def described(design: Design) -> str:
    error = "" if design.stress_error is None else f" +/- {design.stress_error:.1%}"
    stress = f"{design.quantities['peak_stress']:.4g}{error} ({design.fidelity})"
    return f"{design.id}, with volume fraction {_volume(design):.4g} and peak stress {stress}"


def end_of_range(designs: Sequence[Design], design: Design) -> str | None:
    for pick, end, beyond in (min, "light", "lighter"), (max, "heavy", "stronger"):
        if design is pick(designs, key=_volume):
            return f"This part is at the {end} end of the range searched. A wider search.volume may find a {beyond} one"
    return None


def write_part(folder: Path, results: Results, design: Design, output: Path) -> None:
    with replacing(output) as draft:
        shutil.copyfile(folder / "parts" / design.part, draft)


def _volume(design: Design) -> float:
    return design.quantities["volume_fraction"]


def _stress_bound(design: Design) -> float:
    return design.quantities["peak_stress"] * (1 + (design.stress_error or 0))

"""Choosing one part of a finished run, and writing it in another format."""

import shutil
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import shapely

from mftd_fe.errors import Infeasible, InputError
from mftd_fe.evolution.design import Design
from mftd_fe.evolution.goal import Objective
from mftd_fe.geometry.building import read_model
from mftd_fe.geometry.curves import Line
from mftd_fe.geometry.export import write_outline
from mftd_fe.geometry.outline import Outline
from mftd_fe.geometry.reading import read_outline
from mftd_fe.geometry.solids.surface_file import write_surface
from mftd_fe.problem.evaluator import PART_SUFFIXES
from mftd_fe.problem.faults import suggestion
from mftd_fe.problem.quantities import AMOUNTS
from mftd_fe.report.solids.part_files import part_surface
from mftd_fe.runs.atomic import replacing
from mftd_fe.runs.folder import RunFolder
from mftd_fe.runs.inputs import PROBLEM
from mftd_fe.runs.results import Results, read_results


def finished_results(folder: Path) -> Results:
    RunFolder(folder).manifest()
    if not (folder / "front.csv").exists() or not (results := read_results(folder)):
        raise InputError(f"the run in {folder} has no front yet. Its `mftd run` command goes on with it")
    return results


def chosen(results: Results, volume: float | None, stress: float | None, name: str | None) -> Design:
    """By whichever is given. Within a volume, the first objective that is not the amount of material decides."""
    designs, first = results.designs, next(each for each in results.objectives if each not in AMOUNTS)
    if volume is None:
        return named(designs, str(name)) if stress is None else lightest_holding(designs, stress)
    if first == "peak_stress":
        return strongest_within(designs, volume)
    light = _within(designs, volume)
    return light[Objective(first, first in results.maximised).costs(light).argmin()]


def strongest_within(designs: Sequence[Design], volume: float) -> Design:
    return min(_within(designs, volume), key=stress_with_error)


def _within(designs: Sequence[Design], volume: float) -> list[Design]:
    if not 0 < volume <= 1:
        raise InputError(f"--volume is a fraction of the design space, so {volume:g} must be above 0 and at most 1")
    # To the digits of front.csv, so that a figure copied from there selects its own row.
    if not (light := [design for design in designs if _volume(design) <= volume * (1 + 1e-9)]):
        raise Infeasible(f"no part is within volume {volume:g}. The lightest is {described(min(designs, key=_volume))}")
    return light


def buckles(design: Design) -> bool:
    """Under the problem's own loads."""
    return design.quantities.get("buckling_factor", np.inf) < 1


def lightest_holding(designs: Sequence[Design], stress: float) -> Design:
    """The front holds only designs within the constraints, so just the stress and buckling are left to check."""
    if not stress > 0:
        raise InputError(f"--stress {stress:g} must be above 0")
    verified = [design for design in designs if design.fidelity == "verified"]
    strong = [design for design in verified if stress_with_error(design) <= stress]
    if holding := [design for design in strong if not buckles(design)]:
        return min(holding, key=_volume)
    if strong:
        best = described(max(strong, key=lambda design: design.quantities["buckling_factor"]))
        advice = "Run again with buckling_factor = { min = 2 } under [constraints]"
        raise Infeasible(f"every part that holds a stress of {stress:g} buckles. The most stable is {best}\n{advice}")
    best = described(min(verified or designs, key=stress_with_error))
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
    warning = f". It buckles at {design.quantities['buckling_factor']:.3g} times its load" if buckles(design) else ""
    return f"{design.id}, with volume fraction {_volume(design):.4g} and peak stress {stress}{warning}"


def end_of_range(designs: Sequence[Design], design: Design) -> str | None:
    for pick, end, beyond in (min, "light", "lighter"), (max, "heavy", "stronger"):
        if design is pick(designs, key=_volume):
            return f"This part is at the {end} end of the range searched. A wider search.volume may find a {beyond} one"
    return None


def write_part(folder: Path, results: Results, design: Design, output: Path, trust: bool = False) -> None:
    """Copy the design's file of that format if it has one, or else convert it."""
    suffix, part = output.suffix.lower(), folder / "parts" / design.part
    if results.skin is not None:
        _check_solid_format(part, output)
    elif suffix not in PART_SUFFIXES:
        raise InputError(f"{output}: a part can be written as {', '.join(PART_SUFFIXES)}")
    if output.resolve().parent in (part.parent.resolve(), (folder / PROBLEM).parent.resolve()):
        raise InputError(f"{output} would lie among the run's own files. Write it to another folder")
    if not part.exists():
        raise InputError(f"{part} is missing. The run's `mftd run` command makes it again")
    output.parent.mkdir(parents=True, exist_ok=True)
    with replacing(output) as draft:
        if suffix == ".vtu" or part.with_suffix(suffix).exists():
            shutil.copyfile(part.with_suffix(suffix), draft)
        elif suffix == ".inp":
            _write_deck(folder, results, design, draft, trust)
        else:
            _convert(part, results, design, draft)


def _check_solid_format(part: Path, output: Path) -> None:
    suffix, is_voxels = output.suffix.lower(), part.suffix == ".vtu"
    offer = f"It can be written as {'.stl or .vtu' if is_voxels else '.stl, .vtu or .inp'}"
    if suffix == ".inp" and is_voxels:
        raise InputError(f"{output}: a solid voxel design has no smooth surface to mesh for a deck. {offer}")
    if suffix not in (".stl", ".vtu", ".inp"):
        raise InputError(f"{output}: a solid part is a surface of triangles, with no CAD faces or outline. {offer}")


def _convert(part: Path, results: Results, design: Design, output: Path) -> None:
    if results.skin is not None:
        write_surface(part_surface(part), output)
        return
    if part.suffix == ".vtu":
        outline = _largest_piece(shapely.from_wkb(results.silhouettes[results.designs.index(design)]))
    else:
        outline = read_outline(part, results.unit, placement=results.placement)
    write_outline(outline, output, thickness=results.thickness, unit=results.unit, placement=results.placement)


def _write_deck(folder: Path, results: Results, design: Design, output: Path, trust: bool) -> None:
    # Only a deck needs the solver.
    from mftd_fe.high_fidelity.part_deck import write_part_deck

    with TemporaryDirectory() as scratch:
        if (part := folder / "parts" / design.part).suffix == ".vtu":
            voxels, part = part, Path(scratch) / "part.step"
            _convert(voxels, results, design, part)
        write_part_deck(read_model(folder / PROBLEM, trust=trust)[1], part, output)


def _largest_piece(silhouette: shapely.Geometry) -> Outline:
    """The stepped outline of a voxel design, without its loose cells."""
    body = max(shapely.get_parts(shapely.make_valid(silhouette, method="structure")), key=lambda piece: piece.area)
    rings = shapely.get_rings(shapely.orient_polygons(body.simplify(1e-9 * body.length)))
    return Outline(tuple(tuple(Line(*ends) for ends in pairwise(np.array(ring.coords))) for ring in rings))


def _volume(design: Design) -> float:
    return design.quantities["volume_fraction"]


def stress_with_error(design: Design) -> float:
    return design.quantities["peak_stress"] * (1 + (design.stress_error or 0))

"""A solved body as an input deck for CalculiX or Abaqus, with a static step for each load case."""

import json
import re
from collections.abc import Iterator
from itertools import batched
from pathlib import Path

import numpy as np

from mftd_fe.arrays import Floats, Indices
from mftd_fe.physics.equilibrium import pin_spread
from mftd_fe.physics.solution import Solution
from mftd_fe.physics.stress import lame


def write_deck(solution: Solution, path: Path) -> None:
    """In the problem's own plane coordinates. Node and element n + 1 are the mesh's n."""
    path.write_text("\n".join([*_body(solution), *_supports(solution), *_steps(solution), ""]), encoding="ascii")


def _line(*fields: float | np.number) -> str:
    # CalculiX reads no more than 20 characters of a number.
    return ", ".join(f"{field:.12g}" for field in fields)


def _node_set(name: str, nodes: Indices) -> Iterator[str]:
    yield f"*NSET, NSET={re.sub(r'[^0-9A-Za-z]+', '_', name).strip('_').upper()}"
    yield from (_line(*row) for row in batched(nodes + 1, 12))


def _body(solution: Solution) -> Iterator[str]:
    mesh, model, material = solution.mesh, solution.model, solution.model.material
    yield "*NODE, NSET=NALL"
    yield from (_line(number, *point, 0) for number, point in enumerate(mesh.points, 1))
    yield f"*ELEMENT, TYPE={'CPS6' if material.plane == 'stress' else 'CPE6'}, ELSET=PART"
    yield from (_line(number, *cell) for number, cell in enumerate(mesh.cells + 1, 1))
    for name, nodes in solution.groups.items():
        yield from _node_set(name, nodes)
    yield "*MATERIAL, NAME=MATERIAL"
    young, poisson, shear = material.young, material.poisson, lame(material)[1]
    if material.plane == "stress":
        yield "** CalculiX makes the plate a solid layer. With no Poisson effect across it, that is in plane stress"
        yield "*ELASTIC, TYPE=ENGINEERING CONSTANTS"
        # A line holds eight numbers.
        yield from (_line(young, young, young, poisson, 0, 0, shear, shear), _line(shear))
    else:
        yield from ("*ELASTIC", _line(young, poisson))
    if material.density is not None:
        yield from ("*DENSITY", _line(material.density))
    yield from ("*SOLID SECTION, ELSET=PART, MATERIAL=MATERIAL", _line(model.thickness))


def _equation(unknowns: Indices, weights: Floats, first: int) -> Iterator[str]:
    """weights . u = 0. The term at `first` leads, since that is the unknown which the solver eliminates."""
    order = np.roll(np.arange(len(unknowns)), -first)
    terms = [_line(unknowns[term] // 2 + 1, unknowns[term] % 2 + 1, weights[term]) for term in order]
    yield from ("*EQUATION", _line(len(terms)), *(", ".join(row) for row in batched(terms, 3)))


def _supports(solution: Solution) -> Iterator[str]:
    conditions, count = solution.conditions, len(solution.mesh.points)
    blocks = np.zeros((count, 2, 2))
    for contact, directions in zip(conditions.held, conditions.directions, strict=True):
        blocks[contact.nodes] += directions
    fixed = []
    for node in np.flatnonzero(blocks.any(axis=(1, 2))):
        strengths, axes = np.linalg.eigh(blocks[node])
        held, main = axes[:, 1], int(np.abs(axes[:, 1]).argmax())
        if strengths[0] > 1e-6:
            fixed.append(_line(node + 1, 1, 2))
        elif abs(held[1 - main]) < 1e-9:
            fixed.append(_line(node + 1, main + 1, main + 1))
        else:
            yield from _equation(2 * node + np.arange(2), held, main)
    if fixed:
        yield from ("*BOUNDARY", *fixed)
    for pin in conditions.pins:
        yield "** A pin: the centre of its bore stays still, and the bore is free to turn and to deform"
        for axis, spread in enumerate(pin_spread(pin, count).T):
            unknowns = np.flatnonzero(np.abs(spread) > 1e-9)
            leading = np.abs(spread[unknowns]) * (unknowns % 2 == axis)
            yield from _equation(unknowns, spread[unknowns], int(leading.argmax()))


def _steps(solution: Solution) -> Iterator[str]:
    forces = solution.forces + solution.equilibrium.one_sided(solution.pin_reactions)
    for case, nodal in zip(solution.model.cases, forces.T, strict=True):
        # Quoted, so that no name can start a line of its own.
        yield from (f"** Case {json.dumps(case)[:100]}", "*STEP", "*STATIC", "*CLOAD, OP=NEW")
        yield from (_line(unknown // 2 + 1, unknown % 2 + 1, nodal[unknown]) for unknown in np.flatnonzero(nodal))
        yield from ("*NODE FILE", "U", "*EL FILE", "S", "*END STEP")

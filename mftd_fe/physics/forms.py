"""The weak forms of linear elasticity, compiled once for each cell type and bound to any mesh."""

import hashlib
import os
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import dolfinx
import ffcx
import ufl
from dolfinx import fem
from mpi4py import MPI

from mftd_fe.geometry.mesh import CellType
from mftd_fe.physics.elements import ELEMENTS, vector_element


@dataclass(frozen=True)
class Forms:
    """The compiled forms, with the symbols to which a mesh binds its values. `lame` includes the thickness."""

    stiffness: fem.forms.CompiledForm
    stiffness_change: fem.forms.CompiledForm | None
    lame: ufl.Constant
    displacement: ufl.Coefficient


def _compile(cell_type: CellType, folder: Path) -> Forms:
    """Compile into `folder`, or load what is there.

    stiffness:         a(u, v) = int sigma(grad u) : grad v
    stiffness_change:  the derivative of a(u, v) as the mesh moves with velocity w, and u and v move with it
    """
    domain = ufl.Mesh(vector_element(cell_type))
    space = ufl.FunctionSpace(domain, vector_element(cell_type))
    lame, displacement = ufl.Constant(domain, (2,)), ufl.Coefficient(space)
    grad_u, grad_v, grad_w = map(ufl.grad, (displacement, ufl.TestFunction(space), ufl.TrialFunction(space)))
    dx = ufl.dx(domain, degree=2)

    def sigma(gradient: ufl.core.expr.Expr) -> ufl.core.expr.Expr:
        return lame[0] * ufl.tr(gradient) * ufl.Identity(2) + 2 * lame[1] * ufl.sym(gradient)

    def compiled(form: ufl.Form) -> fem.forms.CompiledForm:
        options = {"cache_dir": folder, "cffi_extra_compile_args": ["-O3", "-g0"]}
        return fem.compile_form(MPI.COMM_SELF, form, jit_options=options)

    change = sigma(grad_u) * (ufl.tr(grad_w) * ufl.Identity(2) - grad_w.T) - sigma(grad_u * grad_w)
    return Forms(
        compiled(ufl.inner(sigma(grad_w), grad_v) * dx),
        # Only a curved, body-fitted mesh is ever moved.
        compiled(ufl.inner(change, grad_v) * dx) if cell_type == "triangle6" else None,
        lame,
        displacement,
    )


@cache
def forms(cell_type: CellType) -> Forms:
    """FFCx leaves a lock behind if it is killed, so it compiles in a private folder, which is then renamed."""
    key = repr((Path(__file__).read_text(), ELEMENTS, sys.prefix, sys.version, dolfinx.__version__, ffcx.__version__))
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mftd-fe"
    folder = home / f"{cell_type}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
    if folder.exists():
        return _compile(cell_type, folder)
    home.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home) as private:
        result = _compile(cell_type, Path(private) / "forms")
        with suppress(OSError):  # Another process got there first.
            (Path(private) / "forms").rename(folder)
    return result


def compile_forms() -> None:
    """Fill the cache for every cell type."""
    for cell_type in ELEMENTS:
        forms(cell_type)

"""An evaluated design."""

from dataclasses import dataclass, field
from typing import Any

from mftd_fe.arrays import Floats


@dataclass(frozen=True, eq=False)
class Design:
    """A value in [0, 1] for each cell of the design mesh, with the boundary at 0.5, and what is known of it.

    `operator` names what made it, `case` its governing load case, and `shape` is its exact outline, in any text that
    the recipe reads. A finished design also has a `part`, the name of its file, and `evidence` for its figures, which
    must be fit for JSON. The loop gives the `id`.
    """

    density: Floats
    quantities: dict[str, float]
    operator: str
    case: str = ""
    fidelity: str = "voxel"
    shape: str | None = None
    stress_error: float | None = None
    part: str = ""
    evidence: dict[str, Any] = field(default_factory=dict)
    id: str = ""

"""The stress field of a finished voxel design, for its file and for the report."""

import numpy as np

from mftd_fe.arrays import Floats
from mftd_fe.physics.body import Body
from mftd_fe.physics.design_cells import DesignCells
from mftd_fe.physics.stress import von_mises


def voxel_stress(cells: DesignCells, density: Floats) -> tuple[Floats, Floats]:
    """The worst von Mises stress at each cell's centre, which is zero off the loaded piece, and where its peak is."""
    body = Body(cells, cells.loaded_piece(density >= 0.5))
    whole, stress = np.ones(len(body.cells)), np.zeros(len(density))
    stress[body.cells] = von_mises(body.stress(body.equilibrium(whole).settle(body.forces(whole))[0])).max(axis=1)
    return stress, cells.model.mesh.centres[(stress * cells.counted).argmax()]

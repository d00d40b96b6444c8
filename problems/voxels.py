"""The evaluator of lbracket-voxels.toml: the paper's voxel model, as a black box with no gradient."""

from functools import cache

import shapely

from mftd_fe import Candidate
from mftd_fe.high_fidelity.voxel import VoxelEvaluator

evaluator_for = cache(VoxelEvaluator)


def stress(candidate: Candidate) -> dict[str, float]:
    """Of the design cells whose centres lie in the part."""
    material = shapely.contains_xy(candidate.polygon, *candidate.model.mesh.centres.T)
    found = evaluator_for(candidate.model)(material.astype(float)).quantities
    return {"voxel_stress": found["peak_stress"], "voxel_volume": found["volume_fraction"]}

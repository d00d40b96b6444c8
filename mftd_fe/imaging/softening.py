"""Blurring an image through its signed distance, so that a blend of two designs moves their edges."""

import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.special import expit

from mftd_fe.arrays import Floats
from mftd_fe.imaging.raster import Raster


def soften(raster: Raster, image: Floats, width: float) -> Floats:
    """The logistic function of depth / `width`. No pixel crosses 0.5, and what lies beyond the mesh counts as void."""
    solid = np.pad(raster.to_grid(image) >= 0.5, 1)
    depth = np.where(solid, distance_transform_edt(solid) - 0.5, 0.5 - distance_transform_edt(~solid))
    return expit(depth[tuple(raster.pixels.T + 1)] * raster.pitch / width).astype(np.float32)

"""Hooke's law and the von Mises stress. A displacement gradient is (ux,x  ux,y  uy,x  uy,y)."""

import numpy as np

from mftd_fe.arrays import Floats
from mftd_fe.geometry.model import Material

COMPONENTS = ("xx", "yy", "zz", "xy")

VON_MISES = np.array([[1, -0.5, -0.5, 0], [-0.5, 1, -0.5, 0], [-0.5, -0.5, 1, 0], [0, 0, 0, 3]])
"""The square of the von Mises stress is s . VON_MISES s."""


def lame(material: Material) -> tuple[float, float]:
    """Lame's lambda and mu in the plane."""
    young, poisson = material.young, material.poisson
    squeeze = 1 - (poisson if material.plane == "stress" else 2 * poisson)
    return young * poisson / ((1 + poisson) * squeeze), young / (2 * (1 + poisson))


def hooke(material: Material) -> Floats:
    """The matrix that takes a displacement gradient to the stress COMPONENTS."""
    lam, mu = lame(material)
    across = lam if material.plane == "strain" else 0
    return np.array([[lam + 2 * mu, 0, 0, lam], [lam, 0, 0, lam + 2 * mu], [across, 0, 0, across], [0, mu, mu, 0]])


def von_mises(stress: Floats) -> Floats:
    """Of stress COMPONENTS along the last axis."""
    return np.sqrt(np.maximum(((stress @ VON_MISES) * stress).sum(axis=-1), 0))
